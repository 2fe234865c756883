// Turns bytes into arguments. Any bytes will do, and most give a scene worth drawing.
#ifndef CHOICES_H
#define CHOICES_H

#include "pyshadow.h"

typedef struct {
    const uint8_t *bytes;
    size_t count;   // once they are used up, `state` supplies more
    uint64_t state; // of a random number generator
    bool wild;      // whether a choice may break its bounds, as NaN, a huge number or an invalid enum
} choices;

// Never wild: for the sizes of the caller's own arrays.
int choose_below(choices *from, int limit);
bool one_in(choices *from, int odds);
int choose_int(choices *from, int low, int high);
// On a coarse grid, so that edges, planes and lights often coincide.
double choose_real(choices *from, double low, double high);
ps_vec3 choose_point(choices *from, double reach);
ps_vec3 choose_direction(choices *from);
void choose_bytes(choices *from, void *bytes, size_t count);
// Choices that cost one byte of `from` however many are made.
choices generated(choices *from);

#endif
