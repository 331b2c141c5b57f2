#!/usr/bin/env bash
# The steps of action.yml that are more than a line. They change nothing of the job that calls the Action.
#   action.sh digest         prints a name for the sources, to cache their build under
#   action.sh build FOLDER   builds crdgate into the folder
#   action.sh download FOLDER   unpacks a released crdgate into the folder; exit status 3 if there is none to take
#   action.sh contents FOLDER   prints a name for what a folder holds
set -euo pipefail
caller=$PWD
cd "$(dirname "$0")/.."

fail() {
  echo "crdgate: $1" >&2
  exit "${2:-2}"
}

get() {
  if [[ $1 == *://* ]]; then
    curl --fail --silent --show-error --location --retry 3 --output "$2" "$1"
  else
    (cd "$caller" && cp "$1" "$2")
  fi
}

# Takes the archive that CRDGATE_ARCHIVE names, or else that of the tag CRDGATE_TAG among CRDGATE_RELEASES.
download() {
  local archive=${CRDGATE_ARCHIVE:-} wanted=${CRDGATE_CHECKSUM:-} os arch name found
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  if [[ -n $archive ]]; then
    [[ -n $wanted ]] || fail "the input archive needs the input checksum, as in the release's checksums.txt"
    get "$archive" "$scratch/archive" || fail "cannot get the archive"
  else
    [[ ${CRDGATE_TAG:-} == v[0-9]* ]] || exit 3
    os=$(tr '[:upper:]' '[:lower:]' <<<"${RUNNER_OS/macOS/darwin}")
    arch=$(tr '[:upper:]' '[:lower:]' <<<"${RUNNER_ARCH/X64/amd64}")
    name=crdgate_${CRDGATE_TAG}_${os}_$arch.tar.gz
    get "$CRDGATE_RELEASES/$CRDGATE_TAG/$name" "$scratch/archive" || fail "no $name is to be had, so it is built" 3
    if [[ -z $wanted ]]; then
      get "$CRDGATE_RELEASES/$CRDGATE_TAG/checksums.txt" "$scratch/sums" || fail "$name has no checksum, so it is built" 3
      wanted=$(awk -v name="$name" '$2 == name { print $1 }' "$scratch/sums")
    fi
  fi
  if command -v sha256sum >/dev/null; then
    found=$(sha256sum <"$scratch/archive")
  else
    found=$(shasum -a 256 <"$scratch/archive")
  fi
  wanted=$(tr '[:upper:]' '[:lower:]' <<<"${wanted#sha256:}")
  [[ ${found%% *} == "$wanted" ]] || fail "the archive has the SHA-256 ${found%% *}, and should have ${wanted:-a listed one}"
  mkdir -p "$1"
  tar -xzf - -C "$1" --strip-components 1 <"$scratch/archive"
}

case ${1:-} in
digest)
  # git is on every runner, where sha256sum is not.
  find go.mod go.sum cmd internal markers -type f | LC_ALL=C sort | while read -r file; do
    echo "$file"
    cat "$file"
  done | git hash-object --stdin
  ;;
download)
  download "$2"
  ;;
contents)
  cd "$2"
  find . -type f | LC_ALL=C sort | git hash-object --stdin-paths --no-filters | git hash-object --stdin
  ;;
build)
  # GitHub's runners keep several releases of Go in their tool cache. Any from 1.21 on fetches the one that go.mod names.
  go=$(command -v go || find "${RUNNER_TOOL_CACHE:-.}/go" -maxdepth 4 -path '*/bin/go' 2>/dev/null | sort | tail -n 1 || true)
  if [[ -z $go ]]; then
    fail "this runner has no Go to build with; add actions/setup-go before this step"
  fi
  # Private caches, so that the job's own do not grow by the Kubernetes libraries.
  scratch=$(mktemp -d)
  trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
  env -u GOROOT -u GOOS -u GOARCH GOTOOLCHAIN=auto GOFLAGS= GOWORK=off CGO_ENABLED=0 \
    GOMODCACHE="$scratch/modules" GOCACHE="$scratch/build" \
    "$go" build -trimpath -buildvcs=false -o "$2/" ./cmd/crdgate
  ;;
*)
  echo "usage: action.sh digest | download FOLDER | build FOLDER | contents FOLDER" >&2
  exit 2
  ;;
esac
