const PLOT = { width: 560, height: 320, left: 44, right: 18, top: 14, bottom: 42 };
const series = (model) => ({ "--series": `var(--series-${place(model) % 8})` });
const clipped = (name, most = 24) => (name.length > most ? `${name.slice(0, most - 1)}…` : name);

function chartsView() {
  const boards = DATA.leaderboards.filter((board) => board.error_rate === DATA.leaderboards[0].error_rate);
  const faults = DATA.matrix.columns.some((column) => column.error_rate);
  const of = (board) => (boards.length > 1 ? ` (${board.name.toLowerCase()}, ${board.protocol})` : "") +
    (faults ? `, at error rate ${board.error_rate}` : "");
  return [
    h("div.title", h("h1", "Charts")),
    h("div.charts",
      boards.map((board) => [
        card(`Pass@${board.k} against Pass^${board.k}${of(board)}`,
          "The gap is the share of tasks that pass sometimes, but not always.", reliability(board)),
        card(`Score against cost${of(board)}`, "The line joins the models that no cheaper one beats.", costChart(board)),
      ]),
      DATA.fault_sweep.length
        ? DATA.fault_sweep.map((sweep) => card(`Fault sweep: ${sweep.model}`,
          `${counted(sweep.tasks, "task")}. Bands are 95% intervals.`, sweepChart(sweep)))
        : card("Fault sweep", null, empty("Repeat --claw-error-rate to run a model at several rates."))),
  ];
}

const key = (...entries) => h("p.legend", entries.map(([kind, words]) => h("span", h(`i.key.${kind}`), words)));

function reliability(board) {
  const rows = board.rows.filter((row) => row.pass_hat_k !== null);
  if (board.k < 2 || !rows.length) return empty("This needs two or more scored trials of every task.");
  const left = 7 * Math.max(...rows.map((row) => clipped(row.model).length)) + 16;
  const step = Math.max(28, Math.min(60, 250 / rows.length)), height = rows.length * step + 34;
  const x = (value) => left + 26 + value * (PLOT.width - left - 66);
  const lines = [0, 0.25, 0.5, 0.75, 1].map((tick) => [
    svg("line.grid", { x1: x(tick), x2: x(tick), y1: 4, y2: height - 24 }),
    svg("text.tick", { x: x(tick), y: height - 8, "text-anchor": "middle" }, `${tick * 100}%`),
  ]);
  const marks = rows.map((row, i) => {
    const y = (i + 0.5) * step + 4, always = x(row.pass_hat_k), ever = x(row.pass_at_k);
    return svg("g", svg("title", row.model),
      svg("text", { x: 0, y: y + 4 }, clipped(row.model)),
      svg("line.gap", { x1: always, x2: ever, y1: y, y2: y }),
      svg("circle.ever", { cx: ever, cy: y, r: 5.5 }), svg("circle.always", { cx: always, cy: y, r: 5.5 }),
      svg("text.value", { x: always - 10, y: y + 4, "text-anchor": "end" }, percent(row.pass_hat_k)),
      svg("text.tick", { x: ever + 10, y: y + 4 }, percent(row.pass_at_k)));
  });
  return [
    svg("svg", { viewBox: `0 0 ${PLOT.width} ${height}`, role: "img", "aria-label": "Pass@k and Pass^k by model" }, lines, marks),
    key(["always", `Pass^${board.k}: in every trial`], ["ever", `Pass@${board.k}: in at least one`]),
  ];
}

/** Axes with percentages up the side. `ticks` are [position from 0 to 1, text]. */
function plot(label, ticks, draw) {
  const x = (share) => PLOT.left + share * (PLOT.width - PLOT.left - PLOT.right);
  const y = (value) => PLOT.top + (1 - value) * (PLOT.height - PLOT.top - PLOT.bottom);
  return svg("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": label },
    [0, 0.25, 0.5, 0.75, 1].map((tick) => [
      svg("line.grid", { x1: x(0), x2: x(1), y1: y(tick), y2: y(tick) }),
      svg("text.tick", { x: x(0) - 8, y: y(tick) + 4, "text-anchor": "end" }, `${tick * 100}%`),
    ]),
    ticks.map(([share, text]) => svg("text.tick", { x: x(share), y: y(0) + 18, "text-anchor": "middle" }, text)),
    svg("text.tick", { x: x(0.5), y: PLOT.height - 4, "text-anchor": "middle" }, label),
    draw(x, y));
}

function sweepChart(sweep) {
  const rates = sweep.rates.map((entry) => entry.error_rate);
  const share = (rate) => 0.03 + (0.94 * (rate - rates[0])) / (rates.at(-1) - rates[0]);
  const lines = [["pass_at_k", "ever", `Pass@${sweep.k}`], ["pass_hat_k", "always", `Pass^${sweep.k}`]];
  const chart = plot("Share of service calls hit by a fault", rates.map((rate) => [share(rate), rate]), (x, y) =>
    lines.map(([metric, kind, name]) => {
      const known = sweep.rates.filter((entry) => entry[metric] !== null);
      const path = (value) => known.map((entry) => `${x(share(entry.error_rate))},${y(value(entry))}`);
      const band = [...path((e) => e.intervals[metric][0]), ...path((e) => e.intervals[metric][1]).reverse()];
      return [
        svg(`polygon.band.${kind}`, { points: band.join(" ") }),
        svg(`polyline.${kind}`, { points: path((entry) => entry[metric]).join(" ") }),
        known.map((entry) => svg(`circle.${kind}`, { cx: x(share(entry.error_rate)), cy: y(entry[metric]), r: 4.5 },
          svg("title", `${name} at ${entry.error_rate}: ${percent(entry[metric])}`))),
      ];
    }));
  return [chart, key(...lines.map(([, kind, name]) => [kind, name]))];
}

function costChart(board) {
  const known = (row) => row.usage.agent.calls && row.cost !== null && !row.cost_partial && row.score !== null;
  const points = board.rows.filter(known).map((row) => ({ ...row, each: row.cost / attempts(row) }))
    .sort((a, b) => a.each - b.each || b.score - a.score);
  if (!points.length) return empty("No model here has a known cost.");
  const rough = (points.at(-1).each || 0.01) * 1.1 / 4, unit = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 2.5, 5, 10].find((factor) => factor * unit >= rough) * unit;
  const ticks = [0, 1, 2, 3, 4].map((i) => [i / 4, `$${Number((i * step).toPrecision(3))}`]);
  const best = points.filter((point, i) => points.slice(0, i).every((cheaper) => cheaper.score < point.score));
  const chart = plot("Agent's cost per trial", ticks, (x, y) => {
    const at = (point) => x(point.each / step / 4);
    return [
      svg("polyline.frontier", { points: best.map((point) => `${at(point)},${y(point.score)}`).join(" ") }),
      points.map((point) => svg("g.point", series(point.model),
        svg("title", `${point.model}: ${percent(point.score)} at ${money(point.each)} a trial`),
        svg("line", { x1: at(point), x2: at(point), y1: y(point.intervals.score[0]), y2: y(point.intervals.score[1]) }),
        svg("circle", { cx: at(point), cy: y(point.score), r: 8 }),
        svg("text", { x: at(point), y: y(point.score) + 3.5, "text-anchor": "middle" }, place(point.model) + 1))),
    ];
  });
  const names = board.rows.map((row) =>
    h("span", series(row.model), known(row) ? [h("i.badge", place(row.model) + 1), row.model] : `${row.model}: cost unknown`));
  return [chart, h("p.legend", names)];
}
