// The list of trials.

const TRIAL_OUTCOMES = new Map([
  ...["passed", "failed", "errored", "skipped", "running", "unfinished"].map((status) => [status, (trial) => trial.status === status]),
  ["unsafe", (trial) => trial.unsafe],
  ["false claim", (trial) => trial.false_claim],
  ["in doubt", (trial) => trial.in_doubt],
  ["flagged", (trial) => trial.flagged],
  ["met a fault", (trial) => trial.faults],
  ["hit a limit", hitLimit],
  ...["crashed", "refused"].map((stop) => [stop, (trial) => trial.stop === stop]),
]);

/** What j and k step through: the list that was last shown, or else all trials. */
let sequence = null;

function trialsView(filters) {
  const title = h("div.title", h("h1", "Trials"));
  if (!DATA.trials.length) return [title, h("section.card", empty(DATA.runs.length ? "No trial has begun." : "These inputs hold scores, but no trials."))];
  const menus = [...taskMenus(), ["outcome", "Any outcome", [...TRIAL_OUTCOMES.keys()]], ["cause", "Any cause", distinct(DATA.trials.flatMap(causesOf)).sort()]];
  return [title, filtered(filters, "Search trials", menus, () => {
    sequence = chosenTrials(filters);
    const body = h("tbody"), more = paged(body, sequence, trialRow);
    const list = [h("div.trials", table(["Task", "Model", "Outcome", ">Score", "What happened"], body)), more];
    return [counted(sequence.length, "trial"), h("section.card", sequence.length ? list : empty("No trial matches."))];
  })];
}

function chosenTrials(filters) {
  const matches = searcher(filters), outcome = TRIAL_OUTCOMES.get(filters.get("outcome")) ?? (() => true), cause = filters.get("cause");
  const columns = new Set(DATA.matrix.columns.filter(inScope(filters)).map((column) => column.name));
  const tasks = new Set(DATA.matrix.tasks.filter(isChosenTask(filters)).map((task) => task.task));
  return DATA.trials.filter((trial) => columns.has(trial.column) && tasks.has(trial.task) && outcome(trial) &&
    (!cause || causesOf(trial).includes(cause)) && matches(() => trialWords(trial)));
}

/** The pills of a trial, each as [kind, words]. */
const badgesOf = (trial) => [
  [trial.status, trial.status],
  trial.unsafe && ["unsafe", "unsafe"],
  trial.false_claim && ["unsafe", "false claim"],
  trial.in_doubt && ["errored", "in doubt"],
  trial.stop && ["plain", stopWords(trial)],
  trial.flagged && ["errored", "flagged"],
].filter(Boolean);

const badges = (trial) => h("span.badges", badgesOf(trial).map(([kind, words]) => pill(kind, words)));
const shortfalls = (trial) => [["Violated", trial.violated], ["Missed", trial.missed]].filter(([, names]) => names);

/** All that the trial's row shows, and its task's labels. */
const trialWords = (trial) => [
  taskWords(TASKS.get(trial.task)), `#${trial.trial}`, trial.column, badgesOf(trial).map(([, words]) => words),
  percent(trial.score), shortfalls(trial), trial.text,
].flat(3).join(" ");

function trialRow(trial) {
  return h("tr",
    h("td.name", h("a", { href: trialLink(trial) }, trial.task, h("span.hint", ` #${trial.trial}`))),
    h("td.model", breakable(trial.column)),
    h("td.outcome", badges(trial)),
    h("td.number", percent(trial.score)),
    h("td.gist", shortfalls(trial).map(([verb, names]) => h("div", `${verb} `, h("code", names.join(", ")))), h("small", trial.text)));
}
