#!/usr/bin/env bash
# The steps of action.yml that are more than a line. They change nothing of the job that calls the Action.
#   action.sh digest         prints a name for the sources, to cache their build under
#   action.sh build FOLDER   builds crdgate into the folder
#   action.sh contents FOLDER   prints a name for what a folder holds
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
digest)
  # git is on every runner, where sha256sum is not.
  find go.mod go.sum cmd internal markers -type f | LC_ALL=C sort | while read -r file; do
    echo "$file"
    cat "$file"
  done | git hash-object --stdin
  ;;
contents)
  cd "$2"
  find . -type f | LC_ALL=C sort | git hash-object --stdin-paths --no-filters | git hash-object --stdin
  ;;
build)
  # GitHub's runners keep several releases of Go in their tool cache. Any from 1.21 on fetches the one that go.mod names.
  go=$(command -v go || find "${RUNNER_TOOL_CACHE:-.}/go" -maxdepth 4 -path '*/bin/go' 2>/dev/null | sort | tail -n 1 || true)
  if [[ -z $go ]]; then
    echo "crdgate: this runner has no Go to build with; add actions/setup-go before this step" >&2
    exit 2
  fi
  # Private caches, so that the job's own do not grow by the Kubernetes libraries.
  scratch=$(mktemp -d)
  trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
  env -u GOROOT -u GOOS -u GOARCH GOTOOLCHAIN=auto GOFLAGS= GOWORK=off CGO_ENABLED=0 \
    GOMODCACHE="$scratch/modules" GOCACHE="$scratch/build" \
    "$go" build -trimpath -buildvcs=false -o "$2/" ./cmd/crdgate
  ;;
*)
  echo "usage: action.sh digest | build FOLDER | contents FOLDER" >&2
  exit 2
  ;;
esac
