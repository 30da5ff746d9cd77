"""The libraries and main programs from which a batch of seeds chooses."""

import platform
import subprocess
from pathlib import Path

import calls
from chooser import Chooser
from linker import PRIVATE_FOLDER, Linker
from objects import Object
from parts import Parts

FAMILIES = ["mpi", "shmem", "openmp"]
LIBRARY_MODES = [*["plt"] * 5, *["no-plt", "addresses"] * 2, "no-plt addresses"]
HAS_OLD_VERSIONS = platform.machine() == "x86_64"
INTERPOSED = ["read", "write", "open", "close", "puts", "fflush", "fopen", "printf", "vprintf",
              "vfprintf", "sem_wait", "pthread_mutex_lock", "pthread_mutex_trylock",
              "pthread_rwlock_rdlock", "execve", "execvp", "posix_spawn", "_exit"]
# Only some of the functions that start programs hand this to a shell, as it has no "#!".
BARE_SCRIPT = "./bare-script"


def of_family(providers: list[Object], family: str) -> list[Object]:
    return [each for each in providers if each.provides == family]


class Pool:
    """The digits in an actor's name are its place in the stage's table, so no two share them."""

    def __init__(self, seed: int, parts: Parts, folder: Path) -> None:
        self.folder = folder
        self._parts = parts
        self._choose = Chooser(f"pool {seed}")
        self._linker = Linker(self._choose, parts, folder)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / BARE_SCRIPT).write_text('echo "a script, with $# arguments"\n')
        (folder / BARE_SCRIPT).chmod(0o755)
        self.stand_ins = [self._stand_in(each, index) for each in FAMILIES for index in range(3)]
        self._providers = self.stand_ins + [self._real_openmp(letter) for letter in "qr"]
        self.interposers = [self._interposer(index) for index in range(3)]
        self.auditor = self._linker.library(Object("auditor", "libauditor.so"),
                                            [parts.get("auditor.c", "-fPIC")])
        (folder / PRIVATE_FOLDER).mkdir(exist_ok=True)
        self._linker.library(Object("private", f"{PRIVATE_FOLDER}/libprivate.so"), [])
        self.racers = [self._racer(index) for index in range(1, 4)]
        self.actors: list[Object] = []
        for index in range(4, 16):
            self.actors.append(self._actor(index))
        self.hosts = [self._host(index) for index in range(20, 28)]

    def _stand_in(self, family: str, index: int) -> Object:
        """The first of each family is complete and has no versions."""
        made = Object(f"{family}{index}", f"lib{family}{index}.so", provides=family)
        kind = "AS_IFUNC" if self._choose.chance(0.25) else "AS_USUAL"
        made.traits.append(kind)
        files = self._parts.stand_in(family, kind)
        version_count = self._choose.randrange(3) if index else 0
        if version_count == 2 and family != "openmp":
            older = Object(made.name, f"older-{made.file}")
            made.older_release = self._linker.library(older, files, "STAND_IN_1 { *; };").file
            unchanged = "; ".join(calls.HAND_WRITTEN)
            return self._linker.library(made, self._parts.stand_in(family, kind, "AS_OLD_VERSION"),
                                        f"STAND_IN_1 {{ {unchanged}; }}; STAND_IN_2 {{ *; }};")
        made.hidden = self._choose.some(calls.OPTIONAL[family], 0.5) if index == 2 else []
        local = f"local: {'; '.join(made.hidden)}; " if made.hidden else ""
        version = f"STAND_IN_{index} " if version_count else ""
        return self._linker.library(made, files, f"{version}{{ global: *; {local}}};")

    def _real_openmp(self, letter: str) -> Object:
        """A runtime that a package bundles is the same library under another name."""
        made = Object(f"gom{letter}", f"libgom{letter}.so.1", provides="openmp", is_real=True)
        found = subprocess.check_output(["gcc", "-print-file-name=libgomp.so.1"], text=True)
        library = Path(found.strip()).read_bytes()
        (self.folder / made.file).write_bytes(library.replace(b"libgomp.so.1", made.file.encode()))
        return made

    def _own_libc(self) -> tuple[list[Path], str]:
        hidden = self._choose.some(INTERPOSED, 0.5) or ["read"]
        return [self._parts.get("interposer.c", "-fPIC")], f"{{ local: {'; '.join(hidden)}; }};"

    def _interposer(self, index: int) -> Object:
        return self._linker.library(Object(f"tool{index}", f"libtool{index}.so"), *self._own_libc())

    def _parts_of(self, made: Object) -> list[Path]:
        is_old = self._choose.chance(0.3) and HAS_OLD_VERSIONS
        made.traits += [f"calls {family}" for family in made.calls] + ["old versions"] * is_old
        return self._parts.actor(made.mode, made.calls, is_old, made.throws)

    def _new_actor(self, index: int) -> Object:
        mode = self._choose.choice(LIBRARY_MODES)
        return Object(f"actor{index:02}", f"libactor{index:02}.so", mode=mode)

    def _racer(self, index: int) -> Object:
        """An actor whose calls bind alike whichever thread loads it first."""
        made = self._new_actor(index)
        made.calls = FAMILIES
        complete = [each for each in self.stand_ins if not each.hidden]
        made.needs = [self._choose.choice(of_family(complete, family)) for family in FAMILIES]
        return self._linker.library(made, self._parts_of(made))

    def _actor(self, index: int) -> Object:
        made = self._new_actor(index)
        made.calls = self._choose.some(FAMILIES, 0.4) or ["mpi"]
        made.throws = self._choose.chance(0.2)
        # Some leave it to others to bring a library, and some bring two.
        for family in made.calls:
            count = self._choose.one_of(0, 1, 1, 1, 1, 2)
            made.needs += self._choose.sample(of_family(self._providers, family), count)
        if self.actors:
            made.needs += self._choose.maybe(0.35, self._choose.choice(self.actors))
        # Of two, one could be unloaded while the other still passes calls on to it.
        if not set(self.interposers) & set(made.closure()):
            made.needs += self._choose.maybe(0.15, self._choose.choice(self.interposers))
        self._choose.shuffle(made.needs)
        options = self._choose.maybe(0.1, "-Wl,-Bsymbolic")
        # Unloading libgomp under its threads is a crash of the program's own.
        options += ["-Wl,-z,nodelete"] * any(each.is_real for each in made.closure())
        return self._linker.library(made, self._parts_of(made), "", *options)

    def _host(self, index: int) -> Object:
        mode = self._choose.one_of(*LIBRARY_MODES, "fixed")
        made = Object(f"host{index}", f"host{index}", mode=mode, throws=self._choose.chance(0.15))
        made.calls = self._choose.some(FAMILIES, 0.3)
        for family in made.calls:
            providers = of_family(self._providers, family)
            provider = self._choose.choice(providers)
            made.needs += [provider, providers[0]] if provider.hidden else [provider]
        made.needs += self._choose.some(filter(Object.is_complete, self.actors), 0.1)
        made.needs += self._choose.some(self.interposers, 0.05)
        self._choose.shuffle(made.needs)
        files, versions = self._own_libc() if self._choose.chance(0.2) else ([], "")
        files += [*self._parts_of(made), self._parts.get("host.c", "-fPIC")]
        return self._linker.program(made, files, versions)
