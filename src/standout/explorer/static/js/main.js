// Start the page, and keep its top bar.

import { Refusal, ask, download, takeToken } from "./api.js";
import { iconButton } from "./controls.js";
import { counted, fill, h } from "./dom.js";
import { offerOpening } from "./opening.js";
import { showSearchForm } from "./search-form.js";
import { command, constants, follow, on, settled, state, whenChanged } from "./state.js";
import { showViews } from "./views.js";

const part = (id) => document.getElementById(id);

// A refusal that no view has shown beside its cause appears at the top, until something works.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) event.preventDefault();
  const dismiss = iconButton("×", "Dismiss", () => (part("alert").hidden = true));
  fill(part("alert"), h("p", {}, event.reason.message), dismiss).hidden = false;
});
on("done", () => (part("alert").hidden = true));
addEventListener("hashchange", () => takeToken() && location.reload());

// The second click of a double click would land on whatever the first has brought under the pointer.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button:not([data-repeats])")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

const drawFile = whenChanged((revision, opening, isReading) => {
  const { dataset } = state;
  part("welcome").hidden = Boolean(dataset);
  part("bench").hidden = part("open").hidden = part("save").hidden = !dataset;
  if (dataset) document.title = `${dataset.name} · standout`;
  const working = opening ? `Reading ${opening}…` : isReading && "Reading the file again…";
  fill(
    part("file"),
    dataset && h("strong", { title: dataset.name }, dataset.name),
    working ? h("span.working", { role: "status" }, working) : dataset && h("span.size", {}, shape(dataset)),
  );
});

const shape = ({ items, rows, columns }) =>
  items
    ? `${counted(rows, "basket")} · ${counted(items.distinct, "item")}`
    : `${counted(rows, "row")} · ${counted(columns.length, "column")}`;

const drawUndo = whenChanged((what) => {
  const undo = fill(part("undo"), "↶ Undo", h("span", {}, ` ${what}`));
  Object.assign(undo, { hidden: !what, title: `Undo ${what}`, ariaLabel: `Undo ${what}` });
});

on("state", () => {
  drawFile(state.dataset?.revision, state.opening, state.readings > 0);
  drawUndo(state.undo);
});

async function start() {
  takeToken();
  Object.assign(constants, await ask("constants"));
  part("undo").addEventListener("click", () => command("undo"));
  part("save").addEventListener("click", () => settled().then(() => download("export_workspace")));
  showSearchForm(part("search"));
  showViews(part("views"), part("view"));
  offerOpening(await ask("limit"));
  await follow();
}

start();
