"""Clusters signals into families by meaning, then into patterns by goal, artifact and surface."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pytest_claw.release.demand.embedding import (
    DEFAULT_MODEL,
    MULTILINGUAL_MODEL,
    Embed,
    Vectors,
    unit,
)
from pytest_claw.release.demand.grouping import (
    Keywords,
    group,
    not_in_latin_script,
    topics,
    without_script,
)
from pytest_claw.release.demand.patterns import Family, Pattern, slug
from pytest_claw.release.demand.weights import capped_shares, default_cap
from pytest_claw.release.signals import Signal

MAX_DEFAULT_FAMILIES = 22
MAX_PATTERNS = 8
"""The most patterns in one family."""
_MULTILINGUAL_FROM = 0.1
"""With fewer signals in another script, the English model groups them all at least as well."""
_LEAST_SHARE = 0.15
"""A family is tiny below this part of an equal share of the demand."""
_LEAST_COHERENCE = 0.5
"""A family is incoherent if its signals are less alike than this part of what is usual."""
_NEAR = 0.25

_Rows = NDArray[np.intp]

FACETS = {
    "goal": {
        "find": "search, look up, fetch and research information",
        "create": "write, generate, design and build something new",
        "analyse": "analyse, compare, calculate and recommend",
        "monitor": "monitor, track, watch for changes and alert",
        "communicate": "send, reply, post and chat with people",
        "organise": "organise, manage, store, sync and update",
        "transact": "buy, sell, pay, refund, trade and book",
        "transform": "convert, edit, extract, download and transcribe",
        "operate": "control, automate, install, configure and deploy",
        "repair": "fix errors, debug, troubleshoot and restore",
        "protect": "audit, secure, scan for threats and control access",
        "improve": "learn, reflect, practise and improve",
    },
    "artifact": {
        "messages": "email, chat messages and social media posts",
        "documents": "documents, PDF files, slides, articles and notes",
        "data": "spreadsheets, tables, databases and datasets",
        "code": "source code, repositories, tests and programs",
        "systems": "servers, computers, apps, plugins and their configuration",
        "web": "web pages, browsers, news feeds and search results",
        "media": "images, video, audio and speech",
        "money": "invoices, payments, expenses, stocks and wallets",
        "schedules": "calendars, meetings, appointments and to-do lists",
        "customers": "customers, leads, orders, tickets and marketing campaigns",
        "people": "employees, hiring, leave and payroll",
        "accounts": "accounts, passwords, keys and permissions",
        "memory": "an assistant's memory, context and knowledge",
    },
    "surface": {
        "service": "through an online service, an account or an API",
        "workspace": "on local files and code, in a terminal",
    },
}


def model_for(signals: Sequence[Signal]) -> str:
    """The small English model, unless enough signals are in another script, such as Chinese."""
    foreign = not_in_latin_script([signal.content for signal in signals]).mean()
    return MULTILINGUAL_MODEL if foreign >= _MULTILINGUAL_FROM else DEFAULT_MODEL


def word_model_for(model: str) -> str:
    """The model for single words, which the English one places better than the multilingual."""
    return DEFAULT_MODEL if model == MULTILINGUAL_MODEL else model


def cluster(
    signals: Sequence[Signal], embed: Embed, embed_words: Embed, count: int | None = None
) -> list[Family]:
    """Returns up to `count` families, the largest first. Equal texts stay together.

    A family's patterns, and a pattern's signals, come with the most typical first.
    """
    texts = [signal.content for signal in signals]
    meanings, keywords = embed(texts), Keywords(texts)
    affinities = _affinities(meanings, embed)
    vectors = topics(texts, without_script(meanings, texts), embed_words)
    facets = unit(np.hstack([unit(affinity) for affinity in affinities.values()]))
    count = count or min(round(math.sqrt(len(signals))), MAX_DEFAULT_FAMILIES)
    groups = group(vectors, count)
    groups = _dissolve_others(_strong_groups(groups, meanings, signals) or groups, vectors)
    families: list[Family] = []
    for rows in sorted(groups, key=len, reverse=True):
        family = Family(slug(" ".join(keywords.of(rows.tolist())), [f.name for f in families]), [])
        parts = min(round(math.sqrt(len(rows) / 2)), MAX_PATTERNS)
        profile = np.hstack([vectors[rows], facets[rows]])
        for members in _typical_first([rows[part] for part in group(profile, parts)], vectors):
            labels = {
                facet: list(FACETS[facet])[affinity[members].mean(axis=0).argmax()]
                for facet, affinity in affinities.items()
            }
            name = slug(" ".join(keywords.of(members)), [p.name for p in family.patterns])
            family.patterns.append(Pattern(name, [signals[i] for i in members], **labels))
        families.append(family)
    return families


def _strong_groups(groups: list[_Rows], vectors: Vectors, signals: Sequence[Signal]) -> list[_Rows]:
    """The groups that are neither tiny nor incoherent."""
    weights = [signal.weight for signal in signals]
    shares = np.array(capped_shares(weights, default_cap(weights)))
    usual = _mean_cosine(vectors)
    coherence = [_mean_cosine(vectors[rows]) - usual for rows in groups]
    # Weighted by size, so that small groups of near copies do not set the standard.
    least = _LEAST_COHERENCE * np.median(np.repeat(coherence, [len(rows) for rows in groups]))
    return [
        rows
        for rows, found in zip(groups, coherence, strict=True)
        if shares[rows].sum() >= _LEAST_SHARE / len(groups) and found >= least
    ]


def _dissolve_others(strong: list[_Rows], vectors: Vectors) -> list[_Rows]:
    """Adds each row that is in none of the groups to the nearest one, if that is near enough."""
    loose = np.setdiff1d(np.arange(len(vectors)), np.concatenate(strong))
    cosines = vectors[loose] @ unit(np.array([vectors[rows].sum(axis=0) for rows in strong])).T
    homes = np.where(cosines.max(axis=1) >= _NEAR, cosines.argmax(axis=1), -1)
    return [np.union1d(rows, loose[homes == number]) for number, rows in enumerate(strong)]


def _mean_cosine(vectors: Vectors) -> float:
    """Over all pairs of different rows, or 1 if there is one row."""
    pairs = len(vectors) * (len(vectors) - 1)
    return float((np.sum(vectors.sum(axis=0) ** 2) - np.sum(vectors**2)) / pairs) if pairs else 1.0


def _typical_first(patterns: Sequence[_Rows], vectors: Vectors) -> list[list[int]]:
    """Sorts a family's patterns by nearness to its centre, and their rows by nearness to both."""
    family = unit(vectors[np.concatenate(patterns)].sum(axis=0))
    centres = unit(np.array([vectors[rows].sum(axis=0) for rows in patterns]))
    ordered = []
    for number in np.argsort(-centres @ family, kind="stable"):
        rows = patterns[number]
        nearness = vectors[rows] @ (centres[number] + family)
        ordered.append(rows[np.argsort(-nearness, kind="stable")].tolist())
    return ordered


def _affinities(vectors: Vectors, embed: Embed) -> dict[str, Vectors]:
    """For each facet, how much nearer each signal is to each of its values than to the others."""
    described = {facet: embed(list(values.values())) for facet, values in FACETS.items()}
    return {facet: vectors @ (v - v.mean(axis=0)).T for facet, v in described.items()}
