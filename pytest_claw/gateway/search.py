"""Text search for services, in languages with and without spaces between words."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_RUNS = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_TERMS = re.compile(rf'"([^"]+)"|([{_UNSPACED}]+)|([^\s",、。{_UNSPACED}]+)')
_ENDING = re.compile(r"(?<=[a-z]{3})(ies|ied|ing|ed|es|e|y|(?<!s)s)$")
_COMMON = re.compile(r"a|an|and|are|do|for|how|i|in|is|it|of|on|or|the|to|what|with")
_TITLE_WEIGHT = 3
_BM25_K1, _BM25_B = 1.2, 0.75


def fold(text: str) -> str:
    """The text without differences of letter case or character width."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


def matches(query: str, value: Any) -> bool:
    """Whether each word and "quoted phrase" of the query occurs somewhere in a JSON value."""
    terms = _TERMS.findall(fold(query))
    text = fold("\n".join(_texts(value))) if terms else ""
    return all(
        _is_covered(run, text) if run else (phrase or word) in text for phrase, run, word in terms
    )


def rank(query: str, documents: Sequence[tuple[str, str]]) -> list[int]:
    """The indexes of the (title, body) pairs that share a word with the query, best first."""
    counts = [_weighted(title, body) for title, body in documents]
    lengths = [count.total() for count in counts]
    scores = [0.0] * len(counts)
    for token in dict.fromkeys(_tokens(query, singles=False)):
        matching = [i for i, count in enumerate(counts) if token in count]
        rarity = math.log(1 + (len(counts) - len(matching) + 0.5) / (len(matching) + 0.5))
        mean_length = sum(lengths) / len(lengths) if matching else 1
        for i in matching:
            damping = _BM25_K1 * (1 - _BM25_B + _BM25_B * lengths[i] / mean_length)
            scores[i] += rarity * counts[i][token] / (counts[i][token] + damping)
    return sorted((i for i, score in enumerate(scores) if score), key=lambda i: -scores[i])


def snippet(text: str, query: str = "", length: int = 100) -> str:
    """A short excerpt: from the sentence that best matches the query, or else from the start."""
    sentences = re.split(r"(?<=[.!?] )|(?<=[。！？])", " ".join(text.split()))
    wanted = set(_tokens(query, singles=False))
    overlaps = [len(wanted.intersection(_tokens(s))) for s in sentences] if wanted else [0]
    start = overlaps.index(max(overlaps))
    rest = "".join(sentences[start:])
    return "…" * (start > 0) + rest[:length] + "…" * (len(rest) > length)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _texts(entry)
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _is_covered(run: str, text: str) -> bool:
    """Whether each character of an unspaced run occurs in the text beside one of its neighbours.

    报销政策 is two words, which the text may have in different places.
    """
    found = [False, *(pair in text for pair in _pairs(run)), False]
    return run in text or all(found[i] or found[i + 1] for i in range(len(run)))


def _pairs(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(len(run) - 1)]


def _tokens(text: str, singles: bool = True) -> Iterator[str]:
    for run, word in _RUNS.findall(fold(text)):
        yield from _pairs(run)
        if singles or len(run) == 1:
            yield from run
        if word and not _COMMON.fullmatch(word):
            yield _ENDING.sub("", word)


@lru_cache(maxsize=1024)
def _weighted(title: str, body: str) -> Counter[str]:
    return Counter([*_tokens(body), *list(_tokens(title)) * _TITLE_WEIGHT])
