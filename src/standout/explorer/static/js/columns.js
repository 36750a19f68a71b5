// A card for each column: its type, which can be corrected, and its distribution.

import { asker } from "./api.js";
import { asChoices, button, empty, filterBox, iconButton, pager, problem, select } from "./controls.js";
import { capital, count, counted, fill, h, percentOf } from "./dom.js";
import { command, constants, isSettled, state, whenChanged } from "./state.js";

const ARROWS_UP_TO = 50;

export function columnsPanel() {
  const [grid, paging] = [h("div.columns"), h("div")];
  const query = { text: "", start: 0 };
  // Orders of levels that the user has begun to change, by column. They outlast the cards.
  const drafts = new Map();
  let cards = [];
  const request = asker(
    "columns",
    grid,
    ({ columns, page, revision }, isLast) => {
      if (!isLast) return;
      cards = columns.map((column) => card({ ...column, revision }, drafts));
      fill(grid, cards.length ? cards.map((each) => each.element) : empty("No column has such a name."));
      fill(
        paging,
        pager(page, "columns", (start) => load({ start })),
      );
      refresh();
    },
    (message) => fill(grid, problem(message)),
  );
  const load = (change) => request({ ...Object.assign(query, change) });
  const refresh = () => isSettled() && cards.forEach((each) => each.refresh());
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
  return { element, load, refresh };
}

function card(column, drafts) {
  const { name } = column;
  const message = h("div");

  function retype(kind) {
    element.setAttribute("aria-busy", true);
    command("retype", { column: name, kind });
  }

  const include = ({ target }) =>
    command("list_column", { field: "ignore", column: name, listed: !target.checked });
  const drawRefusal = whenChanged((text) => fill(message, text && problem(text)));

  function refresh() {
    const isTarget = state.form.target.includes(name);
    searched.checked = !isTarget && !column.skipped && !state.form.left_out.includes(name);
    searched.disabled = isTarget || Boolean(column.skipped);
    aim.setAttribute("aria-pressed", isTarget);
    element.classList.toggle("target", isTarget);
    element.classList.toggle("unused", !isTarget && !searched.checked);
    drawRefusal(state.refusal?.column === name && state.refusal.text);
    if (state.readings || column.revision !== state.dataset.revision) return;
    element.removeAttribute("aria-busy");
    kind.value = column.kind;
  }

  const kind = select(
    asChoices(constants.kinds.includes(column.kind) ? constants.kinds : [column.kind]),
    column.kind,
    retype,
    {
      "aria-label": `Type of ${name}`,
      "data-key": `type ${name}`,
    },
  );
  const searched = h("input", { type: "checkbox", "aria-label": `Search ${name}`, onchange: include });
  const aim = button("Target", () => command("aim_at", { column: name }), {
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
    column.order && orderEditor(column, retype, drafts),
    message,
    h(
      "p.hint",
      {},
      column.skipped ? `Skipped: ${column.skipped}` : capital(facts.filter(Boolean).join(", ")),
    ),
    h("footer", {}, h("label.check", {}, searched, "Search"), aim),
  );
  return { element, refresh };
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

function orderEditor({ name, order: applied }, retype, drafts) {
  const draft = drafts.get(name);
  let order = draft?.length === applied.length ? draft : applied;
  const list = h("ol");
  const change = (levels) => drafts.set(name, (order = levels));
  function raise(at) {
    change(order.toSpliced(at - 1, 2, order[at], order[at - 1]));
    draw();
  }
  const arrow = (level, at) =>
    iconButton("↑", `Move ${level} up`, () => raise(at), {
      disabled: !at,
      "data-key": level,
      "data-repeats": true,
    });
  const draw = () =>
    fill(
      list,
      order.map((level, at) => h("li", {}, h("span", {}, level), arrow(level, at))),
    );
  const text = () =>
    h("textarea", {
      rows: 10,
      "aria-label": `Levels of ${name}, lowest first`,
      value: order.join("\n"),
      oninput: ({ target }) => change(target.value.split("\n").filter(Boolean)),
    });
  function apply() {
    drafts.delete(name);
    retype(order);
  }
  return h(
    "details.order",
    { open: order !== applied },
    h("summary", { "aria-label": `Change the order of ${name}` }, "Change the order"),
    applied.length > ARROWS_UP_TO ? text() : draw(),
    button("Use this order", apply, { class: "small" }),
  );
}
