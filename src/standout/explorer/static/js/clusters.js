// The clusters behind hot spots, and what sets each apart.

import { asker } from "./api.js";
import { button, problem } from "./controls.js";
import { capital, fill, h } from "./dom.js";
import { description, figureName } from "./marks.js";

/** `onselect(where)` opens a rule. */
export function clustersPanel(run, onselect) {
  const element = h("div.scroll.short", { tabindex: 0 });
  const request = asker(
    "clusters",
    element,
    ({ noun, labels, descriptions, columns, rules }) => {
      const link = ({ rank, where }) =>
        onselect ? button(`Rule ${rank}`, () => onselect(where), { class: "link", title: where }) : `Rule ${rank}`;
      const line = (label, at) =>
        h(
          "tr",
          {},
          h("td", {}, h("span.cluster", {}, label)),
          h(
            "td.words",
            {},
            description(
              descriptions[at].map((trait) => trait.replace(/,$/, "")),
              "",
            ),
          ),
          Object.entries(columns).map(([name, cells]) => h("td.number", { "data-name": name }, cells[at])),
          h("td.rules", {}, rules[at].map(link)),
        );
      const headings = Object.keys(columns).map((name) => h("th.number", {}, figureName(name)));
      fill(
        element,
        h(
          "table.results",
          { "aria-label": "Clusters" },
          h("thead", {}, h("tr", {}, h("th", {}, "Cluster"), h("th", {}, capital(noun)), headings, h("th", {}, "Described by"))),
          h("tbody", {}, labels.map(line)),
        ),
      );
    },
    (message) => fill(element, problem(message)),
  );
  return { element, load: () => request({ run }) };
}
