"""Clustering and weighing."""

import json
import os
import random
import runpy
from collections import Counter
from datetime import date
from pathlib import Path

import pytest
import yaml

from pytest_claw.errors import InputError
from pytest_claw.release.candidates.seeds import seeds
from pytest_claw.release.demand import embedding
from pytest_claw.release.demand.patterns import read_taxonomy
from pytest_claw.release.demand.weights import capped_shares, read_weights
from pytest_claw.release.signals_folder import SignalsFolder
from tests.support.fake_model import FakeModel, say

ROOT = Path(__file__).parents[2]
TOPICS = {
    "pay": "invoice refund charge",
    "door": "password login locked",
    "van": "parcel late lost",
}
SNAPSHOT = Path("demand/2026-05-01")


def collect(release, day, **counts):
    rows = [f"{key}{n},{TOPICS[key]} x{n}" for key, count in counts.items() for n in range(count)]
    Path("in.csv").write_text("\n".join(["id,text", *rows]))
    release.text("collect", "in.csv", f"--date={day}")


@pytest.fixture
def clustered(release, word_vectors):
    collect(release, "2026-05-01", pay=60, door=40)
    return release.json("cluster", SNAPSHOT, "--families=2")


def edit_patterns(change):
    file = SNAPSHOT / "patterns.yaml"
    data = yaml.safe_load(file.read_text())
    change(data["families"])
    file.write_text(yaml.safe_dump(data))


def test_every_signal_is_in_one_pattern_of_its_topic(clustered):
    found = {
        family["name"]: sorted(key for pattern in family["patterns"] for key in pattern["signals"])
        for family in clustered["families"]
    }
    assert found == {
        "charge-invoice-refund": sorted(f"pay{n}" for n in range(60)),
        "locked-login-password": sorted(f"door{n}" for n in range(40)),
    }


@pytest.mark.parametrize("texts", [["one"], ["same"] * 9, ["!!", "??", "12"]])
def test_few_or_equal_signals(release, word_vectors, texts):
    Path("in.csv").write_text("\n".join(["text", *texts]))
    release.text("collect", "in.csv", "--out=snap")
    release.text("cluster", "snap", "--families=5")
    assert [row["share"] for row in release.json("weigh", "snap")["families"].values()] == [
        pytest.approx(1)
    ]


def test_edits_are_used_and_never_overwritten(release, clustered):
    release.text("weigh", SNAPSHOT)
    edit_patterns(lambda families: [family.update(name="All") for family in families])
    assert [family["name"] for family in release.json("cluster", SNAPSHOT)["families"]] == ["All"]
    assert "--force" in release.refusal("cluster", SNAPSHOT, "--families=3")
    assert "has other shares and is kept" in release.text("weigh", SNAPSHOT)
    assert len(read_weights(SNAPSHOT / "weights.csv")) == 2
    release.text("weigh", SNAPSHOT, "--force")
    assert read_weights(SNAPSHOT / "weights.csv") == {"All": 1}


@pytest.mark.parametrize(("key", "cause"), [("door1", "appears twice"), ("zzz", "is not in")])
def test_a_slip_in_the_patterns_is_named(release, clustered, key, cause):
    edit_patterns(lambda families: families[0]["patterns"][0]["signals"].append(key))
    assert f"patterns.yaml: the signal {key!r} {cause}" in release.refusal("weigh", SNAPSHOT)


def test_a_model_can_rename_but_not_move_or_escape(release, clustered):
    def script(request):
        patterns = json.loads(request["messages"][1]["content"])
        if "password" in patterns[0][0]:
            return say("I will not.")
        labels = {"name": "a", "goal": "\x1b[2Jpay", "artifact": "b", "surface": "service"}
        answer = {"family": "../../Bills $(id)", "patterns": [labels] * len(patterns)}
        return say(f"```json\n{json.dumps(answer)}\n```")

    with FakeModel(script) as model:
        assert "\x1b" not in release.text("cluster", SNAPSHOT, f"--claw-model=m@{model.url}")
        families = release.json("cluster", SNAPSHOT, f"--claw-model=m@{model.url}")["families"]
    assert [family["name"] for family in families] == ["bills-id", "locked-login-password"]
    assert len(model.requests) == 3
    for before, after in zip(clustered["families"], families, strict=True):
        assert [p["signals"] for p in before["patterns"]] == [
            p["signals"] for p in after["patterns"]
        ]


def test_drift_is_measured_in_todays_families(release, clustered):
    collect(release, "2026-01-01", pay=100)
    collect(release, "2026-04-01", pay=20, door=70, van=10)
    collect(release, "2026-06-01", van=100)
    result = release.json("weigh", SNAPSHOT)
    assert result["previous"] == "2026-04-01"
    assert [row["drift"] for row in result["families"].values()] == pytest.approx([0.4, -0.3])
    assert result["drift"] == pytest.approx({"moved": 0.4, "gone": 0.1})
    assert release.json("weigh", SNAPSHOT, f"--previous={SNAPSHOT}")["drift"]["moved"] == 0


def test_coverage_goes_by_family_and_else_by_prompt(release, clustered):
    definitions = {
        "a": "prompt: Anything.\nfamily: Locked-Login-Password",
        "b": "prompt: Reset the password of a locked login.",
        "c": "prompt: Refund the invoice.",
        "d": "prompt: Draw a horse.",
    }
    for name, definition in definitions.items():
        Path("tasks", name).mkdir(parents=True)
        Path("tasks", name, "task.yaml").write_text(definition)
    rows = release.json("weigh", SNAPSHOT, "--suite=tasks")["families"].values()
    assert [row["coverage"] for row in rows] == pytest.approx([0.25 - 0.6, 0.5 - 0.4])
    text = release.text("weigh", SNAPSHOT, "--suite=tasks")
    assert "under-covers: charge-invoice-refund." in text
    assert "over-covers: locked-login-password." in text
    assert "In no family, 1 task: d." in text


def test_a_viral_signal_counts_for_no_more_than_the_cap():
    assert capped_shares([10**9, 2, 1, 1, 0], 0.4) == pytest.approx([0.4, 0.3, 0.15, 0.15, 0])
    rng = random.Random(0)
    for _ in range(300):
        weights = sorted(rng.paretovariate(0.5) for _ in range(rng.randint(1, 60)))
        cap = rng.choice([0.02, 0.1, 0.25, 0.5, 1, 1 / len(weights)])
        shares = capped_shares(weights, cap)
        limit = max(cap, 1 / len(weights))
        assert sum(shares) == pytest.approx(1)
        assert max(shares) <= limit + 1e-9
        ratios = [s / w for s, w in zip(shares, weights, strict=True) if s < limit - 1e-9]
        assert ratios == pytest.approx(ratios[:1] * len(ratios))


def test_seeds_follow_demand_and_only_grow(clustered):
    families = read_taxonomy(SignalsFolder(SNAPSHOT)).families
    shares = {families[0].name: 0.9, families[1].name: 0.1}
    few, many = (seeds(families, shares, Path(), n, date(2026, 5, 1)) for n in (2, 20))
    assert {seed.family for seed in few} == {families[0].name}
    assert many[:2] == few
    assert list(Counter(seed.family for seed in many).values()) == [18, 2]
    assert len({seed.name for seed in many}) == 20


def test_the_most_typical_signal_leads_however_popular_a_stray_one_is(release, word_vectors):
    rows = [f"{key}{n},{TOPICS[key]} x{n},1" for key in ("pay", "door") for n in range(12)]
    stray = "stray,invoice desktop mouse keyboard,9999"
    Path("in.csv").write_text("\n".join(["id,text,weight", stray, *rows]))
    release.text("collect", "in.csv", "--out=snap")
    release.text("cluster", "snap", "--families=2")
    family = read_taxonomy(SignalsFolder(Path("snap"))).families[0]
    assert "stray" in {signal.id for signal in family.signals}
    [seed] = seeds([family], {family.name: 1}, Path(), 1, date(2026, 5, 1))
    assert seed.pattern.signals[0].id.startswith("pay")


@pytest.mark.parametrize(
    ("texts", "weight", "set_aside"),
    [
        ([TOPICS["van"]] * 6, 100, 0),
        ([TOPICS["van"]] * 6, 1, 6),
        (["red apple", "blue whale", "green field", "old clock", "tall tower", "wet sand"], 100, 6),
    ],
)
def test_tiny_and_incoherent_families_are_set_aside(
    release, word_vectors, texts, weight, set_aside
):
    rows = [f"{TOPICS[key]},100" for key in ("pay", "door") for _ in range(12)]
    Path("in.csv").write_text("\n".join(["text,weight", *rows, *(f"{t},{weight}" for t in texts)]))
    release.text("collect", "in.csv", "--out=snap")
    result = release.json("cluster", "snap", "--families=3")
    assert (len(result["set_aside"]), len(result["families"])) == (set_aside, 2 if set_aside else 3)


@pytest.mark.skipif(not os.getenv("CLAW_TEST_ALL"), reason="downloads 470 MB; set CLAW_TEST_ALL=1")
def test_chinese_signals_join_the_english_ones_of_their_topic(release, embedding_model):
    texts = {
        "stock": [
            "Analyse share prices",
            "Track my stock portfolio",
            "查询股票行情",
            "分析股价走势",
        ],
        "mail": ["Send an email", "Sort the mail in my inbox", "发送电子邮件", "整理邮箱里的邮件"],
    }
    rows = [f"{key}{n},{text}" for key in texts for n, text in enumerate(texts[key])]
    Path("in.csv").write_text("\n".join(["id,text", *rows]), encoding="utf-8")
    release.text("collect", "in.csv", "--out=snap")
    try:
        embedding.load_model(embedding.MULTILINGUAL_MODEL)
    except InputError as error:
        pytest.skip(str(error))
    families = release.json("cluster", "snap", "--families=2")["families"]
    found = [{key[:-1] for p in family["patterns"] for key in p["signals"]} for family in families]
    assert found in ([{"stock"}, {"mail"}], [{"mail"}, {"stock"}])


def test_a_missing_embedding_model_says_what_to_do(release):
    pytest.importorskip("onnxruntime")
    collect(release, "2026-05-01", pay=3)
    Path("empty").mkdir()
    assert "onnx/model.onnx" in release.refusal("cluster", SNAPSHOT, "--embedding-model=empty")


def test_real_signals_agree_with_their_labels(shared, embedding_model):
    measure = runpy.run_path(str(ROOT / "benchmarks" / "release_clusters.py"))["measure"]
    found = measure(shared / "clawhub-sample.csv", embedding.DEFAULT_MODEL)
    rand = {name: figures[0] for name, figures in found.items()}
    assert rand["embeddings"] > 0.15
    assert abs(rand["shuffled"]) < 0.02


@pytest.mark.parametrize(
    ("chinese", "model"), [(1, embedding.DEFAULT_MODEL), (2, embedding.MULTILINGUAL_MODEL)]
)
def test_the_large_model_is_used_from_a_tenth_in_another_script(
    release, word_vectors, chinese, model
):
    texts = ["查询股票行情"] * chinese + ["Analyse share prices"] * (20 - chinese)
    Path("in.csv").write_text("\n".join(["text", *texts]), encoding="utf-8")
    release.text("collect", "in.csv", "--out=snap")
    release.text("cluster", "snap")
    assert read_taxonomy(SignalsFolder(Path("snap"))).embedding_model == model


def test_a_model_gives_the_same_vectors_without_its_onnx_export(embedding_model, tmp_path):
    try:
        for name in ("model.safetensors", "config.json", "tokenizer.json"):
            file = embedding._model_file("sentence-transformers/all-MiniLM-L6-v2", name)
            (tmp_path / name).symlink_to(file)
    except InputError as error:
        pytest.skip(str(error))
    texts = ["Pay", "Find the invoice that was charged twice last week."]
    ours = embedding.load_model(str(tmp_path))(texts)
    assert ours == pytest.approx(embedding_model(texts), abs=1e-4)
