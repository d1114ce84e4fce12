// Follows a run that `claw view --watch` serves.

const POLL_MILLISECONDS = 1000;

/** Drawing anew would close a menu or a picture, end a selection or stop a video. */
const isBusy = () => document.querySelector(":is(dialog[open], select:open)") ||
  !getSelection().isCollapsed || all("video").some((video) => !video.paused);

/** What the open view is made of. An open trial is drawn anew only if it has changed itself. */
function shownData() {
  if (!isDetail(currentView())) return DATA;
  return JSON.stringify(["", "2"].map((side) => namedTrial(currentFilters(), side)));
}

async function follow() {
  let version = null, outdated = false;
  while (true) {
    const response = await fetch("data.json", { cache: "no-cache" }).catch(() => null);
    if (!response?.ok) return showState(pill("errored", "no longer watched"));
    if (response.headers.get("ETag") !== version) {
      const data = await response.json(), before = shownData();
      version = response.headers.get("ETag");
      adopt(data);
      showState();
      outdated ||= shownData() !== before;
    }
    if (outdated && !isBusy()) {
      outdated = false;
      await draw(currentPlace);
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}
