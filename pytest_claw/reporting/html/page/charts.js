// Charts are laid out in percentages, so their text keeps its size at any width.
// Every value that a chart draws is also written out.

const QUARTERS = [0, 0.25, 0.5, 0.75, 1];
const series = (model) => ({ "--series": `var(--series-${place(model) % 8})` });
const key = (...entries) => h("p.legend", entries.map(([kind, words]) => h("span", h(`i.key.${kind}`), words)));
const whyNoFigure = (row, k) =>
  gapsOf(row).length ? `${gapsOf(row).join(", ")} of ${counted(row.trials, "trial")}` : `fewer than ${counted(k, "scored trial")} of a task`;

function chartsView(filters) {
  return [h("div.title", h("h1", "Charts")), scoped(filters, () => {
    const boards = chosenBoards(filters);
    return h("div.charts", boards.map((board) => boardCharts(board, filters, boards.length > 1)), sweepCards(filters));
  })];
}

function boardCharts(board, filters, named) {
  const rows = board.rows.filter((row) => isChosen(filters, "model", row.model));
  const of = (named ? ` (${board.name.toLowerCase()}, ${board.protocol})` : "") + (atRate(board) ? `, at ${atRate(board)}` : "");
  const unranked = board.unranked && `Not ranked: ${board.unranked}.`;
  return [
    card(`Pass@${board.k} against Pass^${board.k}${of}`,
      unranked || "The gap is the share of tasks that pass sometimes, but not always.", reliability(rows, board.k)),
    card(`Score against cost${of}`, unranked || "The line joins the models that no cheaper one beats.", costChart(rows, !unranked)),
  ];
}

function reliability(rows, k) {
  if (k < 2) return empty("This needs two or more trials of every task.");
  const ranges = rows.map((row) => h("div.range", h("span", breakable(row.model)),
    row.pass_hat_k === null ? h("small.warn", `No figure: ${whyNoFigure(row, k)}`) : [
      h("span.number", h("strong", percent(row.pass_hat_k)), h("small", ` to ${percent(row.pass_at_k)}`)),
      h("div.rail", { "--low": row.pass_hat_k, "--high": row.pass_at_k }, h("b"), h("i.key.ever"), h("i.key.always")),
    ]));
  return [
    h("div.ranges", ranges, h("div.axis", QUARTERS.map((tick) => h("span", `${tick * 100}%`)))),
    key(["always", `Pass^${k}: in every trial`], ["ever", `Pass@${k}: in at least one`]),
  ];
}

// Points are [x, y], each from 0 to 1.
const across = (x) => `${x * 100}%`, up = (y) => `${100 - y * 100}%`;
const dot = (selector, [x, y], r) => svg(selector, { cx: across(x), cy: up(y), r });
const shape = (selector, points) => svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
  svg(selector, { points: points.map(([x, y]) => `${x * 100},${100 - y * 100}`).join(" ") }));

/** Axes with percentages up the side. `ticks` are [x, text]. */
function plot(label, ticks, ...marks) {
  return h("div.plot", svg("svg", { role: "img", "aria-label": label },
    QUARTERS.map((y) => [
      svg("line.grid", { x1: 0, x2: "100%", y1: up(y), y2: up(y) }),
      svg("text.tick", { x: -8, y: up(y), dy: 4, "text-anchor": "end" }, `${y * 100}%`),
    ]),
    ticks.map(([x, text]) => svg("text.tick", { x: across(x), y: "100%", dy: 20, "text-anchor": "middle" }, text)),
    svg("text.tick", { x: "50%", y: "100%", dy: 40, "text-anchor": "middle" }, label),
    marks));
}

function sweepCards(filters) {
  if (rates().length < 2) return card("Fault sweep", null, empty("Repeat --claw-error-rate to run a model at several rates."));
  return models().filter((model) => isChosen(filters, "model", model)).map((model) => {
    const sweeps = DATA.fault_sweep.filter((sweep) => sweep.model === model), title = `Fault sweep: ${model}`;
    const swept = DATA.matrix.columns.filter((column) => column.model === model).length > 1;
    if (!sweeps.length) return card(title, null, empty(swept ? "No task ran at all of its rates." : "It ran at one rate only."));
    return sweeps.map((sweep) => card(title, `${counted(sweep.tasks, "task")}. Bands are 95% intervals.`, sweepChart(sweep), sweepTable(sweep, filters)));
  });
}

/** The runs of neighbouring entries that pass `test`. */
function unbroken(entries, test) {
  const runs = [[]];
  for (const entry of entries) {
    if (test(entry)) runs.at(-1).push(entry);
    else runs.push([]);
  }
  return runs.filter((run) => run.length);
}

function sweepChart(sweep) {
  const low = sweep.rates[0].error_rate, high = sweep.rates.at(-1).error_rate;
  const x = (entry) => 0.03 + (0.94 * (entry.error_rate - low)) / (high - low);
  const lines = [["pass_at_k", "ever", `Pass@${sweep.k}`], ["pass_hat_k", "always", `Pass^${sweep.k}`]];
  const marks = lines.map(([metric, kind]) => unbroken(sweep.rates, (entry) => entry[metric] !== null).map((run) => {
    const points = run.map((entry) => [x(entry), entry[metric]]);
    const edge = (side) => run.map((entry) => [x(entry), entry.intervals[metric][side]]);
    return [
      shape(`polygon.band.${kind}`, [...edge(0), ...edge(1).reverse()]),
      run.length > 1 && shape(`polyline.${kind}`, points),
      points.map((point) => dot(`circle.${kind}`, point, 4.5)),
    ];
  }));
  const ticks = sweep.rates.map((entry) => [x(entry), entry.error_rate]);
  return [plot("Share of service calls hit by a fault", ticks, marks), key(...lines.map(([, kind, name]) => [kind, name]))];
}

function sweepTable(sweep, filters) {
  return table(["Error rate", `>Pass@${sweep.k}`, `>Pass^${sweep.k}`], sweep.rates.map((entry) =>
    h("tr", { "aria-current": filters.get("rate") === String(entry.error_rate) && "true" }, h("td", entry.error_rate),
      entry.pass_hat_k === null ? h("td.warn.reason", { colspan: 2 }, `No figure: ${whyNoFigure(entry, sweep.k)}`)
        : [entry.pass_at_k, entry.pass_hat_k].map((value) => h("td.number", percent(value))))));
}

/** Letters, since numbers would read as ranks. */
const letter = (model) => String.fromCharCode(65 + (place(model) % 26)) + (Math.floor(place(model) / 26) || "");

function costChart(rows, comparable) {
  const priced = (row) => row.usage.agent.calls && row.cost !== null && !row.cost_partial;
  const each = (row) => row.cost / attempts(row);
  const drawn = rows.filter((row) => priced(row) && row.score !== null).sort((a, b) => each(a) - each(b) || b.score - a.score);
  if (!drawn.length) return empty("No model here has a known cost.");
  const rough = (each(drawn.at(-1)) || 0.01) * 1.1 / 4, unit = 10 ** Math.floor(Math.log10(rough));
  const most = 4 * [1, 2, 2.5, 5, 10].find((factor) => factor * unit >= rough) * unit;
  const at = (row) => [each(row) / most, row.score];
  const best = drawn.filter((row, i) => drawn.slice(0, i).every((cheaper) => cheaper.score < row.score));
  const chart = plot("Agent's cost per trial", QUARTERS.map((x) => [x, `$${Number((x * most).toPrecision(3))}`]),
    comparable && shape("polyline.frontier", best.map(at)),
    drawn.map((row) => {
      const x = across(at(row)[0]), [low, high] = row.intervals.score;
      return svg("g.point", series(row.model), svg("line", { x1: x, x2: x, y1: up(low), y2: up(high) }), dot("circle", at(row), 9),
        svg("text", { x, y: up(row.score), dy: 4, "text-anchor": "middle" }, letter(row.model)));
    }));
  return [chart, table(["Model", ">Score", ">Cost per trial"], rows.map((row) => h("tr",
    h("td.name", series(row.model), drawn.includes(row) && h("i.badge", letter(row.model)), breakable(row.model)),
    h("td.number", percent(row.score), gapsOf(row).map((words) => h("small.warn", words))),
    h("td.number", priced(row) ? money(each(row)) : "unknown"))))];
}
