#!/usr/bin/env bash
#SBATCH --job-name=nonzero-spmv
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --exclusive
#SBATCH --time=00:30:00
# Runs nonzero-bench on one node, and writes spmv-JOB.json and .svg to the current folder.
#   sbatch --gpus=1 perf_tests/spmv.slurm      for a CUDA build
#   sbatch perf_tests/spmv.slurm my.mtx        arguments replace the finite-element set
# NONZERO_BENCH names the program if it is not in build/.
set -euo pipefail
bench=${NONZERO_BENCH:-build/perf_tests/nonzero-bench}
name=spmv-${SLURM_JOB_ID:-local}
[ $# != 0 ] || set -- --values general poisson7:200 hex27:140 elasticity-hex:70 cloud:160 elasticity-cloud:80

export OMP_PROC_BIND=${OMP_PROC_BIND:-spread} OMP_PLACES=${OMP_PLACES:-cores}
"$bench" spmv --json "$name.json" --plot "$name.svg" "$@"
