// Take a result away: as files, as SQL, or as the Python call that repeats it.

import { asker, download } from "./api.js";
import { asChoices, button, code, field, problem, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { state } from "./state.js";

let dialect = "standard";

export function exportMenu(run) {
  const forms = {
    Report: "html",
    CSV: "csv",
    JSON: "json",
    ...(run.baskets || !run.found ? {} : { SQL: "sql" }),
  };
  async function save(form, target) {
    target.setAttribute("aria-busy", true);
    try {
      await download("export", { run: run.number, form, dialect });
    } finally {
      target.removeAttribute("aria-busy");
    }
  }
  return h(
    "div.buttons.exports",
    { role: "group", "aria-label": "Export" },
    h("span.hint", {}, "Export"),
    Object.entries(forms).map(([label, form]) =>
      button(label, ({ target }) => save(form, target), { class: "small" }),
    ),
  );
}

function codeBox(action) {
  const box = h("div");
  return [
    box,
    asker(
      action,
      box,
      ({ text }) => fill(box, code(text)),
      (message) => fill(box, problem(message)),
    ),
  ];
}

export function pythonPanel(run) {
  const [box, request] = codeBox("export");
  const element = h("div.panel", {}, h("p.hint", {}, "This program repeats the run."), box);
  return { element, load: () => request({ run, form: "py" }) };
}

export function sqlPanel() {
  const [box, request] = codeBox("subgroup_sql");
  let subject;
  const chooser = select(asChoices(state.dialects), dialect, (chosen) => load(subject, chosen));
  function load(given, chosen = dialect) {
    subject = given;
    dialect = chooser.value = chosen;
    request({ ...subject, dialect });
  }
  return {
    element: h("div", {}, h("div.toolbar", {}, field("Dialect", chooser, { class: "inline" })), box),
    load,
  };
}
