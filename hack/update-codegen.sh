#!/usr/bin/env bash
# Regenerates all generated files, then gates the example's CRDs.
# With an argument, it writes under that folder and leaves the checkout's files alone.
set -euo pipefail
cd "$(dirname "$0")/.."
out=${1:-.}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Runs a command, and replaces the file only if it succeeds.
generate() {
  local file=$out/$1
  shift
  "$@" >"$scratch/output"
  mkdir -p "$(dirname "$file")"
  cat "$scratch/output" >"$file"
}

generate internal/apiserver/typedpatch/builtin-schema.yaml go run ./hack/schemagen
generate internal/deploy/flux/kinds/crds.yaml go tool controller-gen crd:maxDescLen=0 output:stdout \
  paths=github.com/fluxcd/{helm-controller/api/v2,kustomize-controller/api/v1,source-controller/api/v1} \
  paths=github.com/fluxcd/{notification-controller/api/{v1,v1beta3},source-watcher/api/v2/v1beta1} \
  paths=github.com/fluxcd/image-{reflector,automation}-controller/api/v1
go build -o bin/ ./cmd/...

# Into an empty folder, so that the CRD of a removed kind goes too.
bin/crdgate-gen crd paths=./testdata/example/api/... "output:crd:dir=\"$scratch/crds\""
rm -rf "$out/testdata/example/crds"
mkdir -p "$out/testdata/example"
cp -R "$scratch/crds" "$out/testdata/example/crds"

generate docs/rules.md bin/crdgate rules -o markdown

bin/crdgate validate --strict --go-types ./testdata/example/api/... "$out/testdata/example/crds"
