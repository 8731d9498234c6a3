#!/usr/bin/env bash
# Everything that a change must pass. Arguments go to make, as in `ci/test.sh SEED=1`.
set -euo pipefail
cd "$(dirname "$0")/.."
make --keep-going test "$@"
