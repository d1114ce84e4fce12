"""Runs each stage of `claw release`: one function a stage, named after it.

Imports are local, since most stages need neither the solver nor the embedding model.
"""

import math
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pytest_claw.cli import release_tables
from pytest_claw.errors import InputError, suggest
from pytest_claw.files import write_json
from pytest_claw.protocols import PROTOCOLS, ScoringProtocol
from pytest_claw.release.progress import progress
from pytest_claw.release.selecting.selection import scoring_in, selected_tasks
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.reporting.tables.document import Block
from pytest_claw.reporting.text import counted, some

_CLAWHUB_TOP = 500


class StageOutput(NamedTuple):
    data: Any
    blocks: list[Block]
    status: int = 0


def collect(args: Namespace) -> StageOutput:
    from pytest_claw.models.spec import without_credentials
    from pytest_claw.release.signals import read_signals, top

    snapshot = SignalsFolder(args.out or Path("demand", args.date.isoformat()))
    snapshot.refuse_overwrite()
    columns: dict[str, str] = {}
    if args.source.casefold() == "clawhub":
        from pytest_claw.release.demand.clawhub import most_downloaded

        source = without_credentials(args.site)
        checkpoint = snapshot.cache("pages.json")
        signals = most_downloaded(args.site, args.top or _CLAWHUB_TOP, checkpoint)
    else:
        source = Path(args.source).name
        chosen = {f: getattr(args, f) for f in ("id", "name", "text", "weight") if getattr(args, f)}
        signals, columns = read_signals(Path(args.source), chosen)
        signals = top(signals, args.top)
    snapshot.save(signals, source, args.date)
    data = {"snapshot": str(snapshot.folder), "signals": len(signals), "columns": columns}
    return StageOutput(data, release_tables.collected(data))


def cluster(args: Namespace) -> StageOutput:
    from pytest_claw.release import asking
    from pytest_claw.release.demand import cluster, embedding, naming, patterns

    snapshot = SignalsFolder(args.snapshot)
    client = args.claw_model and asking.client_for(args.claw_model, args.claw_max_cost)
    if args.force or not snapshot.patterns_file.exists():
        signals = snapshot.signals()
        model = args.embedding_model or cluster.model_for(signals)
        embed = embedding.embedder(model, snapshot)
        embed_words = embedding.embedder(cluster.word_model_for(model), snapshot)
        families = cluster.cluster(signals, embed, embed_words, args.families)
        patterns.write_taxonomy(snapshot, patterns.Taxonomy(model, families))
    elif args.families or args.embedding_model:
        raise InputError(f"{snapshot.patterns_file} exists. To cluster anew, add --force.")
    else:
        progress(f"Keeping {snapshot.patterns_file}. To cluster anew, add --force.")
    taxonomy = patterns.read_taxonomy(snapshot)
    if client:
        naming.relabel(snapshot, taxonomy, client)
    placed = {signal.id for family in taxonomy.families for signal in family.signals}
    data = patterns.taxonomy_json(taxonomy)
    data["set_aside"] = [signal.id for signal in snapshot.signals() if signal.id not in placed]
    return StageOutput(data, release_tables.clustered(data, snapshot))


def weigh(args: Namespace) -> StageOutput:
    from pytest_claw.release import suite
    from pytest_claw.release.demand import embedding, patterns, weigh, weights

    snapshot = SignalsFolder(args.snapshot)
    taxonomy = patterns.read_taxonomy(snapshot)
    embed = embedding.embedder(taxonomy.embedding_model, snapshot)
    previous = SignalsFolder(args.previous) if args.previous else snapshot.previous()
    data = weigh.weigh(
        weigh.Sorter(taxonomy.families, snapshot.signals(), embed),
        args.cap,
        previous.signals() if previous else None,
        list(suite.read_suite(args.suite).values()) if args.suite else None,
    )
    data["previous"] = previous and previous.day().isoformat()
    shares = {name: row["share"] for name, row in data["families"].items()}
    data["saved"] = weights.save_weights(snapshot.weights_file, shares, force=args.force)
    return StageOutput(data, release_tables.weighed(data, snapshot))


def expand(args: Namespace) -> StageOutput:
    from pytest_claw.release import asking
    from pytest_claw.release.candidates import expand, seeds
    from pytest_claw.release.demand import patterns, weights

    snapshot = SignalsFolder(args.snapshot)
    families = patterns.read_taxonomy(snapshot).families
    file = snapshot.needs(snapshot.weights_file, "weigh")
    shares, dropped = weights.read_weights(file), expand.dropped_candidates(snapshot, args.repairs)
    planned = seeds.seeds(families, shares, file, args.count, snapshot.day(), dropped)
    client = asking.client_for(args.claw_model, args.claw_max_cost, expand.TIME_SCALE)
    data = expand.expand(snapshot, planned, client, args.repairs, args.jobs)
    return StageOutput(data, release_tables.expanded(data, snapshot))


def screen(args: Namespace) -> StageOutput:
    from pytest_claw.release.candidates import pilots, screen
    from pytest_claw.runs.manifest import Settings

    rules = PROTOCOLS[args.protocol or "claw-eval"]
    threshold = rules.threshold if args.threshold is None else args.threshold
    if not 0 <= threshold <= 1:
        raise InputError(f"The threshold must be from 0 to 1, but is {threshold:g}.")
    scoring = {"protocol": rules.name, "threshold": threshold, "trials": args.claw_trials}
    settings = Settings(args.pilot, judge=args.claw_judge, user=args.claw_user, **scoring)
    snapshot = SignalsFolder(args.snapshot)
    panel = pilots.Panel(settings, args.claw_max_cost)
    data = screen.screen(snapshot, panel, args.jobs)
    return StageOutput(data, release_tables.screened(data, snapshot))


def select(args: Namespace) -> StageOutput:
    from pytest_claw.cli.reading_runs import runs_of
    from pytest_claw.release.demand import weights
    from pytest_claw.release.selecting import select
    from pytest_claw.reporting.scores.loading import load_scores

    if args.tolerance is not None and not args.weights:
        raise InputError("--tolerance needs --weights=FILE.")
    if args.out and args.out.exists():
        raise InputError(f"{args.out} already exists. Remove it, or choose another --out=FILE.")
    runs = runs_of(args)
    # A snapshot's pilot.csv is read under the rules that it was screened by.
    snapshot = SignalsFolder(runs[0].parent)
    record = snapshot.screening_file if runs[0] == snapshot.pilot_file else None
    screened = scoring_in(record, protocol=args.protocol)
    threshold = screened.get("threshold") if args.threshold is None else args.threshold
    table = load_scores(runs, screened.get("protocol"), threshold)
    shares = weights.read_weights(args.weights) if args.weights else None
    data = select.select(table, args.size, args.pilot or (), shares, args.tolerance, args.objective)
    if args.out:
        args.out.parent.mkdir(parents=True, exist_ok=True)
        write_json(args.out, data, indent=2)
    return StageOutput(data, release_tables.selected(data))


def accept(args: Namespace) -> StageOutput:
    from pytest_claw.release.candidates.accept import accept

    snapshot = SignalsFolder(args.snapshot)
    # A selection may also name tasks that the project already had.
    names = [
        name
        for name in (selected_tasks(args.selection) if args.selection else ())
        if (snapshot.candidates_folder / f"{name}.yaml").exists() or not (args.into / name).is_dir()
    ]
    if not (names := list(dict.fromkeys([*args.names, *names]))):
        raise InputError("Name the candidates that you have read, or give --selection=FILE.")
    folders = [str(folder) for folder in accept(snapshot, names, args.into, force=args.force)]
    said = f"Accepted {counted(len(folders), 'task')} into {args.into}: {some(names, 20)}."
    return StageOutput({"tasks": folders}, [said, "pytest now imports their code unconfined."])


def freeze(args: Namespace) -> StageOutput:
    from pytest_claw.release import anchors, freeze, suite

    if args.anchor_count and not args.anchors:
        raise InputError("--anchor-count needs --anchors=RELEASE.")
    tasks = suite.read_suite(args.paths or [Path("tasks")])
    names = selected_tasks(args.selection) if args.selection else list(tasks)
    for name in names:
        if name not in tasks:
            raise InputError(
                f"{args.selection} names {name!r}, which is not among the tasks. If it is a "
                f"candidate, read it and run `claw release accept`. {suggest(name, [*tasks][:50])}"
            )
    records = freeze.records_of(SignalsFolder(args.signals)) if args.signals else {}
    records |= {"selection.json": args.selection} if args.selection else {}
    title = args.name or args.date.isoformat()
    out = args.out or Path("releases", title)
    count = args.anchor_count or math.ceil(len(names) / 4)
    kept = anchors.choose_anchors(args.anchors, count) if args.anchors else None
    chosen, scoring = [tasks[name] for name in names], _release_scoring(args)
    release = freeze.freeze(chosen, records, title, args.date, out, scoring, kept)
    data: dict[str, Any] = {"release": release.id, "folder": str(out), "tasks": release.tasks}
    data |= {key: getattr(release, key) for key in ("protocol", "threshold", "trials", "anchors")}
    return StageOutput(data, release_tables.frozen(data))


def _release_scoring(args: Namespace) -> ScoringProtocol:
    """The rules given as options, or else those of the selection, or else of the screening."""
    screening = args.signals and SignalsFolder(args.signals).screening_file
    found = scoring_in(args.selection, screening, protocol=args.claw_protocol)
    given = {"threshold": args.claw_threshold, "trials": args.claw_trials}
    found |= {key: value for key, value in given.items() if value is not None}
    return replace(PROTOCOLS[found.pop("protocol", "claw-eval")], **found)


def verify(args: Namespace) -> StageOutput:
    from pytest_claw.task.frozen_release import MANIFEST, changes_in, read_release

    root = args.release.parent if args.release.name == MANIFEST else args.release
    release = read_release(root)
    changes = changes_in(root, release)
    data = {"release": release.id, "ok": not changes, "changes": changes}
    sizes = f"{counted(len(release.tasks), 'task')}, {counted(len(release.files), 'file')}"
    verdict = "is not as it was frozen." if changes else f"is intact: {sizes}."
    found = [f"{root / name} {change}." for name, change in changes.items()]
    return StageOutput(data, [*found, f"{release.id} {verdict}"], int(bool(changes)))
