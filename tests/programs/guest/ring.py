"""Buffers and pickled objects through mpi4py, on two ranks."""

import os
from array import array

from mpi4py import MPI

world = MPI.COMM_WORLD
peer = 1 - world.rank
mine = array("i", [world.rank + 1] * 5)
theirs = array("i", [0] * 8)
for _ in range(7):
    request = world.Irecv(theirs, source=MPI.ANY_SOURCE)
    world.Ssend(mine, dest=peer)
    request.Wait()
world.Allreduce(MPI.IN_PLACE, mine)
names = world.allgather({"rank": world.rank})
os.write(1, f"rank {world.rank}: {list(theirs)} {list(mine)} {names}\n".encode())
