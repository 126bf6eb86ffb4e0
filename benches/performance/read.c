/* One plain read of memory, which the compiler turns into vector loads. */
#include <stddef.h>
#include <stdint.h>

uint64_t read_all(const uint64_t *words, size_t bytes) {
    uint64_t seen = 0;
    for (size_t i = 0; i < bytes / sizeof *words; i++) seen ^= words[i];
    return seen;
}
