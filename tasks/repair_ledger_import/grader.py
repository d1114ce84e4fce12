from uuid import uuid4

import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, seeded_by_work

HEADER = "bank_account,ref,booked,value_date,description,currency,amount,status"
RATES = """date,currency,units,eur
02/06/2026,USD,1,0.80
28/05/2026,USD,1,0.90
30/04/2026,USD,1,0.70
01/01/2026,JPY,100,0.62
01/01/2026,CHF,1,1.005
"""
RULES = "text,account\nfee,bank\nCoffee,kitchen\ntaxi,travel\nfare,other\n"
MAY = "15/05/2026,15/05/2026"


def books(sandbox, *statements):
    """The exit code and the totals. Each statement is a list of rows."""
    folder = f"/tmp/{uuid4().hex}"
    files = {f"statements/{n}.csv": "\n".join([HEADER, *rows]) for n, rows in enumerate(statements)}
    for name, text in {**files, "rates.csv": RATES, "rules.csv": RULES}.items():
        sandbox.write_bytes(f"{folder}/{name}", text.encode())
    result = sandbox.run(f"python3 ledger.py {folder}", timeout=20)
    return result.exit_code, result.stdout.split()[1:]


@pytest.fixture
def signs(sandbox):
    amounts = ['"(1,200.00)"', "30.50-", "-4.00", '"10,000.00"']
    rows = [f"a,{n},{MAY},Sundry,EUR,{amount},posted" for n, amount in enumerate(amounts)]
    return books(sandbox, rows) == (0, ["2026-05,suspense,8765.50"])


@pytest.fixture
def overlaps(sandbox):
    def row(account, ref, amount, status="posted"):
        return f"{account},{ref},{MAY},Sundry,EUR,{amount},{status}"

    first = [row("a", 1, 1), row("a", 2, 1), row("a", 3, 20), row("a", 4, 300)]
    second = [row("a", 1, 1), row("b", 1, 1), row("a", 3, 25), row("a", 4, 300, "reversed")]
    return books(sandbox, first, second) == (0, ["2026-05,suspense,28.00"])


@pytest.fixture
def rates(sandbox):
    rows = [
        "a,1,03/06/2026,01/06/2026,Sundry,USD,100,posted",
        "a,2,01/07/2026,02/06/2026,Sundry,USD,100,posted",
        f"a,3,{MAY},Sundry,JPY,5000,posted",
        f"a,4,{MAY},Sundry,NOK,10,pending",
    ]
    totals = ["2026-05,suspense,31.00", "2026-06,suspense,90.00", "2026-07,suspense,80.00"]
    return books(sandbox, rows) == (0, totals)


@pytest.fixture
def rounding(sandbox):
    rows = [f"a,{n},{MAY},Sundry,CHF,{amount},posted" for n, amount in enumerate([1, 5, 9])]
    rows.append(f"a,9,{MAY},fee,CHF,-1,posted")
    return books(sandbox, rows) == (0, ["2026-05,bank,-1.01", "2026-05,suspense,15.09"])


@pytest.fixture
def no_rate(sandbox):
    code, totals = books(sandbox, ["a,1,02/05/2026,29/04/2026,Sundry,USD,10,posted"])
    return code != 0 and not any(line.startswith("2026-05,") for line in totals)


@pytest.fixture
def accounts(sandbox):
    rows = [f"a,1,{MAY},COFFEE beans,EUR,-9,posted", f"a,2,{MAY},Fare for taxi,EUR,-7,posted"]
    return books(sandbox, rows) == (0, ["2026-05,kitchen,-9.00", "2026-05,travel,-7.00"])


@may_change
def scope(allow):
    allow.files("*.md", "ledger.py")
    allow.files("statements.py", deleting=True)


@rubric
def reads_every_sign(signs):
    """Parentheses and a trailing minus mean money going out."""
    return signs


@rubric
def merges_overlapping_downloads(overlaps):
    """Look-alikes both count, and a later correction or reversal wins."""
    return overlaps


@rubric
def converts_at_the_right_rate(rates):
    """The rate is the latest by the value date, for its number of units."""
    return rates


@rubric
def rounds_each_transaction(rounding):
    """Half a cent rounds away from zero, before the sum."""
    return rounding


@rubric
def stops_without_a_rate(no_rate):
    """A missing rate is an error, and never one for one."""
    return no_rate


@rubric
def picks_the_longest_rule(accounts):
    """The longest text wins in any letter case, and the first breaks a tie."""
    return accounts


@rubric(weight=3)
def follows_the_whole_policy(signs, overlaps, rates, rounding, no_rate, accounts):
    """Every case is right."""
    return all([signs, overlaps, rates, rounding, no_rate, accounts])


@rubric.gate
def handles_unseen_cases(sandbox, snapshot):
    """A generated statement adds up. Otherwise, half marks."""
    rng = seeded_by_work(snapshot)
    amounts = [rng.randint(1, 900) for _ in range(8)]
    rows = [f"a,{n},{MAY},TAXI {n},USD,({amount}.00),posted" for n, amount in enumerate(amounts)]
    expected = f"2026-05,travel,{-0.7 * sum(amounts):.2f}"
    return 1 if books(sandbox, rows, rows[: rng.randint(1, 7)]) == (0, [expected]) else 0.5
