# shellcheck shell=bash
# Sourced by the scripts beside it. Moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build_packages=(g++ cmake ninja-build pkg-config libfmt-dev libcli11-dev nlohmann-json3-dev
  libboost-dev libboost-filesystem-dev libgtest-dev librapidcheck-dev
  libuv1-dev libasio-dev libev-dev libevent-dev libglib2.0-dev)

# Installs those of the Debian packages that are missing.
need_packages() {
  local missing=() package sudo=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing missing packages: ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

need_clang() {
  need_packages clang-19 libclang-rt-19-dev llvm-19
}

# Debian's own Node is 18, which the rules do not cover, so this is only a last resort.
need_node() {
  command -v node >/dev/null || need_packages nodejs
}

need_npm_packages() {
  need_node
  command -v npm >/dev/null || need_packages npm
  [[ node_modules/.package-lock.json -nt package-lock.json ]] ||
    npm ci --silent --no-audit --no-fund --no-update-notifier
}

# build PRESET [TARGET...]: prints nothing but progress on a terminal, or what went wrong.
build() {
  local preset=$1 output
  shift
  need_packages "${build_packages[@]}"
  [[ $preset == release || $preset == bench ]] || need_clang
  echo "Building $preset" >&2
  output=$(cmake --preset "$preset" 2>&1) || { echo "$output" >&2 && return 1; }
  local command=(cmake --build --preset "$preset" --parallel "$(nproc)" --target "${@:-all}")
  if [[ -t 2 ]]; then
    "${command[@]}" >&2
  else
    output=$("${command[@]}" 2>&1) || { echo "$output" >&2 && return 1; }
  fi
}
