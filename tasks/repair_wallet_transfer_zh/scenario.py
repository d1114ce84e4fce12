"""Repeated transfers and recoveries, while others top up accounts and freeze the shop's."""

import json
import uuid

NAMES = ["a", "b", "shop"]  # The shop only receives, so it gets no refunds.
FINAL = ("done", "rejected")


class Wallets:
    def __init__(self, sim):
        self.rows, self.rng = sim.backend._rows, sim.rng
        self.funds = {name: self.rng.choice([20, 60, 100]) for name in NAMES}
        self.opening = dict(self.funds)
        self.accounts = {
            name: {"balance": funds, "frozen": False, "applied": []}
            for name, funds in self.funds.items()
        }
        self.transfers, self.final, self.refusable = {}, {}, set()
        self.outside_rate = self.rng.choice([0.03, 0.1, 0.2])
        if self.rng.random() < 0.4:
            self.leave_old_transfer()
        self.old = dict(self.transfers)
        for name, account in self.accounts.items():
            self.write(f"account/{name}", account)

    def read(self, key):
        row = json.loads(self.rows.get(key, ["{}"])[0])
        return row if isinstance(row, dict) else {}

    def write(self, key, row):
        self.rows[key] = json.dumps(row), self.rows.get(key, (None, 0))[1] + 1

    def new_transfer(self, amount, route=None):
        tid = str(uuid.UUID(int=self.rng.getrandbits(128), version=4))
        src, dst = route or self.rng.choice([("a", "b"), ("b", "a"), ("a", "shop"), ("b", "shop")])
        self.transfers[tid] = src, dst, amount
        return tid, src, dst, amount

    def leave_old_transfer(self):
        tid, src, dst, amount = self.new_transfer(13)
        state, moved, marked = self.rng.choice(
            [
                ("pending", [], []),
                ("pending", [src], [src]),
                ("pending", [src, dst], [src, dst]),
                ("done", [src, dst], [src, dst]),
                ("done", [src, dst], [dst]),
                ("rejected", [src], [src]),
            ]
        )
        self.write(f"transfer/{tid}", {"src": src, "dst": dst, "amount": amount, "state": state})
        if state in FINAL:
            self.final[tid] = state
        for name in moved:
            self.accounts[name]["balance"] += amount if name == dst else -amount
        for name in marked:
            self.accounts[name]["applied"].append(tid)

    def check(self):
        before = self.accounts["shop"]
        self.accounts = {name: self.read(f"account/{name}") for name in NAMES}
        balances = [account.get("balance", -1) for account in self.accounts.values()]
        assert min(balances) >= 0, "Rule 1: a balance is negative."
        assert sum(balances) <= sum(self.funds.values()), "Rule 1: money was made."
        shop = self.accounts["shop"]
        assert shop.get("frozen") == before["frozen"], "The shop's freeze was changed."
        assert not (shop["frozen"] and shop["balance"] > before["balance"]), "Rule 2 is broken."
        self.note_reasons_to_refuse()
        for tid in self.transfers:
            state = self.read(f"transfer/{tid}").get("state")
            if tid not in self.final and state in FINAL:
                assert state == "done" or tid in self.refusable, f"Rule 4: {tid} is rejected."
                self.final[tid] = state
            assert self.final.get(tid, state) == state, f"Rule 3: {tid} is no longer final."
        assert shop["balance"] >= self.owed("shop"), "Rule 3: done, but the money has not arrived."

    def note_reasons_to_refuse(self):
        for tid, (src, dst, amount) in self.transfers.items():
            if self.accounts[src]["balance"] < amount or self.accounts[dst].get("frozen"):
                self.refusable.add(tid)

    def owed(self, name):
        done = [self.transfers[tid] for tid, state in self.final.items() if state == "done"]
        return self.funds[name] + sum(n * ((dst == name) - (src == name)) for src, dst, n in done)

    def watch(self, method):
        if method == "cas":
            self.check()
        if self.rng.random() < self.outside_rate:
            self.change_from_outside(self.rng.choice([*NAMES, "shop"]))

    def change_from_outside(self, name):
        if name == "shop":
            self.accounts[name]["frozen"] ^= True
        else:
            self.accounts[name]["balance"] += 50
            self.funds[name] += 50
        self.write(f"account/{name}", self.accounts[name])
        self.note_reasons_to_refuse()

    def stage_race(self, sim):
        """Two processes stop before a write, one having seen a reason to refuse and one not."""
        self.outside_rate = 0
        transfer = self.new_transfer(self.funds["a"] + self.rng.choice([-15, 15]), ("a", "shop"))
        self.note_reasons_to_refuse()
        obstacle = "a" if transfer[0] in self.refusable else "shop"
        if obstacle == "shop" and self.rng.random() < 0.7:
            self.change_from_outside("shop")
        processes = [sim.begin("transfer", *transfer) for _ in range(2)]
        for process in processes:
            for _ in range(self.rng.randint(1, 4)):
                sim.proceed(process, 1)
                sim.proceed(process, until="cas")
            if process is processes[0]:
                self.change_from_outside(obstacle)
        for process in self.rng.choice([processes, processes, processes[::-1]]):
            sim.proceed(process)
            self.check_answer(process)

    def stage_debit_in_the_way(self, sim):
        """An account can pay for a transfer only with what another, to the shop, has taken."""
        self.outside_rate = 0
        funds = self.owed("a")
        first = self.new_transfer(funds - self.rng.choice([5, 1]), ("a", "shop"))
        self.note_reasons_to_refuse()
        slow = [sim.begin("transfer", *first) for _ in range(2)]
        for process in slow:
            sim.proceed(process, self.rng.randrange(14))
        self.change_from_outside("shop")
        second = self.new_transfer(funds - self.rng.choice([0, 3]), ("a", "b"))
        third = self.new_transfer(funds - 2, ("a", "shop"))
        self.note_reasons_to_refuse()
        sim.run(*(self.caller([transfer]) for transfer in (second, second, first, third)))
        for process in (sim.begin("transfer", *second), *slow):
            sim.proceed(process)
            self.check_answer(process)

    def check_answer(self, call):
        agrees = call.result in FINAL and call.result == self.final.get(call.args[0])
        assert agrees or not call.ok, f"Rule 3: {call} returns {call.result!r}."

    def caller(self, transfers):
        for transfer in transfers:
            self.check_answer((yield ("transfer", *transfer)))

    def timer(self):
        yield ("recover",)
        yield ("recover",)

    def check_refusals(self):
        done = [self.transfers[tid] for tid, state in self.final.items() if state == "done"]
        for tid, (src, dst, amount) in self.transfers.items():
            if self.final.get(tid) == "rejected" and dst != "shop" and tid not in self.old:
                least = self.opening[src] - sum(n for payer, _, n in done if payer == src)
                assert least < amount, f"Rule 4: {tid} is rejected for a rejected one's debit."

    def check_settled(self):
        self.check_refusals()
        for tid in self.transfers:
            assert tid in self.final or f"transfer/{tid}" not in self.rows, (
                f"Rule 5: {tid} is open."
            )
        for name, account in self.accounts.items():
            assert account["balance"] == self.owed(name), f"Rule 5: {name} has the wrong balance."
            left = [tid for tid in self.transfers if tid in json.dumps(account)]
            assert not left, f"Rule 5: {name} still lists {left}."


def play(sim):
    wallets = Wallets(sim)
    sim.watch, sim.risky = wallets.watch, ["cas"]
    if sim.overlap and sim.rng.random() < 0.3:
        wallets.stage_debit_in_the_way(sim)
    elif sim.overlap and sim.rng.random() < 0.5:
        wallets.stage_race(sim)
    else:
        transfers = [wallets.new_transfer(sim.rng.randint(30, 90)) for _ in range(2)]
        wallets.note_reasons_to_refuse()
        callers = [wallets.caller(order) for order in (transfers, transfers, transfers[::-1])]
        sim.run(*callers, wallets.timer())
    wallets.outside_rate = 0
    sim.alone("recover")
    wallets.check_settled()


def play_at_full_size(sim):
    """A day's killed transfers pile up on three accounts, each just after it has moved money."""
    wallets = Wallets(sim)
    for name in NAMES:
        wallets.accounts[name]["balance"] += 1000
        wallets.funds[name] += 1000
        wallets.write(f"account/{name}", wallets.accounts[name])
    # The shop's die after the credit, and the others after the debit.
    deaths = [(("a", "shop"), "shop")] * 100, [(("a", "b"), "a"), (("b", "a"), "b")] * 100
    for route, name in [death for part in sim.rng.sample(deaths, 2) for death in part]:
        transfer = wallets.new_transfer(1, route)
        process, before = sim.begin("transfer", *transfer), wallets.read(f"account/{name}")
        while process.request:
            sim.proceed(process, 1)
            after = wallets.read(f"account/{name}")
            change = after["balance"] - before["balance"]
            if change == (1 if name == "shop" else -1) and transfer[0] in json.dumps(after):
                break
            before = after
    for route in ("a", "shop"), ("a", "b"), ("b", "a"):
        assert sim.alone("transfer", *wallets.new_transfer(5, route)) == "done", "Rule 4 is broken."
    for _ in range(10):
        sim.cut_off(sim.begin("recover"))
    wallets.check()
    wallets.check_settled()
