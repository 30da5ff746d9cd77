"""Links the libraries and main programs from which a batch of seeds chooses."""

import platform
import random
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import calls
from parts import Parts

FAMILIES = ["mpi", "shmem", "openmp"]
HAS_OLD_VERSIONS = platform.machine() == "x86_64"
INTERPOSED = ["read", "write", "open", "close", "puts", "fflush", "fopen", "printf", "vprintf",
              "vfprintf", "sem_wait", "pthread_mutex_lock", "pthread_mutex_trylock",
              "pthread_rwlock_rdlock", "execve", "execvp", "posix_spawn", "_exit"]


@dataclass(eq=False)
class Object:
    name: str
    file: str
    traits: list[str] = field(default_factory=list)  # for the reader of a difference
    provides: str = ""
    hidden: list[str] = field(default_factory=list)
    calls: list[str] = field(default_factory=list)  # families
    needs: list["Object"] = field(default_factory=list)
    mode: str = ""  # of an actor
    throws: bool = False
    binds_now: bool = False
    is_real: bool = False
    older_release: str = ""  # a file to link against in its place

    def closure(self) -> list["Object"]:
        return list(dict.fromkeys([self, *(each for need in self.needs for each in need.closure())]))

    def __str__(self) -> str:
        needs = [f"needs {need.file}" for need in self.needs]
        return f"{self.file}: {', '.join(filter(None, [self.mode, *self.traits, *needs]))}"


class Pool:
    def __init__(self, seed: int, parts: Parts, folder: Path) -> None:
        self.folder = folder
        self._parts = parts
        self._random = random.Random(f"pool {seed}")
        folder.mkdir(parents=True, exist_ok=True)
        self.providers = [self._stand_in(family, index) for family in FAMILIES for index in range(3)]
        self.providers += [self._real_openmp(letter) for letter in "qr"]
        self.interposers = [self._interposer(index) for index in range(3)]
        # These bind alike whichever thread loads them first.
        self.racers = [self._racer(index) for index in range(1, 4)]
        self.actors: list[Object] = []
        for index in range(4, 16):
            self.actors.append(self._actor(index))
        self.hosts = [self._host(index) for index in range(20, 28)]

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _some(self, names: list[str], probability: float) -> list[str]:
        return [name for name in names if self._chance(probability)]

    def _link(self, made: Object, files: list[Path], options: list[str], versions: str = "") -> Object:
        name = self.folder / f"{made.name}.o"
        blank = self._parts.get("identity.c", "-fPIC").read_bytes()
        name.write_bytes(blank.replace(b"@" * 15, made.name.encode().ljust(15, b"\0")))
        made.binds_now = self._chance(0.3)
        chosen = [
            "-z,now" if made.binds_now else "-z,lazy",
            self._random.choice(["-z,relro", "-z,relro", "-z,norelro"]),
            "--hash-style=" + self._random.choice(["gnu", "gnu", "sysv", "both"]),
            self._random.choice(["--enable-new-dtags", "--disable-new-dtags"]),
            *self._some(["-z,noseparate-code", "-z,ibtplt", "-z,max-page-size=65536"], 0.15),
        ]
        made.traits += options + chosen + ([versions] if versions else [])
        if versions:
            (self.folder / f"{made.name}.map").write_text(versions)
            chosen.append(f"--version-script={made.name}.map")
        needs = [need.older_release if need.older_release and self._chance(0.5) else need.file
                 for need in made.needs]
        made.traits += [f"linked against {file}" for file in needs if file.startswith("older")]
        subprocess.run(
            ["gcc", "-o", made.file, name, self._parts.get("stage.c", "-fPIC"), *files, *options,
             *(f"-Wl,{option}" for option in chosen), "-Wl,-rpath,$ORIGIN,--no-as-needed",
             "-Wl,--unresolved-symbols=ignore-in-shared-libs" if "-shared" not in options else "-w",
             *needs, *(["-lstdc++"] if made.throws else [])],
            cwd=self.folder, check=True)
        return made

    def _library(self, made: Object, files: list[Path], versions: str = "", *options: str) -> Object:
        return self._link(made, files, ["-shared", f"-Wl,-soname,lib{made.name}.so", *options], versions)

    def _stand_in(self, family: str, index: int) -> Object:
        """The first of each family is complete and has no versions."""
        made = Object(f"{family}{index}", f"lib{family}{index}.so", provides=family)
        kind = "AS_IFUNC" if self._chance(0.25) else "AS_USUAL"
        made.traits.append(kind)
        files = self._parts.stand_in(family, kind)
        style = self._random.choice(["plain", "versioned", "two versions"]) if index else "plain"
        made.hidden = self._some(calls.OPTIONAL[family], 0.5) if index == 2 else []
        local = f"local: {'; '.join(made.hidden)};" if made.hidden else ""
        if style == "plain":
            return self._library(made, files, f"{{ global: *; {local} }};")
        if style == "versioned" or family == "openmp":
            return self._library(made, files, f"STAND_IN_{index} {{ global: *; {local} }};")
        older = Object(made.name, f"older-{made.file}")
        made.older_release = self._library(older, files, "STAND_IN_1 { global: *; };").file
        made.hidden = []
        bindings = "".join(f"{call.name}; " for call in calls.BINDINGS) + "shmem_double_atomic_swap;"
        return self._library(made, self._parts.stand_in(family, kind, "AS_OLD_VERSION"),
                             f"STAND_IN_1 {{ global: {bindings} }}; STAND_IN_2 {{ global: *; }};")

    def _real_openmp(self, letter: str) -> Object:
        """A runtime that a package bundles is the same library under another name."""
        made = Object(f"gom{letter}", f"libgom{letter}.so.1", ["libgomp"], "openmp", is_real=True)
        found = subprocess.check_output(["gcc", "-print-file-name=libgomp.so.1"], text=True)
        library = Path(found.strip()).read_bytes()
        (self.folder / made.file).write_bytes(library.replace(b"libgomp.so.1", made.file.encode()))
        return made

    def _own_libc(self) -> tuple[list[Path], str]:
        hidden = self._some(INTERPOSED, 0.5) or ["read"]
        return [self._parts.get("interposer.c", "-fPIC")], f"{{ local: {'; '.join(hidden)}; }};"

    def _interposer(self, index: int) -> Object:
        return self._library(Object(f"tool{index}", f"libtool{index}.so"), *self._own_libc())

    def _provider(self, family: str) -> Object:
        return self._random.choice([each for each in self.providers if each.provides == family])

    def _parts_of(self, made: Object) -> list[Path]:
        is_old = HAS_OLD_VERSIONS and self._chance(0.3)
        made.traits += [f"calls {family}" for family in made.calls] + ["old versions"] * is_old
        return self._parts.actor(made.mode, made.calls, is_old, made.throws)

    def _new_actor(self, index: int) -> Object:
        mode = self._random.choice(["plt", "plt", "plt", "no-plt", "addresses"])
        return Object(f"actor{index:02}", f"libactor{index:02}.so", mode=mode)

    def _racer(self, index: int) -> Object:
        made = self._new_actor(index)
        made.calls = FAMILIES
        usable = [each for each in self.providers if not each.is_real and not each.hidden]
        made.needs = [self._random.choice([each for each in usable if each.provides == family])
                      for family in FAMILIES]
        return self._library(made, self._parts_of(made))

    def _actor(self, index: int) -> Object:
        made = self._new_actor(index)
        made.calls = self._some(FAMILIES, 0.4) or ["mpi"]
        made.throws = self._chance(0.2)
        # Some leave it to others to bring a library, and some bring two.
        for family in made.calls:
            made.needs += [self._provider(family) for _ in range(self._random.choice([0, 1, 1, 1, 1, 2]))]
        if self.actors and self._chance(0.35):
            made.needs.append(self._random.choice(self.actors))
        if self._chance(0.15):
            made.needs.append(self._random.choice(self.interposers))
        self._random.shuffle(made.needs)
        options = self._some(["-Wl,-Bsymbolic"], 0.1)
        # Unloading libgomp under its threads is a crash of the program's own.
        options += ["-Wl,-z,nodelete"] * any(each.is_real for each in made.closure())
        return self._library(made, self._parts_of(made), "", *options)

    def _host(self, index: int) -> Object:
        mode = self._random.choice(["plt", "plt", "plt", "no-plt", "addresses", "fixed"])
        made = Object(f"host{index}", f"host{index}", mode=mode, throws=self._chance(0.15))
        made.calls = self._some(FAMILIES, 0.3)
        for family in made.calls:
            provider = self._provider(family)
            made.needs += [provider] + [self._complete(family)] * bool(provider.hidden)
        complete = [each for each in self.actors if self.is_complete(each)]
        made.needs += self._random.sample(complete, min(len(complete), self._random.choice([0, 0, 1, 2])))
        if self._chance(0.15):
            made.needs.append(self._random.choice(self.interposers))
        self._random.shuffle(made.needs)
        files, versions = self._own_libc() if self._chance(0.2) else ([], "")
        files += [*self._parts_of(made), self._parts.get("host.c", "-fPIC")]
        is_fixed = mode == "fixed" or self._chance(0.2)
        options = ["-no-pie" if is_fixed else "-pie", *self._some(["-rdynamic"], 0.3)]
        return self._link(made, files, options, versions)

    def _complete(self, family: str) -> Object:
        return next(each for each in self.providers if each.provides == family)

    @staticmethod
    def is_complete(actor: Object) -> bool:
        """Whether it brings every function that it and its libraries call."""
        brought = {each.provides for each in actor.closure() if not each.hidden}
        return all(family in brought for each in actor.closure() for family in each.calls)
