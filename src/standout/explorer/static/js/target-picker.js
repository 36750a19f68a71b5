// Choose a target: its kind, a column for each of that kind's roles and, for one column, what to measure.

import { Refusal, ask } from "./api.js";
import { asChoices, field, problem, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { announce, draft, state } from "./state.js";

const PLAIN = "column";

/** Hot spots score one share or mean: no model, and not each class in turn. */
const isPlainOnly = () => draft.miner === "hotspots";

export function targetPicker() {
  const element = h("div.fields");
  const measure = h("div.field");
  let measuring = null;

  function draw() {
    const names = state.dataset.columns.map((column) => column.name);
    const kinds = Object.entries(state.targets)
      .filter(([name]) => name === PLAIN || !isPlainOnly())
      .map(([name, kind]) => [name, kind.label]);
    if (!kinds.some(([name]) => name === draft.target?.kind)) draft.target = { kind: PLAIN, columns: [] };
    const { target } = draft;
    const { roles, optional } = state.targets[target.kind];
    target.columns = roles.map((_, at) => (names.includes(target.columns[at]) ? target.columns[at] : null));
    const role = (label, at) =>
      field(
        label,
        select(
          [[null, at < roles.length - optional ? "Choose a column…" : "None"], ...asChoices(names)],
          target.columns[at],
          (name) => {
            target.columns[at] = name;
            if (at === 0) delete target.value;
            measuring = drawMeasure();
          },
          { required: at < roles.length - optional, "data-key": label },
        ),
      );
    fill(
      element,
      kinds.length > 1 &&
        field("Kind of target", select(kinds, target.kind, chooseKind, { "data-key": "kind" })),
      roles.map(role),
      measure,
    );
    measuring = drawMeasure();
  }

  function chooseKind(kind) {
    draft.target = { kind, columns: [] };
    draw();
  }

  async function drawMeasure() {
    const { target } = draft;
    const [column] = target.columns;
    const inTurn = !isPlainOnly();
    const isCurrent = () =>
      draft.target === target && target.columns[0] === column && inTurn !== isPlainOnly();
    announce("draft");
    if (!state.targets[target.kind].counts_value || column === null) return fill(measure);
    try {
      const { choices, usual } = await ask("measures", { column, kind: target.kind, in_turn: inTurn });
      if (!isCurrent()) return;
      if (!choices.some(([value]) => value === target.value)) target.value = usual;
      fill(
        measure,
        field(
          "Measure",
          select(choices, target.value, (value) => (target.value = value)),
        ),
      );
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (isCurrent()) fill(measure, problem(error.message));
    }
  }

  return {
    element,
    draw,
    choose(column) {
      draft.target = { kind: PLAIN, columns: [column] };
      draw();
    },
    async settled() {
      await measuring;
      return draft.target;
    },
  };
}
