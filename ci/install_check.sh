#!/usr/bin/env bash
# Do what a newcomer does, from the last commit, under a path with a space and with no zoo:
# clone and `make smoke`; install the wheel; install from the git URL.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d "${TMPDIR:-/tmp}/dovela check.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git clone --quiet "$checkout" clone
make -C clone smoke wheel "$@"

for source in clone/build/dist/*.whl "git+file://${checkout// /%20}"; do
  python3 -m venv --clear user
  user/bin/python -m pip install --quiet --constraint clone/requirements.txt "$source"
  user/bin/dovela regress --tier smoke --bench "${BENCH:-*}"
  digits=clone/models/dovela/zoo/digits
  user/bin/dovela run "$digits/model.tflite" "$digits/inputs.npy" --config small -o outputs.npy
  cmp outputs.npy "$digits/expected.npy"
done
