#!/usr/bin/env bash
# Prints the path of helm, from PATH or else from conda-forge. Prints nothing if there is neither.
set -euo pipefail

prefix=$(cd "$(dirname "$0")/.." && pwd)/.tools/helm
PATH=$PATH:$prefix/bin
conda=$(command -v micromamba || command -v mamba || command -v conda || true)
if ! command -v helm && [[ -n $conda ]]; then
  rm -rf "$prefix"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    kubernetes-helm >&2
  command -v helm
fi
