name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    container:
      image: node:24-bookworm
      options: --init
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: ci/test release
      - run: ci/package
      - name: Check that the tag is this version
        run: test "$(build/release/bin/loopcheck --version)" = "loopcheck ${GITHUB_REF_NAME#v}"
      - run: apt-get install -y -qq gh
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md build/package/*
        env:
          GH_TOKEN: ${{ github.token }}
