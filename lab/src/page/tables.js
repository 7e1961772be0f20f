// Sorts and filters tables. Every page is whole without it.
"use strict";

const names = new Intl.Collator("en", { numeric: true });
const rank = (cell) => Number(cell.dataset.rank);

/** Whether the cell has no figure, or only a lower bound. */
const isOpen = (cell) => isNaN(rank(cell)) || "open" in cell.dataset;

/** Whether a cell, or a whole row, passes a control with a value, or `null` if that is not known. See `filter.rs`. */
const TESTS = {
  words: (row, value) => {
    const text = Array.from(row.cells, (cell) => `${cell.textContent} ${cell.dataset.words ?? ""}`).join(" ").toLowerCase();
    return value.toLowerCase().split(" ").every((word) => text.includes(word));
  },
  is: (cell, value) => (cell.textContent ? cell.textContent === value : null),
  least: (cell, value) => rank(cell) >= Number(value) || (isOpen(cell) ? null : false),
  most: (cell, value) => !(rank(cell) > Number(value)) && (isOpen(cell) ? null : true),
  has: (cell, value) =>
    Array.from(cell.children).some((tag) => tag.textContent === value) ||
    (cell.dataset.open?.split(" ").includes(value) ? null : false),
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
    const answers = controls.map(({ dataset, value }) => TESTS[dataset.test](row.cells[dataset.column] ?? row, value));
    const isUnknown = row.classList.toggle("unknown", answers.includes(null) && !answers.includes(false));
    row.hidden = answers.includes(false) || (isUnknown && form.elements.known.checked);
  }
  const count = (test) => rows.filter(test).length.toLocaleString("en");
  const unknown = count((row) => row.classList.contains("unknown"));
  const remark = form.elements.known?.checked ? `; ${unknown} more may match` : `, of which ${unknown} may not match`;
  form.querySelector("output").value =
    `${count((row) => !row.hidden)} of ${count(() => true)} shown${unknown === "0" ? "" : remark}`;
}

/**
 * The address keeps the filters, so that they outlast a reload and can be sent on.
 * @param {HTMLFormElement} form
 */
function save(form) {
  const query = new URLSearchParams(Array.from(new FormData(form)).filter(([, value]) => value !== "")).toString();
  history.replaceState(null, "", `${location.pathname}${query && "?"}${query}${location.hash}`);
}

/** @param {HTMLFormElement} form */
function restore(form) {
  const query = new URLSearchParams(location.search);
  for (const control of form.querySelectorAll("[name]")) {
    if (control.type === "checkbox") control.checked = query.getAll(control.name).includes(control.value);
    else control.value = query.get(control.name) ?? "";
  }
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
  form.addEventListener("input", () => {
    apply();
    save(form);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  window.addEventListener("pageshow", () => {
    restore(form);
    apply();
  });
  form.hidden = false;
}
