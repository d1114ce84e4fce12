import json
import os
import zlib
from pathlib import Path

import numpy as np
import pytest

from pytest_claw.cli import main
from pytest_claw.errors import InputError
from pytest_claw.release.demand import embedding
from pytest_claw.release.demand.grouping import words


class Release:
    """`claw release`, in this process and in an empty folder."""

    def __init__(self, capsys):
        self._capsys = capsys

    def text(self, *arguments, status=0):
        code = main(["release", *map(str, arguments)])
        printed = self._capsys.readouterr()
        assert code == status, printed
        return " ".join((printed.err if status == 2 else printed.out).split())

    def json(self, *arguments, status=0):
        return json.loads(self.text(*arguments, "--json", status=status))

    def refusal(self, *arguments):
        return self.text(*arguments, status=2)


@pytest.fixture
def release(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "1000")
    return Release(capsys)


@pytest.fixture
def shared():
    if "CLAW_SHARED" not in os.environ:
        pytest.skip("CLAW_SHARED is not set")
    return Path(os.environ["CLAW_SHARED"]) / "data"


@pytest.fixture(scope="session")
def embedding_model():
    try:
        return embedding.load_model(embedding.DEFAULT_MODEL)
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture
def word_vectors(monkeypatch):
    """Stands in for the embedding model where its quality is not what is tested."""

    def embed(texts):
        vectors = np.zeros((len(texts), 256), np.float32)
        for row, text in enumerate(texts):
            for word in words(text):
                vectors[row, zlib.crc32(word.encode()) % 256] += 1
        return embedding.unit(vectors)

    monkeypatch.setattr(embedding, "load_model", lambda model: embed)


@pytest.fixture
def bwrap(working_sandbox):
    if working_sandbox.name != "bwrap":
        pytest.skip("generated code runs only under bubblewrap")
