// One run: its settings, its progress while it lasts, and then its result.

import { button, problem } from "./controls.js";
import { fill, h } from "./dom.js";
import { resultsCard } from "./results.js";
import { command, startRun, state, whenChanged } from "./state.js";
import { subgroupCard } from "./subgroup.js";

export function runView(number) {
  const [about, body] = [h("div.about"), h("div.stack")];
  const [stage, clock, bar] = [
    h("span", { role: "status" }),
    h("span.hint"),
    h("progress", { max: 1, "aria-label": "Progress" }),
  ];
  let [shown, subgroup] = [null, null];
  const again = (label) => button(label, () => startRun("run_again", { run: number }));

  function draw(run) {
    const waiting = (...parts) =>
      h("section.card.waiting", {}, h("h2", {}, `${run.label}: ${run.title}`), parts);
    switch (run.state) {
      case "running":
        return waiting(
          bar,
          h("p.stage", {}, stage, clock),
          button("Cancel", () => command("cancel", { run: number })),
        );
      case "cancelled":
        return waiting(h("p", { role: "status" }, "The search was cancelled."), again("Run it again"));
      case "failed":
        return waiting(problem(run.error));
    }
    const results = resultsCard(run);
    subgroup = run.editable ? subgroupCard(run, results.highlight) : null;
    return [results.element, subgroup?.element];
  }

  const drawAbout = whenChanged((settings, file, isSameFile, isSameReading) =>
    fill(
      about,
      !isSameReading &&
        h(
          "span.hint",
          {},
          isSameFile ? "On the file as it was read then." : `On ${file}, which was open before.`,
        ),
      settings.length
        ? settings.map((each) => h("span.chip", {}, each))
        : h("span.hint", {}, "Default settings."),
      button("Copy the settings to the form", () => command("use_settings", { run: number }), {
        class: "link",
      }),
    ),
  );

  function refresh(run) {
    if (run.state !== shown) fill(body, draw(run));
    shown = run.state;
    drawAbout(
      run.settings,
      run.file,
      run.file === state.dataset.name,
      run.revision === state.dataset.revision,
    );
    if (stage.textContent !== run.stage) stage.textContent = run.stage;
    clock.textContent = `${run.seconds.toFixed(0)} s`;
    if (run.share_done === null) bar.removeAttribute("value");
    else bar.value = run.share_done;
    subgroup?.refresh(run.in_hand);
  }

  return { element: h("div", {}, about, body), refresh };
}
