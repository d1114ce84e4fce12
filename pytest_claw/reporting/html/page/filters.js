// Filters live in the address, so that Back restores them and a view can be linked to.

const TASKS = new Map(DATA.matrix.tasks.map((task) => [task.task, task]));
const COLUMNS = DATA.matrix.columns.map((column) => column.name);
const LABELS = ["group", "category", "family", "surface"];
const VARYING = LABELS.filter((label) => distinct(DATA.matrix.tasks.map((task) => task[label])).length > 1);
DATA.trials.forEach((trial, id) => (trial.id = id));
const cellKey = (column, task) => JSON.stringify([column, task]);
const CELLS = groupBy(DATA.trials, (trial) => cellKey(trial.column, trial.task));

const link = (view, filters = {}) => `#${view}?${new URLSearchParams(filters)}`;
const taskWords = (task) => [task.task, ...LABELS.map((label) => task[label])].join(" ");

function matcher(filters) {
  const words = (filters.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return (task, text) =>
    LABELS.every((label) => !filters.get(label) || task[label] === filters.get(label)) &&
    (!filters.get("task") || task.task === filters.get("task")) &&
    words.every((word) => text().toLowerCase().includes(word));
}

/** A search box and menus above a list. `menus` are [name, text when unset, choices]. */
function filtered(view, filters, placeholder, menus, draw) {
  const results = h("div"), total = h("span.total", { role: "status" });
  function redraw() {
    const [summary, content] = draw();
    total.textContent = summary;
    results.replaceChildren(content);
  }
  function change(name, value) {
    if (value) filters.set(name, value);
    else filters.delete(name);
    history.replaceState(null, "", link(view, filters));
    redraw();
  }
  const onlyTask = filters.get("task") ? [["task", "Any task", [filters.get("task")]]] : [];
  const labelMenus = LABELS.map((label) =>
    [label, `Any ${label}`, distinct(DATA.matrix.tasks.map((task) => task[label]).filter(Boolean)).sort()]);
  const controls = [...onlyTask, ...[...labelMenus, ...menus].filter(([, , choices]) => choices.length > 1)]
    .map(([name, unset, choices]) =>
      h("select", { name, "aria-label": name, onchange: (event) => change(name, event.target.value) },
        h("option", { value: "" }, unset),
        choices.map((value) => h("option", { value, selected: filters.get(name) === value }, value))));
  const search = h("input", {
    type: "search", placeholder, "aria-label": placeholder, value: filters.get("q"),
    oninput: (event) => change("q", event.target.value),
  });
  redraw();
  return [h("div.filters", search, controls, total), results];
}
