// The files that a trial's agent changed.

const CHANGE_PILLS = { added: "passed", deleted: "failed" };
const DIFF_LINES = { "+": "ins", "-": "del", "@": "small" };

function changedFiles(trial) {
  const list = h("div"), more = paged(list, trial.changed, (file, index) =>
    h("details.call", { open: index < 3 && file.change !== "deleted" },
      h("summary", h("code.path", file.path), pill(CHANGE_PILLS[file.change] ?? "plain", file.change)),
      h("div", preview(file, trial.folder))));
  return [
    !trial.all_changes_known && h("p.caveat", "The workspace is saved only once the agent has ended. These are the files that its Write and Edit calls name. Its commands may have changed others."),
    trial.changed.length ? h("div.pane", list, more) : trial.sealed && empty("No file changed."),
  ];
}

function preview(file, folder) {
  const open = (url) => h("p.hint", h("a.cite", { href: url, target: "_blank" }, "Open it in a new tab"));
  if (file.picture) return pictures([{ url: file.picture, caption: file.path }]);
  if (file.video) return [h("video", { src: file.video, controls: true, preload: "metadata" }), open(file.video)];
  if (file.pdf) return [navigator.pdfViewerEnabled && h("iframe", { src: `${file.pdf}#navpanes=0&view=FitH`, title: file.path, loading: "lazy" }), open(file.pdf)];
  if (file.diff) return h("pre.diff", file.diff.split("\n").map((line) => h(DIFF_LINES[line[0]] ?? "span", line)));
  if (file.call) return callLink(file.call, `See call #${file.call}`);
  if (file.note) return h("p.hint", `${file.note} It is in `, h("code.folder", `${folder}/snapshot.tar`));
  if (file.text !== undefined) return block(file.text);
  return h("p.hint", file.change === "deleted" ? "The file is gone." : "Its content was not kept.");
}
