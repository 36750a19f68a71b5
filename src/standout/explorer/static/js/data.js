// The open file: the questions that it invites, its columns, its rows, and how it is read.

import { columnsPanel, levels } from "./columns.js";
import { asChoices, button, notes, problem, switcher } from "./controls.js";
import { fill, h } from "./dom.js";
import { readingForm } from "./reading.js";
import { rowsPanel } from "./rows.js";
import { command, on, startRun, state, whenChanged } from "./state.js";

export function dataView() {
  const [questions, tabs, remarks, refusal, body] = Array.from({ length: 5 }, () => h("div"));
  const card = h("section.card", { "aria-label": "Data" }, tabs, remarks, refusal, body);
  let [panels, chosen, file] = [null, null, null];

  function show(name) {
    chosen = name;
    if (body.firstChild !== panels[name].element) fill(body, panels[name].element);
    panels[name].load({});
  }

  on("dataset", () => {
    const { dataset } = state;
    if (dataset.name !== file) {
      panels = { Columns: columnsPanel(), Rows: rowsPanel("preview"), "Reading the file": readingPanel() };
      [chosen, file] = [null, dataset.name];
    }
    const names = dataset.items ? ["Reading the file"] : Object.keys(panels);
    const current = names.includes(chosen) ? chosen : names[0];
    fill(questions, suggestions(dataset.suggestions)).hidden = !dataset.suggestions.length;
    fill(remarks, dataset.items && baskets(dataset), notes(dataset.notes));
    fill(tabs, switcher("Data", asChoices(names), current, show, "tabs"));
    show(current);
  });
  // A refused type is explained on its column's card.
  const drawRefusal = whenChanged((refused) =>
    fill(refusal, refused?.column === null && problem(refused.text)),
  );
  on("state", () => {
    drawRefusal(state.refusal);
    panels?.Columns.refresh();
  });
  return { element: h("div.stack", {}, questions, card) };
}

function suggestions(offered) {
  return h(
    "section.card.suggestions",
    { "aria-label": "Suggested questions" },
    h("h2", {}, "Start with a question"),
    h(
      "div.buttons",
      {},
      offered.map(({ question, miner, values }, at) =>
        button(question, () => startRun("start", { miner, values }), { class: at ? "" : "primary" }),
      ),
    ),
  );
}

function readingPanel() {
  const element = h("div");
  const read = (reading) => command("read_again", { reading });
  const draw = whenChanged((fields, isRetyped) => {
    const guess = isRetyped && button("Read again with guessed types", () => read({ types: null }));
    fill(element, readingForm(fields, read, guess));
  });
  return { element, load: () => draw(state.dataset.reading, state.dataset.is_retyped) };
}

function baskets(dataset) {
  return h(
    "div.baskets",
    {},
    h("h2", {}, "Read with a basket on each line"),
    h("p.hint", {}, "Its commonest items, and the share of baskets that hold each:"),
    h("div", {}, levels(dataset.items)),
  );
}
