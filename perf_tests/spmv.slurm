#!/usr/bin/env bash
#SBATCH --job-name=nonzero-spmv
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --exclusive
#SBATCH --time=00:30:00
# Runs nonzero-bench on one node, and writes spmv-JOB.json and .svg to the current folder.
#   sbatch --gpus=1 perf_tests/spmv.slurm      for a CUDA build
#   sbatch perf_tests/spmv.slurm my.mtx        arguments replace the finite-element set
#   sbatch perf_tests/spmv.slurm --mesh-set bracket.msh [OPTIONS]
# The last runs the four mesh problems; examples/mesh/bracket.geo says how to make that file.
# NONZERO_BENCH names the program if it is not in build/.
set -euo pipefail
bench=${NONZERO_BENCH:-build/perf_tests/nonzero-bench}
name=spmv-${SLURM_JOB_ID:-local}
if [ "${1:-}" = --mesh-set ]; then
  mesh=${2:?--mesh-set needs a Gmsh file}
  set -- "${@:3}" "poisson-p1:$mesh:2" "poisson-p2:$mesh:1" "elasticity-p1:$mesh:1" "elasticity-p2:$mesh:0"
fi
[ $# != 0 ] || set -- --values general poisson7:200 hex27:140 elasticity-hex:70 cloud:160 elasticity-cloud:80

export OMP_PROC_BIND=${OMP_PROC_BIND:-spread} OMP_PLACES=${OMP_PLACES:-cores}
"$bench" spmv --json "$name.json" --plot "$name.svg" "$@"
