// The strip of views: the data, each run, and the comparison. The address names the one that shows.

import { compareView } from "./compare.js";
import { iconButton } from "./controls.js";
import { dataView } from "./data.js";
import { fill, h } from "./dom.js";
import { runView } from "./run.js";
import { act, on, state } from "./state.js";

const SIGNS = { running: "…", failed: "!", cancelled: "–" };

export function showViews(strip, stage) {
  // A view keeps its edits, filters and pages while another one shows.
  const views = new Map([
    ["data", dataView()],
    ["compare", compareView()],
  ]);
  let drawn;

  function draw() {
    if (!state.dataset) return;
    const runs = new Map(state.runs.map((run) => [`run-${run.number}`, run]));
    for (const name of views.keys()) if (name.startsWith("run-") && !runs.has(name)) views.delete(name);
    for (const [name, run] of runs) if (!views.has(name)) views.set(name, runView(run.number));
    const current = views.has(location.hash.slice(1)) ? location.hash.slice(1) : "data";
    const view = views.get(current);
    if (stage.firstChild !== view.element) stage.replaceChildren(view.element);
    view.refresh?.(runs.get(current));

    // Drawing the strip at every poll would swallow clicks on it.
    const signature = JSON.stringify([
      current,
      state.pins.length,
      state.runs.map((run) => [run.number, run.state]),
    ]);
    if (signature === drawn) return;
    drawn = signature;
    const tab = (name, label, close) =>
      h(
        "div.tab",
        { class: name === current ? "current" : "" },
        h(
          "a",
          { href: `#${name}`, "aria-current": name === current ? "page" : null, "data-key": name },
          label,
        ),
        close,
      );
    fill(
      strip,
      tab("data", "Data"),
      [...runs].map(([name, run]) =>
        tab(
          name,
          runLabel(run),
          iconButton("×", `Close run ${run.number}`, () => act("discard", { run: run.number })),
        ),
      ),
      tab("compare", ["Compare", state.pins.length > 0 && h("span.count", {}, state.pins.length)]),
    );
  }

  on("runs", draw);
  on("visit", (pin) => views.get(`run-${pin.run}`).visit(pin));
  addEventListener("hashchange", draw);
}

function runLabel(run) {
  const kind = run.miner === "Subgroups" ? "" : `${run.miner}: `;
  const title = kind + run.title + (run.options.within ? ` in ${run.options.within}` : "");
  return [
    h("span.count", {}, run.number),
    h("span.title", { title }, title),
    run.state in SIGNS &&
      h("span", { role: "img", "aria-label": run.state, title: run.state }, SIGNS[run.state]),
  ];
}
