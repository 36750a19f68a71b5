// The control for a field that the server describes.

import { asChoices, field, iconButton, problem, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { state } from "./state.js";

/** 15% is 0.15. */
function numberOrWord(text) {
  const number = Number(text.trim().replace(/%$/, "e-2"));
  return Number.isFinite(number) ? number : text.trim();
}

const lines = (text) => text.split("\n").filter((line) => line.trim());
/** Between commas. One that holds a comma goes in quotes. */
const words = (text) =>
  [...text.matchAll(/\s*"([^"]*)"|([^,]+)/g)]
    .map(([, quoted, plain]) => quoted ?? plain.trim())
    .filter(Boolean);
const asWords = (list) => list?.map((word) => (word.includes(",") ? `"${word}"` : word)).join(", ");

/** `set(value)` hears each change. It gets undefined when a box is emptied, which means the default. */
export function fieldControl(described, set) {
  const { name, label, control, value, blank, help, required } = described;
  const common = { "data-key": `field ${name}`, title: help || null };
  const typed = (read, shown = value) => ({
    ...common,
    spellcheck: "false",
    value: shown ?? "",
    placeholder: blank || described.default,
    oninput: ({ target }) => set(target.value.trim() ? read(target.value) : undefined),
  });
  const columns = () => asChoices(state.dataset.columns);
  if (described.problem) return problem(described.problem);
  switch (control) {
    case "number":
    case "number_or_word":
      return field(label, h("input", { type: "text", ...typed(numberOrWord) }), { class: "half" });
    case "words":
      return field(label, h("input", { type: "text", ...typed(words, asWords(value)) }));
    case "lines":
      return field(label, h("textarea", { rows: 3, ...typed(lines, value?.join("\n")) }));
    case "switch": {
      const onchange = ({ target }) => set(target.checked);
      return h(
        "label.check",
        {},
        h("input", { type: "checkbox", checked: value, onchange, ...common }),
        label,
      );
    }
    case "choice":
      return field(label, select(described.choices, value, set, common));
    case "column": {
      const choices = [[null, blank || "none"], ...described.choices, ...columns()];
      return field(label, select(choices, value, set, { ...common, required }));
    }
    case "columns":
      return field(label, columnList(columns(), value ?? [], set, blank, common));
    default:
      return field(label, h("input", { type: "text", ...typed(String) }));
  }
}

function columnList(columns, initial, set, blank, attributes) {
  let chosen = initial;
  const chips = h("span.chips");
  function add(name) {
    if (name !== null) change([...new Set([...chosen, name])]);
  }
  const adder = select([[null, ""], ...columns], null, add, attributes);
  function change(names) {
    chosen = names;
    set(names.length ? names : undefined);
    draw();
    adder.focus();
  }
  const remover = (name) =>
    iconButton("×", `Remove ${name}`, () => change(chosen.filter((each) => each !== name)));
  function draw() {
    adder.selectedIndex = 0;
    adder.options[0].text = (!chosen.length && blank) || "Add a column…";
    return fill(
      chips,
      chosen.map((name) => h("span.chip", {}, name, remover(name))),
    );
  }
  return h("div.list", {}, adder, draw());
}
