name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: node:24-bookworm
      options: --init --cap-add SYS_PTRACE --security-opt seccomp=unconfined
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: reproducers
          path: loopcheck-failures
          if-no-files-found: ignore
