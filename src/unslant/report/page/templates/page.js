// Hover, search and the switch. Words reach the page only as textContent, so they stay text.
"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const REACH = 9;
const RING = 5;
const MOST_HITS = 12;

function html(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function drawn(parent, tag, attributes) {
  const made = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return parent.appendChild(made);
}

function reveal(element, block) {
  element.closest("details")?.setAttribute("open", "");
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block });
}

// In a notebook's frame, a plain link to a section would load the notebook itself.
for (const link of all("a[href^='#']")) {
  link.addEventListener("click", (event) => {
    const target = link.getAttribute("href");
    event.preventDefault();
    if (location.protocol !== "about:") location.hash = target;
    reveal(document.getElementById(target.slice(1)), "start");
  });
}

if (matchMedia("(max-width: 46rem)").matches) all(".answers details").forEach((part) => (part.open = false));
addEventListener("beforeprint", () => all("details:not(.values)").forEach((part) => (part.open = true)));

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

// Each figure's table says where its words are drawn, so a value is written in one place only.
const fold = (word) => word.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("_", " ").trim();
const entries = all("figure").flatMap((place) => {
  const panels = all("svg", place);
  return all("[data-at]", place).map((row) => ({
    word: row.cells[0].textContent, place, row,
    dots: JSON.parse(row.dataset.at).flatMap((at, n) => (at ? [{ panel: panels[n], x: at[0], y: at[1] }] : [])),
  }));
}).concat(all(".word").map((cell) => ({ word: cell.textContent, place: cell.closest("[data-title]"), cell, dots: [] })));
// Scores that no figure draws come as data. A pair such as "duchess/duke" is found by either word.
const search = document.querySelector(".search");
for (const [section, title, sides, rows] of JSON.parse(search.dataset.scores)) {
  const place = document.getElementById(section) ?? document.querySelector("main");
  for (const [word, ...scores] of rows) {
    const note = scores.flatMap((score, n) => (score === null ? [] : [`${sides[n]}: ${score}`])).join(" · ");
    entries.push({ word, place, title, note, dots: [] });
  }
}
for (const entry of entries) entry.key = fold(entry.word);

function described({ row, note }) {
  if (!row) return note ? [html("small", note)] : [];
  const { caption, tHead } = row.closest("table");
  const values = [...row.cells].map((cell, n) => `${tHead.rows[0].cells[n].textContent}: ${cell.textContent}`);
  return [html("small", caption.textContent), html("small", values.slice(1).join(" · "))];
}

const tip = document.querySelector(".tip");
let ringed = [];

function unhover() {
  tip.hidden = true;
  all(".hovered").forEach((ring) => ring.remove());
}

function hover(event) {
  unhover();
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(event.currentTarget.getScreenCTM().inverse());
  let nearest, least = REACH;
  for (const entry of entries) {
    const dot = entry.dots.find(({ panel }) => panel === event.currentTarget);
    // In a crowd, the word that the search has ringed comes first.
    const distance = dot ? Math.hypot(dot.x - at.x, dot.y - at.y) - RING * ringed.includes(entry) : Infinity;
    if (distance < least) [nearest, least] = [entry, distance];
  }
  if (!nearest) return;
  for (const { panel, x, y } of nearest.dots) drawn(panel, "circle", { class: "ring hovered", cx: x, cy: y, r: 4 });
  tip.replaceChildren(html("b", nearest.word), ...described(nearest));
  tip.hidden = false;
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.max(4, event.clientY - tip.offsetHeight - 12)}px`;
}

for (const panel of all("svg")) {
  panel.addEventListener("pointermove", hover);
  panel.addEventListener("pointerdown", hover);
  // A finger leaves as soon as it lifts, and its tip should stay to be read.
  panel.addEventListener("pointerleave", (event) => event.pointerType === "touch" || unhover());
}
addEventListener("scroll", unhover, { passive: true });

const input = search.querySelector("input");
const hits = search.querySelector(".hits");

function highlight(chosen) {
  ringed = chosen;
  all("g.found").forEach((group) => group.remove());
  all(".word.found").forEach((cell) => cell.classList.remove("found"));
  for (const { word, dots, cell } of chosen) {
    cell?.classList.add("found");
    for (const { panel, x, y } of dots) {
      const group = drawn(panel, "g", { class: "found" });
      const side = x > panel.viewBox.baseVal.width / 2 ? -1 : 1;
      drawn(group, "circle", { class: "ring", cx: x, cy: y, r: RING });
      drawn(group, "text", { x: x + 9 * side, y: y + 3, "text-anchor": side < 0 ? "end" : "start" }).append(word.slice(0, 24));
    }
  }
}

function hitFor(entry) {
  const button = html("button", html("b", entry.word), ` · ${entry.title ?? entry.place.dataset.title}`, ...described(entry));
  button.addEventListener("click", () => {
    highlight(entries.filter((other) => other.word === entry.word));
    hits.replaceChildren();
    reveal(entry.cell ?? entry.place, entry.place.matches("section, main") ? "start" : "center");
  });
  return button;
}

// Quoted for a POSIX shell, and after "--" if it would pass for an option.
function argument(word) {
  const quoted = /^[\p{L}\p{N}_.-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
  return word.startsWith("-") ? `-- ${quoted}` : quoted;
}

// A run's page lies beside its copy and holds no path to it, so that the folder can be moved.
function copyOption() {
  const name = search.dataset.copy;
  const folder = location.protocol === "file:" ? decodeURIComponent(location.pathname).replace(/^\/(?=\w:)|[^/]*$/g, "") : "";
  return name ? ` --after ${argument(folder + name)}` : "";
}

function absent(word, isNamed) {
  const commands = JSON.parse(search.dataset.commands).map((start) => html("code", `${start}${copyOption()} ${argument(word)}`));
  const advice = commands.length ? [" To look it up in the vectors, run:", ...commands] : [];
  return html("p", html("b", `“${word}” ${isNamed ? "has no score" : "is not"} in this report.`), ...advice);
}

// Warnings, captions and examples name words too.
const prose = all("main :is(p, li, dd, small)").map((place) => ({ place, text: fold(place.textContent) }));
const MOST_MENTIONS = 3;

function mentions(word, query) {
  const whole = new RegExp(`(?<![\\p{L}\\p{N}])${query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![\\p{L}\\p{N}])`, "u");
  return prose.filter(({ text }) => whole.test(text)).slice(0, MOST_MENTIONS).map(({ place, text }) => {
    const at = text.search(whole);
    return { word, place, title: "In the text", note: `…${text.slice(Math.max(0, at - 30), at + query.length + 30)}…`, dots: [] };
  });
}

let exact = [];

function find() {
  const typed = input.value.trim();
  const query = fold(typed);
  const isExact = (entry) => entry.key === query || entry.key.split("/").includes(query);
  const matches = entries
    .filter((entry) => query && entry.key.includes(query))
    .filter((entry, _, others) => !entry.cell || entry === others.find((other) => other.cell && other.word === entry.word));
  const scored = matches.filter(isExact);
  exact = scored.length || !query ? scored : mentions(typed, query);
  const longer = matches.filter((entry) => !isExact(entry)).sort((one, other) => one.key.length - other.key.length);
  highlight(entries.filter((entry) => entry.key === query));
  hits.replaceChildren(...(query && !scored.length ? [absent(typed, exact.length)] : []), ...exact.map(hitFor));
  if (longer.length) hits.append(html("small", "Other words that contain it:"), ...longer.slice(0, MOST_HITS).map(hitFor));
}

// Enter goes to the word that was typed, or else offers the first other. The arrows walk the list.
search.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || !(step || (event.key === "Enter" && event.target === input))) return;
  event.preventDefault();
  if (!hits.children.length) find();
  const stops = [input, ...all("button", hits)];
  if (!step && exact.length) stops[1].click();
  else stops.at((stops.indexOf(event.target) + (step ?? 1)) % stops.length).focus();
});

input.addEventListener("input", find);
input.addEventListener("focus", find);
search.addEventListener("keydown", (event) => event.key === "Escape" && (input.focus(), hits.replaceChildren()));
for (const leaving of ["click", "focusin"]) {
  document.addEventListener(leaving, (event) => search.contains(event.target) || hits.replaceChildren());
}
search.hidden = !entries.length;
