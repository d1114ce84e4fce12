"""Builds a release from 16 support requests, in a new folder, with a scripted model.

python examples/release/build.py my-release
"""

import shutil
import subprocess
import sys
from pathlib import Path

from scripted_model import serving

SNAPSHOT = "demand/2026-05-04"
COMMANDS = f"""\
claw release collect requests.csv --date=2026-05-04
claw release cluster {SNAPSHOT} --families=2 --claw-model=author
claw release weigh {SNAPSHOT}
claw release expand {SNAPSHOT} --claw-model=author --count=4
claw release screen {SNAPSHOT} --pilot=careful,hasty,lazy --claw-judge=author --claw-protocol=live
claw release select {SNAPSHOT}/pilot.csv --size=2 --weights={SNAPSHOT}/weights.csv \
--out=selection.json
claw release accept {SNAPSHOT} --selection=selection.json
claw release freeze tasks --selection=selection.json --signals={SNAPSHOT} --date=2026-05-04
claw release verify releases/2026-05-04
pytest releases/2026-05-04 --claw-model=careful --claw-out=run -q
"""


def main(project):
    project.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("requests.csv"), project)
    (project / "pytest.ini").write_text("[pytest]\n")
    with serving() as url:
        names = ("author", "careful", "hasty", "lazy")
        aliases = "".join(f"  {name}:\n    model: {name}@{url}\n" for name in names)
        (project / "claw.yaml").write_text(f"models:\n{aliases}")
        for command in COMMANDS.splitlines():
            print(f"\n$ {command}", flush=True)
            program, *arguments = command.split()
            module = {"claw": "pytest_claw.cli"}.get(program, program)
            subprocess.run([sys.executable, "-m", module, *arguments], cwd=project, check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "my-release"))
