// A card for each column: its type, which can be corrected, and its distribution.

import { Refusal, asker } from "./api.js";
import { asChoices, button, empty, filterBox, iconButton, pager, problem, select } from "./controls.js";
import { capital, count, counted, fill, h, percentOf } from "./dom.js";
import { act, announce, draft, state } from "./state.js";

export function columnsPanel() {
  const [grid, paging] = [h("div.columns"), h("div")];
  const query = { text: "", start: 0 };
  let cards = [];
  const request = asker(
    "columns",
    grid,
    ({ columns, page }) => {
      cards = columns.map(card);
      fill(grid, cards.length ? cards.map((each) => each.element) : empty("No column has such a name."));
      fill(
        paging,
        pager(page, "columns", (start) => load({ start })),
      );
      mark();
    },
    (message) => fill(grid, problem(message)),
  );
  const load = (change) => request({ ...Object.assign(query, change) });
  const mark = () => cards.forEach((each) => each.mark());
  const element = h(
    "div",
    {},
    h(
      "div.toolbar",
      {},
      filterBox("Find a column", (text) => load({ text, start: 0 })),
      paging,
    ),
    grid,
  );
  return { element, load, mark };
}

function card(column) {
  const { name } = column;
  const message = h("div");

  async function retype(type) {
    const { reading } = state.dataset;
    element.setAttribute("aria-busy", true);
    try {
      await act("read_again", { reading: { ...reading, types: { ...reading.types, [name]: type } } });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      kind.value = column.kind;
      fill(message, problem(error.message));
    } finally {
      element.removeAttribute("aria-busy");
    }
  }

  function include({ target }) {
    const others = (draft.options.ignore ?? []).filter((each) => each !== name);
    draft.options.ignore = target.checked ? others : [...others, name];
    if (!draft.options.ignore.length) delete draft.options.ignore;
    announce("ignore");
    mark();
  }

  function mark() {
    const isTarget = Boolean(draft.target?.columns.includes(name));
    searched.checked = !isTarget && !column.skipped && !draft.options.ignore?.includes(name);
    searched.disabled = isTarget || Boolean(column.skipped);
    aim.setAttribute("aria-pressed", isTarget);
    element.classList.toggle("target", isTarget);
    element.classList.toggle("unused", !isTarget && !searched.checked);
  }

  const kind = select(asChoices(state.kinds), column.kind, retype, {
    "aria-label": `Type of ${name}`,
    "data-key": `type ${name}`,
  });
  const searched = h("input", { type: "checkbox", "aria-label": `Search ${name}`, onchange: include });
  const aim = button("Target", () => announce("target", name), {
    class: "small",
    "aria-label": `Make ${name} the target`,
  });
  const facts = [
    column.levels && counted(column.distinct, "value"),
    column.missing ? `${column.missing} missing` : "none missing",
  ];
  const element = h(
    "article.column",
    { "aria-label": name },
    h("header", {}, h("h3", { title: name }, name), kind),
    h("div.shape", {}, column.levels ? levels(column) : column.bars && histogram(column)),
    column.order && orderEditor(column, retype),
    message,
    h(
      "p.hint",
      {},
      column.skipped ? `Skipped: ${column.skipped}` : capital(facts.filter(Boolean).join(", ")),
    ),
    h("footer", {}, h("label.check", {}, searched, "Search"), aim),
  );
  return { element, mark };
}

export function levels(column) {
  const most = Math.max(...column.levels.map((level) => level.count));
  return column.levels.map((level) =>
    h(
      "div.level",
      { title: `${level.label}: ${counted(level.count, "row")}` },
      h("span.name", {}, level.label),
      h("span.track", {}, h("i", { style: { width: percentOf(level.count, most) } })),
      h("span.figure", {}, level.share),
    ),
  );
}

function histogram({ bars, ends }) {
  const most = Math.max(...bars);
  return [
    h(
      "div.histogram",
      { role: "img", "aria-label": `Rows from ${ends[0]} to ${ends[1]}: ${bars.map(count).join(", ")}` },
      bars.map((rows) =>
        h("i", {
          title: counted(rows, "row"),
          style: { height: rows ? `max(2px, ${percentOf(rows, most)})` : 0 },
        }),
      ),
    ),
    h(
      "div.ends",
      {},
      ends.map((end) => h("span", { title: end }, end)),
    ),
  ];
}

function orderEditor({ name, order: initial }, retype) {
  const [order, list] = [[...initial], h("ol")];
  function raise(at) {
    order.splice(at - 1, 0, ...order.splice(at, 1));
    draw();
  }
  const draw = () =>
    fill(
      list,
      order.map((level, at) =>
        h(
          "li",
          {},
          h("span", {}, level),
          iconButton("↑", `Move ${level} up`, () => raise(at), { disabled: !at, "data-key": level }),
        ),
      ),
    );
  return h(
    "details.order",
    {},
    h("summary", { "aria-label": `Change the order of ${name}` }, "Change the order"),
    draw(),
    button("Use this order", () => retype(order), { class: "small" }),
  );
}
