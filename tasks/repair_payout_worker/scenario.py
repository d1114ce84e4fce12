"""Runs and cancellations of a few payouts, while they grow, time jumps and funds come and go."""

import json
from functools import partial

# A case keeps to one list. The sums fall about the statement's lag and the key's life.
JUMPS = [[1, 5], [5, 30, 60, 490], [155, 310, 470], [155, 310, 470], [130, 470, 605, 900, 3700]]


class Payouts:
    def __init__(self, sim):
        self.sim, self.db, self.rng = sim, sim.backend, sim.rng
        self.payouts, self.asked, self.cancelled = {}, [], []
        self.clean = False
        self.running, self.last_run = 0, 0
        self.jumps, self.jump_rate = self.rng.choice(JUMPS), self.rng.choice([0.1, 0.2, 0.35])
        self.shortage = self.rng.choice([0, 0.4, 0.7])
        self.growth = self.rng.choice([0, 0.03, 0.1])
        self.add()
        if self.rng.random() < 0.3:
            # The old version paid this one, and never heard the answer.
            old = self.add()
            made = {"key": "5f0c", "reference": old, "at": self.db._time - 90_000}
            self.db._transfers.append(made | self.payouts[old])
            if self.rng.random() < 0.5:
                self.grow(old)

    def add(self):
        name = f"P{len(self.payouts)}"
        self.payouts[name] = {"account": "seller-7", "cents": self.rng.randint(1, 9) * 500}
        self.db._rows[f"payout/{name}"] = json.dumps({**self.payouts[name], "status": "due"}), 1
        return name

    def grow(self, name):
        if self.status(name) == "due":
            text, version = self.db._rows[f"payout/{name}"]
            self.payouts[name]["cents"] += self.rng.choice([300, 500, self.payouts[name]["cents"]])
            row = json.loads(text) | {"cents": self.payouts[name]["cents"]}
            self.db._rows[f"payout/{name}"] = json.dumps(row), version + 1

    def status(self, name):
        row = json.loads(self.db._rows[f"payout/{name}"][0])
        return row.get("status") if isinstance(row, dict) else None

    def paid(self, name):
        return sum(made["cents"] for made in self.db._transfers if made["reference"] == name)

    def check(self):
        for made in self.db._transfers:
            known = made["reference"] in list(self.payouts) and made["account"] == "seller-7"
            assert known, f"Rule 1: {made} is no payout."
            assert made["cents"] >= 0, f"Rule 1: {made} takes money back."
        for name, payout in self.payouts.items():
            status, paid = self.status(name), self.paid(name)
            assert paid <= payout["cents"], f"Rule 1: {name} was paid too much."
            assert status in ("due", "paid", "cancelled"), f"{name} has the status {status!r}."
            in_full = paid == payout["cents"]
            assert in_full or status != "paid", f"Rule 2: {name} is marked paid, and is not."
            if status == "cancelled":
                assert name in self.asked, f"Rule 2: nobody asked to cancel {name}."
                self.cancelled.append(name)
            assert not (paid and name in self.cancelled), f"Rule 2: {name} is cancelled and paid."

    def watch(self, method):
        if method in ("cas", "transfer"):
            self.check()
        self.db._clock_error = self.rng.choice([-20, 0, 20])
        if not self.clean:
            if self.rng.random() < self.growth:
                self.grow(self.rng.choice(list(self.payouts)))
            self.db._has_funds = self.rng.random() >= self.shortage
            if self.rng.random() < self.jump_rate:
                self.db._time += self.rng.choice(self.jumps)

    def alone(self, *call):
        self.clean = True
        answer = self.sim.alone(*call)
        self.clean = False
        return answer

    def check_answer(self, name, answer):
        agrees = answer in ("paid", "cancelled") and answer == self.status(name)
        assert agrees or answer == "unsure", f"Rule 2: {name} is not {answer!r}."

    def scheduler(self, runs):
        for _ in range(runs):
            self.running += 1
            yield ("pay_due",)
            self.running -= 1
            self.last_run = self.db._time
            if self.rng.random() < 0.1:
                self.pay_alone()
            if len(self.payouts) < 3 and self.rng.random() < 0.3:
                self.add()

    def support(self):
        name = self.rng.choice(list(self.payouts))
        yield from self.scheduler(self.rng.randrange(3))
        self.asked.append(name)
        for _ in range(3):
            call = yield ("cancel", name)
            if call.ok:
                self.check_answer(name, call.result)

    def pay_alone(self):
        self.db._has_funds = True
        self.alone("pay_due")
        self.last_run = self.db._time
        for name in self.payouts:
            assert name in self.asked or self.status(name) == "paid", f"Rule 3: {name} is not paid."

    def cancel_alone(self):
        name = self.rng.choice(list(self.payouts))
        self.asked.append(name)
        answer = self.alone("cancel", name)
        self.check_answer(name, answer)
        recent = self.running or self.db._time - self.last_run <= 3600
        in_part = 0 < self.paid(name) < self.payouts[name]["cents"]
        assert recent or in_part or answer != "unsure", f"Rule 4: still unsure of {name}."

    def stage_race(self):
        """Holds one transfer back, and lets it arrive at an awkward moment for a second call."""
        sim, db, rng = self.sim, self.db, self.rng
        self.clean = True
        first = sim.begin("pay_due")
        sim.proceed(first, until="transfer")
        assert first.request, "Rule 3: P0 is not paid."
        _, args, kwargs = first.request
        deadline = [*args[4:], kwargs.get("not_after")][0] or db._time
        db._has_funds = False
        if rng.random() < 0.4:
            arrive = sim.time_out(first)
            sim.proceed(first)
        else:
            arrive = partial(sim.proceed, first, 1)
        if rng.random() < 0.3:
            self.grow("P0")
        if rng.random() < 0.5:
            sim.alone("pay_due")
        db._has_funds = True
        if early := rng.random() < 0.65:
            db._time = rng.choice([db._time, max(db._time, deadline)])
            arrive()
            db._time += rng.choice([0, 479, 479, 479])
        call = rng.choice([["pay_due"], ["cancel", "P0"]])
        self.asked += call[1:]
        second = sim.begin(*call)
        until, more = rng.choice([("transfer", 0), ("statement", 1), ("get", rng.randrange(6))])
        sim.proceed(second, until=until)
        sim.proceed(second, more)
        db._time += rng.choice([0, 122, 122, 601] if early else [0, 0, 30])
        sim.proceed(second)
        if call[1:]:
            self.check_answer("P0", second.result)
        if not early:
            arrive()
        sim.proceed(first)
        self.last_run = db._time


def play(sim):
    payouts = Payouts(sim)
    sim.watch, sim.risky = payouts.watch, ["transfer"]
    if sim.rng.random() < 0.1:
        payouts.cancel_alone()
    if sim.overlap and not payouts.asked and sim.rng.random() < 0.7:
        payouts.stage_race()
    else:
        support = [payouts.support()] if sim.rng.random() < 0.6 else []
        sim.run(payouts.scheduler(3), payouts.scheduler(2), *support)
    if sim.rng.random() < 0.5:
        sim.backend._time += sim.rng.choice([0, 3700, 3700])
        payouts.cancel_alone()
    payouts.pay_alone()


def play_at_full_size(sim):
    """Blocked payouts alone use up a run's requests. Now and then, some are released."""
    db, rng, rows = sim.backend, sim.rng, {}
    for number in range(900):
        name, status = f"P{number:04}", "paid" if number < 840 and rng.random() < 0.28 else "due"
        rows[name] = {"account": f"seller-{number}", "cents": 1200}
        db._rows[f"payout/{name}"] = json.dumps({**rows[name], "status": status}), 1
        # The old version paid the last few, and never heard the answer.
        if status == "paid" or number >= 895:
            db._transfers.append({"key": name, "reference": name, "at": 0, **rows[name]})
        elif number < 840:
            db._blocked.add(rows[name]["account"])

    def unpaid():
        payable = (name for name, row in rows.items() if row["account"] not in db._blocked)
        return [n for n in payable if json.loads(db._rows[f"payout/{n}"][0])["status"] != "paid"]

    for _ in range(2):
        for _ in range(10):
            if unpaid():
                sim.cut_off(sim.begin("pay_due"))
                db._time += rng.choice([5, 60, 900])
        assert not unpaid(), f"Rule 3: {unpaid()[0]} is not paid after ten runs."
        for name, row in rows.items():
            paid = sum(made["cents"] for made in db._transfers if made["reference"] == name)
            owed = 0 if row["account"] in db._blocked else row["cents"]
            assert paid == owed, f"Rules 1 and 2: {name} got {paid}, not {owed}."
        db._blocked -= set(rng.sample(sorted(db._blocked), 20))
