#!/usr/bin/env bash
# Prints a folder that holds etcd, kube-apiserver, kubectl and any Kubernetes programs that the
# arguments name. They come from $KUBEBUILDER_ASSETS or PATH, else from conda-forge, else from their
# official releases.
set -euo pipefail

kubernetes_version=1.34.3
etcd_version=3.6.4
kubernetes_releases=${KUBERNETES_RELEASES:-https://dl.k8s.io/release}
etcd_releases=${ETCD_RELEASES:-https://github.com/etcd-io/etcd/releases/download}
programs=(etcd kube-apiserver kubectl "$@")
tools=$(cd "$(dirname "$0")/.." && pwd)/.tools

# Prints the folder and exits, if it has every program.
finish_with() {
  for program in "${programs[@]}"; do
    [[ -x $1/$program ]] || return 0
  done
  realpath "$1"
  exit 0
}

fetch() {
  curl --fail --silent --show-error --location --retry 3 "$@"
}

# Arguments: URL, expected SHA-256, file to write.
fetch_verified() {
  fetch --output "$3.part" "$1"
  echo "$2  $3.part" | sha256sum --check --quiet >&2
  mv "$3.part" "$3"
}

if [[ -n ${KUBEBUILDER_ASSETS:-} ]]; then
  finish_with "$KUBEBUILDER_ASSETS"
fi

rm -rf "$tools/path"
mkdir -p "$tools/path"
for program in "${programs[@]}"; do
  if found=$(PATH=${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$PATH command -v "$program"); then
    ln -s "$(realpath -s "$found")" "$tools/path/$program"
  fi
done
finish_with "$tools/path"
finish_with "$tools/conda/bin"
finish_with "$tools/release"

conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if [[ -n $conda ]]; then
  echo "Installing Kubernetes ${kubernetes_version%.*} from conda-forge" >&2
  rm -rf "$tools/conda"
  "$conda" create --yes --quiet --prefix "$tools/conda" --override-channels --channel conda-forge \
    "kubernetes-server=${kubernetes_version%.*}" "kubernetes-client=${kubernetes_version%.*}" etcd >&2 &&
    finish_with "$tools/conda/bin"
fi

echo "Downloading Kubernetes $kubernetes_version and etcd $etcd_version" >&2
architecture=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
mkdir -p "$tools/release"
for program in kube-apiserver kubectl "$@"; do
  url=$kubernetes_releases/v$kubernetes_version/bin/linux/$architecture/$program
  checksum=$(fetch "$url.sha256")
  fetch_verified "$url" "$checksum" "$tools/release/$program"
  chmod +x "$tools/release/$program"
done
etcd=etcd-v$etcd_version-linux-$architecture
checksum=$(fetch "$etcd_releases/v$etcd_version/SHA256SUMS" | awk -v name="$etcd.tar.gz" '$2 == name {print $1}')
fetch_verified "$etcd_releases/v$etcd_version/$etcd.tar.gz" "$checksum" "$tools/etcd.tar.gz"
tar -xzf "$tools/etcd.tar.gz" -C "$tools/release" --strip-components=1 "$etcd/etcd"
rm "$tools/etcd.tar.gz"
finish_with "$tools/release"
exit 1
