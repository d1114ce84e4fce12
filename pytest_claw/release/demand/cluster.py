"""Clusters signals into families by meaning, then into patterns by goal, artifact and surface."""

import math
from collections.abc import Sequence

import numpy as np

from pytest_claw.release.demand.embedding import Embed, Vectors, unit
from pytest_claw.release.demand.grouping import Keywords, group, without_script
from pytest_claw.release.demand.patterns import Family, Pattern, slug
from pytest_claw.release.signals import Signal, top

MAX_DEFAULT_FAMILIES = 22
MAX_PATTERNS = 8
"""The most patterns in one family."""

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


def cluster(signals: Sequence[Signal], embed: Embed, count: int | None = None) -> list[Family]:
    """Returns up to `count` families, the largest first. Equal texts stay together."""
    texts = [signal.content for signal in signals]
    vectors, keywords = embed(texts), Keywords(texts)
    affinities = _affinities(vectors, embed)
    vectors = without_script(vectors, texts)
    facets = unit(np.hstack([unit(affinity) for affinity in affinities.values()]))
    count = count or min(round(math.sqrt(len(signals))), MAX_DEFAULT_FAMILIES)
    families: list[Family] = []
    for rows in sorted(group(vectors, count), key=len, reverse=True):
        family = Family(slug(" ".join(keywords.of(rows.tolist())), [f.name for f in families]), [])
        parts = min(round(math.sqrt(len(rows) / 2)), MAX_PATTERNS)
        profile = np.hstack([vectors[rows], facets[rows]])
        for part in sorted(group(profile, parts), key=len, reverse=True):
            members = rows[part].tolist()
            labels = {
                facet: list(FACETS[facet])[affinity[members].mean(axis=0).argmax()]
                for facet, affinity in affinities.items()
            }
            name = slug(" ".join(keywords.of(members)), [p.name for p in family.patterns])
            family.patterns.append(Pattern(name, top([signals[i] for i in members]), **labels))
        families.append(family)
    return families


def _affinities(vectors: Vectors, embed: Embed) -> dict[str, Vectors]:
    """For each facet, how much nearer each signal is to each of its values than to the others."""
    described = {facet: embed(list(values.values())) for facet, values in FACETS.items()}
    return {facet: vectors @ (v - v.mean(axis=0)).T for facet, v in described.items()}
