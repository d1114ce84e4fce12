// Every node is made here, and strings only ever become text nodes, so no data becomes markup.

function build(node, classes, parts) {
  if (classes.length) node.setAttribute("class", classes.join(" "));
  for (const part of parts.flat(Infinity)) {
    if (part === null || part === undefined || part === false) continue;
    if (part instanceof Node || typeof part !== "object") node.append(part);
    else for (const [name, value] of Object.entries(part)) assign(node, name, value);
  }
  return node;
}

function assign(node, name, value) {
  if (value === null || value === undefined || value === false) return;
  if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
  else if (name.startsWith("--")) node.style.setProperty(name, value);
  else node.setAttribute(name, value === true ? "" : value);
}

/** h("td.number", {title: "..."}, "text", child): plain objects are attributes. */
function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, parts);
}

function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

function card(title, hint, ...content) {
  return h("section.card", h("header", h("h2", title), hint && h("p.hint", hint)), content);
}

/** A header that starts with ">" is that of a column of numbers. */
function table(headers, body) {
  const cells = headers.filter(Boolean).map((header) =>
    header.startsWith(">") ? h("th.number", header.slice(1)) : h("th", header));
  const rows = body instanceof Node ? body : h("tbody", body);
  return h("div.scroll", h("table", h("thead", h("tr", cells)), rows));
}

const empty = (words) => h("p.empty", words);
const pill = (kind, words) => h(`span.pill.${kind.replace(/\W/g, "-")}`, words ?? kind);

/** Long names break at their punctuation, and only then inside a word. */
const breakable = (name) => name.split(/(?<=[:/@+_])/).map((part) => [part, h("wbr")]);
const tile = (name, ...value) => h("div.tile", h("span", name), h("strong", value));
const notes = (texts) => texts.length > 0 && h("ul.notes", texts.map((text) => h("li", text)));
const block = (text) => h("pre", text);
const folded = (title, ...content) => h("details.aside", h("summary", title), content);

/** Fills `parent` a page at a time. Returns a button, whose `more()` adds the next page. */
function paged(parent, entries, draw, size = 100) {
  const button = h("button.more", { onclick: () => button.more()?.querySelector("a, summary")?.focus() });
  button.shown = 0;
  button.more = () => {
    const nodes = entries.slice(button.shown, button.shown + size).map((entry, i) => draw(entry, button.shown + i));
    parent.append(...nodes);
    button.shown += nodes.length;
    button.textContent = `Show more (${count(entries.length - button.shown)} left)`;
    button.hidden = button.shown === entries.length;
    return nodes[0];
  };
  button.more();
  return button;
}

function groupBy(entries, key) {
  const groups = new Map();
  for (const entry of entries) {
    if (!groups.has(key(entry))) groups.set(key(entry), []);
    groups.get(key(entry)).push(entry);
  }
  return groups;
}

const distinct = (values) => [...new Set(values)];
const sum = (values) => values.reduce((total, value) => total + value, 0);
