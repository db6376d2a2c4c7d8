#!/usr/bin/env bash
# Installs whichever Debian 12 packages are missing for building, testing and linting.
set -euo pipefail

packages=(
  ca-certificates ccache clang-format clang-tidy cmake curl flake8 g++ git mold mypy ninja-build
  openssl pkg-config python3 python3-grpcio python3-protobuf python3-pytest shellcheck
  libabsl-dev libbenchmark-dev libcli11-dev libcpprest-dev libcurl4-openssl-dev libfmt-dev
  libgmock-dev libgrpc++-dev libgtest-dev libprotobuf-dev librapidcheck-dev libre2-dev
  libspdlog-dev libssl-dev libyaml-cpp-dev prometheus-cpp-dev protobuf-compiler
  protobuf-compiler-grpc rapidjson-dev
  dpkg-dev make python3-yaml
)

if ! command -v dpkg-query >/dev/null; then
  echo "Not a Debian system: install the equivalents of the packages in $0 yourself." >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
echo "Installing ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
