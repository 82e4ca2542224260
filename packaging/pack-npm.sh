#!/usr/bin/env bash
# pack-npm.sh BUILD_DIR OUT_DIR: makes the npm package from a self-contained build.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
out=$(mkdir -p "$2" && cd "$2" && pwd)

cmake --install "$1" --strip --prefix "$folder" >/dev/null
cp "$(dirname "$0")"/npm/* "$folder"
cd "$folder"
mkdir examples
mv share/loopcheck/{preloads,transforms} examples
mv share/doc/loopcheck/* .
version=$(bin/loopcheck --version)
npm pkg set --no-update-notifier "version=${version#* }" "loopcheck.arch=$(node -p process.arch)"
npm pack --silent --no-update-notifier --pack-destination "$out" >/dev/null
