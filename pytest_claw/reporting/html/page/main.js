// Routes by the address's fragment, and handles the keys.

const TABS = new Map([["overview", overview], ["tasks", tasksView], ["charts", chartsView], ["trials", trialsView]]);
const VIEWS = new Map([...TABS, ["trial", trialView], ["compare", compareView]]);
const main = document.querySelector("main"), tabs = document.querySelector("#top nav");
/** The address of the list that a trial was opened from, and the reader's place in it. */
let origin = null;

const viewOf = (hash) => [hash.slice(1).split("?")[0], "overview"].find((name) => VIEWS.has(name));
const filtersOf = (hash) => new URLSearchParams(hash.split("?")[1]);
const currentView = () => viewOf(location.hash), currentFilters = () => filtersOf(location.hash);
const isDetail = (view) => !TABS.has(view);

/** Draws the view that the address names. `placeToKeep` is asked just before the old one goes. */
async function draw(placeToKeep) {
  const address = location.hash, view = currentView();
  if (!isDetail(view)) sequence = null;
  const drawn = VIEWS.get(view)(currentFilters());
  const content = isDetail(view) ? await drawn : drawn;
  if (address !== location.hash) return;
  const kept = placeToKeep();
  main.replaceChildren(...h("div", content).childNodes);
  linkTabs();
  document.title = `${main.querySelector("h1")?.firstChild.textContent ?? "Report"} · ${DATA.names.join(", ")}`;
  if (!kept || kept.focus >= 0) main.focus({ preventScroll: true });
  if (kept) returnTo(kept);
  else scrollTo(0, 0);
}

function route(event) {
  const from = new URL(event.oldURL).hash, wasDetail = isDetail(viewOf(from));
  if (isDetail(currentView()) && !wasDetail) origin = { address: from, place: currentPlace() };
  const returning = wasDetail && origin?.address === location.hash;
  document.querySelector("dialog").close();
  draw(() => returning && origin.place);
}

/** The tabs carry the chosen model and rate from view to view. */
function linkTabs() {
  const detail = isDetail(currentView()), scope = scopeOf(filtersOf(detail ? origin?.address ?? "" : location.hash));
  for (const tab of tabs.children) {
    tab.href = link(tab.text, scope);
    tab.setAttribute("aria-current", tab.text === (detail ? "trials" : currentView()) && "page");
  }
}

function showState(state) {
  const running = DATA.watched && DATA.runs.some((run) => run.running);
  document.getElementById("state").replaceChildren(state ?? (running ? pill("running") : DATA.complete ? "" : pill("errored", "incomplete")));
}

function stepTrial(by) {
  const open = namedTrial(currentFilters()), isOpen = (trial) => trial.file === open?.file;
  const list = sequence?.some(isOpen) ? sequence : DATA.trials, next = list[list.findIndex(isOpen) + by];
  if (next) location.hash = trialLink(next);
}

async function search() {
  if (currentView() === "trial" && !main.querySelector("input")) main.querySelector("button[value=conversation]")?.click();
  if (!isDetail(currentView()) && !main.querySelector("input")) {
    history.pushState(null, "", link(DATA.trials.length ? "trials" : "tasks", scopeOf(currentFilters())));
    await draw(() => null);
  }
  main.querySelector("input")?.focus();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog").open) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Escape" && !event.target.value) event.target.blur();
    return;
  }
  const tab = tabs.children[event.key - 1];
  if (tab) location.hash = tab.hash;
  else if (event.key === "/" && currentView() !== "compare") search();
  else if (isDetail(currentView()) && event.key === "Escape") location.hash = origin?.address ?? "trials";
  else if (currentView() === "trial" && ["j", "k"].includes(event.key)) stepTrial(event.key === "j" ? 1 : -1);
  else if (event.key.startsWith("Arrow") && event.target === main && main.querySelector("a.cell")) main.querySelector("a.cell").focus();
  else return;
  event.preventDefault();
}

adopt(JSON.parse(document.getElementById("data").textContent));
history.scrollRestoration = "manual";
tabs.append(...[...TABS.keys()].map((name) => h("a", name)));
document.getElementById("source").append(DATA.names.join(", "));
showState();
addEventListener("hashchange", route);
addEventListener("keydown", onKey);
draw(() => null);
if (DATA.watched) follow();
