name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      # The shards share a seed, so that together they make one run.
      - run: ci/verify --seed "$GITHUB_RUN_ID" --programs 100000000 --shard ${{ matrix.shard }}/4
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: reproducers-verify-${{ matrix.shard }}
          path: loopcheck-failures

  current-libraries:
    runs-on: ubuntu-latest
    container: debian:testing
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ci/test release

  properties:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ci/verify --programs 1 && cmake --build --preset release --target properties_tests
      - run: RC_PARAMS="seed=$GITHUB_RUN_ID max_success=20000" build/release/properties/properties_tests

  conform:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        node: [20, 26]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - run: ci/verify --programs 1
      - run: build/release/bin/loopcheck conform --engine node --time 900
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: reproducers-node-${{ matrix.node }}
          path: loopcheck-failures

  fuzz:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --cap-add SYS_PTRACE
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        target: [differential, parser, loop]
    steps:
      - uses: actions/checkout@v4
      # Each night starts from the inputs that the last one kept.
      - uses: actions/cache@v4
        with:
          path: build/fuzz/work/${{ matrix.target }}/inputs
          key: fuzz-${{ matrix.target }}-${{ github.run_id }}
          restore-keys: fuzz-${{ matrix.target }}-
      - run: ci/fuzz ${{ matrix.target }} 1800
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: reproducers-fuzz-${{ matrix.target }}
          path: loopcheck-failures
