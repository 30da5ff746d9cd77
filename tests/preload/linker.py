"""Links one object of a pool, with options that the pool's seed chooses."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from chooser import Chooser
from objects import Object
from parts import Parts

BLANK_NAME = b"@" * 15  # in identity.c
PRIVATE_FOLDER = "private"  # which only some objects search


@dataclass
class Linker:
    choose: Chooser
    parts: Parts
    folder: Path

    def library(self, made: Object, files: list[Path], versions: str = "", *more: str) -> Object:
        soname = f"-Wl,-soname,lib{made.name}.so"
        made.traits += more
        return self._link(made, files, versions, ["-shared", soname, *more])

    def program(self, made: Object, files: list[Path], versions: str) -> Object:
        is_fixed = made.mode == "fixed" or self.choose.chance(0.2)
        options = ["-no-pie" if is_fixed else "-pie", *self.choose.maybe(0.3, "-rdynamic")]
        made.traits += options
        return self._link(made, files, versions, [*options, "-Wl,--allow-shlib-undefined"])

    def _identity(self, name: str) -> Path:
        blank = self.parts.get("identity.c", "-fPIC").read_bytes()
        path = self.folder / f"{name}.o"
        path.write_bytes(blank.replace(BLANK_NAME, name.encode().ljust(len(BLANK_NAME), b"\0")))
        return path

    def _link(self, made: Object, files: list[Path], versions: str, options: list[str]) -> Object:
        made.binds_now = self.choose.chance(0.3)
        chosen = [
            "-z,now" if made.binds_now else "-z,lazy",
            self.choose.one_of("-z,relro", "-z,relro", "-z,norelro"),
            "--hash-style=" + self.choose.one_of("gnu", "gnu", "sysv", "both"),
            self.choose.one_of("--enable-new-dtags", "--disable-new-dtags"),
            *self.choose.some(["-z,noseparate-code", "-z,ibtplt", "-z,max-page-size=65536"], 0.15),
            *self.choose.maybe(0.5, f"-rpath,$ORIGIN/{PRIVATE_FOLDER}"),
        ]
        needs = [self.choose.one_of(need.file, need.older_release or need.file)
                 for need in made.needs]
        made.traits += [*chosen, versions]
        made.traits += [f"linked against {file}" for file in needs if file.startswith("older")]
        if versions:
            (self.folder / f"{made.name}.map").write_text(versions)
            chosen.append(f"--version-script={made.name}.map")
        files = [self._identity(made.name), self.parts.get("stage.c", "-fPIC"), *files]
        subprocess.run(
            ["gcc", "-o", made.file, *map(str, files), *options,
             ",".join(["-Wl", *chosen, "-rpath,$ORIGIN,--no-as-needed"]),
             *needs, *["-lm"] * bool(made.mode), *["-lstdc++"] * made.throws],
            cwd=self.folder, check=True)
        return made
