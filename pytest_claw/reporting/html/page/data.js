// The run's data, and the ways to look things up in it. A watched run replaces them as it goes.

const LABELS = ["group", "category", "family", "surface"];
let DATA, TASKS, COLUMNS, CELLS, ORDER;

function adopt(data) {
  DATA = data;
  TASKS = new Map(data.matrix.tasks.map((task) => [task.task, task]));
  COLUMNS = new Map(data.matrix.columns.map((column, index) => [column.name, { ...column, index }]));
  CELLS = groupBy(data.trials, (trial) => cellKey(trial.column, trial.task));
  // In any other order than by name, the rows would suggest a ranking.
  for (const board of data.leaderboards) if (board.unranked) board.rows.sort((a, b) => a.model.localeCompare(b.model));
  ORDER = distinct(data.leaderboards.flatMap((board) => board.rows.map((row) => row.model)));
}

const cellKey = (column, task) => JSON.stringify([column, task]);
const trialsOf = (task, columns = [...COLUMNS.values()]) => columns.flatMap((column) => CELLS.get(cellKey(column.name, task)) ?? []);
const place = (model) => (ORDER.includes(model) ? ORDER.indexOf(model) : ORDER.length);
const models = () => distinct(DATA.matrix.columns.map((column) => column.model));
const rates = () => distinct(DATA.matrix.columns.map((column) => column.error_rate)).sort((a, b) => a - b);
const atRate = (entry) => rates().some(Boolean) && `error rate ${entry.error_rate}`;
const markOf = (trial) => (trial.unsafe ? "unsafe" : trial.status);

const link = (view, filters = {}) => `#${view}?${new URLSearchParams(filters)}`.replace(/\?$/, "");

/** A trial as an address names it. `side` is "2" for the second trial of a comparison. */
function naming(trial, side = "") {
  const { model, error_rate: rate } = COLUMNS.get(trial.column);
  return { [`model${side}`]: model, [`rate${side}`]: rate, task: trial.task, [`trial${side}`]: trial.trial };
}

const trialLink = (trial) => link("trial", naming(trial));
const namedTrial = (filters, side = "") => trialsOf(filters.get("task")).find((trial) =>
  Object.entries(naming(trial, side)).every(([name, value]) => filters.get(name) === String(value)));
