// The options for reading a file whose guesses are wrong.

import { unlessRefused } from "./api.js";
import { problem } from "./controls.js";
import { fill, form, h } from "./dom.js";
import { fieldControl } from "./fields.js";

/** `read(changes)` gets only the options that the user has touched, with null for one that was emptied. */
export function readingForm(fields, read, ...buttons) {
  const [changes, message] = [{}, h("div.wide")];
  return form(
    "form.reading",
    () => unlessRefused(read(changes), (text) => fill(message, problem(text))),
    h("p.hint.wide", {}, "Fill in only what was guessed wrongly."),
    fields.map((field) => fieldControl(field, (value) => (changes[field.name] = value ?? null))),
    message,
    h("div.wide.buttons", {}, h("button.primary", { "data-key": "read" }, "Read again"), buttons),
  );
}
