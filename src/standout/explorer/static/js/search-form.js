// The form that starts a search. The server lists each miner's options.

import { Refusal, ask } from "./api.js";
import { asChoices, field, iconButton, problem, select, switcher } from "./controls.js";
import { fill, form, h } from "./dom.js";
import { announce, draft, on, startRun, state } from "./state.js";
import { targetPicker } from "./target-picker.js";

const MINERS = {
  subgroups: { label: "Subgroups", about: "Groups of rows in which a target is unusually high or low." },
  hotspots: { label: "Hot spots", about: "Clusters of similar rows, ranked by a target and put into words." },
  itemsets: {
    label: "Itemsets",
    about: "Items that occur together more often than chance explains.",
    baskets: true,
  },
  rules: { label: "Rules", about: "Baskets with these items tend to hold that one too.", baskets: true },
};

export function showSearchForm(panel) {
  const forms = {};
  const [picker, message] = [targetPicker(), h("div")];
  const more = h("details.more");

  async function draw() {
    const { miner } = draft;
    const fields = (forms[miner] ??= (await ask("form", { miner })).fields);
    if (miner !== draft.miner) return;
    const { label, about, baskets } = MINERS[miner];
    const controls = (advanced) =>
      h(
        "div.fields",
        {},
        fields.filter((each) => each.advanced === advanced).map((each) => control(each, countChanged)),
      );
    const changed = h("span");
    function countChanged() {
      const number = fields.filter(
        (each) => each.advanced && JSON.stringify(valueOf(each)) !== JSON.stringify(each.default),
      ).length;
      fill(changed, number > 0 && h("span.count", { title: "Changed from the default" }, number));
    }
    countChanged();
    fill(
      panel,
      form(
        "form",
        () => submit(fields, baskets),
        switcher(
          "What to find",
          Object.entries(MINERS).map(([name, each]) => [name, each.label]),
          miner,
          choose,
          "segments.miners",
        ),
        h("p.hint", {}, about),
        !baskets && picker.element,
        controls(false),
        fill(more, h("summary", {}, "More options", changed), controls(true)),
        h(
          "div.submit",
          {},
          message,
          h("button.primary", { "data-key": "submit" }, `Find ${label.toLowerCase()}`),
        ),
      ),
    );
  }

  function choose(miner) {
    draft.miner = miner;
    fill(message);
    if (!MINERS[miner].baskets) picker.draw();
    draw();
  }

  async function submit(fields, baskets) {
    const options = Object.fromEntries(fields.map((each) => [each.name, valueOf(each)]));
    fill(message);
    try {
      await startRun("start", {
        miner: draft.miner,
        options,
        target: baskets ? null : await picker.settled(),
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      fill(message, problem(error.message));
    }
  }

  on("opened", () => Object.assign(draft, { miner: "subgroups", target: null, options: {} }));
  on("dataset", () => {
    if (!state.dataset) return;
    if (state.dataset.items && !MINERS[draft.miner].baskets) draft.miner = "itemsets";
    fill(message);
    picker.draw();
    draw();
  });
  on("target", (column) => {
    if (MINERS[draft.miner].baskets) draft.miner = "subgroups";
    picker.choose(column);
    draw();
  });
  on("ignore", draw);
}

/** What the user chose, unless that was for another miner or another reading of the file, and is gone. */
function valueOf(option) {
  const value = draft.options[option.name];
  const offered = {
    choice: () => option.choices.some(([each]) => each === value),
    column: () => state.dataset.columns.some(({ name }) => name === value),
  }[option.control];
  return value === undefined || offered?.() === false ? option.default : value;
}

const numberOrWord = (text) => (Number.isFinite(Number(text)) ? Number(text) : text.trim());

function control(option, onchange) {
  const value = valueOf(option);
  const columns = state.dataset.columns.map((column) => column.name);
  const set = (given) => {
    if (given === undefined) delete draft.options[option.name];
    else draft.options[option.name] = given;
    onchange();
    announce("draft");
  };
  const typed = (read) => ({
    value: value ?? "",
    placeholder: option.empty || option.default,
    oninput: ({ target }) => set(target.value.trim() ? read(target.value) : undefined),
  });
  switch (option.control) {
    case "number":
      return field(option.label, h("input", { type: "number", step: "any", min: 0, ...typed(Number) }), {
        class: "half",
      });
    case "number_or_word":
      return field(option.label, h("input", { type: "text", spellcheck: "false", ...typed(numberOrWord) }), {
        class: "half",
      });
    case "text":
      return field(option.label, h("input", { type: "text", spellcheck: "false", ...typed(String) }));
    case "switch":
      return h(
        "label.check",
        {},
        h("input", { type: "checkbox", checked: value, onchange: ({ target }) => set(target.checked) }),
        option.label,
      );
    case "choice":
      return field(option.label, select(option.choices, value, set));
    case "column":
      return (
        columns.length > 0 &&
        field(option.label, select([[null, option.empty], ...asChoices(columns)], value, set))
      );
    case "columns":
      return field(
        option.label,
        columnList(columns, value ?? [], (names) => set(names.length ? names : undefined)),
      );
  }
}

function columnList(columns, initial, onchange) {
  let chosen = initial;
  const chips = h("span.chips");
  const adder = select([[null, "Add a column…"], ...asChoices(columns)], null, (name) => {
    adder.selectedIndex = 0;
    if (name !== null) change([...new Set([...chosen, name])]);
  });
  function change(names) {
    onchange((chosen = names));
    draw();
    adder.focus();
  }
  const remover = (name) =>
    iconButton("×", `Remove ${name}`, () => change(chosen.filter((each) => each !== name)));
  const draw = () =>
    fill(
      chips,
      chosen.map((name) => h("span.chip", {}, name, remover(name))),
    );
  return h("div.list", {}, adder, draw());
}
