"""solver.py SECONDS: an iterative program for mpi4py, which opens its MPI library privately."""
import sys
import time
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
progress = array("d", [0])
start = time.monotonic()
with open(f"solver.{world.rank}.out", "w", buffering=1) as log:
    while progress[0] < float(sys.argv[1]):
        value = 0.5
        for _ in range(30000):
            value = 3.7 * value * (1 - value)
        print(value, file=log)
        progress[0] = time.monotonic() - start
        world.Allreduce(MPI.IN_PLACE, progress, MPI.MAX)
if world.rank == 0:
    print("result", value)
