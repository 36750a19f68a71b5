// A table beside the result's main one: clusters, drivers or bundles.

import { asker } from "./api.js";
import { button, empty, problem } from "./controls.js";
import { capital, fill, h } from "./dom.js";
import { figureName } from "./marks.js";

/** `follow(link)` opens what a link leads to. Without it, links are only text. */
export function sideTable(run, name, follow) {
  const element = h("div.scroll.short", { tabindex: 0 });
  const link = (each) =>
    follow
      ? button(each.text, () => follow(each), { class: "link", title: each.where })
      : h("span", {}, each.text);

  function draw({ heading, noun, labels, descriptions, columns, links }) {
    if (!labels.length) return fill(element, empty("There are none."));
    const line = (label, at) =>
      h(
        "tr",
        {},
        h("td", {}, h("span.tag", {}, label)),
        h("td.words", {}, descriptions[at].join(" "), h("p.links", {}, links[at].map(link))),
        Object.entries(columns).map(([name, cells]) => h("td.number", { "data-name": name }, cells[at])),
      );
    const headings = Object.keys(columns).map((name) => h("th.number", {}, figureName(name)));
    fill(
      element,
      heading.length > 0 && h("p.hint.caption", {}, heading.join(" ")),
      h(
        "table.results",
        { "aria-label": name },
        h("thead", {}, h("tr", {}, h("td"), h("th", {}, capital(noun)), headings)),
        h("tbody", {}, labels.map(line)),
      ),
    );
  }

  const request = asker("side_table", element, draw, (message) => fill(element, problem(message)));
  return { element, load: () => request({ run, name }) };
}
