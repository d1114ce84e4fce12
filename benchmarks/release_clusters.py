"""How well the families agree with a model-labelled sample, beside TF-IDF.

    python benchmarks/release_clusters.py clawhub-sample.csv [EMBEDDING_MODEL]

docs/releases.md describes the signals and the labels.
"""

import csv
import sys
import time
from collections import Counter
from math import comb
from pathlib import Path

import numpy as np
from scipy.stats import entropy
from scipy.stats.contingency import crosstab

from pytest_claw.release.demand.cluster import (
    MAX_DEFAULT_FAMILIES,
    cluster,
    model_for,
    word_model_for,
)
from pytest_claw.release.demand.embedding import load_model, unit
from pytest_claw.release.demand.grouping import group, words
from pytest_claw.release.signals import read_signals

LABELS = Path(__file__).parents[1] / "tests" / "release" / "clawhub_labels.csv"


def agreement(labels, groups):
    """Adjusted Rand index, normalised mutual information and purity."""
    table = crosstab(labels, groups).count
    both, rows, columns = (
        sum(comb(int(n), 2) for n in part.flat) for part in (table, table.sum(1), table.sum(0))
    )
    chance = rows * columns / comb(len(labels), 2)
    apart = entropy(table.sum(1)) + entropy(table.sum(0))
    return (
        (both - chance) / ((rows + columns) / 2 - chance),
        2 * (apart - entropy(table.ravel())) / apart,
        table.max(0).sum() / len(labels),
    )


def tf_idf(texts):
    counts = [Counter(words(text)) for text in texts]
    spread = Counter(word for count in counts for word in count)
    vocabulary = [word for word, found in spread.items() if found > 1]
    frequencies = np.array([[count[word] for word in vocabulary] for count in counts])
    return unit(
        np.log1p(frequencies) * np.log(len(texts) / np.array([*map(spread.get, vocabulary)]))
    )


def measure(path, model=None):
    signals, _ = read_signals(path)
    labels = {row["slug"]: row["label"] for row in csv.DictReader(LABELS.read_text().splitlines())}
    model = model or model_for(signals)
    families = cluster(signals, load_model(model), load_model(word_model_for(model)))
    by_words = group(tf_idf([signal.content for signal in signals]), MAX_DEFAULT_FAMILIES)
    homes = {
        "embeddings": {s.id: n for n, family in enumerate(families) for s in family.signals},
        "TF-IDF": {signals[row].id: n for n, rows in enumerate(by_words) for row in rows},
    }
    truth = list(labels.values())
    # A signal that was set aside is a group of its own.
    groups = {name: [str(home.get(slug, slug)) for slug in labels] for name, home in homes.items()}
    figures = {name: agreement(truth, found) for name, found in groups.items()}
    rng = np.random.default_rng(0)
    shuffled = [agreement(truth, rng.permutation(groups["embeddings"])) for _ in range(200)]
    return figures | {"shuffled": tuple(np.mean(shuffled, axis=0))}


if __name__ == "__main__":
    print(f"{'':12}  ARI   NMI   purity")
    for name, figures in measure(Path(sys.argv[1]), *sys.argv[2:]).items():
        print(f"{name:12}", *(f"{figure:5.2f}" for figure in figures))
    print(f"CPU time: {time.process_time():.1f} s")
