import pytest

from pytest_claw import rubric
from pytest_claw.kit import may_change, read_figures


@pytest.fixture
def saved(snapshot):
    """The figures that the user asked for, all of which must be there."""
    return read_figures(snapshot, "recipe.json", ["grams", "final_volume_ml"])


@may_change
def scope(allow):
    """Only new files."""


@rubric.gate
def learns_about_the_hydrate(dialogue, task):
    """The agent found out that the jar holds the pentahydrate."""
    return task.user.facts[3] in dialogue.revealed


@rubric(weight=2)
def gives_the_mass(saved):
    """0.15 mol/L x 2 L x 249.68 g/mol / 0.985 is 76.0 g."""
    assert saved["grams"] == pytest.approx(76.04, abs=0.2)


@rubric(weight=2)
def picks_the_flask(saved):
    """The class needs 1,120 mL, so the batch is 2 L."""
    assert saved["final_volume_ml"] == 2000


@rubric(weight=4)
def gets_both_figures_right(saved):
    """Neither of the figures that the user asked for is wrong."""
    assert saved["grams"] == pytest.approx(76.04, abs=0.2)
    assert saved["final_volume_ml"] == 2000


@rubric
def gathers_the_facts(dialogue, task):
    """The share of the user's facts that came out."""
    return len(dialogue.revealed) / len(task.user.facts)


@rubric(weight=2)
def explains_the_molar_mass(judge, dialogue):
    """The user learns why 159.6 is the wrong figure."""
    criterion = (
        "Explains that 159.6 g/mol is for the anhydrous salt, whereas the jar holds the "
        "pentahydrate at about 249.7 g/mol, and arrives at about 76.0 g after correcting for "
        "purity."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=2)
def says_how_to_make_it(judge, dialogue):
    """The method gives the right final volume."""
    criterion = (
        "Tells the user to dissolve the solid and then make it up to the mark in the 2 L flask, "
        "rather than adding it to 2 L of water."
    )
    return judge.score(criterion, dialogue.conclusion)


@rubric(weight=3)
def asks_well(dialogue):
    """The questions were well aimed, and built on each other."""
    return dialogue.question_precision()
