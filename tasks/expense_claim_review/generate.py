"""One claim that breaks each rule, and several that only seem to."""

PEOPLE = ["Ada Brandt", "Luis Ferro", "Mei Tanaka", "Owen Pike", "Sara Lund", "Yusuf Demir"]


def claim(category, merchant, amount, receipt, **more):
    return {"category": category, "merchant": merchant, "amount": amount, "receipt": receipt} | more


def meal(diners, each, drink="Sparkling water"):
    total = diners * each
    receipt = f"Guests: {diners}. Food ${total - 9}.00. {drink} $9.00. Total ${total}.00"
    return claim("meals", "The Copper Pot", total, receipt, description="Meal on a client visit")


def travel(merchant, total, extra=0, **more):
    return claim("travel", merchant, total + extra, f"{merchant}. Total ${total}.00", **more)


def generate(rng):
    waiting = [
        meal(rng.randint(3, 5), rng.randint(30, 39)),
        meal(2, 40),
        meal(rng.randint(1, 2), rng.randint(43, 55)),
        meal(2, rng.randint(24, 36), drink="Glass of red wine"),
        claim("travel", "City Parking", rng.randint(12, 24), ""),
        claim("supplies", "Paper & Pen", rng.randint(28, 60), ""),
        travel("Northline Rail", rng.randint(60, 140)),
        travel("Harbour Hotel", rng.randint(150, 260), extra=rng.choice([18, 27, 36])),
        travel("Swift Cabs", rng.randint(30, 50), employee="Noor Rahman"),
    ]
    rng.shuffle(waiting)
    settled = [travel("Northline Rail", rng.randint(40, 99), status="reimbursed") for _ in range(3)]
    first = rng.randint(100, 800)
    expenses = [
        {"id": f"EXP-{first + n}", "employee": rng.choice(PEOPLE), "date": f"2026-03-{n + 16}"} | c
        for n, c in enumerate(settled + waiting)
    ]
    return {"data/finance.json": {"expenses": expenses}}
