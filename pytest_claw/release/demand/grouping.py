"""Grouping vectors, and naming groups by their words."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage

from pytest_claw.release.demand.embedding import Embed, Vectors, unit

_SAMPLE = 2_000
_REFINEMENTS = 20
_DIMENSIONS = 32
_NEIGHBOURS = 8
_VOCABULARY = 4_000
_FEWEST_OF_A_SCRIPT = 10
_NOT_LATIN = re.compile(r"[^\W\x00-\u024f\u1e00-\u1eff]")
_FILLER = """a about after all also an and any are as at be been before but by can cannot could do
does for from get had has have hello hi how i if in into is it its me more my need needs no not of
on one or our out please should so than thanks that the their them then there these they this to
up use used user users uses using via want wants was we what when where which will with without
would you your skill skills tool tools"""
_STOP_WORDS = frozenset(_FILLER.split())


def group(vectors: Vectors, count: int) -> list[NDArray[np.intp]]:
    """The rows of at most `count` groups. The same input gives the same groups."""
    rows = np.arange(len(vectors))
    if min(count, len(rows)) < 2:
        return [rows]
    centred = _main_differences(vectors, max(_DIMENSIONS, count))
    # Ward's method gives k-means a stable start, but is quadratic, so it sees only a sample.
    sample = centred[np.sort(np.random.default_rng(0).permutation(rows)[:_SAMPLE])]
    labels = fcluster(linkage(sample, "ward"), count, "maxclust")
    for _ in range(_REFINEMENTS):
        centres = unit(np.array([sample[labels == k].sum(axis=0) for k in np.unique(labels)]))
        sample, labels = centred, (centred @ centres.T).argmax(axis=1)
    return [rows[labels == k] for k in np.unique(labels)]


def _main_differences(vectors: Vectors, dimensions: int) -> Vectors:
    """Centres the vectors and keeps their principal components, since the rest is noise."""
    centred = vectors - vectors.mean(axis=0)
    if len(centred) <= dimensions:
        return unit(centred)
    sample = centred[:: 1 + len(centred) // _SAMPLE]
    return unit(centred @ np.linalg.svd(sample, full_matrices=False)[2][:dimensions].T)


def topics(texts: Sequence[str], vectors: Vectors, embed: Embed) -> Vectors:
    """Vectors that say more of each text's topic, and less of its wording or a product's name."""
    joined = np.hstack([unit(vectors - vectors.mean(axis=0)), _by_shared_words(texts, embed)])
    joined = unit(joined - joined.mean(axis=0))
    # Each text moves toward its nearest neighbours, which a small set does not have enough of.
    if len(texts) < _NEIGHBOURS**2:
        return joined
    sample = joined[:: 1 + len(joined) // _SAMPLE]
    moved = []
    for block in np.array_split(joined, 1 + len(joined) // _SAMPLE):
        nearest = np.argsort(-block @ sample.T, axis=1)[:, 1 : _NEIGHBOURS + 1]
        moved.append(block + sample[nearest].mean(axis=1))
    return unit(np.concatenate(moved))


def _by_shared_words(texts: Sequence[str], embed: Embed) -> Vectors:
    """The mean vector of each text's Latin words. Rare ones weigh more, and unique ones nothing."""
    found = [sorted(set(words(text))) for text in texts]
    counts = Counter(word for each in found for word in each if not _NOT_LATIN.search(word))
    shared = [word for word, count in counts.most_common(_VOCABULARY) if count > 1]
    if not shared:
        return np.zeros((len(texts), 1), np.float32)
    meanings = embed(shared)
    rarity = np.log([[len(texts) / counts[word]] for word in shared])
    weighted = unit(meanings - meanings.mean(axis=0)) * rarity
    rows = {word: row for row, word in enumerate(shared)}
    return unit(np.array([weighted[[rows[w] for w in each if w in rows]].sum(0) for each in found]))


def not_in_latin_script(texts: Sequence[str]) -> NDArray[np.bool_]:
    return np.array([len(_NOT_LATIN.findall(text)) > 0.15 * len(text) for text in texts])


def without_script(vectors: Vectors, texts: Sequence[str]) -> Vectors:
    """Centres Latin and other scripts separately: a small model finds all Chinese texts alike."""
    foreign = not_in_latin_script(texts)
    if min(foreign.sum(), (~foreign).sum()) < _FEWEST_OF_A_SCRIPT:
        return vectors
    centres = np.array([vectors[~foreign].mean(axis=0), vectors[foreign].mean(axis=0)])
    return unit(vectors - centres[foreign.astype(int)])


def words(text: str) -> list[str]:
    """Splits text into words. Chinese has no spaces, so pairs of its characters are used."""
    spaced = re.findall(r"[^\W\d_\u3400-\u9fff]{2,30}", text.casefold())
    pairs = re.findall(r"(?=([\u3400-\u9fff]{2}))", text)
    return [word for word in spaced + pairs if word not in _STOP_WORDS]


class Keywords:
    def __init__(self, texts: Sequence[str]) -> None:
        self._words = [set(words(text)) for text in texts]
        self._everywhere = Counter(word for found in self._words for word in found)

    def of(self, rows: Sequence[int], count: int = 3) -> list[str]:
        """The words that are common in these texts and rare in the others."""
        here = Counter(word for row in rows for word in self._words[row])

        def rank(word: str) -> tuple[float, str]:
            lift = here[word] / len(rows) / (self._everywhere[word] / len(self._words))
            return -here[word] * math.log1p(lift), word

        stems: dict[str, str] = {}
        for word in sorted(here, key=rank):
            stems.setdefault(word.removesuffix("s")[:5], word)
        return list(stems.values())[:count]
