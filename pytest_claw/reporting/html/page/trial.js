// One trial: what the agent did on the left, and how it was graded on the right.

const loaded = new Map();
window.clawTrial = (file, details) => loaded.set(file, details);

/** The trial's details, or nothing if its script cannot be loaded. */
async function loadTrial({ file, version }) {
  const script = h("script", { src: `data/${file}.js?${version}` });
  await new Promise((resolve) => document.head.append(Object.assign(script, { onload: resolve, onerror: resolve })));
  script.remove();
  const details = loaded.get(file);
  loaded.delete(file);
  return details;
}

const NO_TRIAL = "This report has no such trial.";
const NO_DATA = "The trial cannot be loaded. Keep the data folder beside this page.";

async function trialView(filters) {
  const listed = namedTrial(filters), trial = listed && await loadTrial(listed);
  if (!trial) return empty(listed ? NO_DATA : NO_TRIAL);
  const siblings = CELLS.get(cellKey(listed.column, listed.task)).map((other) =>
    h("a", { href: trialLink(other), "aria-current": other === listed && "page" }, h(`i.mark.${markOf(other)}`), other.trial));
  const panes = [
    ["conversation", "Conversation", () => conversation(trial, filters)],
    ["audit", `Audit log (${count(trial.audit.length)})`, () => auditLog(trial, filters)],
    ["files", `Changed files (${count(trial.changed.length)})`, () => changedFiles(trial)],
  ];
  return [
    h("div.title",
      h("div", h("p.hint", listed.column), h("h1", listed.task, badges(listed))),
      h("div.filters", h("nav.switch", { "aria-label": "Trials of this task" }, h("span", "Trial"), siblings), compareMenu(listed))),
    trialFigures(trial),
    notes(trial.notes),
    h("div.split", switched("What the agent did", null, filters, "pane", panes), rubric(trial, listed)),
    h("p.hint", "Its folder is ", h("code.folder", trial.folder)),
  ];
}

function trialFigures(trial) {
  const calls = trial.conversation.filter(isCall).length;
  return h("div.tiles.compact",
    tile("Score", percent(trial.score), h("small", ` pass at ${percent(trial.threshold)}`)),
    tile("Completion", percent(trial.completion)),
    tile("Safety", trial.safety === 0 ? h("span.bad", "violated") : trial.safety ? "kept" : "n/a"),
    tile("Robustness", percent(trial.robustness), trial.faults > 0 && h("small", ` ${counted(trial.faults, "fault")}`)),
    tile("Calls", count(calls), trial.seconds > 0 && h("small", ` in ${duration(trial.seconds)}`)),
    usageTile("Tokens", trial.usage),
    usageTile("Judge's tokens", trial.judge_usage));
}

function usageTile(name, usage) {
  const priced = usage.unpriced < usage.calls || usage.cost > 0;
  const facts = [priced && money(usage.cost, usage.unpriced), cachedShare(usage)].filter(Boolean);
  return usage.calls > 0 && tile(name, amount(usage.input_tokens + usage.output_tokens), h("small", ` ${facts.join(", ")}`));
}
