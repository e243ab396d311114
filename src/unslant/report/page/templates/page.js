// Hover, search and the switch. Words reach the page only as textContent, so they stay text.
"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const isPhone = matchMedia("(max-width: 46rem)").matches;
const REACH = 9;
const MOST_HITS = 12;

function html(tag, text, ...children) {
  const made = document.createElement(tag);
  made.append(text, ...children);
  return made;
}

function drawn(parent, tag, attributes) {
  const made = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return parent.appendChild(made);
}

function reveal(element, block) {
  const folded = element.closest("details");
  if (folded) folded.open = true;
  element.scrollIntoView({ block });
}

// In a notebook's frame, a plain link to a section would load the notebook itself.
for (const link of all("a[href^='#']")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    reveal(document.getElementById(link.getAttribute("href").slice(1)), "start");
  });
}

if (isPhone) for (const answer of all(".answers details")) answer.open = false;
addEventListener("beforeprint", () => all("details").forEach((part) => (part.open = true)));

for (const group of all(".switch")) {
  const buttons = all("button", group);
  const choose = (chosen) => {
    for (const button of buttons) button.setAttribute("aria-pressed", button === chosen);
    all("svg", group.parentNode).forEach((panel, number) =>
      panel.classList.toggle("off", chosen.value !== "all" && Number(chosen.value) !== number));
  };
  for (const button of buttons) button.addEventListener("click", () => choose(button));
  choose(buttons.at(-1));
  group.hidden = false;
}

const marks = all("svg[data-marks]").flatMap((panel) =>
  JSON.parse(panel.dataset.marks).map(([word, x, y, note]) => ({ word, x, y, note, panel })));
const tip = document.querySelector(".tip");

function unhover() {
  tip.hidden = true;
  all(".hovered").forEach((ring) => ring.remove());
}

function hover(event) {
  unhover();
  const panel = event.currentTarget;
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(panel.getScreenCTM().inverse());
  const distance = (mark) => Math.hypot(mark.x - at.x, mark.y - at.y);
  const [nearest] = marks
    .filter((mark) => mark.panel === panel && distance(mark) < REACH)
    .sort((one, other) => distance(one) - distance(other));
  if (!nearest) return;
  const twins = marks.filter((mark) => mark.word === nearest.word
    && mark.panel.parentNode === panel.parentNode && (mark === nearest || mark.panel !== panel));
  for (const { panel, x, y } of twins) drawn(panel, "circle", { class: "ring hovered", cx: x, cy: y, r: 4 });
  tip.replaceChildren(html("b", nearest.word), ...twins.map((mark) => html("small", described(mark))));
  tip.hidden = false;
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.max(4, event.clientY - tip.offsetHeight - 12)}px`;
}

function described({ panel, note }) {
  return panel.dataset.side ? `${panel.dataset.side}: ${note}` : note;
}

for (const panel of new Set(marks.map((mark) => mark.panel))) {
  panel.addEventListener("pointermove", hover);
  panel.addEventListener("pointerdown", hover);
  // A finger leaves as soon as it lifts, and its tip should stay to be read.
  panel.addEventListener("pointerleave", (event) => event.pointerType === "touch" || unhover());
}
addEventListener("scroll", unhover, { passive: true });

const search = document.querySelector(".search");
const input = search.querySelector("input");
const hits = search.querySelector(".hits");
const folded = (word) => word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("_", " ").trim();
const entries = [...marks, ...all(".word").map((cell) => ({ word: cell.textContent, cell }))];
for (const entry of entries) {
  entry.key = folded(entry.word);
  entry.place = (entry.panel ?? entry.cell).closest("[data-title]");
}

function highlight(chosen) {
  all("g.found").forEach((group) => group.remove());
  all(".word.found").forEach((cell) => cell.classList.remove("found"));
  for (const { word, x, y, panel, cell } of chosen) {
    if (cell) {
      cell.classList.add("found");
      continue;
    }
    const group = drawn(panel, "g", { class: "found" });
    const side = x > panel.viewBox.baseVal.width / 2 ? -1 : 1;
    drawn(group, "circle", { class: "ring", cx: x, cy: y, r: 5 });
    drawn(group, "text", { x: x + 9 * side, y: y + 3, "text-anchor": side < 0 ? "end" : "start" })
      .append(word.slice(0, 24));
  }
}

function hitFor(entry, matches) {
  const same = matches.filter((other) => other.word === entry.word && other.place === entry.place);
  const notes = same.filter((other) => other.panel).slice(0, 4).map(described);
  const button = html("button", html("b", entry.word), ` · ${entry.place.dataset.title}`, html("small", notes.join(" · ")));
  button.addEventListener("click", () => {
    highlight(matches.filter((other) => other.word === entry.word));
    hits.replaceChildren();
    reveal(entry.cell ?? entry.place, "center");
  });
  return button;
}

function find() {
  const query = folded(input.value);
  const matches = entries
    .filter((entry) => query && entry.key.includes(query))
    .sort((one, other) => one.key.length - other.key.length);
  const shown = [];
  for (const entry of matches) {
    const isNew = !shown.some((other) => other.word === entry.word && other.place === entry.place);
    if (isNew && shown.length < MOST_HITS) shown.push(entry);
  }
  highlight(matches.filter((entry) => entry.key === query));
  hits.replaceChildren(...shown.map((entry) => hitFor(entry, matches)));
  if (query && !shown.length) hits.append(html("p", "No such word in this report, which holds only the words that it draws."));
}

input.addEventListener("input", find);
input.addEventListener("focus", find);
input.addEventListener("keydown", (event) => event.key === "Enter" && hits.querySelector("button")?.click());
document.addEventListener("click", (event) => search.contains(event.target) || hits.replaceChildren());
search.hidden = !entries.length;
