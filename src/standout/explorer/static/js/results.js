// A run's result: a table to sort and filter, its charts, and its exports.

import { asker } from "./api.js";
import { resultCharts } from "./charts.js";
import { asChoices, button, empty, filterBox, notes, pager, problem, select, switcher } from "./controls.js";
import { capital, count, counted, fill, h } from "./dom.js";
import { exportMenu, pythonPanel } from "./exports.js";
import { bar, description, figureName, scaleOf } from "./marks.js";
import { recommendPanel } from "./recommend.js";
import { sideTable } from "./side-table.js";
import { command } from "./state.js";

const SIDES = [
  ["", "On either side"],
  ["lhs", "Before the arrow"],
  ["rhs", "After the arrow"],
];
const NO_ITEMS =
  "No items go together often enough. To list the commonest combinations, untested, give “Least support” a low value under “More options”.";

export function resultsCard(run) {
  const isBaskets = ["itemsets", "rules"].includes(run.miner);
  const isChange = run.miner === "change";
  const onselect = run.editable && ((where, value) => command("select", { run: run.number, where, value }));
  const [heading, remarks, paging] = [h("div.heading"), h("div"), h("div")];
  const list = h("div.scroll", { class: onselect ? "short" : "" });
  const query = { run: run.number, text: "", side: "", sort: "", descending: false, start: 0 };
  const load = (change) => request({ ...Object.assign(query, change) });
  const filter = filterBox("Filter the results", (text) => load({ text, start: 0 }));
  if (isBaskets) filter.placeholder = "Only with this item";
  const side =
    run.miner === "rules" &&
    run.found > 1 &&
    select(SIDES, "", (side) => load({ side, start: 0 }), { "aria-label": "Side of the item" });
  const exports = exportMenu(run, () => ({ text: query.text, side: query.side }));
  let [selected, meanings] = [null, {}];

  const request = asker(
    "result",
    list,
    (answer) => {
      if (!heading.firstChild) begin(answer);
      fill(list, answer.rows.length ? table(answer) : nothing(answer));
      exports.say(answer.page.total < run.found ? `Export the ${count(answer.page.total)} shown` : "Export");
      fill(
        paging,
        pager(answer.page, `${answer.noun}s`, (start) => load({ start })),
      );
      list.scrollTop = 0;
      highlight(selected);
    },
    (message) => fill(list, problem(message)),
  );

  function nothing({ noun, similar }) {
    if (!run.found) return isBaskets && empty(NO_ITEMS);
    if (!isBaskets) return empty(`No ${noun} holds these words.`);
    const offer = (item) => button(item, () => only(item), { class: "small" });
    return h(
      "div.empty",
      {},
      `No ${noun} holds exactly this item.`,
      h("div.buttons", {}, similar.map(offer)),
    );
  }

  function begin(answer) {
    const { noun } = answer;
    const none = isBaskets || isChange || answer.has_drivers ? `No ${noun}s` : "Nothing stands out";
    const title = run.found && answer.stands_out ? counted(run.found, noun) : none;
    meanings = answer.meanings;
    fill(heading, h("h2", {}, title), h("p", {}, answer.heading.join(" ")));
    fill(remarks, notes(answer.notes));
    filter.hidden = run.found < 2 || !run.can_be_filtered;
  }

  function header(name, label, sorts, look) {
    const current = query.sort === name;
    const sort = () =>
      load({
        sort: name,
        descending: current ? !query.descending : !["#", "description", "p"].includes(name),
        start: 0,
      });
    return h(
      "th",
      {
        class: look,
        scope: "col",
        title: meanings[name],
        "aria-sort": current ? (query.descending ? "descending" : "ascending") : null,
      },
      sorts ? button(label, sort, { "data-key": `sort ${name}` }) : label,
    );
  }

  function table({ columns, rows, noun, sortable }) {
    const hasBars = Boolean(rows[0].mark);
    const isShare = columns.includes("share");
    const place =
      hasBars &&
      scaleOf(
        rows.flatMap((row) => Object.values(row.mark)),
        isShare,
      );
    const line = (row) => {
      const words = onselect
        ? button(description(row.parts), null, { class: "plain" })
        : [
            description(row.parts, isBaskets ? "+" : "and"),
            row.implies && [h("span.joint", {}, " ⇒ "), h("span.chip.implied", {}, row.implies)],
          ];
      return h(
        "tr",
        { "data-rank": row.rank, onclick: onselect ? () => onselect(row.where, row.value) : null },
        h("td.number.rank", {}, row.rank),
        h("td.words", {}, words, row.remark && h("p.hint", {}, row.remark)),
        hasBars && h("td.picture", {}, bar(row.mark, place)),
        row.cells.map((cell, at) => h("td.number", { "data-name": columns[at] }, cell)),
      );
    };
    return h(
      "table.results",
      { class: onselect ? "selectable" : "", "aria-label": "Results" },
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          header("#", "#", sortable.includes("#"), "number"),
          header("description", capital(noun), sortable.includes("description"), ""),
          hasBars && h("th.picture", { scope: "col" }, "Against overall"),
          columns.map((name) => header(name, figureName(name), sortable.includes(name), "number")),
        ),
      ),
      h("tbody", { onkeydown: step }, rows.map(line)),
    );
  }

  function highlight(rank) {
    selected = rank;
    const rows = [...list.querySelectorAll(".selectable tbody tr")];
    const current = rows.find((row) => row.dataset.rank === String(rank));
    for (const row of rows) {
      row.classList.toggle("selected", row === current);
      // The table is one stop for the Tab key, and the arrows move within it.
      const opener = Object.assign(row.querySelector("button"), {
        tabIndex: row === (current ?? rows[0]) ? 0 : -1,
      });
      opener.setAttribute("aria-pressed", row === current);
    }
  }

  function only(item) {
    load({ text: (filter.value = item), start: 0 });
    tabs.firstChild.click();
  }

  const follow = isBaskets
    ? ({ item }) => only(item)
    : onselect && (({ where, value }) => onselect(where, value));
  const waterfall = isChange && resultCharts(run.number);
  const panels = {
    Table: waterfall
      ? { element: h("div", {}, waterfall.element, list), load: waterfall.load }
      : { element: list },
    ...Object.fromEntries(run.side_tables.map((name) => [name, sideTable(run.number, name, follow)])),
    ...(run.miner === "rules" && run.found > 0 && { Recommend: recommendPanel(run.number) }),
    ...(!waterfall && { Charts: resultCharts(run.number) }),
    Python: pythonPanel(run.number),
  };
  const [body, tools] = [h("div"), h("div.tools", {}, filter, side, paging)];
  function show(name) {
    tools.hidden = name !== "Table";
    fill(body, panels[name].element);
    panels[name].load?.();
  }
  const tabs = switcher("Result", asChoices(Object.keys(panels)), "Table", show, "tabs");
  const element = h(
    "section.card",
    { "aria-label": "Result" },
    h("header", {}, heading, exports.element),
    h("div.tabbar", {}, tabs, tools),
    body,
    remarks,
  );
  load({});
  // A chart needs its width, which it has once the card is on the page.
  queueMicrotask(() => show("Table"));
  return { element, highlight };
}

function step(event) {
  const row = event.target.closest("tr");
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector("button").focus();
  next.click();
}
