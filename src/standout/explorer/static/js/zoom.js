// The zoom table: inside the subgroup, each other column's values. A click adds one as a condition.

import { asker } from "./api.js";
import { button, empty, filterBox, pager, problem, select } from "./controls.js";
import { count, counted, fill, h } from "./dom.js";
import { bar, scaleOf } from "./marks.js";

const ORDERS = [
  [true, "Sharpest contrast first"],
  [false, "In the file's order"],
];

export function zoomPanel(onrefine) {
  const [grid, paging, legend] = [h("div.zoom"), h("div"), h("p.hint")];
  const query = { text: "", start: 0, by_contrast: true, expanded: [] };
  const load = (change) => request({ ...Object.assign(query, change) });

  const request = asker(
    "zoom",
    grid,
    ({ columns, page, size, mean, level, measure }) => {
      const place = scaleOf(
        [mean, ...columns.flatMap((column) => column.values.map((value) => value.mean))],
        false,
      );
      const line = (value) =>
        button(
          [
            h("span.name", {}, value.label),
            h("span.figure.size", {}, count(value.size)),
            bar({ mean: value.mean, baseline: mean }, place),
            h("span.figure", {}, value.level),
          ],
          () => onrefine(value.condition),
          {
            class: `value ${value.is_few ? "few" : ""}`,
            disabled: value.size === size,
            title: `Add ${value.condition} (${value.part} of these rows)`,
            "aria-label": `Add ${value.condition}: ${counted(value.size, "row")}, ${value.level}`,
            "data-key": value.condition,
          },
        );
      const block = ({ name, values, hidden }) =>
        h(
          "section",
          { "aria-label": name },
          h(
            "header.value",
            {},
            h("h3.name", { title: name }, name),
            h("span.figure", {}, "Rows"),
            h("span"),
            h("span.figure", {}, measure),
          ),
          values.map(line),
          hidden > 0 &&
            (query.expanded.includes(name)
              ? h("p.hint", {}, `Type a condition for any of ${count(hidden)} smaller values.`)
              : button(`${count(hidden)} more`, () => load({ expanded: [...query.expanded, name] }), {
                  class: "link",
                  "data-key": `more ${name}`,
                })),
        );
      fill(
        grid,
        columns.length
          ? columns.map(block)
          : empty(query.text ? "No other column has such a name." : "There is no other column."),
      );
      fill(
        paging,
        pager(page, "columns", (start) => load({ start })),
      );
      legend.textContent = `Click a value to add it as a condition.${level === null ? "" : ` Bars start from this subgroup's ${level}.`}`;
    },
    (message) => fill(grid, problem(message)),
  );

  const element = h(
    "div",
    {},
    h(
      "div.toolbar",
      {},
      filterBox("Find a column", (text) => load({ text, start: 0 })),
      select(ORDERS, true, (by_contrast) => load({ by_contrast, start: 0 }), {
        "aria-label": "Order of the columns",
      }),
      paging,
    ),
    legend,
    grid,
  );
  return { element, load: (subject) => load({ ...subject, start: 0 }) };
}
