"""Chooses single calls for an actor to make, by what their place in a program allows."""

from dataclasses import dataclass

import calls
from chooser import Chooser
from objects import Object
from program import Step, step

# A signal handler may make these, and may jump out of them.
REENTRANT = ["close", "bad_write", "bad_open", "mutex", "rwlock", "spin_lock", "bad_deadline"]
# These print nothing, leave nothing behind and need little stack.
SILENT = [*REENTRANT, "read", "semaphore", "barrier"]
NOISY = ["open", "write", "printf", "fprintf", "printf_chk", "vfprintf", "puts", "fflush", "fopen"]
LOOKS = ["signals", "descriptors", "relro", "objects", "unwind", "dlerror", "floating_point"]
CHANGES = ["mask 12", "mask 13", "mask 17", "close_input", "close_others", "use_up_descriptors",
           "limit_file_size", "clear_environment", "fill_gaps", "trap_floating_point",
           "trace_close", "trace_close"]
ENDS = ["exit 0", "exit 3", "_exit 0", "_exit 4", "_Exit 0", "quick_exit 0", "exit_group 5",
        "abort 0", "trap 0", "signal 9", "signal 15", "signal 11"]
EXECS = ["execve", "execv", "execvp", "execvpe", "execl", "execle", "execlp"]
SPAWNS = ["posix_spawn", "posix_spawnp"]
ADDRESSES = ["read", "close", "printf", "fclose", "pthread_mutex_lock", "pthread_cond_wait"]
PROBED = [*ADDRESSES, "MPI_Init", "MPI_Send", "MPI_Send_c", "mpi_send_", "shmem_init", "_exit",
          "shmem_putmem", "ucp_worker_create", "GOMP_parallel", "GOMP_barrier", "posix_spawn",
          "execve", "dlopen", "dlclose", "dlsym", "no_such_symbol"]
VERSIONS = ["GLIBC_2.2.5", "GLIBC_2.3.2", "STAND_IN_1", "STAND_IN_2", "GOMP_4.0"]


@dataclass
class CallSteps:
    choose: Chooser
    host: Object

    def _styled(self, choices: list[calls.Call]) -> Step:
        style = self.choose.one_of("direct", "direct", "tail", "pointer")
        return step(f"{self.choose.choice(choices).name} {style}")

    def starts(self, actor: Object) -> list[Step]:
        return [self._styled(calls.STARTS[each]) for each in actor.calls if each in calls.STARTS]

    def stand_in(self, actor: Object, may_bind: bool = True) -> Step:
        """A call that a stand-in answers, if the actor makes any. Some bind further functions."""
        if not actor.calls:
            return step(self.choose.one_of("close", "bad_write", "mutex"))
        family = self.choose.choice(actor.calls)
        if family == "openmp":
            return step("GOMP_barrier")
        if self.choose.chance(0.1):
            return self._styled(self.choose.one_of(calls.STARTS, calls.FINISHES)[family])
        if self.choose.chance(0.1) and may_bind:
            is_mpi = family == "mpi"
            return self._styled(calls.BINDINGS) if is_mpi else step("shmem_double_atomic_swap")
        # A call of a function that is missing ends the program, so that is kept rare.
        lacking = {name for each in actor.closure() for name in each.hidden}
        avoided = set() if self.choose.chance(0.3) else lacking
        return self._styled([call for call in calls.WORK[family] if call.name not in avoided])

    def _either(self, actor: Object, of_libc: list[str], may_bind: bool = True) -> Step:
        if self.choose.chance(0.6):
            return self.stand_in(actor, may_bind)
        return step(self.choose.choice(of_libc))

    def reentrant(self, actor: Object) -> list[Step]:
        return [self._either(actor, REENTRANT) for _ in range(self.choose.randint(1, 3))]

    def silent(self, actor: Object, may_bind: bool = True) -> list[Step]:
        return [self._either(actor, SILENT, may_bind) for _ in range(self.choose.randint(1, 3))]

    def any(self, actor: Object) -> list[Step]:
        return [self._any(actor) for _ in range(self.choose.randint(1, 4))]

    def _any(self, actor: Object) -> Step:
        if self.choose.chance(0.15):
            return step(self.choose.choice(LOOKS))
        if self.choose.chance(0.25) and "openmp" in actor.calls:
            return step(self.choose.one_of("team 1", "team 2", "team 3", "loop"))
        return self._either(actor, SILENT + NOISY)

    def during(self, actor: Object, *cue: Step) -> list[Step]:
        return [step("during", list(cue), [self.stand_in(actor)])]

    def change(self) -> Step:
        return step(self.choose.choice(CHANGES))

    def end(self) -> Step:
        return step(f"end {self.choose.choice(ENDS)}")

    def run(self, functions: list[str], file: str) -> Step:
        blocks = [self.starts(self.host) + self.any(self.host)] if file == "self" else []
        return step(f"run {self.choose.choice(functions)} {file}", *blocks)

    def question(self, actor: Object, handles: list[str]) -> Step:
        """About a symbol."""
        handle = self.choose.one_of("default", "next", *handles)
        if actor.mode in ("addresses", "fixed") and self.choose.chance(0.7):
            families = [family for family in actor.calls if family in calls.WORK]
            names = [call.name for family in families for call in calls.called(family)]
            name = self.choose.choice(ADDRESSES + self.choose.some(names, 0.2))
            return step(f"address_{name} loader")
        if self.choose.chance(0.3):
            call = self.choose.choice(calls.defined(self.choose.one_of(*calls.WORK)))
            return step(f"call_found {call.name} {handle}")
        version = self.choose.maybe(0.2, self.choose.choice(VERSIONS))
        return step(" ".join(["dlsym", self.choose.choice(PROBED), handle, *version]))
