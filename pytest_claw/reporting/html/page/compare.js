// Two trials of one task side by side, from the first call where they part.

const trialName = (trial) => `${trial.column} #${trial.trial}`;
const compareLink = (first, second) => link("compare", { ...naming(first), ...naming(second, "2") });

/** A link to the likeliest comparison, which is with the opposite outcome, and a menu of the rest. */
function compareMenu(listed) {
  const others = trialsOf(listed.task).filter((trial) => trial !== listed);
  const opposite = others.filter((trial) => trial.status === (listed.status === "passed" ? "failed" : "passed"));
  const nearest = opposite.find((trial) => trial.column === listed.column) ?? opposite[0];
  return others.length > 0 && [
    nearest && h("a.cite", { href: compareLink(listed, nearest) }, `Beside a ${nearest.status === "passed" ? "pass" : "failure"}`),
    h("select", { "aria-label": "Compare with", onchange: (event) => (location.hash = event.target.value) },
      h("option", { value: "" }, "Compare with…"),
      others.map((trial) => h("option", { value: compareLink(listed, trial) }, `${trialName(trial)}: ${markOf(trial)}`))),
  ];
}

async function compareView(filters) {
  const listed = [namedTrial(filters), namedTrial(filters, "2")];
  if (!listed.every(Boolean)) return empty(NO_TRIAL);
  const trials = [await loadTrial(listed[0]), await loadTrial(listed[1])];
  if (!trials.every(Boolean)) return empty(NO_DATA);
  const calls = trials.map((trial) => trial.conversation.filter(isCall)), shared = callsInCommon(...calls);
  const same = calls.every((own) => own.length === shared);
  const after = (trial, own) => trial.conversation.slice(shared ? trial.conversation.indexOf(own[shared - 1]) + 1 : openingOf(trial));
  return [
    h("div.title", h("div", h("p.hint", "Two trials side by side"), h("h1", listed[0].task))),
    card(same ? "They made the same calls" : `They part at call #${shared + 1}`, "Calls are the same if their tools, arguments and statuses are.",
      shared > 0 && h("div.pane", folded(`${counted(shared, "call")} in common`, entryList(calls[0].slice(0, shared))))),
    h("div.sides", trials.map((trial, side) => h("section.card",
      h("header", h("h2", h("a.cite", { href: trialLink(listed[side]) }, trialName(listed[side]))), h("span", badges(listed[side]), " ", percent(trial.score))),
      h("div.pane", notes(trial.notes), entryList(after(trial, calls[side])))))),
    itemDifferences(trials, listed),
  ];
}

/** How many entries come before the agent's first. */
function openingOf(trial) {
  const first = trial.conversation.findIndex((entry) => !["history", "system", "user"].includes(entry.role));
  return first < 0 ? trial.conversation.length : first;
}

function callsInCommon(first, second) {
  const differs = (call, i) => ["tool", "args", "label"].some((name) => call[name] !== second[i]?.[name]);
  const parting = first.findIndex(differs);
  return parting < 0 ? first.length : parting;
}

function itemDifferences(trials, listed) {
  const pairs = distinct(trials.flatMap((trial) => trial.items.map((item) => item.name)))
    .map((name) => [name, trials.map((trial) => trial.items.find((item) => item.name === name))])
    .filter(([, [first, second]]) => first?.score !== second?.score);
  const rows = pairs.map(([name, items]) => h("tr", h("td.name", h("code", name)), items.map((item) => h("td", item ? itemPill(item) : "n/a"))));
  return card("Rubric items that differ", null, rows.length ? table(["Item", ...listed.map(trialName)], rows) : empty("None."));
}
