// Fill a basket, and see what the rules would add to it.

import { asker } from "./api.js";
import { button, iconButton, problem } from "./controls.js";
import { fill, h } from "./dom.js";
import { description } from "./marks.js";

export function recommendPanel(run) {
  const [chips, offers, list] = [h("div.buttons"), h("div.buttons.offers"), h("div.scroll")];
  const refuse = (message) => fill(list, problem(message));
  let basket = [];

  function change(items) {
    basket = [...new Set(items)];
    const remover = (item) =>
      iconButton("×", `Remove ${item}`, () => change(basket.filter((each) => each !== item)));
    fill(
      chips,
      basket.map((item) => h("span.chip", {}, item, remover(item))),
    );
    recommend({ run, basket });
    offer({ run, text: (finder.value = "") });
  }
  const adder = (item, look) =>
    button(item, () => change([...basket, item]), { class: look, title: `Add ${item}` });

  const finder = h("input.filter", {
    type: "search",
    placeholder: "Find an item",
    "aria-label": "Find an item",
    oninput: () => offer({ run, text: finder.value }),
    onkeydown: ({ key }) => key === "Enter" && !offers.ariaBusy && offers.querySelector("button")?.click(),
  });
  const offer = asker(
    "items_like",
    offers,
    ({ items }) => {
      const others = items.filter((item) => !basket.includes(item)).slice(0, 8);
      fill(
        offers,
        others.length ? others.map((item) => adder(item, "small")) : "No rule starts from such an item.",
      );
    },
    refuse,
  );
  const line = ({ item, confidence, because }) =>
    h(
      "tr",
      {},
      h("td", {}, adder(item, "link")),
      h("td.number", { "data-name": "confidence" }, confidence),
      h("td", {}, because.length ? description(because, "+") : h("span.hint", {}, "a bestseller")),
    );
  const head = h(
    "thead",
    {},
    h("tr", {}, h("th", {}, "Offer"), h("th.number", {}, "Confidence"), h("th", {}, "Because of")),
  );
  const recommend = asker(
    "recommend",
    list,
    ({ rows }) =>
      fill(list, h("table", { "aria-label": "Recommendations" }, head, h("tbody", {}, rows.map(line)))),
    refuse,
  );
  const hint = h("p.hint", {}, "Put items in a basket to see what is most likely to join them.");
  return {
    element: h("div.panel", {}, hint, h("div.buttons", {}, finder, offers), chips, list),
    load: () => change(basket),
  };
}
