// Choices live in the address, so that Back restores them and a view can be linked to.

function choose(filters, name, value) {
  if (value) filters.set(name, value);
  else filters.delete(name);
  history.replaceState(null, "", link(currentView(), filters));
  linkTabs();
}

/** The chosen model and rate, which every view follows. */
const scopeOf = (filters) => Object.fromEntries([...filters].filter(([name]) => name === "model" || name === "rate"));
const isChosen = (filters, name, value) => !filters.get(name) || filters.get(name) === String(value);
const inScope = (filters) => (entry) => isChosen(filters, "model", entry.model) && isChosen(filters, "rate", entry.error_rate);

/** Rates are never pooled, so if none is chosen, this keeps the entries of the lowest. */
function atOneRate(entries, filters) {
  const chosen = entries.filter((entry) => isChosen(filters, "rate", entry.error_rate));
  const lowest = rates().find((rate) => chosen.some((entry) => entry.error_rate === rate));
  return chosen.filter((entry) => entry.error_rate === lowest);
}

/** One of each kind of leaderboard, among those that have the chosen model. */
function chosenBoards(filters) {
  const boards = DATA.leaderboards.filter((board) => board.rows.some((row) => isChosen(filters, "model", row.model)));
  return [...groupBy(boards, (board) => `${board.protocol} ${board.name}`).values()].flatMap((kind) => atOneRate(kind, filters));
}

const taskWords = (task) => [task.task, ...LABELS.map((label) => task[label])].join(" ");
const isChosenTask = (filters) => (task) => ["task", ...LABELS].every((name) => isChosen(filters, name, task[name]));

/** Tests whether a text has all the words of the search. The text is made only if there are any. */
function searcher(filters) {
  const words = (filters.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const hasAll = (text) => words.every((word) => text.includes(word));
  return (text) => !words.length || hasAll(text().toLowerCase());
}

// A menu is [name, text when unset, choices, and optionally how to write a choice].

const scopeMenus = () => [["model", "Any model", models()], ["rate", "Any rate", rates(), (rate) => `Error rate ${rate}`]];

function taskMenus() {
  const labels = LABELS.map((label) => [label, `Any ${label}`, distinct(DATA.matrix.tasks.map((task) => task[label]).filter(Boolean)).sort()]);
  return [["task", "Any task", [...TASKS.keys()]], ...scopeMenus(), ...labels.filter(([, , choices]) => choices.length > 1)];
}

function menu(filters, [name, unset, choices, write = String], changed) {
  const chosen = filters.get(name), values = distinct([...choices.map(String), chosen].filter(Boolean));
  return h("select", { name, "aria-label": name, onchange: (event) => changed(name, event.target.value) },
    h("option", { value: "" }, unset),
    values.map((value) => h("option", { value, selected: chosen === value }, write(value))));
}

/** A search box, if there is a `placeholder`, and menus. `draw` gives a count, and what is below. */
function filtered(filters, placeholder, menus, draw) {
  const results = h("div.results"), total = h("span.total", { role: "status" });
  function redraw() {
    const [summary, content] = draw();
    total.textContent = summary;
    results.replaceChildren(...h("div", content).childNodes);
  }
  function changed(name, value) {
    choose(filters, name, value);
    redraw();
  }
  const search = placeholder && h("input", {
    type: "search", placeholder, "aria-label": placeholder, value: filters.get("q"),
    oninput: (event) => changed("q", event.target.value),
  });
  redraw();
  return [(search || menus.length > 0) && h("div.filters", search, menus.map((each) => menu(filters, each, changed)), total), results];
}

/** A view below the menus of model and rate, where there is anything to choose. */
const scoped = (filters, draw) => filtered(filters, null, COLUMNS.size > 1 ? scopeMenus() : [], () => ["", draw()]);

/** A card that shows one of several things. `choices` are [value, the button's text, how to draw it]. */
function switched(title, hint, filters, name, choices) {
  const body = h("div");
  function show([value, , draw]) {
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === value);
    body.replaceChildren(...h("div", draw()).childNodes);
  }
  const buttons = choices.map((choice) => h("button", choice[1], {
    value: choice[0],
    onclick() {
      choose(filters, name, choice[0]);
      show(choice);
    },
  }));
  show(choices.find(([value]) => value === filters.get(name)) ?? choices[0]);
  const section = card(title, hint, body);
  if (buttons.length > 1) section.firstChild.append(h("div.switch", buttons));
  return section;
}
