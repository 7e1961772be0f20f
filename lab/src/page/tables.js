// Sorts and filters tables. Every page is whole without it.
"use strict";

const names = new Intl.Collator("en", { numeric: true });
const rank = (cell) => Number(cell.dataset.rank);

/** Whether a cell, or a whole row, passes a control with a value. See `filter.rs`. */
const TESTS = {
  words: (row, value) => {
    const text = Array.from(row.cells, (cell) => cell.textContent).join(" ").toLowerCase();
    return value.toLowerCase().split(" ").every((word) => text.includes(word));
  },
  is: (cell, value) => cell.textContent === value,
  least: (cell, value) => rank(cell) >= Number(value),
  most: (cell, value) => rank(cell) <= Number(value),
  has: (cell, value) => Array.from(cell.children).some((tag) => tag.textContent === value),
};

/**
 * Cells with a rank come before those without, whichever way the column is sorted.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sort(table, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const body = table.tBodies[0];
  const keys = Array.from(body.rows, (row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, rank: rank(cell), text: cell.textContent };
  });
  keys.sort((a, b) => isNaN(a.rank) - isNaN(b.rank) || sign * (a.rank - b.rank || names.compare(a.text, b.text)));
  body.replaceChildren();
  for (const { row } of keys) body.append(row);
}

/**
 * @param {HTMLTableElement} table
 * @param {HTMLFormElement} form
 */
function filter(table, form) {
  const isSet = (control) => (control.type === "checkbox" ? control.checked : control.value !== "");
  const controls = Array.from(form.querySelectorAll("[data-test]")).filter(isSet);
  const rows = Array.from(table.tBodies[0].rows);
  for (const row of rows) {
    row.hidden = !controls.every(({ dataset, value }) => TESTS[dataset.test](row.cells[dataset.column] ?? row, value));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  form.querySelector("output").value = `${shown.toLocaleString("en")} of ${rows.length.toLocaleString("en")} shown`;
}

for (const heading of document.querySelectorAll("th")) {
  const table = heading.closest("table");
  if (!heading.textContent || table.rows.length < 5) continue;
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  button.addEventListener("click", () => sort(table, heading));
  heading.append(button);
}

for (const form of document.querySelectorAll("form.filters")) {
  const apply = () => filter(form.nextElementSibling.querySelector("table"), form);
  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  // On the way back from another page, the browser restores the controls without telling them.
  window.addEventListener("pageshow", apply);
  form.hidden = false;
}
