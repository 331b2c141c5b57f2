#!/usr/bin/env bash
# Installs kube-apiserver, etcd and Helm, and prints the folder for KUBEBUILDER_ASSETS.
# Up to 1.34 the server is that release, from conda-forge. For a later one it is built from the
# Kubernetes module in go.mod, and emulates the release unless it is the module's own.
# usage: hack/install-test-servers.sh [KUBERNETES_VERSION]
set -euo pipefail

newest_packaged=34
version=${1:-1.$newest_packaged}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/crdgate

fail() {
  echo "$0: $1" >&2
  exit 1
}

install_packaged() {
  local prefix=$cache/servers-$1
  if [[ -x $prefix/bin/kube-apiserver && -x $prefix/bin/etcd && -x $prefix/bin/helm ]]; then
    return
  fi
  command -v micromamba >/dev/null || fail "micromamba is needed, and is not on PATH"
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "kubernetes-server=$1" etcd "kubernetes-helm=4" >&2
}

# Helm 3 is the judge of client-side apply.
install_helm3() {
  local prefix=$cache/helm-3
  if [[ ! -x $prefix/bin/helm ]]; then
    command -v micromamba >/dev/null || fail "micromamba is needed, and is not on PATH"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "kubernetes-helm=3" >&2
  fi
  ln -sf "$prefix/bin/helm" "$cache/servers-$1/bin/helm3"
}

# The server is upstream's own program, so nothing of crdgate is linked into its judge.
build_from_module() {
  local bin=$cache/servers-$1/bin module server
  cd "$(dirname "$0")/.."
  module=$(go list -m -f '{{.Version}}' k8s.io/kubernetes)
  ((minor <= $(cut -d. -f2 <<<"$module"))) || fail "$1 is newer than the Kubernetes module in go.mod, $module"
  server=$cache/kube-apiserver-$module
  if [[ ! -x $server ]]; then
    go build -o "$server.$$" -ldflags "-s -w -X k8s.io/component-base/version.gitVersion=$module" \
      k8s.io/kubernetes/cmd/kube-apiserver
    mv "$server.$$" "$server"
  fi
  install_packaged "1.$newest_packaged"
  mkdir -p "$bin"
  ln -sf "$cache/servers-1.$newest_packaged"/bin/{etcd,helm} "$bin"
  printf '#!/usr/bin/env bash\nexec %q --emulated-version=%s "$@"\n' "$server" "$1" >"$bin/kube-apiserver"
  chmod +x "$bin/kube-apiserver"
}

[[ $version =~ ^1\.([0-9]+)(\.[0-9]+)?$ ]] || fail "\"$version\" is not a Kubernetes version, such as 1.34"
minor=${BASH_REMATCH[1]}
if ((minor <= newest_packaged)); then
  install_packaged "$version"
else
  version=1.$minor
  build_from_module "$version"
fi
if ((minor == newest_packaged)); then
  install_helm3 "$version"
fi
echo "$cache/servers-$version/bin"
