// The open file: its columns, its rows, and how it is read.

import { columnsPanel } from "./columns.js";
import { notes, problem, switcher } from "./controls.js";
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
    fill(remarks, notes(dataset.notes, dataset.notes.length <= 3), dataset.problem && [
      problem(`This file was not read as a table. ${dataset.problem}`),
      h("p.hint", {}, "If it has a basket on each line, find its itemsets or rules. Otherwise, say below how to read it."),
    ]);
    const tabs = switcher("Data", names.map((name) => [name, name]), current, show, "tabs");
    if (element.firstChild) element.firstChild.replaceWith(tabs);
    else element.append(tabs, remarks, body);
    show(current);
  });
  return { element };
}
