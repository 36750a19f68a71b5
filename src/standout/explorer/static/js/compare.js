// Pinned subgroups side by side: their figures, their conditions by column, and the rows that they share.

import { asker } from "./api.js";
import { empty, iconButton, problem } from "./controls.js";
import { counted, fill, h } from "./dom.js";
import { bar, description, figureName, scaleOf, statusBadge } from "./marks.js";
import { command, state, whenChanged } from "./state.js";

const letter = (at) => h("span.letter", {}, String.fromCharCode(65 + at));
const card = (title, remark, table) =>
  h(
    "section.card",
    { "aria-label": title },
    h("header", {}, h("div.heading", {}, h("h2", {}, title), h("p", {}, remark))),
    h("div.scroll", { tabindex: 0 }, table),
  );

export function compareView() {
  const element = h("div.stack");
  const request = asker(
    "compare",
    element,
    ({ pins, shared, waiting }) => {
      if (!pins.length && !waiting.length)
        return fill(
          element,
          h("section.card", {}, empty("Pin subgroups, from one run or several, to compare them here.")),
        );
      fill(
        element,
        pins.length > 0 && figures(pins),
        waiting.map(unmeasured),
        pins.length > 1 && [overlaps(shared), conditions(pins)],
      );
    },
    (message) => fill(element, problem(message)),
  );
  const reload = whenChanged(() => request({}));
  const refresh = () =>
    reload(
      state.pins,
      state.runs.map((run) => run.state),
    );
  return { element, refresh };
}

const unpinner = (pin, name) =>
  iconButton("×", `Unpin ${name}`, () => command("unpin", pin), {
    "data-key": `unpin ${pin.run} ${pin.where}`,
  });

const unmeasured = ({ pin, reason }) =>
  h(
    "section.card.buttons",
    {},
    h("p.heading", {}, `${pin.where} (run ${pin.run}): ${reason}`),
    unpinner(pin, pin.where),
  );

function figures(pins) {
  const kindOf = (pin) => ("share" in pin.cells ? "share" : pin.search.title);
  const scale = (pin) =>
    scaleOf(
      pins.filter((each) => kindOf(each) === kindOf(pin)).flatMap((each) => Object.values(each.mark)),
      kindOf(pin) === "share",
    );
  const severalFiles = new Set(pins.map((pin) => pin.search.file)).size > 1;
  const columns = {
    rows: (pin) => pin.cells.rows,
    inside: (pin) => pin.level,
    overall: (pin) => pin.baseline,
    lift: (pin) => pin.cells.lift,
    p: (pin) => pin.cells.p,
  };
  const line = (pin, at) => {
    const source = `Run ${pin.run}: ${pin.search.title}${pin.value === null ? "" : ` = ${pin.value}`}${severalFiles ? ` in ${pin.search.file}` : ""}`;
    return h(
      "tr",
      {},
      h("td", {}, letter(at)),
      h(
        "td.words",
        {},
        description(pin.parts),
        h(
          "p.source",
          {},
          h("a", { href: `#run-${pin.run}`, onclick: () => command("select", pin.pin) }, source),
          statusBadge(pin.status),
        ),
      ),
      h("td.picture", {}, bar(pin.mark, scale(pin))),
      Object.entries(columns).map(([name, cell]) => h("td.number", { "data-name": name }, cell(pin))),
      h("td", {}, unpinner(pin.pin, pin.description)),
    );
  };
  return card(
    "Pinned subgroups",
    "Each is measured on its own run's target, against that run's rows.",
    h(
      "table.results",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          h("td"),
          h("th", {}, "Subgroup"),
          h("th.picture", {}, "Against overall"),
          Object.keys(columns).map((name) => h("th.number", {}, figureName(name))),
          h("td"),
        ),
      ),
      h("tbody", {}, pins.map(line)),
    ),
  );
}

function overlaps(shared) {
  const cell = (both, isSelf) =>
    both === null
      ? h("td", {}, "other file")
      : isSelf
        ? h("td.self", {}, counted(both.rows, "row"))
        : h(
            "td",
            { style: { "--share": both.share } },
            h("strong", {}, both.text),
            h("span", {}, counted(both.rows, "row")),
          );
  return card(
    "Shared rows",
    "How much of each line's subgroup also lies in each column's.",
    h(
      "table.overlaps",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          h("td"),
          shared.map((_, at) => h("th", { scope: "col" }, "in ", letter(at))),
        ),
      ),
      h(
        "tbody",
        {},
        shared.map((row, at) =>
          h(
            "tr",
            {},
            h("th", { scope: "row" }, letter(at)),
            row.map((both, other) => cell(both, other === at)),
          ),
        ),
      ),
    ),
  );
}

function conditions(pins) {
  const columns = [...new Set(pins.flatMap((pin) => pin.conditions.map((each) => each.column)))];
  const cell = (pin, column) => {
    const parts = pin.conditions.filter((each) => each.column === column).map((each) => each.text);
    return h("td", {}, parts.length ? description(parts) : h("span.missing", {}, "any"));
  };
  return card(
    "Conditions by column",
    "Where the descriptions agree and differ.",
    h(
      "table.tuning",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          h("th", {}, "Column"),
          pins.map((_, at) => h("th", { scope: "col" }, letter(at))),
        ),
      ),
      h(
        "tbody",
        {},
        columns.map((column) =>
          h(
            "tr",
            {},
            h("th", { scope: "row" }, column),
            pins.map((pin) => cell(pin, column)),
          ),
        ),
      ),
    ),
  );
}
