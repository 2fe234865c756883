// The vector types, for the LANES that the including file has defined.
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

typedef float vf __attribute__((vector_size(4 * LANES)));
typedef int32_t vi __attribute__((vector_size(4 * LANES)));
typedef uint32_t vu __attribute__((vector_size(4 * LANES)));
typedef double vd __attribute__((vector_size(4 * LANES))); // HALF of them
typedef int64_t vl __attribute__((vector_size(4 * LANES)));

enum {
    HALF = LANES / 2,
    QUADS = LANES / 4,  // 128-bit pieces of a vector: the rows that it has of a cell
    PARTS = 16 / LANES, // vectors in a cell, a packet or a node
    ALL_LANES = (1 << LANES) - 1,
};
