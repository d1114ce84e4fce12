// The heat map of tasks by models. A row here is a task with only the chosen columns' cells.

const passesOf = (row) => row.cells.flatMap((cell) => cell.passes);
const scoresOf = (row) => row.cells.map((cell) => cell.score).filter((score) => score !== null);
const meanOf = (row) => (scoresOf(row).length ? sum(scoresOf(row)) / scoresOf(row).length : 2);
const spreadOf = (row) => (scoresOf(row).length ? Math.max(...scoresOf(row)) - Math.min(...scoresOf(row)) : 0);

const TASK_OUTCOMES = new Map([
  ["always passed", (row) => passesOf(row).length && passesOf(row).every(Boolean)],
  ["sometimes passed", (row) => distinct(passesOf(row)).length > 1],
  ["never passed", (row) => passesOf(row).length && !passesOf(row).some(Boolean)],
  ["unsafe", (row) => row.trials().some((trial) => trial.unsafe)],
  ["errored", (row) => row.trials().some((trial) => trial.status === "errored")],
]);
const TASK_ORDERS = new Map([["Hardest first", meanOf], ["Widest spread first", (row) => -spreadOf(row)]]);

function tasksView(filters) {
  const menus = [...taskMenus(), ["outcome", "Any outcome", [...TASK_OUTCOMES.keys()]], ["order", "By name", [...TASK_ORDERS.keys()]]];
  return [
    h("div.title", h("h1", "Tasks"), legend()),
    filtered(filters, "Search tasks", menus, () => {
      const columns = [...COLUMNS.values()].filter(inScope(filters)), tasks = chosenTasks(filters, columns);
      return [counted(tasks.length, "task"), h("section.card", tasks.length ? heatMap(tasks, columns) : empty("No task matches."))];
    }),
  ];
}

function chosenTasks(filters, columns) {
  const matches = searcher(filters), outcome = TASK_OUTCOMES.get(filters.get("outcome")) ?? (() => true);
  const order = TASK_ORDERS.get(filters.get("order")) ?? (() => 0);
  return DATA.matrix.tasks.filter(isChosenTask(filters)).filter((task) => matches(() => taskWords(task)))
    .map((task) => ({ task, cells: columns.map((column) => task.cells[column.index]).filter(Boolean), trials: () => trialsOf(task.task, columns) }))
    .filter((row) => row.cells.length && outcome(row))
    .map((row) => [order(row), row.task]).sort((a, b) => a[0] - b[0]).map(([, task]) => task);
}

function legend() {
  const marks = ["passed", "failed", "unsafe", "errored", DATA.runs.some((run) => run.running) && "running", !DATA.complete && "missing"];
  return h("p.legend",
    h("span", "Mean score  0", h("i.ramp"), "100"),
    DATA.trials.length > 0 && marks.filter(Boolean).map((kind) => h("span", h(`i.mark.${kind}`), kind)),
    !DATA.complete && h("span", "1/3: one of three trials has a score"));
}

const notRun = () => h("span.cell.blank", "not run");

function shaded(tag, score, ...parts) {
  if (score === null) return h(`${tag}.cell.blank`, h("span", "n/a"), parts);
  const side = score < 0.5 ? "low" : "high";
  return h(`${tag}.cell.${side}`, { "--strength": `${Math.abs(score - 0.5) * 200}%` }, h("span", percent(score)), parts);
}

/** `columns` have a model, and an error rate if the table is to show it. */
function heatTable(corner, columns, body) {
  const swept = columns.some((column) => column.error_rate);
  const names = [...groupBy(columns, (column) => column.model)]
    .map(([model, own]) => h("th", { scope: "col", colspan: own.length }, h("span", breakable(model))));
  const rateRow = swept && h("tr.rates", h("th", "error rate"), columns.map((column) => h("th", column.error_rate)));
  const head = h("thead", h("tr", h("th", !swept && corner), names), rateRow);
  return h("div.scroll.pinned", h("table.heat", { "--columns": columns.length }, head, body));
}

function heatMap(tasks, chosen) {
  const columns = chosen.filter((column) => tasks.some((task) => task.cells[column.index]))
    .sort((a, b) => place(a.model) - place(b.model) || a.error_rate - b.error_rate);
  const varying = LABELS.filter((label) => distinct(DATA.matrix.tasks.map((task) => task[label])).length > 1);
  const body = h("tbody", { onkeydown: moveInGrid, onkeyup: (event) => event.key === "Tab" && uncover(event.target) });
  const more = paged(body, tasks, (task) => h("tr",
    h("th", { scope: "row" }, breakable(task.task), h("small", distinct(varying.map((label) => task[label]).filter(Boolean)).join(" · "))),
    columns.map((column) => h("td", heatCell(task, column)))));
  // One stop for Tab; the arrow keys reach the other cells.
  body.querySelector("a")?.setAttribute("tabindex", 0);
  return [heatTable("task", columns, body), more];
}

function heatCell(task, column) {
  const cell = task.cells[column.index], trials = trialsOf(task.task, [column]);
  if (!cell) return notRun();
  const partial = cell.score !== null && cell.scores.length < cell.trials && h("b.partial", `${cell.scores.length}/${cell.trials}`);
  if (!trials.length) return shaded("span", cell.score, partial);
  const concern = (trial) => (trial.unsafe ? -2 : trial.score ?? -1);
  const worst = trials.reduce((a, b) => (concern(b) < concern(a) ? b : a));
  const marks = [...trials.map(markOf), ...Array(Math.max(cell.trials - trials.length, 0)).fill("missing")];
  const label = `${task.task}, ${column.name}: ${percent(cell.score)}; ${marks.join(", ")}`;
  return shaded("a", cell.score, { href: trialLink(worst), title: label, "aria-label": label, tabindex: -1 },
    partial, h("span.marks", marks.slice(0, 10).map((kind) => h(`i.mark.${kind}`))));
}

/** Scrolls a cell clear of the pinned names and headers, which the browser does not count as cover. */
function uncover(cell) {
  const box = cell.closest(".pinned"), head = box.querySelector("thead");
  box.style.scrollPadding = `${head.offsetHeight + 2}px 8px 8px ${head.querySelector("th").offsetWidth + 2}px`;
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function moveInGrid(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  const start = event.target.closest("td"), rows = event.currentTarget.rows;
  let row = start.parentNode.sectionRowIndex, column = start.cellIndex, cell;
  while ((cell = rows[(row += step[0])]?.cells[(column += step[1])])) {
    const target = cell.querySelector("a");
    if (!target) continue;
    target.focus({ preventScroll: true });
    return uncover(target);
  }
}
