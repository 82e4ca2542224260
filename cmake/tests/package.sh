#!/usr/bin/env bash
# package.sh installed|fetched BUILD_DIR: builds and runs an outside project against loopcheck.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

consume() {
  local build=$scratch/$1
  shift
  cmake -S "$root/cmake/tests/consumer" -B "$build" -G Ninja "-DEXAMPLES=$root/examples" "$@"
  cmake --build "$build"
  [[ $("$build/background") == 37 ]]
}

# The loop alone has to build with every other dependency out of reach.
alone=(-DCMAKE_DISABLE_FIND_PACKAGE_{fmt,Boost,GTest,rapidcheck,CLI11,nlohmann_json,PkgConfig}"=ON" --no-warn-unused-cli)

if [[ $1 == installed ]]; then
  cmake --install "$2" --prefix "$scratch/prefix" >/dev/null
  (cd "$scratch" && prefix/bin/loopcheck corpus)
  from=("-DCMAKE_PREFIX_PATH=$scratch/prefix")
else
  # A repository of the files as they are now, committed or not.
  mkdir "$scratch/source"
  cp -r "$root"/{CMakeLists.txt,cmake,model,reference,optimized,properties,fuzz,cli,corpus} "$scratch/source"
  git -C "$scratch/source" init -q -b main
  git -C "$scratch/source" add .
  git -C "$scratch/source" -c user.name=test -c user.email=test@example.com commit -q -m snapshot
  from=("-DGIT_URL=file://$scratch/source" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
fi
consume loop "${from[@]}" "${alone[@]}"
consume kit "${from[@]}" -DLOOPCHECK_KIT=ON -DCMAKE_CXX_COMPILER=clang++-19
cd "$scratch"
cp -r "$root/examples/adapters/cases" .
RC_PARAMS="seed=1 max_success=10" kit/suite --gtest_brief=1
kit/command verify --seed 1 --programs 100
kit/command corpus
kit/fuzzer -seed=1 -runs=300 -verbosity=0
