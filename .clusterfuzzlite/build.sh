#!/usr/bin/env bash
# Builds the fuzz targets into $OUT, with the compiler, flags and engine that ClusterFuzzLite sets.
# shellcheck source=ci/common.sh
source "$(dirname "$0")/../ci/common.sh"

need_packages "${build_packages[@]}" zip
build=${WORK:-build}/clusterfuzzlite
cmake -S . -B "$build" -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=12 \
  -DLOOPCHECK_FUZZERS=ON -DLOOPCHECK_CLI=OFF -DCMAKE_EXE_LINKER_FLAGS="-static-libstdc++ -static-libgcc"
for target in differential parser loop; do
  cmake --build "$build" --parallel "$(nproc)" --target "fuzz_$target"
  cp "$build/fuzz/fuzz_$target" "$OUT"
  zip -qj "$OUT/fuzz_${target}_seed_corpus.zip" "corpus/seeds/$target"/*
done
cp fuzz/parser.dict "$OUT/fuzz_parser.dict"
printf '[libfuzzer]\nmax_len = 3000\nlen_control = 0\n' >"$OUT/fuzz_differential.options"
