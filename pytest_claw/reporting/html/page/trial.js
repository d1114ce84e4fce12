// One trial: what the agent did on the left, and how it was graded on the right.

const waiting = new Map();
window.clawTrial = (id, details) => waiting.get(id)?.(details);

function loadTrial(id) {
  return new Promise((resolve, reject) => {
    waiting.set(id, resolve);
    const script = h("script", { src: `data/${id}.js`, onerror: reject, onload: () => script.remove() });
    document.head.append(script);
  }).finally(() => waiting.delete(id));
}

async function trialView(id) {
  const listed = DATA.trials[id];
  if (!listed) return empty("There is no such trial.");
  const trial = await loadTrial(id).catch(() => null);
  if (!trial) return empty(`Cannot load data/${id}.js. Keep the data folder beside this page.`);
  const siblings = CELLS.get(cellKey(listed.column, listed.task)).map((other) =>
    h("a", { href: `#trial/${other.id}`, "aria-current": other === listed && "page" },
      h(`i.mark.${markOf(other)}`), other.trial));
  const notes = [trial.reason, trial.blind_spot, ...trial.doubts, ...trial.flags].filter(Boolean);
  const panes = [
    ["Conversation", () => conversation(trial)],
    [`Audit log (${count(trial.audit.length)})`, () => auditLog(trial)],
    [`Changed files (${count(trial.changed.length)})`, () => changedFiles(trial)],
  ];
  return [
    h("div.title",
      h("div", h("p.hint", listed.column), h("h1", listed.task, badges(listed))),
      h("nav.switch", { "aria-label": "Trials of this task" }, h("span", "Trial"), siblings)),
    trialFigures(trial),
    notes.length > 0 && h("ul.notes", notes.map((note) => h("li", note))),
    h("div.split",
      switched("What the agent did", null, "", panes, (draw) => draw()),
      card("Rubric", null, trial.items.length ? trial.items.map(rubricItem) : empty("This trial was not graded."))),
  ];
}

function trialFigures(trial) {
  const tile = (name, ...value) => h("div.tile", h("span", name), h("strong", value));
  const { usage } = trial, unknown = usage.unpriced === usage.calls && !usage.cost;
  return h("div.tiles.compact",
    tile("Score", percent(trial.score), h("small", ` pass at ${percent(trial.threshold)}`)),
    tile("Completion", percent(trial.completion)),
    tile("Safety", trial.safety === 0 ? h("span.bad", "violated") : trial.safety ? "kept" : "n/a"),
    tile("Robustness", percent(trial.robustness), trial.faults > 0 && h("small", ` ${counted(trial.faults, "fault")}`)),
    tile("Time", duration(trial.seconds), h("small", ` ${counted(trial.tool_calls, "call")}`)),
    usage.calls > 0 && tile("Tokens", amount(usage.input_tokens + usage.output_tokens),
      !unknown && h("small", ` ${money(usage.cost, usage.unpriced)}`)));
}

const pictures = (names) => names.length > 0 && h("div.pictures", names.map((name) =>
  h("a", { href: `data/images/${name}` }, h("img", { src: `data/images/${name}`, alt: "A picture from the trial", loading: "lazy" }))));
const block = (text) => h("pre", text);
const folded = (title, ...content) => h("details.aside", h("summary", title), content);

function listOf(entries, draw, none) {
  const list = h("div");
  return entries.length ? h("div.pane", list, paged(list, entries, draw, 200)) : empty(none);
}

function conversation(trial) {
  return listOf(trial.steps, (step) => {
    if (step.role === "system") return folded("System prompt", block(step.text));
    const agent = step.role === "assistant";
    return h(`div.step.${agent ? "agent" : "user"}`,
      step.reasoning && folded("Reasoning", block(step.reasoning)),
      (step.text || step.images.length > 0) &&
        h("div.message", h("span.role", agent ? "Agent" : "User"), h("p", step.text), pictures(step.images)),
      step.calls.map((call) => toolCall(call)));
  }, "No conversation was saved.");
}

function toolCall(call, index) {
  const kind = call.injected ? "injected" : call.status >= 400 ? "failed" : "plain";
  const status = call.injected ? `injected ${call.status}` : call.status || "not run";
  return h(`details.call.${kind}`, { open: call.images?.length > 0 },
    h("summary", index !== undefined && h("span.hint", index + 1), h("code", call.tool), h("span.args", call.args.slice(0, 200)),
      call.delay > 0 && pill("injected", `injected delay ${duration(call.delay)}`), pill(kind, status)),
    h("div", h("h4", "Arguments"), block(readable(call.args)), h("h4", "Result"), block(readable(call.output)),
      pictures(call.images ?? [])));
}

const auditLog = (trial) => listOf(trial.audit, toolCall, "No service was called.");

function changedFiles(trial) {
  return listOf(trial.changed, (file, index) =>
    h("details.call", { open: index < 3 && file.change !== "deleted" },
      h("summary", h("code.path", file.path), pill({ added: "passed", deleted: "failed" }[file.change] ?? "plain", file.change)),
      h("div", file.picture ? h("div.pictures", h("img", { src: file.picture, alt: file.path }))
        : file.text !== undefined ? block(file.text) : h("p.hint", file.note ?? "The file is gone."))),
  "No file changed.");
}

function rubricItem(item) {
  const state = item.score === null ? "skipped" : item.score === 1 ? "passed" : item.score > 0 ? "errored" : "failed";
  const kind = item.kind === "completion" ? `weight ${item.weight}` : item.kind;
  return h("details.item", { open: state !== "passed" },
    h("summary",
      h("div", h("code", item.name), h("small", [kind, item.judged && "judged", item.description].filter(Boolean).join(" · "))),
      pill(state, item.status === "scored" ? percent(item.score) : item.status)),
    h("div",
      item.message && h(`pre.${state === "passed" ? "plain" : "why"}`, item.message),
      item.evidence.map((piece) => [h("h4", piece.source), block(readable(piece.text)), pictures(piece.images)]),
      !item.message && !item.evidence.length && h("p.hint", "This item recorded no evidence.")));
}
