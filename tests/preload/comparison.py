"""Runs a program with and without the preloads, and tells what differs."""

import itertools
import os
import re
import shutil
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE

from program import Program

PROBE = "variance_probe.so"
SHMEM = "libfathom_shmem.so"
SETTINGS = {"probe": [PROBE], "shmem": [SHMEM], "both": [PROBE, SHMEM]}

STACK_ALLOWANCE = 512
STACK_LINE = re.compile(r"(?m)^(.* stack \w+) (\d+)$")


@dataclass
class Outcome:
    status: str
    output: str
    errors: str
    files: list[str]  # what the preloads left in the step's folder

    def has_file(self, prefix: str) -> bool:
        return any(name.startswith(prefix) for name in self.files)


def extra_stack(plain: Outcome, other: Outcome) -> tuple[int, str]:
    """The most bytes that a measurement grew by, and what it was."""
    pairs = zip(STACK_LINE.findall(plain.output), STACK_LINE.findall(other.output))
    growth = [(int(more) - int(usual), f"{what} {usual}") for (what, usual), (_, more) in pairs]
    return max(growth, default=(0, ""))


def difference(plain: Outcome, other: Outcome) -> str | None:
    """Starts with its kind, and a colon."""
    status = f"status: {plain.status} became {other.status}"
    if plain.status != other.status and not other.status.isdigit():
        return status
    for stream, usual, changed in (("stdout", plain.output, other.output),
                                   ("stderr", plain.errors, other.errors)):
        lines = (STACK_LINE.sub(r"\1", text).split("\n") for text in (usual, changed))
        for before, after in itertools.zip_longest(*lines):
            if before != after:
                return f"{stream}: {before!r} became {after!r}"
    if plain.status != other.status:
        return status
    extra, where = extra_stack(plain, other)
    return f"stack: {extra} bytes more than '{where}'" if extra >= STACK_ALLOWANCE else None


@dataclass
class Runner:
    preloads: Path
    pool_folder: Path
    patience: float  # seconds until a program counts as hung

    def environment(self, program: Program, setting: list[str]) -> dict[str, str]:
        ours = [self.preloads / name for name in setting]
        libraries = [*(self.pool_folder / each.file for each in program.preloads_ahead),
                     *(ours if program.probe_comes_first else reversed(ours)),
                     *(self.pool_folder / each.file for each in program.preloads_behind)]
        return {"LD_PRELOAD": ":".join(map(str, libraries)), "PATH": "/usr/bin:/bin",
                "FATHOM_SHMEM_CONTEXTS": "4", "FATHOM_SHMEM_DIRECT": "all",
                "OMP_WAIT_POLICY": "passive", **program.variables, "SCRIPT": program.text()}

    def run(self, program: Program, setting: list[str]) -> Outcome:
        folder = tempfile.mkdtemp(dir=self.pool_folder)
        with subprocess.Popen(
                program.command(), cwd=self.pool_folder, start_new_session=True,
                env={**self.environment(program, setting), "FATHOM_STEP_FOLDER": folder},
                stdin=DEVNULL, stdout=PIPE, stderr=PIPE) as process:
            try:
                streams = process.communicate(timeout=self.patience)
                status = str(process.returncode)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                streams = process.communicate()
                status = "hung"
        files = os.listdir(folder)
        shutil.rmtree(folder)
        output, errors = (stream.decode(errors="replace") for stream in streams)
        return Outcome(status, output, errors, files)
