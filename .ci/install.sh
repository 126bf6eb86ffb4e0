# shellcheck shell=bash
# The tools that the checks need, kept between runs.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/wolfgate-ci

install_tools() {
    local packages=(
        build-essential cmake pkg-config valgrind abigail-tools libsqlite3-dev openmpi-bin libopenmpi-dev python3-venv
        qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-mingw-w64-x86-64-win32 wine wine64
    )
    if ! dpkg -s "${packages[@]}" > /dev/null 2>&1; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${packages[@]}" > /dev/null
    fi
    # The oldest Rust that is supported, which is also the one with a library for Arm.
    [[ -x $tools/cross/bin/cargo ]] || micromamba create -qy -p "$tools/cross" -c conda-forge \
        rust=1.94.0 rust-src=1.94.0 rust-std-aarch64-unknown-linux-gnu=1.94.0
    [[ -x $tools/cargo-c/bin/cargo-cinstall ]] || micromamba create -qy -p "$tools/cargo-c" -c conda-forge cargo-c
    if [[ ! -x $tools/python/bin/mypy ]]; then
        python3 -m venv "$tools/python"
        "$tools/python/bin/pip" install -q numpy ruff mypy
    fi
    cargo fetch -q --locked
}
