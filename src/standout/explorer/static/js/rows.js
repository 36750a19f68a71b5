// Page through the rows of the file, or of a subgroup.

import { asker, download } from "./api.js";
import { button, pager, problem } from "./controls.js";
import { count, counted, fill, h } from "./dom.js";

export function rowsPanel(action) {
  const element = h("div.rows");
  let [subject, place] = [{}, {}];
  const turn = (change) => request({ ...subject, ...Object.assign(place, change) });
  const request = asker(
    action,
    element,
    ({ numbers, columns, page, column_page }) => {
      const look = (column) => `${column.numeric ? "number" : ""} ${column.leading ? "leading" : ""}`;
      const cell = (column, text) =>
        h("td", { class: look(column), title: text }, text ?? h("span.missing", {}, "missing"));
      fill(
        element,
        h(
          "div.toolbar",
          {},
          pager(page, "rows", (start) => turn({ start })) ?? h("span.hint", {}, counted(page.total, "row")),
          pager(column_page, "columns", (first_column) => turn({ first_column })),
          subject.run &&
            button("Download these rows", () => download("export_rows", subject), { class: "small" }),
        ),
        h(
          "div.scroll",
          { tabindex: 0, role: "region", "aria-label": "Rows" },
          h(
            "table",
            {},
            h(
              "thead",
              {},
              h(
                "tr",
                {},
                h("th.number", {}, "Row"),
                columns.map((each) => h("th", { class: look(each), title: each.name }, each.name)),
              ),
            ),
            h(
              "tbody",
              {},
              numbers.map((number, at) =>
                h(
                  "tr",
                  {},
                  h("td.number.rank", {}, count(number)),
                  columns.map((each) => cell(each, each.cells[at])),
                ),
              ),
            ),
          ),
        ),
      );
    },
    (message) => fill(element, problem(message)),
  );
  function load(given) {
    subject = given;
    turn({ start: 0 });
  }
  return { element, load };
}
