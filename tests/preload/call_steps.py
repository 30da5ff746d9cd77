"""Chooses single calls for an actor to make, by what their place in a program allows."""

import random

import calls
from pool import Object
from program import Step, step

# A signal handler may make these, and may jump out of them.
REENTRANT = ["close", "bad_write", "bad_open", "mutex", "rwlock", "spin_lock", "bad_deadline"]
# These print nothing, leave nothing behind and need little stack.
SILENT = [*REENTRANT, "read", "semaphore", "barrier"]
NOISY = ["open", "write", "printf", "fprintf", "printf_chk", "vfprintf", "puts", "fflush", "fopen"]
LOOKS = ["signals", "descriptors", "relro", "dlerror"]
ADDRESSES = ["read", "close", "printf", "fclose", "pthread_mutex_lock", "pthread_cond_wait"]
PROBED = [*ADDRESSES, "MPI_Init", "MPI_Send", "MPI_Send_c", "mpi_send_", "shmem_init", "_exit",
          "shmem_putmem", "ucp_worker_create", "GOMP_parallel", "GOMP_barrier", "posix_spawn",
          "execve", "dlopen", "dlclose", "dlsym", "no_such_symbol"]
VERSIONS = ["GLIBC_2.2.5", "GLIBC_2.3.2", "STAND_IN_1", "STAND_IN_2", "GOMP_4.0"]


class CallSteps:
    def __init__(self, chooser: random.Random) -> None:
        self.random = chooser

    def _styled(self, choices: list[calls.Call]) -> Step:
        style = self.random.choice(["direct", "direct", "tail", "pointer"])
        return step(f"{self.random.choice(choices).name} {style}")

    def starts(self, actor: Object) -> list[Step]:
        return [self._styled(calls.STARTS[each]) for each in actor.calls if each in calls.STARTS]

    def stand_in(self, actor: Object, nested: bool = True) -> Step:
        """A call that a stand-in answers, if the actor makes any."""
        if not actor.calls:
            return step(self.random.choice(["close", "bad_write", "mutex"]))
        family = self.random.choice(actor.calls)
        roll = self.random.random()
        if family == "openmp":
            return step("GOMP_barrier")
        if roll < 0.1:
            return self._styled((calls.STARTS if roll < 0.07 else calls.FINISHES)[family])
        if roll < 0.2 and nested:
            return self._styled(calls.BINDINGS) if family == "mpi" else step("shmem_double_atomic_swap")
        # A call of a function that is missing ends the program, so that is kept rare.
        lacking = {name for each in actor.closure() for name in each.hidden if roll < 0.95}
        return self._styled([call for call in calls.WORK[family] if call.name not in lacking])

    def _either(self, actor: Object, of_libc: list[str], nested: bool = True) -> Step:
        if self.random.random() < 0.6:
            return self.stand_in(actor, nested)
        return step(self.random.choice(of_libc))

    def reentrant(self, actor: Object) -> list[Step]:
        return [self._either(actor, REENTRANT) for _ in range(self.random.randint(1, 3))]

    def silent(self, actor: Object, nested: bool = True) -> list[Step]:
        return [self._either(actor, SILENT, nested) for _ in range(self.random.randint(1, 3))]

    def any(self, actor: Object) -> list[Step]:
        return [self._any(actor) for _ in range(self.random.randint(1, 4))]

    def _any(self, actor: Object) -> Step:
        roll = self.random.random()
        if roll < 0.15:
            return step(self.random.choice(LOOKS))
        if roll < 0.35 and "openmp" in actor.calls:
            return step(self.random.choice(["team 1", "team 2", "team 3", "loop"]))
        return self._either(actor, SILENT + NOISY)

    def question(self, actor: Object, handles: list[str]) -> Step:
        """About a symbol. Under -fno-plt a wrapped function's address is known to differ."""
        roll = self.random.random()
        handle = self.random.choice(["default", "next", *handles])
        functions = [call.name for each in actor.calls if each in calls.WORK for call in calls.called(each)]
        if roll < 0.7 and actor.mode in ("addresses", "fixed"):
            return step("address_" + self.random.choice(ADDRESSES + functions[::4]))
        if roll < 0.3:
            name = self.random.choice(calls.defined(self.random.choice(list(calls.WORK)))).name
            return step(f"call_found {name} {handle}")
        version = f" {self.random.choice(VERSIONS)}" if roll > 0.85 else ""
        return step(f"dlsym {self.random.choice(PROBED)} {handle}{version}")
