// The form that starts a search. The server says which fields it has, and keeps their values.

import { unlessRefused } from "./api.js";
import { problem, switcher } from "./controls.js";
import { fill, form, h } from "./dom.js";
import { fieldControl } from "./fields.js";
import { command, isSettled, on, startRun, state } from "./state.js";

export function showSearchForm(panel) {
  const [message, more, changed] = [h("div"), h("details.more"), h("span")];
  // The form as the controls show it. When the server's is the same, they are left alone, caret and all.
  let shown = null;

  function set(field, value) {
    field.value = value === undefined ? field.default : value;
    countChanged();
    command("fill_in", value === undefined ? { clear: field.name } : { values: { [field.name]: value } });
  }

  function countChanged() {
    const differs = (each) => JSON.stringify(each.value) !== JSON.stringify(each.default);
    const number = shown.fields.filter((each) => each.advanced && differs(each)).length;
    fill(changed, number > 0 && h("span.count", { title: "Changed from the default" }, number));
  }

  function draw() {
    shown = { ...structuredClone(state.form), revision: state.dataset.revision };
    const { miner, miners, fields } = shown;
    const controls = (advanced) =>
      h(
        "div.fields",
        {},
        fields
          .filter((each) => each.advanced === advanced)
          .map((each) => fieldControl(each, (value) => set(each, value))),
      );
    const choices = Object.entries(miners).map(([name, each]) => [name, each.label]);
    const submit = () => unlessRefused(startRun("start"), (text) => fill(message, problem(text)));
    countChanged();
    fill(panel, () =>
      form(
        "form",
        submit,
        switcher("What to find", choices, miner, (miner) => command("fill_in", { miner }), "segments.miners"),
        h("p.hint", {}, miners[miner].about),
        controls(false),
        fill(more, h("summary", { "data-key": "more" }, "More options", changed), controls(true)),
        h("div.submit", {}, message, h("button.primary", { "data-key": "submit" }, miners[miner].action)),
      ),
    );
  }

  // The lists of columns come from the dataset.
  const outline = (form, revision) => JSON.stringify([form.miner, form.miners, form.fields, revision]);
  on("done", () => fill(message));
  on("state", () => {
    if (!state.form || !isSettled()) return;
    if (!shown || outline(state.form, state.dataset.revision) !== outline(shown, shown.revision)) draw();
  });
}
