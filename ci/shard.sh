#!/usr/bin/env bash
# Run shard INDEX of COUNT into FOLDER/INDEX. All shards of one regression take the same SEED.
# usage: ci/shard.sh FOLDER INDEX COUNT SEED [nightly-regress] [VARIABLE=value...]
set -euo pipefail
folder=$(realpath -m "${1:?the folder for results}")
index=${2:?the number of this shard} count=${3:?the number of shards} seed=${4:?the seed}
shift 4
cd "$(dirname "$0")/.."
make .DEFAULT_GOAL=regress "$@" SHARD="$index/$count" SEED="$seed" RESULTS="$folder/$index"
