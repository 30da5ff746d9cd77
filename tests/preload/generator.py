"""Writes the program of a seed. Whatever it does must not depend on timing, without a preload."""

import random
from collections.abc import Callable

from call_steps import CallSteps
from pool import Object, Pool
from program import Program, Step, step

ENDS = ["exit 0", "exit 3", "_exit 0", "_exit 4", "_Exit 0", "quick_exit 0", "exit_group 5", "abort 0",
        "trap 0", "signal 9", "signal 15", "signal 11"]
EXECS = ["execve", "execv", "execvp", "execvpe", "execl", "execle", "execlp"]
SPAWNS = ["posix_spawn", "posix_spawnp"]
CHANGES = ["mask 12", "mask 13", "mask 17", "close_input", "close_others", "use_up_descriptors",
           "limit_file_size", "clear_environment", "fill_gaps"]
# The comparison puts a shell script without "#!" in the pool. Only some functions run that.
OTHER_FILES = ["./bare-script", "./missing", "missing", "/dev/null"]

Scene = Callable[[Object, int], list[Step]]


class Generator:
    def __init__(self, seed: int, pool: Pool) -> None:
        self.random = random.Random(seed)
        self.calls = CallSteps(self.random)
        self.pool = pool
        self.host = self.random.choice(pool.hosts)
        self.cast = self.random.sample(pool.actors, 3)
        self.objects = self.host.closure()
        self.handles: list[tuple[str, Object]] = []
        self.handle_count = 0
        self.namespaces = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def program(self) -> Program:
        preloads = [self.random.choice(self.pool.interposers + self.pool.providers[:9])
                    for _ in range(self.random.choice([0, 0, 0, 0, 1, 2]))]
        main = self.opening()
        for _ in range(self.random.randint(3, 8)):
            main += self.change_libraries() if self.chance(0.3) else self.scene_of_anyone()
        main += self.ending()
        cues = [cue for actor in list(dict.fromkeys(self.objects)) for cue in self.cues(actor)]
        variables = {name: "1" for name in ("LD_BIND_NOW", "LD_BIND_NOT") if self.chance(0.03)}
        ahead = self.random.randint(0, len(preloads))
        return Program(self.host, [step(f"main {self.host.name}", main), *cues],
                       list(dict.fromkeys(self.objects + preloads)), preloads[:ahead],
                       preloads[ahead:], variables, self.chance(0.5))

    def opening(self) -> list[Step]:
        """Mostly starts the recording, so that the rest runs under it."""
        roll = self.random.random()
        if roll < 0.004:
            waits = [step("repeat 40 0", [step("semaphore")])]
            return [*waits, step("compute 105"), step("measure", waits)]
        if roll < 0.15:
            return []
        steps = [step(self.random.choice(CHANGES))] if self.chance(0.08) else []
        actor = self.host
        if not self.calls.starts(actor):
            actor = self.random.choice([each for each in self.pool.actors + self.pool.racers
                                        if self.calls.starts(each) and Pool.is_complete(each)])
            steps += self.load(actor, self.flags(may_be_apart=False))
        starts = self.calls.starts(actor)
        setting = self.random.choice([
            starts, starts, starts, starts, [step("measure", starts)], self.small_thread(starts),
            self.storm_around(actor, starts), [step("doomed", [step("cancel_self"), *starts])],
        ])
        return [*steps, step(f"in {actor.name}", setting)]

    def ending(self) -> list[Step]:
        actor = self.anyone()
        end = [step(f"end {self.random.choice(ENDS)}")]
        last = [step("at_exit", self.calls.any(actor))] if self.chance(0.2) else []
        last += self.random.choice([
            [], [], end, end, [step("thread 256", end)], self.during(actor, end),
            [step("handler same_stack", end, [step("raise")])], [self.run(EXECS, "self")],
            # Which of libgomp's threads would be the last, and run the destructors, is chance.
            end if any(each.is_real for each in self.objects) else [step("pthread_exit")],
        ])
        if self.chance(0.05):
            return [step("background", self.calls.silent(self.host)), *end]
        return [step(f"in {actor.name}", last)]

    def cues(self, actor: Object) -> list[Step]:
        """What its constructor and destructor do."""
        if not actor.mode or actor in self.pool.racers:
            return []
        loaded = self.calls.starts(actor) if self.chance(0.1) else []
        loaded += self.calls.any(actor) if self.chance(0.3) else []
        loaded += self.visit_racer() if self.chance(0.1) else []
        # A thread that binds lazily might wait for the loader, which waits for the constructor.
        if actor.binds_now and self.chance(0.3):
            loaded.append(step("thread 256", self.calls.silent(actor, nested=False)))
        unloaded = self.calls.any(actor) if self.chance(0.3) else []
        return [step(f"{verb} {actor.name}", block)
                for verb, block in (("loaded", loaded), ("unloaded", unloaded)) if block]

    # Libraries

    def flags(self, may_be_apart: bool = True) -> str:
        flags = [self.random.choice(["lazy", "lazy", "now"])]
        if may_be_apart and self.namespaces < 2 and self.chance(0.12):
            self.namespaces += 1
            return f"{flags[0]},apart"
        odds = {"global": 0.3, "deepbind": 0.2, "nodelete": 0.04, "base": 0.04}
        return ",".join(flags + [flag for flag, odd in odds.items() if self.chance(odd)])

    def path(self, library: Object) -> str:
        """The first two depend on who calls dlopen."""
        self.objects += library.closure()
        return self.random.choice(["", "$ORIGIN/", "./"]) + library.file

    def load(self, library: Object, flags: str) -> list[Step]:
        self.handle_count += 1
        handle = f"h{self.handle_count}"
        self.handles.append((handle, library))
        return [step(f"load {self.path(library)} {flags} {handle}")]

    def change_libraries(self) -> list[Step]:
        """By the host alone, so that no code is unloaded while it runs."""
        roll = self.random.random()
        if self.handles and roll < 0.15:
            return self.load(self.random.choice(self.random.choice(self.handles)[1].closure()[:1] + [
                each for each in self.objects if each.provides and not each.is_real]), "lazy,noload,global")
        if self.handles and roll < 0.45:
            handle, library = self.handles.pop(self.random.randrange(len(self.handles)))
            steps = [step(f"unload {handle}")] + [step("fill_gaps")] * self.chance(0.4)
            if self.chance(0.7):
                steps += self.load_and_use(library if self.chance(0.6) else self.random.choice(self.cast))
            return steps
        if roll < 0.55:
            return self.load(self.random.choice(self.pool.providers[:9] + self.pool.interposers), self.flags())
        return self.load_and_use(self.random.choice(self.cast))

    def load_and_use(self, library: Object) -> list[Step]:
        steps = self.load(library, self.flags())
        brought = {each.provides for each in library.closure()}
        # What it lacks comes before it or, which only lazy binding allows, after it.
        for family in library.calls:
            if family not in brought and self.chance(0.9):
                provider = self.random.choice([each for each in self.pool.providers[:9] if each.provides == family])
                steps.insert(self.random.choice([0, len(steps)]), *self.load(provider, "lazy,global"))
        if self.chance(0.15):
            steps = [step("thread 256", steps)]
        return steps + ([step(f"in {library.name}", self.calls.any(library))] if library.mode else [])

    def visit_racer(self, quietly: bool = False) -> list[Step]:
        racer = self.random.choice(self.pool.racers)
        flags = self.random.choice(["lazy", "now", "lazy,deepbind"])
        block = self.calls.silent(racer) if quietly else self.calls.any(racer)
        return [step(f"visit {self.path(racer)} {flags}", block)]

    # Scenes

    def anyone(self) -> Object:
        loaded = [self.host, *(library for _, library in self.handles)]
        return self.random.choice([each for library in loaded for each in library.closure() if each.mode])

    def scene_of_anyone(self, depth: int = 0) -> list[Step]:
        actor = self.anyone()
        return [step(f"in {actor.name}", self.scene(actor, depth))]

    def scene(self, actor: Object, depth: int) -> list[Step]:
        weights: dict[Scene, float] = {self.plain: 6, self.questions: 3}
        if depth < 2:
            weights |= {self.repeated: 1.5, self.measured: 3, self.threaded: 2, self.nested: 2,
                        self.escape: 3, self.interrupted: 2, self.raced: 0.7, self.child: 1.5,
                        self.visit: 1, self.changed: 0.4}
        return self.random.choices(list(weights), list(weights.values()))[0](actor, depth + 1)

    def plain(self, actor: Object, _: int) -> list[Step]:
        return self.calls.any(actor)

    def questions(self, actor: Object, _: int) -> list[Step]:
        """An error of the loader's must wait through the calls."""
        failure = [step("load libmissing.so lazy h0")] * self.chance(0.2)
        question = self.calls.question(actor, [handle for handle, _ in self.handles])
        return [question, *failure, *self.calls.silent(actor), step("dlerror")]

    def changed(self, _: Object, __: int) -> list[Step]:
        return [step(self.random.choice(CHANGES))]

    def visit(self, _: Object, __: int) -> list[Step]:
        guest = self.random.choice(self.cast)
        return [step(f"visit {self.path(guest)} {self.flags()}", self.calls.any(guest))]

    def repeated(self, actor: Object, _: int) -> list[Step]:
        """Long enough for a snapshot, or quick enough to count as a tight loop."""
        return [step(self.random.choice(["repeat 300 0", "repeat 30 20000"]), self.calls.silent(actor))]

    def measured(self, actor: Object, depth: int) -> list[Step]:
        """Mostly after a first time, as lazy binding takes more stack than any wrapper."""
        call = self.calls.silent(actor)[:1]
        others = [self.calls.any(actor)[:1], self.visit_racer(), [self.run(EXECS + SPAWNS, "./missing")]]
        block = self.random.choice([call, call, call, [step("repeat 30 20000", call)], *others])
        pause = [step("sleep 55")] * self.chance(0.01)
        return [*(block if self.chance(0.7) else []), *pause, step("measure", block)]

    def small_thread(self, block: list[Step]) -> list[Step]:
        return [step("thread 16", [step("pad 3000", block)])]

    def threaded(self, actor: Object, depth: int) -> list[Step]:
        return self.random.choice([
            self.small_thread(self.calls.silent(actor)), [step("condition")], [step("dead_owner")],
            [step(f"thread {self.random.choice([256, 8192])}", self.scene(actor, depth))],
        ])

    def during(self, actor: Object, cue: list[Step]) -> list[Step]:
        return [step("during", cue, [self.calls.stand_in(actor)])]

    def nested(self, actor: Object, depth: int) -> list[Step]:
        """Steps in the midst of a call. A runtime's own locks and state allow fewer."""
        if "openmp" in actor.calls and self.chance(0.5):
            other = self.anyone()
            return [step("region", [step(f"in {other.name}", self.calls.any(other))])]
        return self.during(actor, self.scene_of_anyone(depth))

    def escape(self, actor: Object, _: int) -> list[Step]:
        """Leaves a call other than by its return, and goes on."""
        ways = [
            step("landing", self.during(actor, [step("jump")])),
            step("doomed", self.during(actor, [step("pthread_exit")])),
            step("doomed", self.during(actor, [step("cancel_self"), step("test_cancel")])),
            step("doomed", [step("cancel_self"), *self.calls.reentrant(actor), step("test_cancel")]),
            step("cancel", [step(f"block {self.random.choice(['semaphore', 'read'])}")]),
            step(f"coroutine {self.random.choice(['resume', 'migrate', 'abandon'])}",
                 self.during(actor, [step("yield")]), self.calls.silent(actor)),
        ]
        ways += [step("try", self.during(actor, [step("throw")]))] * (4 * actor.throws)
        return [self.random.choice(ways), *self.calls.any(actor)]

    def storm_around(self, actor: Object, block: list[Step], jumps: bool = False) -> list[Step]:
        """Neither the handler nor steps that it jumps out of may bind lazily, so they run before."""
        handler = self.calls.reentrant(actor)
        storm = step(f"storm {self.random.choice([10, 25, 60])}", block)
        return [*handler, *(block if jumps else []),
                step("handler same_stack", handler + [step("jump")] * jumps, [storm]), step("signals")]

    def interrupted(self, actor: Object, _: int) -> list[Step]:
        if self.chance(0.4):
            return self.storm_around(actor, self.calls.reentrant(actor), self.chance(0.5))
        stack = self.random.choice(["own_stack", "same_stack"])
        handler = self.calls.reentrant(actor) + [step("jump")] * self.chance(0.4)
        return [step(f"handler {stack}", handler, [step("landing", self.during(actor, [step("raise")]))]),
                step("signals")]

    def raced(self, actor: Object, _: int) -> list[Step]:
        second = self.random.choice([
            self.visit_racer(quietly=True), [step("repeat 30 0", self.calls.reentrant(actor))],
            [step("fork fork", [step("close"), step("mutex")])],
        ])
        return [step("race", [step("repeat 2 0", self.visit_racer(quietly=True))], [step("repeat 2 0", second)])]

    def run(self, functions: list[str], file: str) -> Step:
        blocks = [self.calls.starts(self.host) + self.calls.any(self.host)] if file == "self" else []
        return step(f"run {self.random.choice(functions)} {file}", *blocks)

    def child(self, actor: Object, depth: int) -> list[Step]:
        file = self.random.choice(["self", "self", "./bare-script", *OTHER_FILES])
        last = self.random.choice([[], [step(f"end {self.random.choice(ENDS)}")], [self.run(EXECS, file)]])
        return [self.random.choice([
            step("fork fork", self.scene(actor, depth) + last),
            step("fork fork", self.calls.starts(actor) + self.calls.any(actor) + last),
            step(f"fork {self.random.choice(['_Fork', 'clone'])}", self.calls.reentrant(actor) + last),
            step("vfork", [*self.calls.reentrant(actor), self.run(EXECS, file), step("end _exit 0")]),
            self.run(SPAWNS, file),
        ])]
