// Drop, add, move or type a subgroup's conditions. The server writes every condition, and reads every text.

import { asChoices, button, field, iconButton, problem, select } from "./controls.js";
import { fill, h, percentOf } from "./dom.js";

const TYPING_MS = 350;

/**
 * `onedit(change)` changes the subgroup: its `where` or `value`, or a condition to `add` or `drop`.
 * `ondrag(where)` only shows the figures of a description, while a slider is held.
 */
export function editor(onedit, ondrag) {
  const [list, classes, others, message] = [h("ul.conditions"), h("div"), h("div"), h("div")];
  let shown = null;
  let [dragging, typing, timer] = [false, false, null];
  const texts = () => shown.conditions.map((condition) => condition.text);
  const join = (parts) => parts.join(" and ");
  function edit(change) {
    typing = false;
    clearTimeout(timer);
    return onedit(change);
  }

  const adder = h("input", {
    type: "text",
    spellcheck: "false",
    placeholder: "Add a condition, such as age >= 50",
    "aria-label": "Add a condition",
    async onkeydown({ key }) {
      const add = adder.value;
      if (key === "Enter" && add.trim() && (await edit({ add })) && adder.value === add) adder.value = "";
    },
  });
  const whole = h("textarea", {
    rows: 2,
    spellcheck: "false",
    placeholder: "all rows",
    oninput() {
      typing = true;
      clearTimeout(timer);
      timer = setTimeout(() => onedit({ where: whole.value }), TYPING_MS);
    },
    onkeydown(event) {
      if (event.key !== "Enter") return;
      event.preventDefault();
      edit({ where: whole.value });
    },
  });

  function slider({ column, slider: { last, low, high } }, at, label) {
    const span = h("i");
    const paint = () => {
      span.style.left = percentOf(inputs[0].value, last);
      span.style.right = percentOf(last - inputs[1].value, last);
    };
    const inputs = [
      [low, "Lower"],
      [high, "Upper"],
    ].map(([end, side]) => {
      const input = h("input", {
        type: "range",
        max: last,
        value: end.at,
        "aria-label": `${side} end of ${column}`,
        "aria-valuetext": texts()[at],
        "data-key": `${side} ${at}`,
        onpointerdown: () => (dragging = true),
        oninput() {
          const place = Math.max(0, Math.min(input.value - end.first, end.conditions.length - 1));
          input.value = end.first + place;
          label.textContent = end.conditions[place];
          paint();
          const where = join(before.with(at, end.conditions[place]));
          if (dragging) ondrag(where);
          else edit({ where });
        },
        // The other end's stops depend on this one, so the list is drawn again when it is let go.
        onchange: release,
        onpointercancel: release,
        onpointerup: release,
      });
      function release() {
        if (!dragging) return;
        dragging = false;
        edit({ where: join(before.with(at, label.textContent)) });
      }
      return input;
    });
    const before = texts();
    paint();
    return h("div.slider", {}, h("span.track", {}, span), inputs);
  }

  function line(condition, at) {
    const { text, column, choices } = condition;
    const label = h("span.text", {}, text);
    const chooser =
      choices &&
      select(asChoices(choices), text, (chosen) => edit({ drop: text, add: chosen }), {
        "aria-label": `Condition on ${column}`,
        "data-key": `choice ${at}`,
      });
    const drop = iconButton("×", `Drop ${text}`, () => edit({ drop: text }), { "data-key": `drop ${at}` });
    return h(
      "li",
      {},
      chooser ? h("div.choice", {}, label, chooser) : label,
      drop,
      condition.slider && slider(condition, at, label),
    );
  }

  function show(answer, isLast) {
    shown = answer;
    if (!isLast) return;
    fill(message);
    if (!typing || document.activeElement !== whole) whole.value = answer.where;
    if (dragging) return;
    const hadFocus = list.contains(document.activeElement);
    fill(
      list,
      answer.fixed.map((text) =>
        h("li.fixed", {}, h("span.text", {}, text), h("span.hint", {}, "searched inside")),
      ),
      answer.conditions.map(line),
    );
    if (hadFocus && !answer.conditions.length) adder.focus();
    const chooseClass = (value) => edit({ value });
    fill(
      classes,
      answer.classes.length > 0 &&
        field("Class", select(asChoices(answer.classes), answer.value, chooseClass, { "data-key": "class" })),
    );
    fill(
      others,
      answer.alternatives.length > 0 &&
        h(
          "div.field",
          {},
          h("h3", {}, "Nearly the same rows"),
          answer.alternatives.map(({ where, overlap }) =>
            h(
              "p.other",
              {},
              button(where, () => edit({ where }), { class: "link" }),
              h("span.hint", {}, ` ${overlap} overlap`),
            ),
          ),
        ),
    );
  }

  return {
    element: h(
      "div.editor",
      {},
      classes,
      h("div.field", {}, h("h3", {}, "Conditions"), list, adder),
      message,
      field("As text", whole),
      others,
    ),
    show,
    refuse(text) {
      // A position counts from the start of the whole description, so it helps only in the box that holds that.
      const isWhole = document.activeElement === whole;
      const reason = isWhole ? text : text.replace(/^At character \d+ of the description: /, "");
      fill(message, problem(`${reason} The figures are those of the last description that worked.`));
      if (isWhole) whole.parentElement.after(message);
      else adder.parentElement.after(message);
      if (!dragging) message.scrollIntoView({ block: "nearest" });
    },
  };
}
