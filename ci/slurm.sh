#!/usr/bin/env bash
# Submit a regression to Slurm as an array of shards, then a job that merges them, and wait for it.
# The checkout and DOVELA_CACHE must lie on a file system that the nodes share. Choose a partition
# or an account with sbatch's own variables, such as SBATCH_PARTITION.
# usage: [SEED=n] [CPUS=n] ci/slurm.sh COUNT [nightly-regress] [VARIABLE=value...]
set -euo pipefail
count=${1:?the number of shards}
shift
cd "$(dirname "$0")/.."
seed=${SEED:-$((RANDOM * 32768 + RANDOM))}
cpus=${CPUS:-1}

# Nodes often have no network, so everything is fetched here.
make tools
mkdir -p build/slurm
folder=$(mktemp -d "build/slurm/$seed-XXXX")

array=$(sbatch --parsable --job-name=dovela --array="1-$count" --cpus-per-task="$cpus" \
  --output="$folder/shard-%a.log" /dev/stdin "$folder" "$count" "$seed" "$@" \
  JOBS="$cpus" <<'SHARD'
#!/usr/bin/env bash
exec ci/shard.sh "$1" "$SLURM_ARRAY_TASK_ID" "${@:2}"
SHARD
)
echo "Job ${array%;*} runs $count shards with SEED=$seed, in $folder"

status=0
sbatch --wait --job-name=dovela-merge --dependency="afterany:${array%;*}" \
  --output="$folder/merge.log" --wrap="ci/merge.sh $folder" || status=$?
cat "$folder/merge.log"
exit "$status"
