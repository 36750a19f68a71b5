// The open file: its columns, its rows, and how it is read.

import { columnsPanel, levels } from "./columns.js";
import { asChoices, notes, problem, switcher } from "./controls.js";
import { fill, h } from "./dom.js";
import { readingForm } from "./reading.js";
import { rowsPanel } from "./rows.js";
import { on, state } from "./state.js";

export function dataView() {
  const element = h("section.card", { "aria-label": "Data" });
  const [remarks, body] = [h("div"), h("div")];
  const panels = { Columns: columnsPanel(), Rows: rowsPanel("preview"), "Reading the file": readingForm() };
  let chosen = "Columns";

  function show(name) {
    chosen = name;
    if (body.firstChild !== panels[name].element) fill(body, panels[name].element);
    panels[name].load({});
  }

  on("opened", () => {
    Object.assign(panels, { Columns: columnsPanel(), Rows: rowsPanel("preview") });
    chosen = "Columns";
  });
  on("draft", () => panels.Columns.mark());
  on("dataset", () => {
    const { dataset } = state;
    if (!dataset) return;
    const names = dataset.problem ? ["Reading the file"] : Object.keys(panels);
    const current = names.includes(chosen) ? chosen : names[0];
    fill(remarks, dataset.items ? baskets(dataset) : dataset.problem && problem(dataset.problem));
    remarks.append(notes(dataset.notes) ?? "");
    const tabs = switcher("Data", asChoices(names), current, show, "tabs");
    if (element.firstChild) element.firstChild.replaceWith(tabs);
    else element.append(tabs, remarks, body);
    show(current);
  });
  return { element };
}

function baskets(dataset) {
  return h(
    "div.baskets",
    {},
    h("h2", {}, "Read with a basket on each line"),
    h("p.hint", {}, "Its commonest items, and the share of baskets that hold each:"),
    h("div", {}, levels(dataset.items)),
    h("p.hint", {}, `If it is meant to be a table: ${dataset.problem}`),
  );
}
