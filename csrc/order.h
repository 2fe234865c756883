// Puts things that lie together next to each other.
#ifndef ORDER_H
#define ORDER_H

#include "job.h"

typedef struct {
    float centre[3];
    int32_t index;
} located;

// Sorts the indices along a Morton curve, leaving the centres behind. The order changes the speed of a frame and never
// its bytes.
bool sort_by_place(job *work, located *items, int count);

#endif
