// The packets of a scene under one projection, as a tree of rectangles. A tile or a bundle of rays walks the tree to
// find its own triangles, so there are no bins to fill, however large or thin the triangles are.
#ifndef PASS_H
#define PASS_H

#include "projection.h"

enum {
    TILE = 64,
    TILE_PIXELS = TILE * TILE,
    BRANCHES = 16,
    MAX_DEPTH = 8,
};

typedef struct {
    float left, top, right, bottom;
    float nearest; // the greatest key within
} patch;

// Sixteen patches. One that holds nothing has `left` above `right`.
typedef struct {
    _Alignas(64) float left[BRANCHES];
    float top[BRANCHES], right[BRANCHES], bottom[BRANCHES], nearest[BRANCHES];
} node;

typedef struct {
    const packet_list *list;
    projection projection;
    int cull;
    bool casters_only;
    const affine *extrusion; // for shadow volumes: where the far corners of their triangles go
    patch window;            // what can be seen, and as `nearest` the least key that can
    double slack;            // how far outside a triangle's image a hit can lie
    // Set by build_pass. Branch b of levels[0][n] is packet 16 n + b; of levels[k][n], it is levels[k - 1][16 n + b].
    node *levels[MAX_DEPTH];
    int top;
} pass;

// A shadow volume's triangle has, in place of an id, its weight above a bit for each corner that is far.
enum { FAR_BITS = 3 };

// A pass that draws `width` x `height` pixels, of keys above `far_key`.
pass raster_pass(const packet_list *list, projection through, int width, int height, float far_key);
bool build_pass(job *work, arena *owner, pass *self);

// The pass's projection of an instance's vertices, and in a shadow volume also that of its far corners.
static inline void place_projection(const pass *self, const instance *owner, projection ends[2]) {
    ends[0] = projection_after(&self->projection, &owner->placement);
    if (self->extrusion) {
        affine far = affine_after(self->extrusion, &owner->placement);
        ends[1] = projection_after(&self->projection, &far);
    }
}

static inline float lesser(float a, float b) { return a < b ? a : b; }
static inline float greater(float a, float b) { return a > b ? a : b; }

static inline patch patch_union(patch a, patch b) {
    return (patch){lesser(a.left, b.left), lesser(a.top, b.top), greater(a.right, b.right), greater(a.bottom, b.bottom),
                   greater(a.nearest, b.nearest)};
}

static inline patch branch_of(const node *parent, int branch) {
    return (patch){parent->left[branch], parent->top[branch], parent->right[branch], parent->bottom[branch],
                   parent->nearest[branch]};
}

static inline void set_branch(node *parent, int branch, patch bounds) {
    parent->left[branch] = bounds.left;
    parent->top[branch] = bounds.top;
    parent->right[branch] = bounds.right;
    parent->bottom[branch] = bounds.bottom;
    parent->nearest[branch] = bounds.nearest;
}

static inline int tile_count(int width, int height) { return divide_up(width, TILE) * divide_up(height, TILE); }

#endif
