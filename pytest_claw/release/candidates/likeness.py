"""Finds the candidates that repeat another, resemble another, or do not fit their family."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from pytest_claw.release.candidates.candidate import Candidate
from pytest_claw.release.demand.embedding import embedder
from pytest_claw.release.demand.patterns import read_taxonomy
from pytest_claw.release.demand.weigh import Sorter
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.spreadsheet import fold

ALIKE = 0.85
"""The cosine from which two prompts are named as near-duplicates."""
MISFIT = 0.15
"""How much nearer to another family than to its own a prompt may be."""
_NOT_COMPARED = ("task.yaml", "solution.py")


class Likeness:
    """Without a patterns.yaml there are no embeddings, and only exact copies are found."""

    def __init__(self, snapshot: SignalsFolder, candidates: Sequence[Candidate]) -> None:
        self._candidates = candidates
        self._tasks = {candidate.name: candidate.task() for candidate in candidates}
        self._vectors = {}
        self._better_family: dict[str, tuple[float, str]] = {}
        if not candidates or not snapshot.patterns_file.exists():
            return
        taxonomy = read_taxonomy(snapshot)
        embed = embedder(taxonomy.embedding_model, snapshot)
        prompts = [task.prompt for task in self._tasks.values()]
        self._vectors = dict(zip(self._tasks, embed(prompts), strict=True))
        nearness = Sorter(taxonomy.families, snapshot.signals(), embed).nearness(prompts)
        for task, near in zip(self._tasks.values(), nearness, strict=True):
            own = next((near[name] for name in near if fold(name) == fold(task.family)), -1)
            best = max(near, key=near.__getitem__)
            self._better_family[task.name] = (near[best] - own, best)

    def copies(self) -> dict[str, str]:
        """Each copy, with the one candidate of its kind that stays: that which fits best."""
        kinds = defaultdict(list)
        for candidate in self._candidates:
            texts = [t for name, t in candidate.files.items() if name not in _NOT_COMPARED]
            texts.append(self._tasks[candidate.name].prompt)
            kinds[frozenset("".join(text.split()) for text in texts)].append(candidate.name)
        found: dict[str, str] = {}
        for names in kinds.values():
            original = min(names, key=lambda name: self._better_family.get(name, (0, ""))[0])
            found |= {name: original for name in names if name != original}
        return found

    def notes(self, name: str, others: Sequence[str]) -> Iterator[str]:
        if not self._vectors:
            return
        gap, family = self._better_family[name]
        if gap > MISFIT:
            yield f"It fits the family {family} better than its own."
        ours = self._vectors[name]
        if alike := [n for n in others if n != name and np.dot(ours, self._vectors[n]) >= ALIKE]:
            yield f"Its prompt is nearly that of {', '.join(alike)}."
