"""Chooses what a program loads and unloads, and keeps track of what it has."""

from call_steps import CallSteps
from chooser import Chooser
from objects import Object, closure_of
from pool import Pool, of_family
from program import Step, step

# glibc has static thread-local storage for only a few.
MOST_NAMESPACES = 2


class LoadingSteps:
    def __init__(self, choose: Chooser, pool: Pool, calls: CallSteps) -> None:
        self._choose = choose
        self._pool = pool
        self._calls = calls
        # Few, so that they meet each other again.
        self._cast = choose.sample(pool.actors, 3)
        self._loads = 0
        self._namespaces = 0
        self.handles: dict[str, Object] = {}
        self._named = [calls.host]

    def objects(self) -> list[Object]:
        """All that the steps so far may load."""
        return closure_of(self._named)

    def actors(self) -> list[Object]:
        loaded = closure_of([self._calls.host, *self.handles.values()])
        return [each for each in loaded if each.mode]

    def anyone(self) -> Object:
        return self._choose.choice(self.actors())

    def flags(self, may_be_apart: bool = True) -> str:
        binding = self._choose.one_of("lazy", "lazy", "now")
        if may_be_apart and self._namespaces < MOST_NAMESPACES and self._choose.chance(0.12):
            self._namespaces += 1
            return f"{binding},apart"
        odds = {"global": 0.3, "deepbind": 0.2, "nodelete": 0.04, "base": 0.04}
        return ",".join([binding, *(flag for flag in odds if self._choose.chance(odds[flag]))])

    def _path(self, library: Object) -> str:
        """The first two depend on who calls dlopen."""
        self._named.append(library)
        return self._choose.one_of("", "$ORIGIN/", "./") + library.file

    def load(self, library: Object, flags: str) -> Step:
        self._loads += 1
        self.handles[f"h{self._loads}"] = library
        return step(f"load {self._path(library)} {flags} h{self._loads}")

    def change(self) -> list[Step]:
        """For the main program's top level, so that no code is unloaded while it runs."""
        roll = self._choose.random()
        if self.handles and roll < 0.15:
            loaded = closure_of(list(self.handles.values()))
            library = self._choose.choice([each for each in loaded if not each.is_real])
            return [self.load(library, "lazy,noload,global")]
        if self.handles and roll < 0.45:
            return self._unload()
        if roll < 0.55:
            library = self._choose.choice(self._pool.stand_ins + self._pool.interposers)
            return [self.load(library, self.flags())]
        return self._load_and_use(self._choose.choice(self._cast))

    def _unload(self) -> list[Step]:
        """Often the same library or another comes in its place, or at another address."""
        handle = self._choose.one_of(*self.handles)
        library = self.handles.pop(handle)
        steps = [step(f"unload {handle}"), *self._choose.maybe(0.4, step("fill_gaps"))]
        if self._choose.chance(0.7):
            steps += self._load_and_use(self._choose.one_of(library, library, *self._cast))
        return steps

    def _load_and_use(self, library: Object) -> list[Step]:
        steps = [self.load(library, self.flags())]
        brought = {each.provides for each in library.closure()}
        # What it lacks comes before it or, which only lazy binding allows, after it.
        for family in library.calls:
            if family not in brought and self._choose.chance(0.9):
                provider = self._choose.choice(of_family(self._pool.stand_ins, family))
                steps.insert(self._choose.one_of(0, len(steps)), self.load(provider, "lazy,global"))
        if self._choose.chance(0.15):
            steps = [step("thread 256", steps)]
        if library.mode:
            steps.append(step(f"in {library.name}", self._calls.any(library)))
        return steps

    def visit(self) -> Step:
        guest = self._choose.choice(self._cast)
        return step(f"visit {self._path(guest)} {self.flags()}", self._calls.any(guest))

    def visit_racer(self, is_deep: bool = False) -> Step:
        """How a stand-in binds its own calls would depend on which racers hold it just then."""
        racer = self._choose.choice(self._pool.racers)
        flags = self._choose.one_of("lazy", "now") + ",deepbind" * is_deep
        return step(f"visit {self._path(racer)} {flags}", self._calls.silent(racer, may_bind=False))
