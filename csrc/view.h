// A camera on a scene, and what is kept of its passes.
#ifndef VIEW_H
#define VIEW_H

#include "pass.h"

enum { NO_SLOT = -1 };

// A tile is 16 x 16 cells of 4 x 4 pixels, both row by row, so that a vector holds neighbours.
enum { CELL = 4, CELL_PIXELS = CELL * CELL, CELLS_ACROSS = TILE / CELL, TILE_CELLS = TILE_PIXELS / CELL_PIXELS };

// The column of each pixel in each cell of a strip, and the row of each in each strip.
extern const float CELL_COLUMNS[CELLS_ACROSS][CELL_PIXELS], CELL_ROWS[CELLS_ACROSS][CELL_PIXELS];

typedef struct {
    _Alignas(64) float key[TILE_PIXELS];
    int32_t slot[TILE_PIXELS];
} tile_buffer;

// Of a tile's covered pixels. With none, `least` is the greater, and the tile's buffer holds nothing.
typedef struct {
    float least, greatest;
} key_range;

struct ps_view {
    const ps_scene *scene;
    lens lens;
    bool shared;
    int tile_count;
    pass pass;
    bool has_pass;
    tile_buffer *tiles; // null while each tile is drawn only to be shaded
    key_range *keys;
    struct light *lights[PS_MAX_LIGHTS], *truth;
    arena memory;
};

bool build_camera_pass(job *work, ps_view *view);
// Draws and keeps every tile, for the techniques that start from what the camera sees.
bool keep_camera_pass(job *work, ps_view *view);

static inline bool is_covered(const ps_view *view, int tile) {
    return view->keys[tile].least <= view->keys[tile].greatest;
}

#endif
