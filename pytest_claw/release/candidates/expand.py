"""A model writes a candidate for each seed, and repairs it from the output of `claw check`."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_claw import service_reference
from pytest_claw.errors import InputError
from pytest_claw.evidence.trace import Message
from pytest_claw.gateway.finder import bundled_services, find_service
from pytest_claw.models.client import ModelClient
from pytest_claw.models.replies.reply import whole_characters
from pytest_claw.release.asking import UNTRUSTED, UnusableReply, ask
from pytest_claw.release.candidates.candidate import Candidate, candidate_file, read_candidate
from pytest_claw.release.candidates.confinement import Confinement, own_services
from pytest_claw.release.candidates.screening_record import STAYING, screening_records
from pytest_claw.release.candidates.seeds import Seed
from pytest_claw.release.editable import yaml_text
from pytest_claw.release.progress import in_parallel, progress
from pytest_claw.release.signals_folder import SignalsFolder
from pytest_claw.schemas import Closed

_GUIDE = Path(__file__).with_name("author_guide.md")
_EXAMPLES = 6
TIME_SCALE = 4
"""Stretches the timeout of the model that writes tasks, since a whole task is a long reply."""


def dropped_candidates(snapshot: SignalsFolder, repairs: int) -> dict[str, str]:
    """The candidates that screening dropped, and that no edit or repair has saved or can save."""
    dropped = {}
    for name, record in screening_records(snapshot).items():
        file = candidate_file(snapshot, name)
        if record.get("verdict") in STAYING or not file.exists():
            continue
        candidate = read_candidate(file)
        repairable = record.get("verdict") == "broken" and candidate.attempts <= repairs
        if record.get("hash") == candidate.hash and not repairable:
            dropped[name] = f"{record.get('verdict')}: {record.get('reason')}"
    return dropped


def expand(
    snapshot: SignalsFolder, seeds: Sequence[Seed], client: ModelClient, repairs: int, jobs: int
) -> dict[str, Any]:
    dropped = dropped_candidates(snapshot, repairs)
    author = _Author(snapshot, client, Confinement(snapshot), _instructions(), repairs, dropped)
    records = {}
    for candidate, problems in in_parallel(author.develop, seeds, jobs):
        record = {"pattern": candidate.pattern, "attempts": candidate.attempts, "faults": problems}
        records[candidate.name] = record
        state = "still faulty" if problems else "sound"
        progress(f"Checked {len(records)} of {len(seeds)}: {candidate.name}, {state}")
    return {"candidates": dict(sorted(records.items())), "dropped": sorted(dropped)}


class _File(Closed):
    path: str
    content: str


class _Reply(Closed):
    files: list[_File]


@dataclass(frozen=True)
class _Author:
    snapshot: SignalsFolder
    client: ModelClient
    box: Confinement
    instructions: str
    repairs: int
    dropped: Mapping[str, str]

    def develop(self, seed: Seed) -> tuple[Candidate, list[str]]:
        """Writes and repairs one candidate. Each attempt is saved, so that a new run resumes."""
        file = candidate_file(self.snapshot, seed.name)
        candidate = read_candidate(file) if file.exists() else Candidate(seed.name)
        problems = self.box.problems(candidate)
        while problems and candidate.attempts <= self.repairs:
            candidate.attempts += 1
            candidate.pattern, candidate.written_by = seed.pattern.name, self.client.spec.label
            trouble = None
            try:
                self._write(candidate, seed, problems)
            except UnusableReply as error:
                trouble = str(error)
            candidate.save(self.snapshot)
            problems = [*problems, trouble] if trouble else self.box.problems(candidate)
        return candidate, problems

    def _write(self, candidate: Candidate, seed: Seed, problems: Sequence[str]) -> None:
        messages: list[Message] = [
            {"role": "system", "content": self.instructions},
            {"role": "user", "content": _brief(seed, self.dropped)},
        ]
        if candidate.attempts > 1:
            files = [{"path": path, "content": text} for path, text in candidate.files.items()]
            found = "\n\n".join(problems)[:8000]
            messages += [
                {"role": "assistant", "content": json.dumps({"files": files}, ensure_ascii=False)},
                {"role": "user", "content": f"Fix these problems, and send all files:\n\n{found}"},
            ]
        answer = ask(self.client, messages, _Reply)
        candidate.files = {whole_characters(f["path"]): _content(**f) for f in answer["files"]}
        # We set the family, not the model. The check reports a task.yaml that cannot be read.
        with suppress(InputError):
            if isinstance(definition := candidate.definition(), dict):
                candidate.files["task.yaml"] = yaml_text(definition | {"family": seed.family})


def _content(path: str, content: str) -> str:
    """Strips trailing spaces from code, which YAML would otherwise save as one quoted line."""
    text = whole_characters(content)
    return "\n".join(map(str.rstrip, text.split("\n"))) if path.endswith(".py") else text


def _brief(seed: Seed, dropped: Mapping[str, str]) -> str:
    pattern = seed.pattern
    # The most typical signals come first. Each seed leads with another, so that their tasks differ.
    typical = list(dict.fromkeys(signal.content for signal in pattern.signals))[:_EXAMPLES]
    start = seed.turn % len(typical)
    signals = typical[start:] + typical[:start]
    facts = {"family": seed.family, **vars(pattern), "pattern": pattern.name, "name": seed.name}
    facts |= {"signals": signals, "variation": seed.turn + 1}
    stem = seed.name.rpartition("_")[0]
    if earlier := [why[:300] for name, why in dropped.items() if name.rpartition("_")[0] == stem]:
        facts["dropped"] = earlier[-_EXAMPLES:]
    return json.dumps(facts, ensure_ascii=False, indent=1)


def _instructions() -> str:
    services = {service.name: service for service in bundled_services()}
    services |= {file.stem: find_service(file.stem, file) for file in own_services()}
    guide = _GUIDE.read_text(encoding="utf-8")
    return "\n".join([guide, UNTRUSTED, "", service_reference.render(list(services.values()))])
