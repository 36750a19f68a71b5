// Elements from plain values. Text only ever becomes a text node, never markup.

export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  element.append(...present(children));
  for (const [key, value] of Object.entries(attributes)) {
    if (value === null || value === undefined) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style")
      for (const [property, given] of Object.entries(value)) element.style.setProperty(property, given);
    else if (key === "class") element.classList.add(...value.split(" ").filter(Boolean));
    else if (key === "value" || key === "checked") element[key] = value;
    else if (key.startsWith("aria-") || typeof value !== "boolean") element.setAttribute(key, value);
    else element.toggleAttribute(key, value);
  }
  return element;
}

/**
 * Replace an element's content. The keyboard's focus returns to the control with the same `data-key`.
 * Content that reuses parts of the old comes as a function, since moving a part takes the focus from it.
 */
export function fill(element, ...children) {
  const hadFocus = element.contains(document.activeElement);
  const key = document.activeElement?.dataset?.key;
  element.replaceChildren(...present(children.map((each) => (each instanceof Function ? each() : each))));
  if (hadFocus && !element.contains(document.activeElement)) {
    const controls = [...element.querySelectorAll("[data-key]:not(:disabled)")];
    (controls.find((each) => each.dataset.key === key) ?? controls[0])?.focus({ preventScroll: true });
  }
  return element;
}

/** A form that hands its submission to a function, and stays on the page. */
export function form(tag, onsubmit, ...children) {
  const element = h(tag, { onsubmit }, ...children);
  element.addEventListener("submit", (event) => event.preventDefault());
  return element;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

export const count = (number) => number.toLocaleString("en-US");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percentOf = (part, whole) => `${whole ? (100 * part) / whole : 0}%`;
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
