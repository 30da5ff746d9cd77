"""Compiles the files of parts/ in each way that pools link them. No seed has a say in it."""

import hashlib
import os
import subprocess
from pathlib import Path

import calls

HERE = Path(__file__).parent

# How an actor reaches the functions of other objects.
MODES = {
    "plt": ["-fPIC"],
    "no-plt": ["-fPIC", "-fno-plt"],
    "no-plt addresses": ["-fPIC", "-fno-plt", "-DTAKES_ADDRESSES"],
    "addresses": ["-fPIC", "-DTAKES_ADDRESSES"],
    "fixed": ["-fno-pic", "-DTAKES_ADDRESSES"],
}
COMMON = ["-O1", "-foptimize-sibling-calls", "-fexceptions", "-fno-builtin", "-D_GNU_SOURCE",
          "-U_FORTIFY_SOURCE", "-Wall", "-Wextra", "-Werror"]


class Parts:
    """Object files, each compiled when first asked for, and kept until a source changes."""

    def __init__(self, work: Path) -> None:
        sources = b"".join(path.read_bytes() for path in sorted((HERE / "parts").iterdir()))
        self.folder = work / f"parts-{hashlib.sha1(sources).hexdigest()[:12]}"
        self.folder.mkdir(parents=True, exist_ok=True)

    def get(self, source: str, *options: str) -> Path:
        flags = [*COMMON, *options]
        path = self.folder / f"{source}-{hashlib.sha1(repr(flags).encode()).hexdigest()[:8]}.o"
        if not path.exists():
            draft = path.with_suffix(f".{os.getpid()}")
            subprocess.run(["gcc", *flags, "-c", HERE / "parts" / source, "-o", draft], check=True)
            draft.rename(path)
        return path

    def actor(self, mode: str, families: list[str], is_old: bool, throws: bool) -> list[Path]:
        how = MODES[mode]
        # These make few calls that a preload wraps.
        plain = ["actor.c", "stacks.c", "signals.c", "surroundings.c"]
        plain += ["exceptions.cpp", "exception_calls.c"] if throws else []
        files = [self.get(source, "-fPIC") for source in plain]
        files += [self.get(source, *how)
                  for source in ("introspection.c", "io_calls.c", "loading.c", "threads.c")]
        age = ["-DOLD_VERSIONS"] if is_old else []
        files += [self.get(source, *how, *age) for source in ("waiting_calls.c", "processes.c")]
        for family in families:
            if family == "openmp":
                files.append(self.get("openmp_calls.c", *how, "-fopenmp"))
            else:
                listed = calls.as_macro(calls.called(family))
                files.append(self.get("stand_in_calls.c", *how, listed))
        return files + ([self.get("shmem_calls.c", *how)] if "shmem" in families else [])

    def stand_in(self, family: str, *kinds: str) -> list[Path]:
        """Each kind is a macro of stand_in.c."""
        files = [self.get(f"{family}_stand_in.c", "-fPIC")]
        if family != "openmp":
            listed = calls.as_macro(calls.defined(family))
            files += [self.get("stand_in.c", "-fPIC", f"-D{kind}", listed) for kind in kinds]
        return files
