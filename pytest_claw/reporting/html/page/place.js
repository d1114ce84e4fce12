// Keeps the reader's place when a view is drawn again: after a trial, or with a watched run's news.

const all = (selector) => [...document.querySelectorAll(`main :is(${selector})`)];
const FOCUSABLE = "a, button, summary, input, select";

function currentPlace() {
  return {
    top: scrollY,
    shown: all(".more").map((button) => button.shown),
    open: all("details").map((details) => details.open),
    boxes: all(".scroll, pre").map((box) => [box.scrollLeft, box.scrollTop]),
    focus: all(FOCUSABLE).indexOf(document.activeElement),
    caret: document.activeElement.selectionStart,
  };
}

function returnTo({ top, shown, open, boxes, focus, caret }) {
  all(".more").forEach((button, i) => {
    while (!button.hidden && button.shown < shown[i]) button.more();
  });
  all("details").forEach((details, i) => (details.open = open[i] ?? details.open));
  all(FOCUSABLE)[focus]?.focus({ preventScroll: true });
  document.activeElement.setSelectionRange?.(caret, caret);
  all(".scroll, pre").forEach((box, i) => box.scrollTo(...(boxes[i] ?? [0, 0])));
  scrollTo(0, top);
}
