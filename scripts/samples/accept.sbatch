#!/usr/bin/env bash
#SBATCH --job-name=xchg-accept
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=32
#SBATCH --exclusive
#SBATCH --time=00:30:00
#
# From the top of the source tree, on a file system that the nodes share:
#
#   sbatch scripts/samples/accept.sbatch --save-baseline    once, on the machine in a known good state
#   sbatch scripts/samples/accept.sbatch                    after each change
#
# With xchg installed, no source tree is needed: replace scripts/accept by xchg_accept.
set -euo pipefail

# Load the site's compiler and MPI modules here. `srun --mpi=list` names the PMI plugins; if
# the default is not the library's, add one, such as --mpi=pmix.
export MPICC=${MPICC:-mpicc}
export MPIEXEC='srun --cpu-bind=cores --kill-on-bad-exit'

cd "$SLURM_SUBMIT_DIR"
scripts/accept --baseline "results/local/baseline-$SLURM_JOB_NUM_NODES-nodes.csv" "$@"
