// Makes each heading of the table a button that sorts by its column.
const body = document.querySelector("tbody");
const headings = [...document.querySelectorAll("th")];
const inOrder = body ? [...body.rows] : [];
const collator = new Intl.Collator(undefined, { numeric: true });

// Reads 1,200 or 57.9% or <1e-99, and an interval by its lower end.
const number = (text) => parseFloat(text.replace(/[,<>]/g, ""));

function sortBy(heading) {
  const cell = (row) => row.cells[heading.cellIndex].textContent;
  const isText = heading.matches(".text") || inOrder.some((row) => cell(row) && isNaN(number(cell(row))));
  const state = heading.getAttribute("aria-sort");
  const ascending = state ? state === "descending" : isText || ["#", "p"].includes(heading.textContent);
  const compare = isText ? collator.compare : (one, other) => number(one) - number(other);
  const filled = inOrder.filter(cell).sort((one, other) => (ascending ? 1 : -1) * compare(cell(one), cell(other)));
  body.append(...filled, ...inOrder.filter((row) => !cell(row)));
  for (const each of headings) each.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
}

for (const heading of headings) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  heading.append(button);
}
