// Where the pixels of a tile lie: in its buffers, in the picture, and in view space.

// A row of cells.
enum { STRIP_PIXELS = TILE * CELL, STRIP_VECTORS = STRIP_PIXELS / LANES };

typedef struct {
    int x, y, width, height;
} tile_area;

INLINE tile_area area_of(int tile, int width, int height) {
    int across = divide_up(width, TILE), x = tile % across * TILE, y = tile / across * TILE;
    return (tile_area){x, y, least_int(TILE, width - x), least_int(TILE, height - y)};
}

// Within the tile, the columns of any vector of a cell and the rows of one.
INLINE vf cell_columns(size_t cell) { return vf_load(CELL_COLUMNS[cell % CELLS_ACROSS]); }
INLINE vf cell_rows(size_t cell, size_t part) { return vf_load(CELL_ROWS[cell / CELLS_ACROSS] + part * LANES); }
// The same for the vector at `offset` in the tile's buffers.
INLINE vf columns_at(size_t offset) { return cell_columns(offset / CELL_PIXELS); }
INLINE vf rows_at(size_t offset) { return cell_rows(offset / CELL_PIXELS, offset % CELL_PIXELS / LANES); }

// LANES pixels along a row of a buffer of 32-bit values.
INLINE vf load_row(const void *buffer, unsigned column, unsigned row) {
    const float *first =
        (const float *)buffer + (size_t)(row / CELL * STRIP_PIXELS + row % CELL * CELL + column * CELL);
    const float *quads[QUADS];
    for (int quad = 0; quad < QUADS; quad++)
        quads[quad] = first + (size_t)quad * CELL_PIXELS;
    return load_quads(quads);
}

// The rays of a tile, as steps from that of its first pixel.
typedef struct {
    double x, y;
    float first_x, first_y, x_per_column, x_per_row, y_per_row;
    bool perspective;
} tile_rays;

INLINE tile_rays rays_of(const lens *camera, tile_area area) {
    vec3 corner = {area.x, area.y, 0};
    double x = evaluate(camera->ray_x, corner), y = evaluate(camera->ray_y, corner);
    return (tile_rays){x,
                       y,
                       (float)x,
                       (float)y,
                       (float)camera->ray_x.x,
                       (float)camera->ray_x.y,
                       (float)camera->ray_y.y,
                       camera->projection.perspective};
}

typedef struct {
    vf x, y;
} vf2;

INLINE vf2 ray_steps(const tile_rays *rays, unsigned offset) {
    vf column = columns_at(offset), row = rows_at(offset);
    return (vf2){column * rays->x_per_column + row * rays->x_per_row, row * rays->y_per_row};
}

INLINE vf3 point_at(const tile_rays *rays, vf2 steps, vf key) {
    vf x = rays->first_x + steps.x, y = rays->first_y + steps.y;
    if (!rays->perspective)
        return (vf3){x, y, -key};
    vf z = 1 / key;
    return (vf3){x * z, y * z, z};
}

INLINE vm covered_at(const tile_buffer *tile, unsigned offset) {
    return vi_less(vi_all(NO_SLOT), vi_load(tile->slot + offset));
}

// A kept camera pass has left the caches by the time it is read.
INLINE void prefetch_next_strip(const tile_buffer *tile, unsigned offset) {
    prefetch(tile->key + (offset + STRIP_PIXELS) % TILE_PIXELS, 1);
    prefetch(tile->slot + (offset + STRIP_PIXELS) % TILE_PIXELS, 1);
}

// A bit for each branch that meets the rectangle of `bounds`, and comes at least as near as its key.
INLINE unsigned branches_meeting(const node *parent, patch bounds) {
    unsigned bits = 0;
    for (int lane = 0; lane < BRANCHES; lane += LANES)
        bits |= vm_bits(vf_at_most(vf_load(parent->left + lane), vf_all(bounds.right)) &
                        vf_at_most(vf_all(bounds.left), vf_load(parent->right + lane)) &
                        vf_at_most(vf_load(parent->top + lane), vf_all(bounds.bottom)) &
                        vf_at_most(vf_all(bounds.top), vf_load(parent->bottom + lane)) &
                        vf_at_most(vf_all(bounds.nearest), vf_load(parent->nearest + lane)))
                << lane;
    return bits;
}
