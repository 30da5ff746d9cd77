"""The functions of the stand-ins, with as many arguments as the standards give them."""

from typing import NamedTuple


class Call(NamedTuple):
    name: str
    arguments: int
    returns: str  # digest, success or nothing


def _calls(returns: str, **arguments: int) -> list[Call]:
    return [Call(name, count, returns) for name, count in arguments.items()]


STARTS = {
    "mpi": _calls("success", MPI_Init=2, MPI_Init_thread=4, mpi_init_=1, mpi_init_f08_=1),
    "shmem": _calls("success", shmem_init_thread=2) + _calls("nothing", shmem_init=0, start_pes=1),
}

FINISHES = {
    "mpi": _calls("success", MPI_Finalize=0, mpi_finalize_=1),
    "shmem": _calls("nothing", shmem_finalize=0, shmem_global_exit=1),
}

WORK = {
    "mpi": _calls(
        "digest",
        MPI_Barrier=1, MPI_Comm_rank=2, MPI_Wait=2, MPI_Test=3, MPI_Iprobe=5, MPI_Bcast=5,
        MPI_Send=6, MPI_Send_c=6, MPI_Allreduce=6, MPI_File_write_at=6, MPI_Recv=7, MPI_Put=8,
        MPI_Alltoallv=9, MPI_Ialltoallv=10, MPI_Sendrecv=12, MPI_Get_accumulate=12, PMPI_Send=6,
        mpi_barrier_=2, mpi_test_=4, mpi_send_=7, mpi_file_open_=7, mpi_recv_f08_=8,
        mpi_file_set_view_=8, mpi_allreduce_f08ts_=7, mpi_sendrecv_=13, mpi_get_accumulate_=13,
    ),
    "shmem": _calls(
        "digest",
        shmem_malloc=1, shmem_test_lock=1, shmem_int_g=2, shmem_ctx_create=2, shmem_int_test=3,
        shmem_int_atomic_fetch_add=3, shmem_int_cswap=4,
    ) + _calls(
        "nothing",
        shmem_barrier_all=0, shmem_quiet=0, shmem_fence=0, shmem_free=1, shmem_set_lock=1,
        shmem_int_p=3, shmem_int_wait_until=3, shmem_putmem=4, shmem_ctx_getmem=5,
        shmem_int_iput=6, shmem_broadcast64=8, shmem_int_sum_to_all=8,
    ),
}

# mpi_stand_in.c defines these.
BINDINGS = _calls("digest", mpi_barrier_f08_=2, mpi_bcast_=6)
HAND_WRITTEN = [*(call.name for call in BINDINGS), "shmem_double_atomic_swap"]

# What an older library lacks.
OPTIONAL: dict[str, list[str]] = {
    "mpi": ["MPI_Send_c", "MPI_Ialltoallv", "mpi_recv_f08_", "mpi_allreduce_f08ts_", "PMPI_Send"],
    "shmem": ["shmem_ctx_create", "shmem_ctx_getmem", "shmem_query_thread", "shmem_int_test"],
    "openmp": [],
}


def defined(family: str) -> list[Call]:
    return STARTS[family] + FINISHES[family] + WORK[family]


def called(family: str) -> list[Call]:
    return defined(family) + (BINDINGS if family == "mpi" else [])


def as_macro(calls: list[Call]) -> str:
    """The compiler's option that gives operands.h its list."""
    return "-DCALLS(X)=" + " ".join("X({},{},{})".format(*call) for call in calls)
