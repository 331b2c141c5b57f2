#!/usr/bin/env bash
# Installs kube-apiserver, etcd and Helm from conda-forge, and prints the folder for KUBEBUILDER_ASSETS.
# usage: hack/install-test-servers.sh [KUBERNETES_VERSION]
set -euo pipefail

version=${1:-1.34}
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/crdgate/servers-$version

if [[ ! -x $prefix/bin/kube-apiserver || ! -x $prefix/bin/etcd || ! -x $prefix/bin/helm ]]; then
  command -v micromamba >/dev/null || { echo "$0: micromamba is needed, and is not on PATH" >&2; exit 1; }
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "kubernetes-server=$version" etcd "kubernetes-helm=4" >&2
fi
echo "$prefix/bin"
