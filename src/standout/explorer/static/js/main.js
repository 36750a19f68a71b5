// Start the page.

import { Refusal, ask, takeToken } from "./api.js";
import { iconButton } from "./controls.js";
import { counted, fill, h } from "./dom.js";
import { offerOpening } from "./opening.js";
import { showSearchForm } from "./search-form.js";
import { act, on, state } from "./state.js";
import { showViews } from "./views.js";

const part = (id) => document.getElementById(id);

// A refusal that no view has shown beside its cause appears at the top.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) event.preventDefault();
  const dismiss = iconButton("×", "Dismiss", () => (part("alert").hidden = true));
  fill(part("alert"), h("p", {}, event.reason.message), dismiss).hidden = false;
});
addEventListener("hashchange", () => takeToken() && location.reload());

on("dataset", () => {
  const { dataset } = state;
  part("alert").hidden = true;
  part("welcome").hidden = Boolean(dataset);
  part("bench").hidden = part("open").hidden = !dataset;
  if (!dataset) return;
  document.title = `${dataset.name} · standout`;
  const shape = dataset.items
    ? `${counted(dataset.rows, "basket")} · ${counted(dataset.items.distinct, "item")}`
    : `${counted(dataset.rows, "row")} · ${counted(dataset.columns.length, "column")}`;
  fill(
    part("file"),
    h("strong", { title: dataset.name }, dataset.name),
    dataset.rows > 0 && h("span", {}, shape),
  );
});

async function start() {
  takeToken();
  showSearchForm(part("search"));
  showViews(part("views"), part("view"));
  offerOpening(await ask("limit"));
  await act("overview");
}

start();
