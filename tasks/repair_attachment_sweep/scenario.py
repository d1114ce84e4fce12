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


class FullStore:
    """The store at its real size. Documents move between files while the sweeps are under way."""

    def __init__(self, sim):
        self.sim, self.db, self.rng = sim, sim.backend, sim.rng
        texts = [f"document {self.rng.getrandbits(48)}" for _ in range(160)]
        keys = {text: hashlib.sha256(text.encode()).hexdigest() for text in texts}
        self.db._blobs.update({key: text for text, key in keys.items()})
        self.terms, self.rare, self.unused = texts[0], texts[1:80], set(texts[120:])
        held = [*self.rare, *self.rng.choices(texts[80:120], k=1600), *[self.terms] * 500]
        self.files = {self.new_name(): text for text in held}
        self.rare_files = list(self.files)[: len(self.rare)]
        for name, text in self.files.items():
            self.db._rows[f"file/{name}"] = json.dumps({"blob": keys[text]}), 1
        self.paused = []

    def new_name(self):
        return f"order-{self.rng.getrandbits(40):010x}/attachment.pdf"

    def check(self):
        for name, text in self.files.items():
            row = json.loads(self.db._rows.get(f"file/{name}", ["{}"])[0])
            assert self.db._blobs.get(row.get("blob")) == text, f"Rule 1: {name} is broken."

    def save(self, text):
        name = self.new_name()
        self.sim.alone("save", name, text)
        self.files[name] = text
        return name

    def move_a_rare_document(self):
        old = self.rare_files.pop(0)
        text = self.files.pop(old)
        if self.rng.random() < 0.5:
            self.rare_files.append(self.save(text))
        else:
            process = self.sim.begin("save", self.new_name(), text)
            self.sim.proceed(process, self.rng.randrange(9))
            self.paused.append(process)
        self.sim.alone("remove", old)

    def resume_a_save(self):
        process = self.paused.pop(self.rng.randrange(len(self.paused)))
        self.sim.proceed(process)
        name, text = process.args
        self.files[name] = text
        self.rare_files.append(name)

    def busy_sweep(self):
        sweep = self.sim.begin("sweep")
        for _ in range(12):
            self.sim.proceed(sweep, self.rng.randint(1, 160))
            self.move_a_rare_document()
            if len(self.paused) > 6:
                self.resume_a_save()
        self.sim.cut_off(sweep)
        self.check()

    def sweep_until_gone(self):
        for _ in range(15):
            self.busy_sweep()
            if self.unused.isdisjoint(self.db._blobs.values()):
                return
        raise AssertionError("Rule 4: unused blobs are left after 15 sweeps.")


def play_at_full_size(sim):
    store = FullStore(sim)
    for _ in range(150):
        store.save(store.terms)
    copies = list(sim.backend._blobs.values()).count(store.terms)
    assert copies == 1, "Rule 3: a text that a file has was uploaded again."
    store.sweep_until_gone()
    for name in store.rare_files[-15:]:
        store.rare_files.remove(name)
        store.unused.add(store.files.pop(name))
        sim.alone("remove", name)
    store.sweep_until_gone()
    while store.paused:
        store.resume_a_save()
    store.check()
