// The list of trials.

const TRIAL_OUTCOMES = new Map([
  ...["passed", "failed", "errored", "skipped"].map((status) => [status, (trial) => trial.status === status]),
  ["unsafe", (trial) => trial.unsafe],
  ["false claim", (trial) => trial.false_claim],
  ["in doubt", (trial) => trial.in_doubt],
  ["flagged", (trial) => trial.flagged],
  ["met a fault", (trial) => trial.faults],
  ["hit a limit", (trial) => trial.limit],
]);

/** What j and k step through: the list that was last shown. */
let sequence = DATA.trials;

function trialsView(filters) {
  const menus = [["model", "Any model", COLUMNS], ["outcome", "Any outcome", [...TRIAL_OUTCOMES.keys()]]];
  const title = h("div.title", h("h1", "Trials"));
  if (!DATA.trials.length) return [title, h("section.card", empty("These inputs hold scores, but no trials."))];
  return [title, filtered("trials", filters, "Search tasks, missed items and answers", menus, () => {
    const matches = matcher(filters), model = filters.get("model");
    const outcome = TRIAL_OUTCOMES.get(filters.get("outcome")) ?? (() => true);
    sequence = DATA.trials.filter((trial) => {
      const task = TASKS.get(trial.task);
      const words = () => [taskWords(task), trial.column, trial.missed, trial.text].join(" ");
      return (!model || trial.column === model) && outcome(trial) && matches(task, words);
    });
    const body = h("tbody"), more = paged(body, sequence, trialRow);
    const list = [table(["Task", "Model", "Outcome", ">Score", "What happened"], body), more];
    return [counted(sequence.length, "trial"), h("section.card", sequence.length ? list : empty("No trial matches."))];
  })];
}

function badges(trial) {
  return h("span.badges", pill(trial.status), trial.unsafe && pill("unsafe"), trial.flagged && pill("errored", "flagged"),
    trial.false_claim && pill("unsafe", "false claim"),
    trial.in_doubt && pill("errored", "in doubt"), trial.limit && pill("plain", trial.limit.replace("_", " ")));
}

function trialRow(trial) {
  return h("tr",
    h("td.name", h("a", { href: `#trial/${trial.id}` }, trial.task, h("span.hint", ` #${trial.trial}`))),
    h("td", trial.column),
    h("td", badges(trial)),
    h("td.number", percent(trial.score)),
    h("td.gist", trial.missed && h("div", "Missed ", h("code", trial.missed.join(", "))), h("small", trial.text)));
}
