// A trial's rubric items, each beside its evidence, and the sums that make them a score.

function rubric(trial, listed) {
  if (!trial.items.length) return card("Rubric", null, empty(`This trial was not graded${listed.status === "running" ? " yet" : ""}.`));
  return card("Rubric", null, trial.arithmetic.length > 0 && h("div.sums", trial.arithmetic.map((line) => h("p", line))), trial.items.map(rubricItem));
}

/** The name of the item's colour. An item without a score is no failure of the agent's. */
function toneOf(item) {
  if (item.score === null) return item.status === "errored" ? "errored" : "plain";
  return item.score === 1 ? "passed" : item.score > 0 ? "errored" : "failed";
}

const itemPill = (item) => pill(toneOf(item), item.status === "scored" ? percent(item.score) : item.status);

function rubricItem(item) {
  const kind = { completion: `weight ${item.weight}`, gate: "gate: multiplies Completion" }[item.kind] ?? item.kind;
  return h("details.item", { open: item.score !== 1 },
    h("summary",
      h("div", h("code", item.name), h("small", [kind, item.judged && "judged", item.description].filter(Boolean).join(" · "))),
      itemPill(item)),
    h("div",
      item.message && h(`pre.${toneOf(item)}`, item.message),
      item.evidence.map((piece) => [h("h4", piece.source), evidenceText(piece), pictures(piece.images)]),
      !item.message && !item.evidence.length && h("p.hint", "This item recorded no evidence.")));
}

/** Where the text is a list of calls, `calls` has each line's number in the conversation, or 0. */
function evidenceText({ text, calls }) {
  if (!calls.some(Boolean)) return block(readable(text));
  return h("pre", text.split("\n").map((line, i) => h("div", calls[i] > 0 && [callLink(calls[i], `#${calls[i]}`), " "], line)));
}
