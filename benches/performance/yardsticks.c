/* What the row-major scan needs beside it to be timed fairly. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* One plain read of memory, which the compiler turns into vector loads. */
uint64_t read_all(const uint64_t *words, size_t bytes) {
    uint64_t seen = 0;
    for (size_t i = 0; i < bytes / sizeof *words; i++) seen ^= words[i];
    return seen;
}

enum { ROWS = 32, ROW_BYTES = 128, SHIFTS = 31 };

/* Turns an open-iris code and mask to all 31 shifts. A column is half a byte. */
void turn(const uint8_t probe[ROWS][ROW_BYTES], uint8_t turned[SHIFTS][ROWS][ROW_BYTES]) {
    for (int row = 0; row < ROWS; row++) {
        uint8_t even[ROW_BYTES + 17], odd[ROW_BYTES + 16];
        memcpy(even, probe[row] + ROW_BYTES - 8, 8);
        memcpy(even + 8, probe[row], ROW_BYTES);
        memcpy(even + 8 + ROW_BYTES, probe[row], 9);
        for (int i = 0; i < ROW_BYTES + 16; i++) odd[i] = (uint8_t)(even[i] << 4 | even[i + 1] >> 4);
        for (int shift = 0; shift < SHIFTS; shift++) {
            const int column = SHIFTS - shift;
            memcpy(turned[shift][row], (column % 2 ? odd : even) + column / 2, ROW_BYTES);
        }
    }
}
