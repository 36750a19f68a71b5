// The subgroup in hand: its figures follow every edit, and so do its zoom table, charts, rows and SQL.

import { asker, unlessRefused } from "./api.js";
import { subgroupCharts } from "./charts.js";
import { asChoices, button, switcher } from "./controls.js";
import { capital, fill, h } from "./dom.js";
import { editor } from "./editor.js";
import { sqlPanel } from "./exports.js";
import { figureName, statusBadge, statusRemark } from "./marks.js";
import { rowsPanel } from "./rows.js";
import { command, startRun, whenChanged } from "./state.js";
import { zoomPanel } from "./zoom.js";

/** `onshow(rank)` hears which of the run's own subgroups shows, or null. */
export function subgroupCard({ number: run, miner }, onshow) {
  const [title, summary, body] = [h("div.heading"), h("div.summary"), h("div")];
  const [sentence, remark] = [h("p.sentence", { role: "status" }), h("p.hint")];
  const noun = miner === "hotspots" ? "rule" : "subgroup";
  let held = null; // The subgroup in hand, as the workspace has it.
  let shown = null; // The last figures. While a slider is dragged, they are of another description.
  let isRefused = false; // Whether the editor shows an edit that the workspace does not hold.
  let panel = "Zoom";

  const load = (change) =>
    request({ run, where: held.where, value: held.value, origin: held.origin, ...change });
  const reload = whenChanged(() => load());

  /** Resolves to whether the edit was taken. */
  async function edit(change) {
    const before = JSON.stringify(held);
    const isTaken = Boolean(await unlessRefused(command("edit", { run, ...change }), refuse));
    if (isTaken && JSON.stringify(held) === before) load();
    return isTaken;
  }

  function refuse(message) {
    element.hidden = false;
    isRefused = true;
    form.refuse(message);
    drawActions();
  }

  const form = editor(edit, (where) => load({ where }));
  const panels = {
    Zoom: zoomPanel((add) => edit({ add })),
    Charts: subgroupCharts(),
    Rows: rowsPanel("rows"),
    SQL: sqlPanel(),
  };
  const request = asker(
    "subgroup",
    summary,
    (answer, isLast) => {
      const changed = answer.where !== shown?.where || answer.value !== shown.value;
      [shown, isRefused] = [answer, false];
      form.show(answer, isLast);
      draw();
      if (changed) showPanel(panel);
      onshow(answer.rank ?? (answer.status === "chance" ? "-" : null));
    },
    refuse,
  );

  function showPanel(name) {
    panel = name;
    if (body.firstChild !== panels[name].element) fill(body, panels[name].element);
    if (shown) panels[name].load({ run, where: shown.where, value: shown.value });
  }

  function draw() {
    element.hidden = false;
    const origin = shown.status === "edited" ? shown.origin : null;
    const name = shown.rank
      ? `${capital(noun)} ${shown.rank}`
      : { chance: "The closest miss", everything: "All rows searched" }[shown.status];
    const own = origin ? `Your edit of ${noun} ${origin.rank}` : "Your subgroup";
    fill(title, h("h2", {}, name ?? own, statusBadge(shown.status)));
    sentence.textContent = shown.sentence;
    fill(summary, tiles(shown, origin));
    remark.textContent = statusRemark(shown.status);
    drawActions();
  }

  // A button that has nothing to do keeps the focus, so that one more Enter reaches no other button.
  const action = (label, act, attributes) =>
    button(label, ({ target }) => target.ariaDisabled === "true" || act(), { class: "small", ...attributes });
  const step = (by) => command("step", { run, by });
  const actions = {
    undo: action("Undo", () => (isRefused ? load() : step(-1)), { "data-repeats": true }),
    redo: action("Redo", () => step(1), { "data-repeats": true }),
    clear: action("Start from all rows", () => edit({ where: "" })),
    inside: action("Search inside", () => startRun("search_inside", { run })),
    pin: action("Pin", () => (held.pin ? command("unpin", held.pin) : command("pin", { run }))),
  };
  const drawButtons = whenChanged((canUndo, canRedo, isAll, isPinned) => {
    const idle = { undo: !canUndo, redo: !canRedo, clear: isAll, inside: isAll };
    for (const [name, isIdle] of Object.entries(idle)) actions[name].setAttribute("aria-disabled", isIdle);
    actions.pin.textContent = isPinned ? "Unpin" : "Pin";
  });
  const drawActions = () =>
    drawButtons(held.can_undo || isRefused, held.can_redo, !held.where, Boolean(held.pin));

  const tabs = switcher("Subgroup", asChoices(Object.keys(panels)), panel, showPanel, "tabs");
  const element = h(
    "section.card.subgroup",
    { "aria-label": "Subgroup", hidden: true },
    h("header", {}, title, h("div.buttons", {}, Object.values(actions))),
    sentence,
    h("div.halves", {}, h("div.side", {}, summary, form.element, remark), h("div.detail", {}, tabs, body)),
  );

  function refresh(inHand) {
    held = inHand;
    reload(held.where, held.value, held.origin);
    drawActions();
  }

  return { element, refresh };
}

/** A tile for each figure that the server lists. */
function tiles({ cells, part, baseline, where, statistic }, before) {
  const asides = { rows: `${part} of all`, [statistic]: `${baseline} overall` };
  const was = (name) =>
    before && before.cells[name] !== cells[name] && h("span.was", {}, `was ${before.cells[name]}`);
  const tile = ([name, figure]) =>
    h(
      "div.tile",
      { class: name in asides ? "large" : "", "data-name": name },
      h("dt", {}, figureName(name), name in asides && was(name)),
      h("dd", {}, h("strong", {}, figure), name in asides && h("span", {}, asides[name])),
    );
  const wanted = ([name]) => (where ? !["class", "overall", "adds", "so far"].includes(name) : name in asides);
  return h("dl.tiles", {}, Object.entries(cells).filter(wanted).map(tile));
}
