"""Saves, removals and sweeps of a few files that share a few texts."""

import hashlib
import json

NAMES = ["a", "b", "c"]


class Files:
    def __init__(self, sim):
        self.sim, self.db, self.rng = sim, sim.backend, sim.rng
        self.texts = [f"text {self.rng.getrandbits(32)}" for _ in range(2)]
        self.uploads = 0
        for text in self.texts[: self.rng.randint(0, 2)]:
            key = hashlib.sha256(text.encode()).hexdigest()
            self.db._blobs[key] = text
            if self.rng.random() < 0.5:
                self.db._rows[f"file/{self.rng.choice(NAMES)}"] = json.dumps({"blob": key}), 1
        self.history = {name: [self.text(name)] for name in NAMES}
        # What calls that are running, or that failed, may still make of each file.
        self.asked = {name: [] for name in NAMES}

    def blob(self, name):
        row = json.loads(self.db._rows.get(f"file/{name}", ["null"])[0])
        return row.get("blob") if isinstance(row, dict) else None

    def text(self, name):
        blob = self.blob(name)
        assert blob is None or blob in list(self.db._blobs), f"Rule 1: the blob of {name} is gone."
        return self.db._blobs.get(blob)

    def watch(self, method):
        self.uploads += method == "upload"
        for name in NAMES if method in ("cas", "upload", "delete") else []:
            if (text := self.text(name)) != self.history[name][-1]:
                assert text in self.asked[name], f"Rule 2: nobody asked that {name} be {text!r}."
                self.history[name].append(text)

    def writer(self):
        for _ in range(3):
            name, text = self.rng.choice(NAMES), self.rng.choice([*self.texts, *self.texts, None])
            since = len(self.history[name]) - 1
            self.asked[name].append(text)
            call = yield ("save", name, text) if text else ("remove", name)
            if call.ok:
                assert text in self.history[name][since:], f"Rule 2: {call} had no effect."
                self.asked[name].remove(text)

    def sweeper(self):
        for _ in range(2):
            yield ("sweep",)
            if self.rng.random() < 0.15:
                self.rng.choice([self.sweep_alone, self.copy_alone])()

    def sweep_alone(self):
        self.sim.alone("sweep")
        used = [self.blob(name) for name in NAMES]
        assert all(key in used for key in self.db._blobs), "Rule 4: an unused blob is left."

    def copy_alone(self):
        source, name = self.rng.sample(NAMES, 2)
        if text := self.text(source):
            before = self.uploads
            self.asked[name].append(text)
            self.sim.alone("save", name, text)
            self.asked[name].remove(text)
            assert self.text(name) == text, "Rule 2: a save had no effect."
            assert self.uploads == before, "Rule 3: a text that a file has was uploaded again."


def play(sim):
    files = Files(sim)
    sim.watch, sim.risky = files.watch, ["delete", "upload"]
    sim.run(files.writer(), files.writer(), files.sweeper(), files.sweeper())
    files.copy_alone()
    files.sweep_alone()
