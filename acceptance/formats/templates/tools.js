"use strict";
// A page is complete without this. It adds the search, the filter and sorting.
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));
const toolbar = document.querySelector(".toolbar");
const search = document.getElementById("search");
const filter = document.getElementById("filter");
const folds = all(".requirement > details");

// A row is found by its own words and by those of its requirement's heading, so "PED-1 night" works.
const wordsOf = new WeakMap();
function matches(row, words) {
  if (!wordsOf.has(row)) {
    const heading = row.closest(".requirement")?.querySelector("h3").textContent ?? "";
    wordsOf.set(row, [heading, ...Array.from(row.cells, (cell) => cell.textContent)].join(" ").toLowerCase());
  }
  return words.every((word) => wordsOf.get(row).includes(word));
}

function narrow() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const notPassedOnly = Boolean(filter?.checked);
  const isNarrowed = notPassedOnly || words.length > 0;
  const rows = all(".searched tbody tr");
  let shown = 0;
  for (const row of rows) {
    const isOut = (notPassedOnly && row.classList.contains("pass")) || (words.length > 0 && !matches(row, words));
    row.classList.toggle("out", isOut);
    shown += !isOut;
  }
  for (const requirement of all(".requirement")) {
    const hasMatch = !words.length || requirement.querySelector(".searched tbody tr:not(.out)");
    requirement.classList.toggle("out", !hasMatch || (notPassedOnly && requirement.dataset.verdict === "pass"));
    if (words.length && hasMatch) requirement.querySelector("details").open = true;
  }
  document.body.classList.toggle("narrowed", isNarrowed);
  toolbar.querySelector("output").value = isNarrowed ? `${shown.toLocaleString("en")} of ${rows.length.toLocaleString("en")} rows` : "";
}

// A link must reach its target even if that is folded away or filtered out.
function reveal(anchor) {
  const target = anchor && document.getElementById(anchor);
  if (!target) return;
  if (target.closest(".out")) {
    search.value = "";
    if (filter) filter.checked = false;
    narrow();
  }
  const fold = target.closest(".requirement")?.querySelector("details") ?? target.closest("details");
  if (fold) fold.open = true;
}

if (toolbar) {
  toolbar.hidden = false;
  toolbar.addEventListener("input", narrow);
  addEventListener("pageshow", () => { narrow(); reveal(location.hash.slice(1)); });
  addEventListener("click", (event) => reveal(event.target.closest("a")?.hash.slice(1)));
  document.getElementById("unfold")?.addEventListener("click", () => folds.forEach((fold) => { fold.open = true; }));
  document.getElementById("fold")?.addEventListener("click", () => folds.forEach((fold) => { fold.open = false; }));
}
addEventListener("beforeprint", () => all("details").forEach((fold) => { fold.open = true; }));

const byText = new Intl.Collator("en", { numeric: true }).compare;
const severity = { fail: 0, inconclusive: 1, pass: 2 };

function sortKey(row, header) {
  if (header.classList.contains("v")) return severity[row.classList[0]];
  // Slices have an order of their own: as declared, or by value where they are numbers or ranges.
  if (header.cellIndex === 0 && row.dataset.place) return Number(row.dataset.place);
  const text = row.cells[header.cellIndex].textContent;
  return header.classList.contains("n") ? parseFloat(text.replace(/[,≤≥]/g, "")) : text;
}

function sortBy(header) {
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const body = header.closest("table").tBodies[0];
  const keyed = Array.from(body.rows, (row) => [sortKey(row, header), row]);
  // A cell without a number goes last either way.
  keyed.sort(([a], [b]) => typeof a === "string" ? sign * byText(a, b) : isNaN(a) - isNaN(b) || sign * (a - b) || 0);
  body.replaceChildren();
  for (const [, row] of keyed) body.append(row);
}

for (const table of all(".sortable")) {
  if (table.tBodies[0].rows.length < 2) continue;
  for (const header of all("thead th:not(.plot)", table)) {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    button.addEventListener("click", () => sortBy(header));
    header.append(button);
  }
}
