#!/usr/bin/env bash
#SBATCH --job-name=nonzero-multinode
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=00:30:00
# Runs the product and CG with one GPU a rank, and writes spmv-JOB.json and solve-JOB.json to the current folder.
#   sbatch --nodes=8 perf_tests/multinode.slurm [PROBLEM...]
# Give as many tasks as GPUs a node. NONZERO_BENCH names the program if it is not in build/, and SLURM_MPI_TYPE
# the way that srun starts MPI if that is not pmix.
set -euo pipefail
bench=${NONZERO_BENCH:-build/perf_tests/nonzero-bench}
[ $# != 0 ] || set -- poisson7:400 hex27:280 elasticity-hex:140

launch() { srun --mpi="${SLURM_MPI_TYPE:-pmix}" "$bench" "$@" --kokkos-map-device-id-by=mpi_rank; }
launch spmv --json "spmv-$SLURM_JOB_ID.json" "$@"
launch solve --json "solve-$SLURM_JOB_ID.json" --preconditioner jacobi "$@"
