# shellcheck shell=bash disable=SC2154
# Checks of what users install, outside the checkout.

check_archive() {
    local project=$PWD archive
    archive=$(CARGO_TERM_QUIET=true PATH=$PATH:$tools/cargo-c/bin scripts/release | tail -n 1)
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cd "$scratch" || return
    tar -xzf "$archive" --strip-components=1
    export PKG_CONFIG_PATH=$PWD/lib/pkgconfig LD_LIBRARY_PATH=$PWD/lib

    "$project/scripts/abi" lib/libwolfgate.so
    [[ $(objdump -p lib/libwolfgate.so) == *SONAME*libwolfgate.so.0$'\n'* && ! -e lib/libwolfgate.a ]]
    grep -q '^rusqlite ' THIRD-PARTY-LICENSES
    echo "library: $(stat -Lc %s lib/libwolfgate.so) bytes, $(objdump -T lib/libwolfgate.so | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)"

    local flags
    read -ra flags < <(pkg-config --cflags --libs wolfgate)
    cc c-examples/verify.c "${flags[@]}" -o verify
    ./verify | expect_verified "$(native_kernel)"
    bin/wolfgate check people.db
    cc "$project/tests/c/host_sqlite.c" "${flags[@]}" -lsqlite3 -o host
    ./host

    cmake -S c-examples -B build -DCMAKE_PREFIX_PATH="$PWD" -DCMAKE_CXX_FLAGS="-Wall -Wextra -Werror" > /dev/null
    cmake --build build > /dev/null
    env -u LD_LIBRARY_PATH build/verify_cpp | diff - <(
        printf '%s\n' "person-7: accepted" "person-8: denied" "identified as person-7 among 50"
        echo 'unknown subject: no subject has the id "nobody"'
    )
}

check_installs() {
    local project=$PWD
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
    cargo package -q --locked --no-verify --allow-dirty
    tar -xzf target/package/wolfgate-*.crate -C "$scratch"
    cd "$scratch" || return
    # The dependencies are built already, and the demo needs little optimising.
    local install=(cargo install -q --locked --debug --target-dir "$project/target/installs")
    install+=(--config profile.dev.package.wolfgate.opt-level=1 --config profile.dev.package.wolfgate.debug=false)
    mkdir -p "$project/target/installs"
    cp -an "$project/target/debug" "$project/target/installs"
    "${install[@]}" --root from-package --path wolfgate-*
    "${install[@]}" --root from-git --git "file://$project" wolfgate
    for root in from-package from-git; do
        $root/bin/wolfgate demo | tee demo
        grep -q 'adaptive (default)' demo
    done
}
