"use strict";
// Everything from a run reaches the page through append() or textContent, never as markup.

const PAGE = 25;
const byId = (id) => document.getElementById(id);
const data = (id) => JSON.parse(byId(id).textContent);

function make(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const pill = (state) => make("span", "pill " + state, state);

function drawSteps(ask, steps) {
  const list = make("dl", "steps");
  const add = (label, text, className) => text && list.append(make("dt", "", label), make("dd", className, text));
  add("user", ask);
  for (const step of steps) {
    add(step.intent ? "intent" : "says", step.text);
    for (const call of step.calls) {
      add("calls", `${call.tool} ${call.args}`, "code");
      add("problem", call.unbound ? "The model had not been given this tool." : call.invalid, "wrong");
      add("gets", call.result, "code");
      add("bound", call.found?.join(", "));
    }
    add("and", step.moreCalls && `${step.moreCalls} more calls`);
    add("problem", step.malformed || (step.cut && "The reply was cut short."), "wrong");
  }
  return list;
}

function drawSamples(ask, trial, index) {
  if (!Object.hasOwn(index.trials, trial)) return [make("p", "note", "This page holds no transcript of it.")];
  const { of, samples } = data("trial-" + index.trials[trial]);
  const drawn = samples.map((sample, i) => {
    const words = [sample.cause, sample.ttfw && "first word in " + sample.ttfw].filter(Boolean).join(" · ");
    const node = make("details", "sample", make("summary", "", pill(sample.sort), words), drawSteps(ask, sample.steps));
    node.open = i === 0;
    return node;
  });
  return [make("p", "note", samples.length < of ? `Transcripts of ${samples.length} of its ${of} samples` : "Transcripts"), ...drawn];
}

function drawScene(entry, card, index) {
  const facts = card.Fields.flatMap((field) => [make("dt", "", field.Label), make("dd", "", field.Text)]);
  const tools = [["wanted", card.Wanted], ["picked", card.Instead]]
    .filter(([, tool]) => tool)
    .map(([label, tool]) => make("div", "tool " + label, make("b", "", label + " ", make("code", "", tool.tool)), make("p", "", tool.text)));
  const samples = card.Trial ? drawSamples(entry.text, card.Trial, index) : [];
  return make("div", "scene", make("p", "note", card.Aside), make("dl", "facts", ...facts), make("div", "tools", ...tools), ...samples);
}

function drawEntry(entry, index) {
  const summary = make("summary", "", pill(entry.state), make("code", "", entry.name), make("span", "text", entry.text), make("small", "", entry.score));
  const node = make("details", "entry", summary);
  node.addEventListener("toggle", () => node.append(...entry.details.map((card) => drawScene(entry, card, index))), { once: true });
  return node;
}

function searchable(entry) {
  entry.words ??= [entry.name, ...(entry.tags ?? []), ...entry.details.flatMap((card) => card.Fields.map((field) => field.Text))]
    .join("\n").toLowerCase();
  return entry.words;
}

function setUpList() {
  const entries = data("entries");
  const index = data("index");
  const filter = { state: "all", cell: null };
  let matches = [];

  function showMore() {
    const list = byId("list");
    const drawn = matches.slice(list.children.length, list.children.length + PAGE).map((entry) => drawEntry(entry, index));
    list.append(...drawn);
    byId("more").hidden = list.children.length === matches.length;
    byId("count").textContent = matches.length ? `Showing ${list.children.length} of ${matches.length}` : "Nothing matches.";
    return drawn[0];
  }

  function refresh() {
    const terms = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    matches = entries.filter((entry) =>
      (filter.state === "all" || entry.state === filter.state) &&
      (!filter.cell || filter.cell.has(entry.ask)) &&
      terms.every((term) => searchable(entry).includes(term)));
    for (const button of byId("states").children) button.setAttribute("aria-pressed", button.value === filter.state);
    byId("cell").hidden = !filter.cell;
    byId("list").replaceChildren();
    return showMore();
  }

  const counts = new Map([["all", entries.length]]);
  for (const { state } of entries) counts.set(state, (counts.get(state) ?? 0) + 1);
  for (const [state, count] of counts) {
    const button = Object.assign(make("button", "", state + " ", make("small", "", count)), { type: "button", value: state });
    button.addEventListener("click", () => { filter.state = state; refresh(); });
    byId("states").append(button);
  }

  for (const cell of document.querySelectorAll("[data-asks]")) {
    cell.addEventListener("click", () => {
      Object.assign(filter, { state: "all", cell: new Set(cell.dataset.asks.split(" ").map(Number)) });
      byId("search").value = "";
      byId("cell").textContent = cell.title + " (clear)";
      const first = refresh();
      byId("asks").scrollIntoView();
      first?.firstChild.focus({ preventScroll: true });
      if (first) first.open = true;
    });
  }
  byId("cell").addEventListener("click", () => { filter.cell = null; refresh(); byId("search").focus(); });
  byId("more").addEventListener("click", () => showMore().firstChild.focus());
  byId("search").addEventListener("input", refresh);
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("search") || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    byId("search").focus();
  });

  byId("limits").textContent = index.notes.join(" ");
  const first = refresh();
  if (first && ["fail", "lost"].includes(matches[0].state)) first.open = true;
}

function setUpTheme() {
  const root = document.documentElement;
  byId("theme").hidden = false;
  byId("theme").addEventListener("click", () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
  });
}

setUpTheme();
if (byId("list")) setUpList();
