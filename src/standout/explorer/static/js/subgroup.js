// The subgroup in hand: its figures follow every edit, and so do its zoom table, charts, rows and SQL.

import { asker } from "./api.js";
import { subgroupCharts } from "./charts.js";
import { asChoices, button, switcher } from "./controls.js";
import { capital, fill, h } from "./dom.js";
import { editor } from "./editor.js";
import { sqlPanel } from "./exports.js";
import { figureName, statusBadge, statusRemark } from "./marks.js";
import { rowsPanel } from "./rows.js";
import { act, isPinned, startRun } from "./state.js";
import { zoomPanel } from "./zoom.js";

/** `onshow(rank)` hears which of the run's own subgroups shows, or null. */
export function subgroupCard(run, onshow) {
  const [title, actions, summary, body] = [h("div.heading"), h("div.buttons"), h("div.summary"), h("div")];
  const [sentence, remark] = [h("p.sentence", { role: "status" }), h("p.hint")];
  const noun = run.miner === "Hot spots" ? "rule" : "subgroup";
  let shown = null; // The server's last answer.
  let origin = null; // What was selected, before any edit.
  let history = [];
  let panel = "Zoom";
  const subject = () => ({ run: run.number, where: shown.where, value: shown.value });

  const form = editor((where, value = shown.value) => request({ run: run.number, where, value }));
  const panels = {
    Zoom: zoomPanel(form.add),
    Charts: subgroupCharts(),
    Rows: rowsPanel("rows"),
    SQL: sqlPanel(),
  };
  const request = asker(
    "subgroup",
    summary,
    (answer, isLast) => {
      const changed = answer.where !== shown?.where || answer.value !== shown.value;
      shown = answer;
      if (isLast && !form.isMoving()) remember();
      form.show(answer, isLast);
      draw();
      if (changed) showPanel(panel);
      onshow(answer.rank ?? (answer.status === "chance" ? "-" : null));
    },
    form.refuse,
  );

  function remember() {
    origin ??= shown;
    const last = history.at(-1);
    if (last?.where !== shown.where || last.value !== shown.value) history.push(subject());
  }

  function undo() {
    history.pop();
    request(history.at(-1));
  }

  function showPanel(name) {
    panel = name;
    if (body.firstChild !== panels[name].element) fill(body, panels[name].element);
    panels[name].load(subject());
  }

  function draw() {
    element.hidden = false;
    const isEdit = shown.status === "edited";
    const name = shown.rank
      ? `${capital(noun)} ${shown.rank}`
      : { chance: "The closest miss", everything: "All rows searched" }[shown.status];
    fill(
      title,
      h(
        "h2",
        {},
        name ?? (origin?.rank ? `Your edit of ${noun} ${origin.rank}` : "Your subgroup"),
        statusBadge(shown.status),
      ),
    );
    sentence.textContent = shown.sentence;
    fill(summary, tiles(shown, isEdit ? origin : null));
    remark.textContent = statusRemark(shown.status);
    refresh();
  }

  let drawnActions;
  function refresh() {
    if (!shown) return;
    const [pinned, canUndo, isAll] = [isPinned(subject()), history.length > 1, !shown.where];
    // Drawing the buttons at every poll would swallow clicks on them.
    const signature = `${pinned} ${canUndo} ${isAll}`;
    if (signature === drawnActions) return;
    drawnActions = signature;
    const small = (label, onclick, key, disabled) =>
      button(label, onclick, { class: "small", "data-key": key, disabled });
    fill(
      actions,
      small("Undo", undo, "undo", !canUndo),
      small("Start from all rows", () => request({ ...subject(), where: "" }), "clear", isAll),
      small("Search inside", () => startRun("search_inside", subject()), "inside", isAll),
      small(pinned ? "Unpin" : "Pin", () => act(pinned ? "unpin" : "pin", subject()), "pin", false),
    );
  }

  const tabs = switcher("Subgroup", asChoices(Object.keys(panels)), panel, showPanel, "tabs");
  const element = h(
    "section.card.subgroup",
    { "aria-label": "Subgroup", hidden: true },
    h("header", {}, title, actions),
    sentence,
    h("div.halves", {}, h("div.side", {}, summary, form.element, remark), h("div.detail", {}, tabs, body)),
  );

  function select(where, value) {
    [origin, history] = [null, []];
    request({ run: run.number, where, value });
  }

  return { element, select, refresh };
}

/** A tile for each figure that the server lists. */
function tiles({ cells, part, baseline, where }, before) {
  const statistic = Object.keys(cells).find((name) => !["class", "rows"].includes(name));
  const asides = { rows: `${part} of all`, [statistic]: `${baseline} overall` };
  const was = (name) =>
    before?.where && before.cells[name] !== cells[name] && h("span.was", {}, `was ${before.cells[name]}`);
  const tile = ([name, figure]) =>
    h(
      "div.tile",
      { class: name in asides ? "large" : "", "data-name": name },
      h("dt", {}, figureName(name), name in asides && was(name)),
      h("dd", {}, h("strong", {}, figure), name in asides && h("span", {}, asides[name])),
    );
  const wanted = ([name]) => (where ? !["class", "overall"].includes(name) : name in asides);
  return h("dl.tiles", {}, Object.entries(cells).filter(wanted).map(tile));
}
