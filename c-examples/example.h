/* What the examples share: an error check, and a stand-in for your camera and encoder. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdio.h>
#include <stdlib.h>
#include <wolfgate.h>

static inline void check(wolfgate_status status) {
    if (status != WOLFGATE_OK) {
        fprintf(stderr, "%s: %s\n", wolfgate_status_text(status), wolfgate_last_error());
        exit(EXIT_FAILURE);
    }
}

/* Daugman's shape: 8 rows of 128 columns of 2 bits, tried at 7 shifts each way. */
static const wolfgate_geometry EYE_GEOMETRY = {8, 128, 2, 7};
enum { EYE_BYTES = 256 };

typedef struct {
    uint8_t code[EYE_BYTES], mask[EYE_BYTES];
} eye;

static inline uint8_t random_byte(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    uint64_t mixed = (*state ^ *state >> 29) * 0xbf58476d1ce4e5b9u;
    return (uint8_t)(mixed >> 56);
}

/* A made-up capture: the person's own random bits, with one in eight flipped and a quarter masked. */
static inline wolfgate_template capture(eye *into, unsigned person, unsigned attempt) {
    uint64_t iris = person, noise = (uint64_t)(attempt + 1) << 32 | person;
    for (int i = 0; i < EYE_BYTES; i++) {
        uint8_t flipped = 0xff, masked = 0xff;
        for (int draw = 0; draw < 3; draw++) flipped &= random_byte(&noise);
        for (int draw = 0; draw < 2; draw++) masked &= random_byte(&noise);
        into->code[i] = random_byte(&iris) ^ flipped;
        into->mask[i] = (uint8_t)~masked;
    }
    wolfgate_template item = {into->code, into->mask, EYE_BYTES};
    return item;
}

/* The id of a made-up person. It lasts until the next call. */
static inline const char *id_of(unsigned person) {
    static char id[32];
    snprintf(id, sizeof id, "person-%u", person);
    return id;
}

/* Enrols the first capture of each person from `first` up to `end`. */
static inline void enroll_people(wolfgate_db *db, unsigned first, unsigned end) {
    for (unsigned person = first; person < end; person++) {
        eye seen;
        wolfgate_template item = capture(&seen, person, 0);
        check(wolfgate_db_enroll(db, id_of(person), &item, 0));
    }
}

#endif
