"""Builds and runs the `basrelief` command."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

ROOT: Path = Path(__file__).resolve().parents[2]


class Unsound(Exception):
    """A comparison cannot be made, or a side did not do the work that it is timed for. There is then no figure."""


@dataclass(frozen=True)
class Command:
    path: Path

    @classmethod
    def build(cls) -> Self:
        line: str = "cargo build --locked --release --bin basrelief --message-format json-render-diagnostics"
        messages: bytes = subprocess.run(line.split(), cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
        return cls(Path(next(filter(None, (json.loads(it).get("executable") for it in messages.splitlines())))))

    def run(self, verb: str, subject: Path, **flags: object) -> dict[str, Any]:
        """Returns the JSON report. A flag that is `True` takes no value."""
        words: list[str] = [
            "--" + name.replace("_", "-") + ("" if value is True else f"={value}") for name, value in flags.items()
        ]
        done = subprocess.run([self.path, verb, subject, "--json", *words], capture_output=True, text=True)
        if done.returncode != 0:
            raise Unsound(f"basrelief {verb} failed:\n{done.stderr}")
        report: dict[str, Any] = json.loads(done.stdout)
        return report
