#!/usr/bin/env bash
# Builds an archive of both programs for each platform, with checksums.
# usage: [PLATFORMS="linux/amd64 ..."] [VERSION=v1.2.3] hack/dist.sh [FOLDER]
set -euo pipefail
cd "$(dirname "$0")/.."

out=${1:-dist}
version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo dev)}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$out"

archives=()
for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}; do
  name=crdgate_${version}_${platform/\//_}
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go build -trimpath -o "$scratch/$name/" \
    -ldflags "-s -w -X github.com/cozystack/crdgate/internal/buildinfo.version=$version" ./cmd/...
  cp -R README.md docs "$scratch/$name/"
  tar -czf "$out/$name.tar.gz" -C "$scratch" "$name"
  archives+=("$name.tar.gz")
done

cd "$out"
if command -v sha256sum >/dev/null; then
  sha256sum "${archives[@]}" >checksums.txt
else
  shasum -a 256 "${archives[@]}" >checksums.txt
fi
cat checksums.txt
