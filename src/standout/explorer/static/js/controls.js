// The small controls that several views share.

import { count, h } from "./dom.js";

export function button(label, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label);
}

export function iconButton(sign, label, onclick, attributes = {}) {
  return button(sign, onclick, { class: "icon", "aria-label": label, title: label, ...attributes });
}

/** `choices` are [value, label] pairs, whose values may be of any type. */
export function select(choices, chosen, onchoose, attributes = {}) {
  const element = h("select", { onchange: () => onchoose(choices[element.selectedIndex][0]), ...attributes });
  for (const [value, label] of choices) element.add(new Option(label, value ?? "", false, value === chosen));
  return element;
}

export const asChoices = (names) => names.map((name) => [name, name]);

let fields = 0;

export function field(label, control, attributes = {}) {
  const input = control.matches("input, select, textarea") ? control : control.querySelector("select");
  input.id = `field-${fields++}`;
  return h("div.field", attributes, h("label", { for: input.id }, label), control);
}

export function filterBox(label, ontype) {
  return h("input.filter", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    oninput: (event) => ontype(event.target.value),
  });
}

/** Buttons of which one is pressed. */
export function switcher(label, choices, chosen, onchoose, look = "segments") {
  const buttons = choices.map(([value, text]) => {
    const own = button(
      text,
      () => {
        for (const each of buttons) each.setAttribute("aria-pressed", each === own);
        onchoose(value);
      },
      { "aria-pressed": value === chosen, "data-key": `${label} ${value}` },
    );
    return own;
  });
  return h(`div.${look}`, { role: "group", "aria-label": label }, buttons);
}

export function pager({ start, stop, size, total }, noun, onturn) {
  if (total <= size) return null;
  const turn = (sign, side, to, disabled) =>
    iconButton(sign, `${side} ${noun}`, () => onturn(to), {
      disabled,
      "data-key": `${side} ${noun}`,
      "data-repeats": true,
    });
  return h(
    "div.pager",
    {},
    h("span", {}, `${count(start + 1)}–${count(stop)} of ${count(total)} ${noun}`),
    turn("‹", "Previous", start - size, start === 0),
    turn("›", "Next", stop, stop === total),
  );
}

/** A note may warn of a leak or a guess, so a few of them show without being asked for. */
export function notes(texts) {
  if (!texts.length) return null;
  const list = h(
    "ul",
    {},
    texts.map((text) => h("li", {}, text)),
  );
  return h("details.notes", { open: texts.length <= 5 }, h("summary", {}, `Notes (${texts.length})`), list);
}

export const problem = (message) => h("p.problem", { role: "alert" }, message);
export const empty = (message) => h("p.empty", {}, message);

export function code(text) {
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(text);
    copy.textContent = "Copied";
  });
  return h("div.code", {}, h("pre", { tabindex: 0 }, text), copy);
}
