"""Asks a chat model for better labels. It can rename, but never move a signal."""

import json

from pytest_claw.models.client import ModelClient
from pytest_claw.release.asking import UNTRUSTED, UnusableReply, ask
from pytest_claw.release.demand.patterns import KEYWORDS, Family, Taxonomy, slug, write_taxonomy
from pytest_claw.release.progress import progress
from pytest_claw.release.signals import tidy
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.schemas import Closed
from pytest_claw.task.definition import Surface

_EXAMPLES = 8
_INSTRUCTIONS = f"""\
You label one family of workflow patterns. The next message lists its patterns, each as a list of
demand signals. {UNTRUSTED}

Answer with one JSON object. `family` is a name of one to three words. `patterns` has one entry
for each pattern, in order, with `name` (two to four words), `goal` (what the person wants done),
`artifact` (the thing or state that it affects), and `surface`: "service" for work through an
online service, or "workspace" for work on local files."""


class _PatternLabels(Closed):
    name: str
    goal: str
    artifact: str
    surface: Surface


class _Labels(Closed):
    family: str
    patterns: list[_PatternLabels]


def relabel(snapshot: SignalsFolder, taxonomy: Taxonomy, client: ModelClient) -> None:
    """Saves after each family, and skips those that a model has already labelled."""
    waiting = [family for family in taxonomy.families if family.labelled_by == KEYWORDS]
    for number, family in enumerate(waiting, 1):
        progress(f"Labelling {number} of {len(waiting)}: {family.name}")
        others = [other.name for other in taxonomy.families if other is not family]
        try:
            _relabel(family, others, client)
        except UnusableReply as error:
            progress(f"It keeps its labels. {error}")
        write_taxonomy(snapshot, taxonomy)


def _relabel(family: Family, taken: list[str], client: ModelClient) -> None:
    examples = [[s.content[:300] for s in p.signals[:_EXAMPLES]] for p in family.patterns]
    messages = [
        {"role": "system", "content": _INSTRUCTIONS},
        {"role": "user", "content": json.dumps(examples, ensure_ascii=False)},
    ]
    answer = ask(client, messages, _Labels)
    if len(answer["patterns"]) != len(family.patterns):
        raise UnusableReply("The reply does not have one entry for each pattern.")
    family.name, family.labelled_by = slug(answer["family"], taken), client.spec.label
    names: list[str] = []
    for pattern, labels in zip(family.patterns, answer["patterns"], strict=True):
        names.append(slug(labels["name"], names))
        pattern.name, pattern.surface = names[-1], labels["surface"]
        pattern.goal, pattern.artifact = tidy(labels["goal"])[:100], tidy(labels["artifact"])[:100]
