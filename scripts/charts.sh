#!/usr/bin/env bash
# Makes the Helm charts from the Kustomize bases, and prints their paths. Usage: charts.sh FOLDER
# There are two, because the addon's kinds exist only once the hub has started.
set -euo pipefail

output=$(realpath -m "${1:?name the folder to write to}")
cd "$(dirname "$0")/.."
kubectl=$(PATH=${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$PATH command -v kubectl) ||
  kubectl=$(scripts/kubernetes-programs.sh)/kubectl
version=$(sed -n 's/^project(berth VERSION \([^ ]*\).*/\1/p' CMakeLists.txt)

# Arguments: name, base, description.
make_chart() {
  local chart=$output/$1
  rm -rf "$chart"
  cp -r packaging/chart "$chart"
  "$kubectl" kustomize "$2" >"$chart/objects.yaml"
  cat >"$chart/Chart.yaml" <<CHART
apiVersion: v2
name: $1
description: $3
version: $version
appVersion: "$version"
kubeVersion: ">=1.30.0-0"
annotations:
  berth.sh/image: $(awk '$1 == "image:" {print $2; exit}' "$chart/objects.yaml")
CHART
  echo "$chart"
}

mkdir -p "$output"
make_chart berth-hub manifests/hub "Berth's hub, which places GPU and TPU jobs across clusters"
make_chart berth-addon templates "Berth's agents and scheduler, for every cluster of a running hub"
