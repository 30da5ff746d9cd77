"""Writes the program of a seed: how it starts, its scenes, its constructors, and how it ends."""

from call_steps import EXECS, CallSteps
from chooser import Chooser
from loading_steps import LoadingSteps
from objects import Object
from pool import Pool
from program import Program, Step, step
from scenes import Scenes, on_small_stack


def _spare_known_limit(block: list[Step]) -> None:
    """Once a process has had an object built with -fno-plt, a wrapped function's address need not
    be the one that dlsym and dladdr know. Its objects must still agree among themselves."""
    for each in block:
        if each.words.startswith("address_"):
            each.words = each.words.replace(" loader", " keep")
        for inner in each.blocks:
            _spare_known_limit(inner)


class Generator:
    def __init__(self, seed: int, pool: Pool) -> None:
        self._choose = Chooser(seed)
        self._pool = pool
        self._host = self._choose.choice(pool.hosts)
        self._calls = CallSteps(self._choose, self._host)
        self._loading = LoadingSteps(self._choose, pool, self._calls)
        self._scenes = Scenes(self._choose, self._calls, self._loading)

    def program(self) -> Program:
        main = self._opening()
        for _ in range(self._choose.randint(3, 8)):
            if self._choose.chance(0.3):
                main += self._loading.change()
            else:
                main.append(self._scenes.of_anyone())
        main += self._ending()
        cues = [cue for actor in self._loading.objects() for cue in self._cues(actor)]
        if any(each.mode.startswith("no-plt") for each in self._loading.objects()):
            _spare_known_limit(main)
        others = self._pool.interposers * 3 + self._pool.stand_ins
        variables = {"LD_BIND_NOW": "1", "LD_BIND_NOT": "1",
                     "LD_AUDIT": f"./{self._pool.auditor.file}"}
        return Program(
            host=self._host,
            script=[step(f"main {self._host.name}", main), *cues],
            objects=self._loading.objects(),
            preloads_ahead=self._choose.some(others, 0.015),
            preloads_behind=self._choose.some(others, 0.015),
            probe_comes_first=self._choose.chance(0.5),
            variables=dict(self._choose.some(variables.items(), 0.03)),
            launcher=self._choose.maybe(0.04, "ld.so"))

    def _opening(self) -> list[Step]:
        """Mostly starts the recording, so that the rest runs under it."""
        if self._choose.chance(0.004):
            waits = step("repeat 40 0", [step("semaphore")])
            return [waits, step("compute 105"), step("measure", [waits])]
        if self._choose.chance(0.15):
            return []
        steps = self._choose.maybe(0.1, self._calls.change())
        actor = self._host
        if not self._calls.starts(actor):
            candidates = filter(Object.is_complete, self._pool.actors + self._pool.racers)
            actor = self._choose.choice([each for each in candidates if self._calls.starts(each)])
            steps.append(self._loading.load(actor, self._loading.flags(may_be_apart=False)))
        starts = self._calls.starts(actor)
        setting = self._choose.one_of(
            starts, starts, starts, starts, [step("measure", starts)], [on_small_stack(starts)],
            self._scenes.storm(actor, starts), [step("doomed", [step("cancel_self"), *starts])])
        return [*steps, step(f"in {actor.name}", setting)]

    def _ending(self) -> list[Step]:
        end = [self._calls.end()]
        if self._choose.chance(0.05):
            return [step("background", self._calls.silent(self._host)), *end]
        actor = self._loading.anyone()
        # Which of libgomp's threads would be the last, and run the destructors, is chance.
        has_workers = any(each.is_real for each in self._loading.objects())
        steps = self._choose.maybe(0.2, step("at_exit", self._calls.any(actor)))
        steps += self._choose.one_of(
            [], [], end, end, [step("thread 256", end)], self._calls.during(actor, *end),
            [step("handler same_stack", end, [step("raise")])], [self._calls.run(EXECS, "self")],
            end if has_workers else [step("pthread_exit")])
        return [step(f"in {actor.name}", steps)]

    def _cues(self, actor: Object) -> list[Step]:
        """What its constructor and destructor do."""
        if not actor.mode or actor in self._pool.racers:
            return []
        loaded = self._choose.maybe(0.1, *self._calls.starts(actor))
        loaded += self._choose.maybe(0.3, *self._calls.any(actor))
        loaded += self._choose.maybe(0.05, step("unwind"))
        loaded += self._choose.maybe(0.03, step("fork fork", self._calls.any(actor)))
        loaded += self._choose.maybe(0.005, self._calls.end())
        if self._choose.chance(0.1):
            loaded.append(self._loading.visit_racer())
        # A thread that binds lazily might wait for the loader, which waits for the constructor.
        if actor.binds_now and self._choose.chance(0.3):
            loaded.append(step("thread 256", self._calls.silent(actor, may_bind=False)))
        cues = {"loaded": loaded, "unloaded": self._choose.maybe(0.3, *self._calls.any(actor))}
        return [step(f"{verb} {actor.name}", block) for verb, block in cues.items() if block]
