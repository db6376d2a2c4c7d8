#!/usr/bin/env bash
# Runs every formatter check, linter and type checker. Needs a finished build.
set -euo pipefail
cd "$(dirname "$0")/.."

files() {
  git ls-files -z --cached --others --exclude-standard "$@"
}

files '*.cc' '*.h' '*.proto' | xargs -0 clang-format --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck
/usr/bin/python3 -m flake8 e2e packaging
/usr/bin/python3 -m mypy
files '*.cc' | xargs -0 -n 1 -P "$(nproc)" clang-tidy -p build --quiet 2>&1 |
  { grep -v '^[0-9]* warnings\? generated\.$' || true; }
