# shellcheck shell=bash disable=SC2154
# Checks on this machine's own build.

# Runs the tests of the C examples, and fails if that is none.
test_examples() {
    local output
    output=$(cargo test -q --locked --test api --test field example 2>&1) || true
    echo "$output"
    [[ $(grep -c '^test result: ok. [1-9]' <<< "$output") == 2 ]]
}

check_lint() {
    cargo fmt --check
    rustfmt --check --edition 2024 fuzz/fuzz_targets/*.rs
    cargo clippy -q --locked --all-targets -- -D warnings
    "$tools/python/bin/ruff" check -q --no-cache .
    "$tools/python/bin/ruff" format -q --no-cache --check .
    "$tools/python/bin/mypy" --cache-dir target/mypy scripts benches fuzz/seeds.py
}

check_tests() {
    cargo test
}

check_shared_data() {
    cargo test -q --locked --tests -- --ignored --show-output
}

check_valgrind() {
    WOLFGATE_C_RUNNER="valgrind -q --error-exitcode=9 --leak-check=full" test_examples
}

check_shards() {
    cargo test -q --locked --test api --no-run
    mpicc -std=c99 -Wall -Wextra -Werror -Iinclude c-examples/shards.c -Ltarget/debug/deps -lwolfgate -o target/shards
    LD_LIBRARY_PATH=target/debug/deps mpirun --allow-run-as-root --oversubscribe -n 2 \
        --mca btl self,vader --mca oob_tcp_if_include lo target/shards < /dev/null | diff - <(
        echo "a person on the last shard: person-79, among 80"
        echo "a stranger: no match, among 80"
        echo "that person, with the last shard down: error: shard 1 of 2 is missing"
    )
}

check_speed() {
    WOLFGATE_LIBRARY=$(echo target/wolfgate-*-linux-gnu/lib/libwolfgate.so) \
        "$tools/python/bin/python" ../shared/tools/speed.py 3
}
