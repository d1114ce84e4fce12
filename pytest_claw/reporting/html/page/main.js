// Routes by the address's fragment, and handles the keys.

const VIEWS = new Map([["overview", overview], ["tasks", tasksView], ["charts", chartsView], ["trials", trialsView]]);
const main = document.querySelector("main"), tabs = document.querySelector("#top nav");
/** The list that a trial was opened from, kept whole so that going back loses no place. */
let origin = null;
let openTrial = null;

async function route(event) {
  const address = location.hash, [path, query] = address.slice(1).split("?");
  const id = path.startsWith("trial/") ? Number(path.slice(6)) : null;
  const name = id !== null ? "trials" : VIEWS.has(path) ? path : "overview";
  const returning = id === null && openTrial !== null && origin?.address === address;
  if (id !== null && openTrial === null && event) {
    origin = { address: new URL(event.oldURL).hash, nodes: [...main.childNodes], focus: document.activeElement, top: scrollY };
  }
  openTrial = id;
  if (id === null && !returning) sequence = DATA.trials;
  const content = returning ? origin.nodes : id !== null ? await trialView(id) : VIEWS.get(name)(new URLSearchParams(query));
  if (id !== null && address !== location.hash) return;
  main.replaceChildren(...h("div", content).childNodes);
  for (const tab of tabs.children) tab.setAttribute("aria-current", tab.hash === `#${name}` && "page");
  document.title = `${main.querySelector("h1")?.firstChild.textContent ?? "Report"} · ${DATA.names.join(", ")}`;
  (returning ? origin.focus : main).focus({ preventScroll: true });
  scrollTo(0, returning ? origin.top : 0);
}

function stepTrial(by) {
  const list = sequence.some((trial) => trial.id === openTrial) ? sequence : DATA.trials;
  const next = list[list.findIndex((trial) => trial.id === openTrial) + by];
  if (next) location.hash = `trial/${next.id}`;
}

async function search() {
  if (!main.querySelector("input")) {
    history.pushState(null, "", DATA.trials.length ? "#trials" : "#tasks");
    await route();
  }
  main.querySelector("input").focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const view = [...VIEWS.keys()][event.key - 1];
  if (view) location.hash = view;
  else if (event.key === "/") search();
  else if (openTrial !== null && event.key === "Escape") location.hash = origin?.address ?? "trials";
  else if (openTrial !== null && ["j", "k"].includes(event.key)) stepTrial(event.key === "j" ? 1 : -1);
  else if (event.key.startsWith("Arrow") && event.target === main && main.querySelector("a.cell")) main.querySelector("a.cell").focus();
  else return;
  event.preventDefault();
}

history.scrollRestoration = "manual";
tabs.append(...[...VIEWS.keys()].map((name) => h("a", { href: `#${name}` }, name)));
document.getElementById("source").append(DATA.names.join(", "), " ", DATA.complete ? "" : pill("errored", "incomplete"));
addEventListener("hashchange", route);
addEventListener("keydown", onKey);
route();
