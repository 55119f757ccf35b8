"""Usage: mpi4py_workloads.py collectives|fft

The workloads of scripts/compare-preload. Rank 0 prints each rank's checksum of its results.
"""
import sys
import zlib

import numpy
from mpi4py import MPI

comm = MPI.COMM_WORLD
generator = numpy.random.default_rng(comm.rank)


def run_collectives():
    """Yields the results of buffer and pickle collectives, with blocks of 8 B to 256 KiB."""
    for count in (1, 32, 1024, 32768):
        send, recv = generator.random((2, comm.size * count))
        counts = [count] * comm.size
        for _ in range(200):
            send += 1
            comm.Alltoall(send, recv)
            yield recv
            comm.Allgather(send[:count], recv)
            yield recv
            comm.Alltoallv([send, counts], [recv, counts])
            yield recv
            comm.Allgatherv(send[:count], [recv, counts])
            yield recv
            yield numpy.array(comm.allgather(send[0]))


def run_fft():
    """Yields forward and backward transforms of a 32x32x32 grid."""
    from mpi4py_fft import PFFT, newDistArray

    # A measured plan could differ between launches, and with it the rounding.
    transform = PFFT(comm, (32, 32, 32), dtype=complex, planner_effort="FFTW_ESTIMATE")
    grid = newDistArray(transform, False)
    grid[:] = generator.random(grid.shape)
    for _ in range(300):
        spectrum = transform.forward(grid)
        yield spectrum
        grid = transform.backward(spectrum)
        yield grid


checksum = 0
for result in {"collectives": run_collectives, "fft": run_fft}[sys.argv[1]]():
    checksum = zlib.adler32(result, checksum)
checksums = comm.gather(checksum)
if comm.rank == 0:
    print("checksums", *checksums)
