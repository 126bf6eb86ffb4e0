# shellcheck shell=bash disable=SC2154
# Checks under emulators and sanitisers. They show that the answers are right, and nothing of speed.

use_cross_toolchain() {
    export PATH=$tools/cross/bin:$PATH CARGO_TARGET_DIR=$PWD/target/cross
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}

check_aarch64() {
    use_cross_toolchain
    local target=aarch64-unknown-linux-gnu qemu="qemu-aarch64 -L /usr/aarch64-linux-gnu"
    local build=(-q --locked --profile quick --lib --no-default-features --target "$target")
    local built=$CARGO_TARGET_DIR/$target/quick
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
    export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=$qemu
    # One of the three asserts that the kernel is NEON.
    cargo test "${build[@]}" kernel:: | tee "$scratch/tests"
    grep -q '^test result: ok. 3 passed' "$scratch/tests"
    cargo build "${build[@]}"
    aarch64-linux-gnu-gcc -std=c99 -Wall -Wextra -Werror -Iinclude c-examples/verify.c -L"$built" -lwolfgate -o "$scratch/verify"
    $qemu -E LD_LIBRARY_PATH="$built" "$scratch/verify" "$scratch/people.db" | expect_verified neon
}

check_windows() {
    use_cross_toolchain
    local stage
    stage=$(CARGO_TERM_QUIET=true PROFILE=quick scripts/release-windows)
    cp "$stage/bin/wolfgate.dll" "$scratch"
    # Linking through the .def file alone is what MSVC users do.
    x86_64-w64-mingw32-dlltool -d "$stage/lib/wolfgate.def" -l "$scratch/wolfgate.lib"
    x86_64-w64-mingw32-gcc -std=c99 -Wall -Wextra -Werror -I"$stage/include" tests/c/windows.c "$scratch/wolfgate.lib" -o "$scratch/verify.exe"
    x86_64-w64-mingw32-gcc -shared tests/c/wine_random.c -ladvapi32 -o "$scratch/bcryptprimitives.dll"
    cd "$scratch" || return
    export WINEPREFIX=$tools/wine WINEDEBUG=-all LC_ALL=C.UTF-8
    wine verify.exe < /dev/null | tr -d '\r' | expect_verified "$(native_kernel)"
    wineserver -k || true
    [[ -s "Mũrang’a-名.db" ]]
}

check_address_sanitizer() {
    use_cross_toolchain
    local target=x86_64-unknown-linux-gnu
    local built=$CARGO_TARGET_DIR/$target/quick
    RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zsanitizer=address -Zexternal-clangrt" \
        cargo build -q --locked --profile quick --lib --no-default-features --target $target
    nm -D "$built/libwolfgate.so" | grep -c __asan_report_load > /dev/null
    for example in verify wolf scores kiosk; do
        gcc -g -fsanitize=address -Iinclude "c-examples/$example.c" -L"$built" -lwolfgate -o "$scratch/$example"
        (cd "$scratch" && LD_LIBRARY_PATH=$built "./$example" > /dev/null && rm -f ./*.db)
    done
}

# Reads the output of c-examples/verify.c.
expect_verified() {
    local output
    output=$(cat)
    echo "$output"
    [[ $output == "kernel: $1"*"among 50: accepted"*"stranger as person-7: denied"* ]]
}

native_kernel() {
    if grep -q avx512_vpopcntdq /proc/cpuinfo; then echo avx512; else echo avx2; fi
}
