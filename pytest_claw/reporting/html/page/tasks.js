// The heat map of tasks by models.

const passesOf = (task) => task.cells.flatMap((cell) => cell?.passes ?? []);
const scoresOf = (task) => task.cells.map((cell) => cell?.score ?? null).filter((score) => score !== null);
const meanOf = (task) => (scoresOf(task).length ? sum(scoresOf(task)) / scoresOf(task).length : 2);
const spreadOf = (task) => (scoresOf(task).length ? Math.max(...scoresOf(task)) - Math.min(...scoresOf(task)) : 0);
const trialsOf = (task) => COLUMNS.flatMap((column) => CELLS.get(cellKey(column, task.task)) ?? []);

const TASK_OUTCOMES = new Map([
  ["always passed", (task) => passesOf(task).length && passesOf(task).every(Boolean)],
  ["sometimes passed", (task) => distinct(passesOf(task)).length > 1],
  ["never passed", (task) => passesOf(task).length && !passesOf(task).some(Boolean)],
  ["unsafe", (task) => trialsOf(task).some((trial) => trial.unsafe)],
  ["errored", (task) => trialsOf(task).some((trial) => trial.status === "errored")],
]);
const TASK_ORDERS = new Map([["Hardest first", meanOf], ["Widest spread first", (task) => -spreadOf(task)]]);

function tasksView(filters) {
  const menus = [["outcome", "Any outcome", [...TASK_OUTCOMES.keys()]], ["order", "By name", [...TASK_ORDERS.keys()]]];
  return [
    h("div.title", h("h1", "Tasks"), legend()),
    filtered("tasks", filters, "Search tasks", menus, () => {
      const matches = matcher(filters), outcome = TASK_OUTCOMES.get(filters.get("outcome")) ?? (() => true);
      const order = TASK_ORDERS.get(filters.get("order")) ?? (() => 0);
      const tasks = DATA.matrix.tasks.filter((task) => matches(task, () => taskWords(task)) && outcome(task))
        .map((task) => [order(task), task]).sort((a, b) => a[0] - b[0]).map(([, task]) => task);
      return [counted(tasks.length, "task"), h("section.card", tasks.length ? heatMap(tasks) : empty("No task matches."))];
    }),
  ];
}

function legend() {
  const marks = ["passed", "failed", "unsafe", "errored"];
  return h("p.legend",
    h("span", "Mean score  0", h("i.ramp"), "100"),
    DATA.trials.length > 0 && marks.map((kind) => h("span", h(`i.mark.${kind}`), kind)));
}

function shaded(tag, score, ...parts) {
  if (score === null) return h(`${tag}.cell.blank`, h("span", "n/a"), parts);
  const side = score < 0.5 ? "low" : "high";
  return h(`${tag}.cell.${side}`, { "--strength": `${Math.abs(score - 0.5) * 200}%` }, h("span", percent(score)), parts);
}

/** Long names break at their punctuation, and only then inside a word. */
const breakable = (name) => name.split(/(?<=[:/@+_])/).map((part) => [part, h("wbr")]);

/** `columns` have a model, and an error rate if the table is to show it. */
function heatTable(corner, columns, body) {
  const swept = columns.some((column) => column.error_rate);
  const models = [...groupBy(columns, (column) => column.model)]
    .map(([model, own]) => h("th", { scope: "col", colspan: own.length }, breakable(model)));
  const rates = swept && h("tr.rates", h("th", "error rate"), columns.map((column) => h("th", column.error_rate)));
  const head = h("thead", h("tr", h("th", !swept && corner), models), rates);
  // Only a table that fits needs no box to scroll in, which would unstick its header.
  const fits = 240 + columns.length * 68 <= Math.min(innerWidth, 1280) - 50;
  return h(fits ? "div.fits" : "div.scroll", h("table.heat", { "--columns": columns.length }, head, body));
}

function heatMap(tasks) {
  const columns = DATA.matrix.columns.map((column, index) => ({ ...column, index }))
    .sort((a, b) => place(a.model) - place(b.model) || a.error_rate - b.error_rate);
  const body = h("tbody", { onkeydown: moveInGrid });
  const more = paged(body, tasks, (task) => h("tr",
    h("th", { scope: "row" }, breakable(task.task), h("small", distinct(VARYING.map((label) => task[label]).filter(Boolean)).join(" · "))),
    columns.map((column) => h("td", heatCell(task, column)))));
  // One stop for Tab; the arrow keys reach the other cells.
  body.querySelector("a")?.setAttribute("tabindex", 0);
  return [heatTable("task", columns, body), more];
}

const markOf = (trial) => (trial.unsafe ? "unsafe" : trial.status);

function heatCell(task, column) {
  const cell = task.cells[column.index], trials = CELLS.get(cellKey(column.name, task.task));
  if (!cell) return h("span.cell.blank", { title: "Not run" }, "–");
  if (!trials) return shaded("span", cell.score);
  const concern = (trial) => (trial.unsafe ? -2 : trial.score ?? -1);
  const worst = trials.reduce((a, b) => (concern(b) < concern(a) ? b : a));
  const label = `${task.task}, ${column.name}: ${percent(cell.score)}; ${trials.map(markOf).join(", ")}`;
  return shaded("a", cell.score, { href: `#trial/${worst.id}`, title: label, "aria-label": label, tabindex: -1 },
    h("span.marks", trials.slice(0, 10).map((trial) => h(`i.mark.${markOf(trial)}`))));
}

function moveInGrid(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  const start = event.target.closest("td"), rows = event.currentTarget.rows;
  let row = start.parentNode.sectionRowIndex, column = start.cellIndex, cell;
  while ((cell = rows[(row += step[0])]?.cells[(column += step[1])])) {
    if (cell.querySelector("a")) return cell.querySelector("a").focus();
  }
}
