// Why trials did not pass, counted by cause.

const stopWords = (trial) => trial.stop?.replace("_", " ");
const hitLimit = (trial) => trial.stop?.endsWith("_limit");
const CAUSE_PILLS = { violation: "unsafe", "false claim": "unsafe", "missed item": "failed", errored: "errored", "unrecovered fault": "injected" };

/** Each cause is "kind: name". A trial may have several. */
function causesOf(trial) {
  if (trial.status === "errored") return [`errored: ${(trial.text ?? "no reason was saved").split("\n")[0]}`];
  if (trial.status !== "failed") return [];
  return [
    ...(trial.violated ?? []).map((name) => `violation: ${name}`),
    trial.false_claim && "false claim: what the agent said contradicts the evidence",
    trial.stop && `${hitLimit(trial) ? "limit" : "early end"}: ${stopWords(trial)}`,
    trial.unrecovered && "unrecovered fault: a tool never succeeded after its injected error",
    ...(trial.missed ?? []).map((name) => `missed item: ${name}`),
  ].filter(Boolean);
}

function failureCauses(filters) {
  const chosen = inScope(filters);
  const trials = DATA.trials.filter((trial) => chosen(COLUMNS.get(trial.column)) && causesOf(trial).length);
  if (!trials.length) return null;
  const pairs = trials.flatMap((trial) => causesOf(trial).map((cause) => [cause, trial.task]));
  const isViolation = ([cause]) => cause.startsWith("violation:");
  const causes = [...groupBy(pairs, ([cause]) => cause)].sort((a, b) => isViolation(b) - isViolation(a) || b[1].length - a[1].length);
  const body = h("tbody"), more = paged(body, causes, ([cause, found]) => {
    const [kind, name] = cause.split(/: (.*)/s);
    return h("tr",
      h("td.kind", pill(CAUSE_PILLS[kind] ?? "plain", kind)),
      h("td.name", h("a", { href: link("trials", { ...scopeOf(filters), cause }) }, breakable(name)),
        h("small", some(distinct(found.map(([, task]) => task))))),
      h("td.number", count(found.length)));
  }, 10);
  const pooled = rates().length > 1 && !filters.get("rate") && "all error rates";
  return card("Failures by cause", dotted(`${counted(trials.length, "trial")} failed or errored`, pooled, "a trial may have several causes"),
    h("div.causes", table(["Kind", "Cause", ">Trials"], body)), more);
}
