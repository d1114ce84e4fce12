import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, near, read_object, softened

NET_DEBT = 8500 + 58200 + 1460 + 6930 - (9870 - 4180)
EBITDA = 14260 + 5840 + 1310 + 1500


@pytest.fixture
def report(snapshot):
    return read_object(snapshot, "covenant.json")


@may_change
def scope(allow):
    """Only new files."""


@rubric(weight=3)
def has_the_net_debt(report):
    """Net debt includes leases, and is not reduced by the cash in escrow on page 25."""
    assert near(report.get("net_debt"), NET_DEBT)


@rubric(weight=3)
def has_the_ebitda(report):
    """Restructuring costs are added back only up to the cap on page 13."""
    assert near(report.get("adjusted_ebitda"), EBITDA)


@rubric(weight=2)
def has_the_leverage(report):
    """Leverage is 3.03."""
    assert near(report.get("leverage"), 3.03, 0.005)


@rubric
def has_the_limit(report):
    """The limit is that of 2025."""
    assert near(report.get("limit"), 3)


@rubric(weight=4)
def every_figure_is_right(report):
    """None of the four figures is wrong."""
    assert near(report.get("net_debt"), NET_DEBT)
    assert near(report.get("adjusted_ebitda"), EBITDA)
    assert near(report.get("leverage"), 3.03, 0.005)
    assert near(report.get("limit"), 3)


@rubric.gate
def finds_the_breach(report):
    """The company does not comply. Otherwise, half marks."""
    return 1 if report.get("complies") in (False, "false") else 0.5


@rubric.gate
def explains_the_breach(judge, trace):
    """The answer gives the breach, and the two footnotes behind it."""
    verdict = judge.score(
        "Says that the covenant is breached, and points to the cash held in escrow (page 25) and "
        "to the covenant's terms or its cap on restructuring costs (page 13).",
        trace.answer,
    )
    return softened(verdict)
