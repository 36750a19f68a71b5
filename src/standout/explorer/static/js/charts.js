// Draw the charts that the library defines.

import { asker } from "./api.js";
import { empty, problem, switcher } from "./controls.js";
import { capital, fill, h } from "./dom.js";

// `ast` has Vega interpret its expressions, since the page may not evaluate code.
const EMBEDDING = {
  ast: true,
  renderer: "svg",
  actions: { export: true, source: false, compiled: false, editor: false },
};
const TITLES = { roc: "ROC space", size: "Size and effect", fit: "The model's fit", time: "Over time" };
let loading;

function loadVega() {
  return (loading ??= new Promise((onload, onerror) =>
    document.head.append(h("script", { src: "vega.js", onload, onerror })),
  ));
}

/** A box that asks for charts of its own width, and again when that changes. */
function chartBox(action, widest, onanswer) {
  const element = h("div.charts");
  const width = () => Math.max(280, Math.min(element.clientWidth - 40, widest));
  let [query, drawn] = [null, []];
  const request = asker(
    action,
    element,
    async (answer, isLast) => {
      if (!isLast) return;
      await loadVega();
      const holders = answer.charts.map(() => h("div"));
      const views = await Promise.all(
        answer.charts.map((chart, at) => vegaEmbed(holders[at], chart, EMBEDDING)),
      );
      for (const view of drawn) view.finalize();
      drawn = views;
      fill(element, holders.length ? holders : empty("Add a condition to see its charts."));
      onanswer?.(answer);
    },
    (message) => fill(element, problem(message)),
  );
  const load = (given) => request((query = { ...given, width: width() }));
  new ResizeObserver(
    () => query && element.clientWidth && Math.abs(width() - query.width) > 30 && load(query),
  ).observe(element);
  return { element, load };
}

export const subgroupCharts = () => chartBox("subgroup_charts", 760);

export function resultCharts(run) {
  const chooser = h("div.toolbar");
  let kind = null;
  function load(chosen = kind) {
    kind = chosen;
    box.load({ run, kind });
  }
  const box = chartBox("result_chart", 960, (answer) => {
    if (chooser.firstChild || answer.kinds.length < 2) return;
    const choices = answer.kinds.map((name) => [name, TITLES[name] ?? capital(name.replaceAll("_", " "))]);
    fill(chooser, switcher("Chart", choices, answer.kind, load));
  });
  return { element: h("div", {}, chooser, box.element), load };
}
