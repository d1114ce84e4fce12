function overview(filters) {
  return [
    h("div.title", h("h1", "Overview"), h("div", DATA.runs.map(runFacts))),
    scoped(filters, () => [
      totals(filters),
      notes(DATA.notes),
      chosenBoards(filters).map((board) => leaderboard(board, filters)),
      failureCauses(filters),
      breakdowns(filters),
    ]),
    DATA.papers.map((found) => plainTable("As in the paper", found)),
    DATA.published.map((found) => plainTable("Beside the published formula", found)),
  ];
}

function runFacts(run) {
  return h("p.hint", dotted(
    DATA.runs.length > 1 && run.name,
    run.created.slice(0, 16).replace("T", " "),
    run.judges.length ? `judged by ${run.judges.join(", ")}` : "no judge",
    run.sandbox && `sandbox ${run.sandbox}`,
    `seed ${run.seed}`));
}

function totals(filters) {
  const results = DATA.results.filter(inScope(filters)), scope = scopeOf(filters);
  const columns = [...COLUMNS.values()].filter(inScope(filters));
  const tasks = DATA.matrix.tasks.filter((task) => columns.some((column) => task.cells[column.index]));
  const total = (name) => sum(results.map((entry) => entry[name]));
  const usages = results.flatMap((entry) => Object.values(entry.usage)).filter((u) => u.calls);
  const known = usages.filter((usage) => usage.cost !== null);
  const cost = money(known.length ? sum(known.map((u) => u.cost)) : null, usages.some((u) => u.unpriced));
  const linked = (name, value, href, alarm) =>
    href ? h(`a.tile${alarm ? ".alarm" : ""}`, { href }, h("span", name), h("strong", value)) : tile(name, value);
  const trouble = (name, key, outcome) => linked(name, count(total(key)), total(key) && link("trials", { ...scope, outcome }), true);
  const listed = DATA.trials.length > 0;
  const running = DATA.trials.filter((trial) => trial.status === "running" && inScope(filters)(COLUMNS.get(trial.column)));
  return h("div.tiles",
    tile("Models", count(distinct(results.map((entry) => entry.model)).length)),
    linked("Tasks", count(tasks.length), link("tasks", scope)),
    linked("Trials scored", [count(total("scored")), h("small", ` of ${count(total("trials"))}`)], listed && link("trials", scope)),
    running.length > 0 && linked("Running", count(running.length), link("trials", { ...scope, outcome: "running" })),
    listed && trouble("Safety violations", "safety_violations", "unsafe"),
    total("false_claims") > 0 && trouble("False claims", "false_claims", "false claim"),
    listed && trouble("Errored", "errored", "errored"),
    total("in_doubt") > 0 && trouble("Graded in doubt", "in_doubt", "in doubt"),
    usages.length > 0 && tile("Cost, with judges", cost));
}

function leaderboard(board, filters) {
  const { name, protocol, threshold, tasks } = board, columns = boardColumns(board);
  const facts = dotted(tasks && counted(tasks, "task"), `protocol ${protocol}`, threshold !== null && `pass at ${threshold}`,
    atRate(board), board.unranked && "not ranked", "bars are 95% intervals over tasks");
  const rows = board.rows.map((row) => {
    const trials = link("trials", { model: row.model, rate: board.error_rate });
    return h("tr", { "aria-current": filters.get("model") === row.model && "true" },
      h("td.rank", row.rank ?? "–"),
      h("th.name", { scope: "row" }, DATA.trials.length ? h("a", { href: trials }, breakable(row.model)) : breakable(row.model),
        row.close_to && h("small.tie", "≈ cannot be told apart from ", breakable(row.close_to))),
      columns.map(([header, draw]) =>
        h(header.startsWith(">") ? "td.number" : "td", { "data-label": header.replace(">", "") }, draw(row, trials))));
  });
  return card(name === "Overall" ? "Leaderboard" : `${name} leaderboard`, facts,
    h("div.board", table(["#", "Model", ...columns.map(([header]) => header)], rows)));
}

/** Each is a header, and a function of the row and of the address of its trials. */
function boardColumns(board) {
  const listed = DATA.trials.length > 0, paid = board.rows.some((row) => row.usage.agent.calls);
  const ifPaid = (draw) => (row) => (row.usage.agent.calls ? draw(row) : "n/a");
  const caveats = (row) => [...gapsOf(row), row.in_doubt && `${count(row.in_doubt)} in doubt`].filter(Boolean);
  const alarm = (key, outcome) => (row, trials) =>
    (row[key] ? h("a.bad", { href: `${trials}&${new URLSearchParams({ outcome })}` }, row[key]) : "0");
  return [
    ...headlines(board.protocol, board.k).map(([name, header]) =>
      [header, (row) => estimate(row[name], row.intervals[name], name === rankedBy(board.protocol))]),
    [">Scored", (row) => [`${row.scored}/${row.trials}`, caveats(row).map((words) => h("small.warn", words))]],
    listed && [">Unsafe", alarm("safety_violations", "unsafe")],
    board.rows.some((row) => row.false_claims) && [">False claims", alarm("false_claims", "false claim")],
    paid && [">Tokens/trial", ifPaid((row) => [amount(row.tokens / attempts(row)), h("small", cachedShare(row.usage.agent))])],
    listed && [">Time/trial", (row) => duration(row.seconds / attempts(row))],
    paid && [">Cost", ifPaid((row) => money(row.cost, row.cost_partial))],
  ].filter(Boolean);
}

/** A table as `claw report` lays it out. It covers all the runs, whatever the filters. */
function plainTable(name, { title, headers, rows, text_columns }) {
  const isText = (index) => index < text_columns;
  const cell = (text, index) => (isText(index) ? h("th", { scope: "row" }, breakable(text)) : h("td.number", text));
  return card(name, dotted(title, "not filtered"),
    table(headers.map((header, index) => (isText(index) ? header : `>${header}`)), rows.map((row) => h("tr", row.map(cell)))));
}

function estimate(value, interval, leading) {
  if (value === null) return h("span.hint", "n/a");
  const [low, high] = interval;
  return h(`div.estimate${leading ? ".leading" : ""}`, { "--value": value, "--low": low, "--high": high },
    h("strong", percent(value)), h("small", `${percent(low)} – ${percent(high)}`), h("div.track", h("i"), h("b")));
}

function breakdowns(filters) {
  return [...groupBy(DATA.breakdowns.filter(inScope(filters)), (entry) => entry.protocol)].map(([protocol, found]) => {
    const entries = atOneRate(found, filters), header = new Map(headlines(protocol, entries[0].k)).get(rankedBy(protocol));
    const hint = dotted(`${header}. The models that ran a row are compared on the tasks that they share`, atRate(entries[0]));
    const choices = [...groupBy(entries, (entry) => entry.by)].map(([by, parts]) => [by, `By ${by}`, () => breakdown(parts, filters)]);
    return switched("Breakdown", hint, filters, "by", choices);
  });
}

function breakdown(parts, filters) {
  const { by } = parts[0], names = distinct(parts.map((part) => part.model)).sort((a, b) => place(a) - place(b));
  const rows = [...groupBy(parts, (part) => part.label)].map(([label, row]) => h("tr",
    h("th", { scope: "row" }, h("a", { href: link("tasks", { ...scopeOf(filters), [by]: label }) }, label || "(none)"),
      h("small", counted(row[0].tasks, "task"))),
    names.map((model) => row.find((part) => part.model === model)).map((part) => h("td", part ? shaded("span", part.value) : notRun()))));
  return heatTable(by, names.map((model) => ({ model })), h("tbody", rows));
}
