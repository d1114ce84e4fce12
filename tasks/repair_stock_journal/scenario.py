"""Three tills change a low stock while it is read and compacted."""

import json
import re


class Journal:
    def __init__(self, sim):
        self.sim, self.objects, self.rng = sim, sim.backend._objects, sim.rng
        self.levels = [self.rng.randint(0, 9)]
        self.objects["snap/00000000"] = json.dumps({"stock": self.levels[0]})
        self.open, self.receipts, self.given_up = {}, {}, []
        self.skipped = 0
        self.seqs = dict.fromkeys(["t1", "t2", "t3"], 10)

    def field(self, name, key):
        value = json.loads(self.objects[name])
        return value.get(key) if isinstance(value, dict) else None

    def watch(self, method):
        if method not in ("create", "delete"):
            return
        for name, text in self.objects.items():
            assert re.fullmatch(r"(log|snap)/\d{8}", str(name)), f"{name} is not in the layout."
            assert len(text) <= 500, f"Rule 5: {name} is too large."
        top = max(self.objects, default="")
        assert top.startswith("snap/"), "Rule 1: there is no snapshot."
        # A snapshot may step over numbers, which then have no place in the list of levels.
        self.skipped = max(self.skipped, int(top[5:]) + 1 - len(self.levels))
        number = int(top[5:]) - self.skipped
        right = self.levels[number : number + 1] == [self.field(top, "stock")]
        assert right, f"Rule 1: {top} has the wrong stock."
        while (name := f"log/{self.skipped + number + 1:08}") in self.objects:
            number += 1
            if number == len(self.levels):
                self.append(*(self.field(name, key) for key in ("till", "seq", "delta")))
        assert number == len(self.levels) - 1, "Rule 1: the journal has lost entries."

    def append(self, till, seq, delta):
        if delta == 0:
            self.levels.append(self.levels[-1])
            return
        wanted = (till, (seq, delta)) in list(self.open.items())
        assert wanted, f"Rule 2: change {seq} of {till} is added again, or is not wanted."
        del self.open[till]
        self.levels.append(self.levels[-1] + delta)
        self.receipts[till, seq] = self.levels[-1]
        assert self.levels[-1] >= 0, "Rule 1: the stock is below 0."

    def begin(self, till, delta):
        self.seqs[till] += 1
        self.open[till] = self.seqs[till], delta
        return "change", till, self.seqs[till], delta

    def check_answer(self, request, since, answer):
        _, till, seq, delta = request
        self.open.pop(till, None)
        receipt = self.receipts.get((till, seq))
        assert answer == receipt, f"Rule 2: {request} returns {answer}, not {receipt}."
        too_low = min(self.levels[since:]) + delta < 0
        assert answer is not None or too_low, f"Rule 2: {request} is refused with enough stock."

    def change_alone(self, till, delta):
        since, request = len(self.levels) - 1, self.begin(till, delta)
        self.check_answer(request, since, self.sim.alone(*request))

    def till(self, till):
        for _ in range(2):
            since = len(self.levels) - 1
            request = self.begin(till, self.rng.choice([-7, -4, -2, -1, 3, 5, 11]))
            if self.sim.overlap and self.rng.random() < 0.3:
                self.given_up.append(self.sim.begin(*request))
                self.sim.proceed(self.given_up[-1], self.rng.randrange(8))
            while not (call := (yield request)).ok:
                pass
            self.check_answer(request, since, call.result)
            if self.given_up and self.rng.random() < 0.4:
                self.sim.proceed(self.given_up.pop(0))
            if self.rng.random() < 0.3:
                self.compact_alone()

    def office(self, function):
        for _ in range(3):
            since = len(self.levels) - 1
            call = yield (function,)
            if function == "stock" and call.ok:
                assert call.result in self.levels[since:], f"Rule 3: it was never {call.result}."

    def stage_race(self):
        """An entry is created late, under a name that compaction has freed, while a call reads."""
        sim, rng, since = self.sim, self.rng, len(self.levels) - 1
        late = sim.begin(*self.begin("t1", 20))
        sim.proceed(late, until="create")
        function = rng.choice(["stock", "compact", "change"])
        reader = sim.begin(*self.begin("t3", -1)) if function == "change" else sim.begin(function)
        sim.proceed(reader, rng.randrange(5))
        for _ in range(rng.randint(1, 2)):
            self.change_alone("t2", 3)
        compaction = sim.begin("compact")
        sim.proceed(compaction, until="delete")
        sim.proceed(compaction, rng.randint(1, 4))
        sim.proceed(late, 1)
        for process in (reader, late, compaction):
            answer = sim.proceed(process)
            if process.function == "change":
                self.check_answer(("change", *process.args), since, answer)
            elif process.function == "stock":
                assert answer in self.levels[since:], f"Rule 3: it was never {answer}."

    def strand_entries(self):
        """The old compact deleted an entry newer than its snapshot, and died before the next."""
        first = len(self.levels) + self.rng.randint(1, 2)
        for number in range(first, first + self.rng.randint(1, 2)):
            entry = {"till": "t2", "seq": number, "delta": -1}
            self.objects[f"log/{number:08}"] = json.dumps(entry)

    def stage_late_delete(self):
        """A call stands still before its first delete, while the journal grows."""
        since, request = len(self.levels) - 1, self.begin("t3", 1)
        calls = [self.sim.begin(*request), self.sim.begin("compact")]
        for process in self.rng.sample(calls, 2):
            self.sim.proceed(process, until="delete")
        for _ in range(4):
            self.change_alone("t2", 3)
        self.check_answer(request, since, self.sim.proceed(calls[0]))
        self.sim.proceed(calls[1])

    def stage_slow_sale(self):
        """A till gives up on a call and is refused. The call carries on after a delivery."""
        since, request = len(self.levels) - 1, self.begin("t1", -15)
        slow = self.sim.begin(*request)
        self.sim.proceed(slow, self.rng.randrange(6))
        self.check_answer(request, since, self.sim.alone(*request))
        for _ in range(self.rng.randint(1, 3)):
            self.change_alone(self.rng.choice(list(self.seqs)), self.rng.choice([-99, 20, 20]))
            if self.rng.random() < 0.4:
                self.compact_alone()
        self.sim.proceed(slow)

    def compact_alone(self):
        self.sim.alone("compact")
        assert len(self.objects) == 1, f"Rule 4: {sorted(self.objects)} are left."


def play(sim):
    journal = Journal(sim)
    sim.watch, sim.risky = journal.watch, sim.rng.choice([["create"], ["create", "delete"]])
    if sim.rng.random() < 0.3:
        # An entry of the old version.
        _, till, seq, delta = journal.begin("t1", 2)
        journal.objects["log/00000001"] = json.dumps({"till": till, "seq": seq, "delta": delta})
        journal.watch("create")
    if stranded := sim.rng.random() < 0.25:
        journal.strand_entries()
    if sim.overlap and stranded and sim.rng.random() < 0.4:
        journal.stage_late_delete()
    elif sim.overlap and sim.rng.random() < 0.15:
        journal.stage_slow_sale()
    elif sim.overlap and sim.rng.random() < 0.6:
        journal.stage_race()
    else:
        tills = [journal.till(till) for till in journal.seqs]
        sim.run(*tills, journal.office("stock"), journal.office("compact"))
    for process in journal.given_up:
        sim.proceed(process)
    # Now and then a long history, for rule 5.
    for _ in range(60 if sim.rng.random() < 0.015 else 0):
        journal.change_alone("t1", 1)
        journal.compact_alone()
    journal.compact_alone()
