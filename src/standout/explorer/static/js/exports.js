// Take a result away: as files, as SQL, or as the Python call that repeats it.

import { asker, download } from "./api.js";
import { asChoices, button, code, field, problem, select } from "./controls.js";
import { fill, h } from "./dom.js";
import { command, constants, on, settled, state, whenChanged } from "./state.js";

/** One of several controls for the workspace's one dialect. */
function dialectChooser(attributes) {
  const choose = (dialect) => command("set_dialect", { dialect });
  const chooser = select(asChoices(constants.dialects), state.dialect, choose, attributes);
  const draw = whenChanged((dialect) => (chooser.value = dialect));
  on("state", () => draw(state.dialect));
  return chooser;
}

/** `filter()` gives the result's filter: what it hides is not exported. `say(text)` labels the menu. */
export function exportMenu(run, filter) {
  const forms = { Report: "html", CSV: "csv", JSON: "json", ...(run.has_sql ? { SQL: "sql" } : {}) };
  const label = h("span.hint");
  async function save(form, target) {
    target.setAttribute("aria-busy", true);
    try {
      await settled();
      await download("export", { run: run.number, form, ...filter() });
    } finally {
      target.removeAttribute("aria-busy");
    }
  }
  const element = h(
    "div.buttons.exports",
    { role: "group", "aria-label": "Export" },
    label,
    Object.entries(forms).map(([name, form]) =>
      button(name, ({ target }) => save(form, target), { class: "small" }),
    ),
    run.has_sql && dialectChooser({ "aria-label": "SQL for", title: "The dialect of the SQL" }),
  );
  return { element, say: (text) => (label.textContent = text) };
}

function codeBox(query) {
  const box = h("div");
  return [
    box,
    asker(
      query,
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
  let subject = null;
  const reload = whenChanged(() => subject && request(subject));
  on("state", () => reload(state.dialect));
  return {
    element: h("div", {}, h("div.toolbar", {}, field("Dialect", dialectChooser(), { class: "inline" })), box),
    load: (given) => request((subject = given)),
  };
}
