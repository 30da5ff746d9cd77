"""The situations in which an actor makes its calls. Without a preload, none depends on timing."""

from collections.abc import Callable
from dataclasses import dataclass

from call_steps import ADDRESSES, EXECS, SPAWNS, CallSteps
from chooser import Chooser
from loading_steps import LoadingSteps
from objects import Object
from pool import BARE_SCRIPT
from program import Step, step

DEEPEST = 2


def on_small_stack(block: list[Step]) -> Step:
    return step("thread 16", [step("pad 3000", block)])


@dataclass
class Scenes:
    choose: Chooser
    calls: CallSteps
    loading: LoadingSteps
    _depth: int = 0

    def of_anyone(self) -> Step:
        actor = self.loading.anyone()
        return step(f"in {actor.name}", self._scene(actor))

    def _scene(self, actor: Object) -> list[Step]:
        weights: dict[Callable[[Object], list[Step]], float] = {self.calls.any: 6, self._asking: 3}
        if self._depth < DEEPEST:
            weights |= {
                self._repeated: 1.5, self._measured: 3, self._threaded: 2, self._nested: 2,
                self._escaping: 3, self._interrupted: 2, self._racing: 0.8, self._child: 1.5,
                self._comparing: 1.5,
                lambda _: [self.loading.visit()]: 1, lambda _: [self.calls.change()]: 0.5,
            }
        self._depth += 1
        steps = self.choose.choices(list(weights), list(weights.values()))[0](actor)
        self._depth -= 1
        return steps

    def _asking(self, actor: Object) -> list[Step]:
        """An error of the loader's must wait through the calls. Only some find libprivate.so."""
        library = self.choose.one_of("libmissing.so", "libprivate.so")
        return [self.calls.question(actor, list(self.loading.handles)),
                *self.choose.maybe(0.3, step(f"load {library} lazy h0")),
                *self.calls.silent(actor), step("dlerror")]

    def _comparing(self, actor: Object) -> list[Step]:
        """A function has one address for all objects that are bound to it."""
        name = self.choose.choice(ADDRESSES)
        takers = [each for each in self.loading.actors() if each.mode not in ("plt", "no-plt")]
        first, second = self.choose.choices(takers or [actor], k=2)
        return [step(f"in {first.name}", [step(f"address_{name} keep")]),
                step(f"in {second.name}", [step(f"address_{name} kept"),
                                           self.calls.question(second, [])])]

    def _repeated(self, actor: Object) -> list[Step]:
        """More libraries than a table may hold, a tight loop, or long enough for a snapshot."""
        if self.choose.chance(0.03):
            return [step("repeat 70 0", [self.loading.visit_racer(), step("fill_gaps")])]
        pace = self.choose.one_of("300 0", "30 20000")
        return [step(f"repeat {pace}", self.calls.silent(actor))]

    def _measured(self, actor: Object) -> list[Step]:
        """Mostly after a first time, as lazy binding takes more stack than any wrapper."""
        call = self.calls.silent(actor)[0]
        measured = self.choose.one_of(
            call, call, call, step("repeat 30 20000", [call]), self.calls.any(actor)[0],
            self.loading.visit_racer(), self.calls.run(EXECS + SPAWNS, "./missing"))
        until_snapshot = self.choose.maybe(0.02, step("sleep 55"))
        return [*self.choose.maybe(0.7, measured), *until_snapshot, step("measure", [measured])]

    def _threaded(self, actor: Object) -> list[Step]:
        if self.choose.chance(0.3):
            return [step(f"thread {self.choose.one_of(256, 8192)}", self._scene(actor))]
        small = on_small_stack(self.calls.silent(actor))
        return [self.choose.one_of(small, small, step("condition"), step("dead_owner"))]

    def _nested(self, actor: Object) -> list[Step]:
        """Steps in the midst of a call. A real runtime's region must not be forked or left."""
        if "openmp" in actor.calls and self.choose.chance(0.5):
            other = self.loading.anyone()
            return [step("region", [step(f"in {other.name}", self.calls.any(other))])]
        return self.calls.during(actor, self.of_anyone())

    def _escaping(self, actor: Object) -> list[Step]:
        """Leaves a call other than by its return, and goes on."""
        during = self.calls.during
        doom, last_chance = step("cancel_self"), step("test_cancel")
        way = self.choose.one_of(
            step("landing", during(actor, step("jump"))),
            step("doomed", during(actor, step("pthread_exit"))),
            step("doomed", during(actor, doom, last_chance)),
            step("doomed", [doom, *self.calls.reentrant(actor), last_chance]),
            step("cancel", [step(f"block {self.choose.one_of('semaphore', 'read')}")]),
            step(f"coroutine {self.choose.one_of('resume', 'migrate', 'abandon')}",
                 during(actor, step("yield")), self.calls.silent(actor)),
            *[step("try", during(actor, step("throw")))] * (4 * actor.throws))
        return [way, *self.calls.any(actor)]

    def storm(self, actor: Object, block: list[Step], jumps: bool = False) -> list[Step]:
        """Neither the handler nor steps that it jumps out of may bind lazily, so they run first."""
        handler = self.calls.reentrant(actor) + self.choose.maybe(0.3, step("unwind"))
        storm = step(f"storm {self.choose.one_of(10, 25, 60)}", block)
        return [*handler, *(block if jumps else []),
                step("handler same_stack", handler + [step("jump")] * jumps, [storm]),
                step("signals")]

    def _interrupted(self, actor: Object) -> list[Step]:
        if self.choose.chance(0.4):
            return self.storm(actor, self.calls.reentrant(actor), self.choose.chance(0.5))
        stack = self.choose.one_of("own_stack", "same_stack")
        handler = self.calls.reentrant(actor) + self.choose.maybe(0.4, step("jump"))
        call = step("landing", self.calls.during(actor, step("raise")))
        return [step(f"handler {stack}", handler, [call]), step("signals")]

    def _racing(self, actor: Object) -> list[Step]:
        """Two threads load and unload. Under the loader's lock, the third must not bind lazily."""
        bound = self.calls.reentrant(actor)
        # With unlike scopes, whoever came first would decide how a library binds.
        is_deep = self.choose.chance(0.3)
        third = self.choose.one_of(
            self.loading.visit_racer(is_deep), step("repeat 30 0", bound),
            step("among_objects", [step("repeat 30 0", bound)]),
            step("fork fork", [step("close"), step("mutex")]))
        loads = step("repeat 2 0", [self.loading.visit_racer(is_deep)])
        return [*bound, step("race", [loads], [step("repeat 2 0", [third])])]

    def _child(self, actor: Object) -> list[Step]:
        file = self.choose.one_of("self", "self", BARE_SCRIPT, "./missing", "missing", "/dev/null")
        execute = self.calls.run(EXECS, file)
        last: list[Step] = self.choose.one_of([], [self.calls.end()], [execute])
        if self.choose.chance(0.2):
            return [step("fork fork", self._scene(actor) + last)]
        without_handlers = self.choose.one_of("_Fork", "clone")
        return [self.choose.one_of(
            step("fork fork", self.calls.starts(actor) + self.calls.any(actor) + last),
            step(f"fork {without_handlers}", self.calls.reentrant(actor) + last),
            step("vfork", [*self.calls.reentrant(actor), execute, step("end _exit 0")]),
            self.calls.run(SPAWNS, file))]
