// The strip of views: the data, each run, and the comparison. The address names the one that shows.

import { compareView } from "./compare.js";
import { iconButton } from "./controls.js";
import { dataView } from "./data.js";
import { fill, h } from "./dom.js";
import { runView } from "./run.js";
import { command, on, state, whenChanged } from "./state.js";

const SIGNS = { running: "…", failed: "!", cancelled: "–" };

export function showViews(strip, stage) {
  // A view keeps its filters and pages while another one shows.
  const views = new Map([
    ["data", dataView()],
    ["compare", compareView()],
  ]);

  const drawStrip = whenChanged((current, pins) => {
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
    const closer = (run) => iconButton("×", `Close run ${run}`, () => command("discard", { run }));
    fill(
      strip,
      tab("data", "Data"),
      state.runs.map((run) => tab(`run-${run.number}`, runLabel(run), closer(run.number))),
      tab("compare", ["Compare", pins > 0 && h("span.count", {}, pins)]),
    );
  });

  function draw() {
    if (!state.dataset) return;
    const runs = new Map(state.runs.map((run) => [`run-${run.number}`, run]));
    for (const name of views.keys()) if (name.startsWith("run-") && !runs.has(name)) views.delete(name);
    for (const [name, run] of runs) if (!views.has(name)) views.set(name, runView(run.number));
    const current = views.has(location.hash.slice(1)) ? location.hash.slice(1) : "data";
    const view = views.get(current);
    if (stage.firstChild !== view.element) stage.replaceChildren(view.element);
    view.refresh?.(runs.get(current));
    drawStrip(
      current,
      state.pins.length,
      state.runs.map((run) => [run.number, run.state]),
    );
  }

  on("state", draw);
  addEventListener("hashchange", draw);
}

/** Its settings show as far as they set it apart from an earlier run of the same name. */
function runLabel(run) {
  const name = (each) => (each.miner === "subgroups" ? "" : `${each.label}: `) + each.title;
  const earlier = state.runs.findLast((each) => each.number < run.number && name(each) === name(run));
  const added = earlier ? run.settings.filter((each) => !earlier.settings.includes(each)) : [];
  const dropped = earlier ? earlier.settings.filter((each) => !run.settings.includes(each)) : [];
  const difference = (added.length ? added : dropped.map((each) => `without ${each}`)).join("; ");
  return [
    h("span.count", {}, run.number),
    h(
      "span.title",
      { title: [name(run), ...run.settings].join("\n") },
      name(run),
      earlier && earlier.file !== run.file
        ? h("small", {}, run.file)
        : difference && h("small", {}, difference),
    ),
    run.state in SIGNS &&
      h("span", { role: "img", "aria-label": run.state, title: run.state }, SIGNS[run.state]),
  ];
}
