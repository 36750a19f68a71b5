// The clusters behind hot spots, and what sets each apart.

import { asker } from "./api.js";
import { problem } from "./controls.js";
import { capital, fill, h } from "./dom.js";
import { description, figureName } from "./marks.js";

export function clustersPanel(run) {
  const element = h("div.scroll.short", { tabindex: 0 });
  const request = asker(
    "clusters",
    element,
    ({ noun, labels, descriptions, columns }) => {
      const line = (label, at) =>
        h(
          "tr",
          {},
          h("td.number.rank", {}, label),
          h(
            "td.words",
            {},
            description(
              descriptions[at].map((trait) => trait.replace(/,$/, "")),
              "",
            ),
          ),
          Object.entries(columns).map(([name, cells]) => h("td.number", { "data-name": name }, cells[at])),
        );
      const headings = Object.keys(columns).map((name) => h("th.number", {}, figureName(name)));
      fill(
        element,
        h(
          "table.results",
          { "aria-label": "Clusters" },
          h("thead", {}, h("tr", {}, h("th.number", {}, "Cluster"), h("th", {}, capital(noun)), headings)),
          h("tbody", {}, labels.map(line)),
        ),
      );
    },
    (message) => fill(element, problem(message)),
  );
  return { element, load: () => request({ run }) };
}
