// One run: its progress while it lasts, and then its result.

import { button, problem } from "./controls.js";
import { fill, h } from "./dom.js";
import { resultsCard } from "./results.js";
import { act, state } from "./state.js";
import { subgroupCard } from "./subgroup.js";

export function runView(number) {
  const [element, source] = [h("div.stack"), h("p.hint")];
  const [stage, clock, bar] = [
    h("span", { role: "status" }),
    h("span.hint"),
    h("progress", { max: 1, "aria-label": "Progress" }),
  ];
  let [shown, subgroup, visited] = [null, null, null];

  function draw(run) {
    const heading = h("h2", {}, `${run.miner}: ${run.title}`);
    switch (run.state) {
      case "running":
        return h(
          "section.card.waiting",
          {},
          heading,
          bar,
          h("p.stage", {}, stage, clock),
          button("Cancel", () => act("cancel", { run: number })),
        );
      case "cancelled":
        return h(
          "section.card.waiting",
          {},
          heading,
          h("p", { role: "status" }, "The search was cancelled."),
        );
      case "failed":
        return h("section.card.waiting", {}, heading, problem(run.error));
    }
    if (run.baskets) return resultsCard(run, null).element;
    const results = resultsCard(run, (where, value) => subgroup.select(where, value), visited);
    subgroup = subgroupCard(run, (rank) => results.highlight(rank));
    return [results.element, subgroup.element];
  }

  function refresh(run) {
    if (run.state !== shown) fill(element, source, draw(run));
    source.hidden = run.file === state.dataset.name;
    source.textContent = `This run is on ${run.file}, which was open before.`;
    shown = run.state;
    if (stage.textContent !== run.stage) stage.textContent = run.stage;
    clock.textContent = `${run.seconds.toFixed(0)} s`;
    if (run.share_done === null) bar.removeAttribute("value");
    else bar.value = run.share_done;
    subgroup?.refresh();
  }

  function visit(pin) {
    visited = pin;
    subgroup?.select(pin.where, pin.value);
  }

  return { element, refresh, visit };
}
