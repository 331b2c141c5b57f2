#!/usr/bin/env bash
# Fails if a generated file differs from what hack/update-codegen.sh would write.
set -euo pipefail
cd "$(dirname "$0")/.."

fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
hack/update-codegen.sh "$fresh"

generated=(
  internal/apiserver/typedpatch/builtin-schema.yaml
  internal/deploy/flux/kinds/crds.yaml
  testdata/example/crds
  docs/rules.md
)
status=0
for path in "${generated[@]}"; do
  diff -ru "$path" "$fresh/$path" || status=1
done
if ((status)); then
  echo "generated files are out of date: run make generate" >&2
fi
exit "$status"
