#!/usr/bin/env bash
# Checks the workflow, and through it action.yml, with actionlint from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/crdgate/actionlint-1.7
if [[ ! -x $prefix/bin/actionlint || ! -x $prefix/bin/shellcheck ]]; then
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge actionlint=1.7 shellcheck
fi
export PATH=$prefix/bin:$PATH
actionlint
shellcheck .ci/run hack/*.sh
