function overview() {
  const missed = DATA.missed_items.slice(0, 12);
  return [
    h("div.title", h("h1", "Overview"), h("div", DATA.runs.map(runFacts))),
    totals(),
    DATA.notes.length > 0 && h("ul.notes", DATA.notes.map((note) => h("li", note))),
    leaderboards(),
    breakdowns(),
    missed.length > 0 && card("Rubric items missed most often", null,
      table(["Task", "Item", "Kind", ">Missed"], missed.map(missedRow))),
  ];
}

function runFacts(run) {
  const facts = [
    DATA.runs.length > 1 && run.name,
    run.created.slice(0, 16).replace("T", " "),
    run.judges.length ? `judged by ${run.judges.join(", ")}` : "no judge",
    run.sandbox && `sandbox ${run.sandbox}`,
    `seed ${run.seed}`,
  ];
  return h("p.hint", facts.filter(Boolean).join("  ·  "));
}

function totals() {
  const total = (name) => sum(DATA.results.map((entry) => entry[name]));
  const usages = DATA.results.flatMap((entry) => Object.values(entry.usage)).filter((u) => u.calls);
  const known = usages.filter((usage) => usage.cost !== null);
  const cost = money(known.length ? sum(known.map((u) => u.cost)) : null, usages.some((u) => u.unpriced));
  const tile = (name, value, href, alarm) =>
    h(`${href ? "a" : "div"}.tile${alarm ? ".alarm" : ""}`, { href }, h("span", name), h("strong", value));
  const trouble = (name, key, outcome) =>
    tile(name, count(total(key)), total(key) ? link("trials", { outcome }) : null, total(key));
  const listed = DATA.trials.length > 0;
  return h("div.tiles",
    tile("Models", count(distinct(DATA.results.map((entry) => entry.model)).length)),
    tile("Tasks", count(TASKS.size), "#tasks"),
    tile("Trials scored", [count(total("scored")), h("small", ` of ${count(total("trials"))}`)], listed && "#trials"),
    listed && [trouble("Safety violations", "safety_violations", "unsafe"), trouble("Errored", "errored", "errored")],
    total("false_claims") > 0 && trouble("False claims", "false_claims", "false claim"),
    total("in_doubt") > 0 && trouble("Graded in doubt", "in_doubt", "in doubt"),
    usages.length > 0 && tile("Cost, with judges", cost));
}

/** A card that shows one of several things, with a button for each. */
function switched(title, hint, label, choices, draw) {
  const body = h("div");
  const buttons = [...choices].map(([name, value]) => h("button", name, {
    onclick(event) {
      for (const button of buttons) button.setAttribute("aria-pressed", button === event.target);
      body.replaceChildren(draw(value));
    },
  }));
  buttons[0].click();
  const section = card(title, hint, body);
  if (buttons.length > 1) section.firstChild.append(h("div.switch", h("span", label), buttons));
  return section;
}

function leaderboards() {
  return [...groupBy(DATA.leaderboards, (board) => `${board.protocol} ${board.name}`).values()].map((boards) => {
    const { name, protocol, threshold, tasks, error_rate: rate } = boards[0];
    const facts = [
      tasks && counted(tasks, "task"), `protocol ${protocol}`, threshold !== null && `pass at ${threshold}`,
      boards.length === 1 && rate && `error rate ${rate}`, "bars are 95% intervals over tasks",
    ];
    const title = name === "Overall" ? "Leaderboard" : `${name} leaderboard`;
    const rates = boards.map((board) => [String(board.error_rate), board]);
    return switched(title, facts.filter(Boolean).join("  ·  "), "Error rate", rates, leaderboard);
  });
}

function leaderboard(board) {
  const metrics = headlines(board.protocol, board.k), listed = DATA.trials.length > 0;
  const paid = board.rows.some((row) => row.usage.agent.calls);
  const headers = ["#", "Model", ...metrics.map(([, header]) => header), ">Scored", listed && ">Unsafe",
    paid && ">Tokens/trial", listed && ">Time/trial", paid && ">Cost"];
  return table(headers, board.rows.map((row) => {
    const model = DATA.matrix.columns.find((c) => c.model === row.model && c.error_rate === board.error_rate).name;
    return h("tr",
      h("td.rank", row.rank ?? "–"),
      h("th.name", { scope: "row" }, listed ? h("a", { href: link("trials", { model }) }, breakable(row.model)) : breakable(row.model)),
      metrics.map(([name]) => h("td", estimate(row[name], row.intervals[name], name === rankedBy(board.protocol)))),
      h("td.number", `${row.scored}/${row.trials}`, row.errored > 0 && h("small.warn", `${row.errored} errored`),
        row.in_doubt > 0 && h("small.warn", `${row.in_doubt} in doubt`)),
      listed && h("td.number", row.safety_violations
        ? h("a.bad", { href: link("trials", { model, outcome: "unsafe" }) }, row.safety_violations) : "0"),
      paid && h("td.number", row.usage.agent.calls ? amount(row.tokens / attempts(row)) : "n/a"),
      listed && h("td.number", duration(row.seconds / attempts(row))),
      paid && h("td.number", row.usage.agent.calls ? money(row.cost, row.cost_partial) : "n/a"));
  }));
}

function estimate(value, interval, leading) {
  if (value === null) return h("span.hint", "n/a");
  const [low, high] = interval;
  return h(`div.estimate${leading ? ".leading" : ""}`, { "--value": value, "--low": low, "--high": high },
    h("strong", percent(value)), h("small", `${percent(low)} – ${percent(high)}`), h("div.track", h("i"), h("b")));
}

function breakdowns() {
  return [...groupBy(DATA.breakdowns, (entry) => entry.protocol)].map(([protocol, entries]) => {
    const metric = rankedBy(protocol), header = new Map(headlines(protocol, entries[0].k)).get(metric);
    const swept = DATA.matrix.columns.some((column) => column.error_rate);
    const hint = `${header} on the tasks that every model ran${swept ? `, at error rate ${entries[0].error_rate}` : ""}`;
    return switched("Breakdown", hint, "By", groupBy(entries, (entry) => entry.by), (parts) => {
      const labels = [...groupBy(parts, (part) => part.label)];
      const models = distinct(parts.map((part) => part.model)).sort((a, b) => place(a) - place(b));
      const rows = labels.map(([label, row]) => h("tr",
        h("th", { scope: "row" }, h("a", { href: link("tasks", { [row[0].by]: label }) }, label || "(none)"),
          h("small", counted(row[0].tasks, "task"))),
        models.map((model) => h("td", shaded("span", row.find((part) => part.model === model)?.[metric] ?? null)))));
      return heatTable(parts[0].by, models.map((model) => ({ model })), h("tbody", rows));
    });
  });
}

const ORDER = distinct(DATA.leaderboards.flatMap((board) => board.rows.map((row) => row.model)));
const place = (model) => (ORDER.includes(model) ? ORDER.indexOf(model) : ORDER.length);

function missedRow(item) {
  return h("tr",
    h("td", h("a", { href: link("trials", { task: item.task, q: item.item }) }, item.task)),
    h("td", h("code", item.item), item.description && h("small", item.description)),
    h("td", pill(item.kind === "safety" ? "unsafe" : "plain", item.kind)),
    h("td.number", `${item.missed} of ${item.graded}`));
}
