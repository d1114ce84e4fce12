// A trial's messages and calls, and the pictures in them.

const isCall = (entry) => "tool" in entry;
const entryWords = (entry) => (isCall(entry) ? [entry.tool, entry.label, entry.args, entry.output].join(" ") : entry.text);

const conversation = (trial, filters) => searchable(trial.conversation, filters, "No conversation was saved.");

function auditLog(trial, filters) {
  return [
    !trial.sealed && h("p.caveat", "The audit log is saved only once the agent has ended. These are the trace's calls, without those to Bash, Read and the other built-in tools."),
    searchable(trial.audit, filters, trial.sealed ? "No service was called." : "The trace has none."),
  ];
}

/** A list of messages and calls, below a search box that also takes a call's number. */
function searchable(entries, filters, none) {
  if (!entries.length) return empty(none);
  return h("div.pane", filtered(filters, "Search, or #12 for call 12", [], () => {
    const number = /^#(\d+)$/.exec(filters.get("q")?.trim())?.[1], matches = searcher(filters);
    const found = entries.filter((entry) => (number ? entry.number === Number(number) : matches(() => entryWords(entry))));
    return [filters.get("q") ? `${count(found.length)} found` : "", entryList(found)];
  }));
}

function entryList(entries) {
  const list = h("div");
  return h("div", list, paged(list, entries, (entry) => (isCall(entry) ? toolCall(entry) : message(entry)), 200));
}

function message({ role, text, images }) {
  if (role === "system" || role === "reasoning") return folded(role === "system" ? "System prompt" : "Reasoning", block(text));
  if (role === "history") return folded("Earlier conversation, given by the task", block(text));
  if (role === "turn") return h("p.turn", text);
  const agent = role === "assistant";
  return h(`div.message.${agent ? "agent" : "user"}`, h("span.role", agent ? "Agent" : "User"), h("p", text), pictures(images));
}

function toolCall(call) {
  return h(`details.call.${call.kind}`, { open: call.images.length > 0, "data-number": call.number },
    h("summary", call.number > 0 && h("span.hint", `#${call.number}`), h("code", call.tool), h("span.args", call.args.slice(0, 200)),
      Object.keys(call.events).map((name) => pill("injected", name)),
      call.delay > 0 && pill("injected", `injected delay ${duration(call.delay)}`), pill(call.kind, call.label)),
    h("div", pictures(call.images), h("h4", "Arguments"), block(readable(call.args)), h("h4", "Result"), block(readable(call.output)),
      Object.entries(call.events).map(([name, what]) => [h("h4", `The world: ${name}`), block(what)])));
}

/** A button that opens a call of the conversation, however far down it is. */
const callLink = (number, ...words) => h("button.cite", { onclick: () => showCall(number) }, words);

function showCall(number) {
  document.querySelector("button[value=conversation]").click();
  const pane = document.querySelector(".pane"), search = pane.querySelector("input");
  search.value = "";
  search.dispatchEvent(new Event("input"));
  const find = () => pane.querySelector(`[data-number="${number}"]`), more = pane.querySelector(".more");
  while (!find() && !more.hidden) more.more();
  find().open = true;
  find().classList.add("cited");
  find().firstChild.focus({ preventScroll: true });
  find().scrollIntoView({ block: "center" });
}

const pictures = (images) => images.length > 0 && h("div.pictures", images.map(({ url, caption }) =>
  h("figure",
    h("button", { onclick: () => enlarge(url, caption) }, h("img", { src: url, alt: caption || "A picture from the trial", loading: "lazy" })),
    caption && h("figcaption", caption))));

/** Shows a picture over the page, which stays as it is. A click or Escape closes it. */
function enlarge(url, caption) {
  const dialog = document.querySelector("dialog");
  dialog.replaceChildren(h("p", h("span", caption), h("button", "Close")), h("img", { src: url, alt: caption }));
  dialog.onclick = () => dialog.close();
  dialog.showModal();
}
