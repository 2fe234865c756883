// Fills triangles into a tile, cell by cell, with integer edge functions (Pineda 1988).

typedef enum {
    KEYS,    // keep the nearest key
    SLOTS,   // and its triangle
    STENCIL, // add each triangle's weight to `slot` where it lies behind `key`
} fill_mode;

// Regions are the 4 x 4 squares of 16 x 16 pixels whose farthest keys hide what lies behind them.
enum { REGION = 16, REGIONS_ACROSS = TILE / REGION, REGION_COUNT = REGIONS_ACROSS * REGIONS_ACROSS };

typedef struct {
    _Alignas(64) float farthest[REGION_COUNT]; // may lag behind the keys
    float *key;
    int32_t *slot;
    const pass *pass;
    const worker *worker;
    tile_area area;
    fill_mode mode;
    bool is_cleared;
    int cells_since_refresh, packets_drawn;
    const instance *owner;
    projection ends[2]; // of `owner`: its near corners and, in a shadow volume, its far ones
} canvas;

// A packet's triangles as a tile sees them. Pixel (i, j) is inside if c + a i + b j >= 0 for all three edges. With a
// and b under 2^22, c within 2^30 and i and j under 2^7, no sum overflows.
typedef struct {
    _Alignas(64) int32_t a[3][PACKET];
    int32_t b[3][PACKET], c[3][PACKET];
    int32_t left[PACKET], top[PACKET], right[PACKET], bottom[PACKET];
    int32_t slot[PACKET], orientation[PACKET];
    float plane[PLANE_KINDS][3][PACKET];
    float greatest_key[PACKET];
} prepared;

static __attribute__((noinline)) void clear_canvas(canvas *self) {
    float far = self->pass->window.nearest;
    bool whole = self->area.width == TILE && self->area.height == TILE;
    for (int offset = 0; whole && offset < TILE_PIXELS; offset += LANES)
        vf_store(self->key + offset, vf_all(far));
    for (int offset = 0; !whole && offset < TILE_PIXELS; offset += LANES) { // nothing can cover what is off the picture
        vm inside = vf_less(columns_at(offset), vf_all((float)self->area.width)) &
                    vf_less(rows_at(offset), vf_all((float)self->area.height));
        vf_store(self->key + offset, vf_select(inside, vf_all(far), vf_all(INFINITY)));
    }
    for (int offset = 0; self->mode == SLOTS && offset < TILE_PIXELS; offset += LANES)
        vi_store(self->slot + offset, vi_all(NO_SLOT));
    self->is_cleared = true;
}

static __attribute__((noinline)) void refresh_regions(canvas *self) {
    for (int region = 0; region < REGION_COUNT; region++) {
        const float *first =
            self->key + (size_t)(region / REGIONS_ACROSS * REGION * TILE + region % REGIONS_ACROSS * REGION * CELL);
        vf strips[REGION / CELL];
        for (int strip = 0; strip < REGION / CELL; strip++) {
            strips[strip] = vf_all(INFINITY);
            for (int offset = 0; offset < REGION * CELL; offset += LANES)
                strips[strip] = vf_min(vf_load(first + (size_t)strip * STRIP_PIXELS + offset), strips[strip]);
        }
        self->farthest[region] = vf_least(vf_min(vf_min(strips[0], strips[1]), vf_min(strips[2], strips[3])));
    }
    self->cells_since_refresh = 0;
}

// Whether pixels `left` to `right` and `top` to `bottom` all hold something nearer than `key`.
INLINE bool is_hidden(const canvas *self, unsigned left, unsigned top, unsigned right, unsigned bottom, float key) {
    unsigned open = 0;
    for (int lane = 0; lane < REGION_COUNT; lane += LANES)
        open |= vm_bits(vf_at_most(vf_load(self->farthest + lane), vf_all(key))) << lane;
    unsigned columns = (2U << right / REGION) - (1U << left / REGION);
    unsigned rows = (16U << bottom / REGION * 4) - (1U << top / REGION * 4);
    return !(open & columns * 0x1111 & rows);
}

// Equal keys go to the lower triangle index, so the order of drawing cannot matter.
static __attribute__((noinline)) void break_ties(const canvas *self, int32_t *slots, unsigned tied, int slot) {
    const packet_list *list = self->pass->list;
    int32_t id = triangle_id_of(list, slot);
    FOR_EACH_BIT (lane, tied)
        if (slots[lane] != NO_SLOT && id < triangle_id_of(list, slots[lane]))
            slots[lane] = slot;
}

INLINE vf plane_at(const prepared *t, int kind, int lane, vf column, vf row) {
    const float(*plane)[PACKET] = t->plane[kind];
    return (plane[2][lane] + plane[1][lane] * row) + plane[0][lane] * column;
}

// The buffers and what is done to them. The mode and `cut_out` are constants wherever speed matters.
typedef struct {
    const canvas *canvas;
    float *keys;
    int32_t *slots;
    fill_mode mode;
    bool cut_out;
} fill_target;

// `signs` is negative outside the triangle.
INLINE void fill_vector(fill_target to, const prepared *t, int lane, int offset, vi signs, vf key, vf column, vf row) {
    vf held = vf_load(to.keys + offset);
    if (to.cut_out && vm_any(vi_less(vi_all(-1), signs) & vf_at_most(held, key))) {
        vf w = 1 / plane_at(t, UNIT_PLANE, lane, column, row);
        vf u = plane_at(t, U_PLANE, lane, column, row) * w, v = plane_at(t, V_PLANE, lane, column, row) * w;
        signs = vi_select(is_opaque(to.canvas->owner, u, v), signs, vi_all(-1));
    }
    if (to.mode == KEYS) { // only keys above 0 count, so a sign bit rules one out
        vf_store(to.keys + offset, vf_max((vf)((vi)key | (signs & INT32_MIN)), held));
        return;
    }
    key = vf_where_negative(signs, vf_all(NAN), key);
    vi slots = vi_load(to.slots + offset);
    if (to.mode == STENCIL) {
        vi_store(to.slots + offset,
                 slots + vi_where(vf_at_most(key, held), vi_all(t->slot[lane] * t->orientation[lane])));
        return;
    }
    vf_store(to.keys + offset, vf_max(key, held));
    vi_store(to.slots + offset, vi_select(vf_less(held, key), vi_all(t->slot[lane]), slots));
    unsigned tied = vm_bits(vf_equal(held, key));
    if (__builtin_expect(tied != 0, 0))
        break_ties(to.canvas, to.slots + offset, tied, t->slot[lane]);
}

// One triangle, in every lane.
typedef struct {
    vi within_cell[PARTS][3]; // each edge at each pixel of a cell, less its value at the first
    vf key_x, key_y, key_origin, greatest_key;
} brush;

// `steps` holds each edge's a and b as two 16-bit numbers, which is quicker; it is null if they do not fit.
INLINE brush brush_of(const prepared *t, int lane, const int32_t (*steps)[PACKET]) {
    const float(*key)[PACKET] = t->plane[KEY_PLANE];
    brush made;
    made.key_x = vf_all(key[0][lane]);
    made.key_y = vf_all(key[1][lane]);
    made.key_origin = vf_all(key[2][lane]);
    made.greatest_key = vf_all(t->greatest_key[lane]);
    for (int part = 0; part < PARTS; part++) {
        vi columns = lane_numbers() & 3, rows = (lane_numbers() >> 2) + part * QUADS;
        for (int edge = 0; edge < 3; edge++)
            made.within_cell[part][edge] = steps  ? dot_halves(vi_all(steps[edge][lane]), columns | rows << 16)
                                           : part ? made.within_cell[part - 1][edge] + t->b[edge][lane] * QUADS
                                                  : t->a[edge][lane] * columns + t->b[edge][lane] * rows;
    }
    return made;
}

// `edges` are those at the cell's first pixel, `stride` apart.
INLINE void fill_cell(fill_target to, const prepared *t, int lane, const brush *with, size_t cell, const int32_t *edges,
                      size_t stride) {
    vf column = cell_columns(cell), along = with->key_x * column;
    vi first[3] = {vi_all(edges[0]), vi_all(edges[stride]), vi_all(edges[2 * stride])};
    for (int part = 0; part < PARTS; part++) {
        const vi *within = with->within_cell[part];
        vf row = cell_rows(cell, part),
           key = vf_min((with->key_origin + with->key_y * row) + along, with->greatest_key);
        vi signs = (first[0] + within[0]) | (first[1] + within[1]) | (first[2] + within[2]);
        fill_vector(to, t, lane, (int)cell * CELL_PIXELS + part * LANES, signs, key, column, row);
    }
}

// Fills the cells that no edge has wholly outside it, and returns their number. They are all found first, since one
// loop over them is mispredicted less than a loop for each strip.
INLINE int fill_large(fill_target to, const prepared *t, int lane) {
    unsigned left = (unsigned)t->left[lane] / CELL, right = (unsigned)t->right[lane] / CELL;
    int top = t->top[lane] >> 2, bottom = t->bottom[lane] >> 2, count = 0;
    enum { STRIDE = TILE_CELLS + LANES };
    int32_t edges[3][STRIDE], cells[STRIDE];
    for (unsigned first = left; first <= right; first += LANES) {
        vi cell = lane_numbers() + (int)(first + top * CELLS_ACROSS), at[3], down[3], to_best_corner[3];
        unsigned wanted = ((2U << (right - first)) - 1) & ALL_LANES;
        for (int edge = 0; edge < 3; edge++) {
            vi a = vi_all(t->a[edge][lane]), b = vi_all(t->b[edge][lane]);
            at[edge] = t->c[edge][lane] + (a * (lane_numbers() + (int)first) + b * top) * CELL;
            down[edge] = b * CELL;
            to_best_corner[edge] = (vi_max(a, vi_all(0)) + vi_max(b, vi_all(0))) * (CELL - 1);
        }
        for (int strip = top; strip <= bottom; strip++, cell += CELLS_ACROSS) {
            vi signs = (at[0] + to_best_corner[0]) | (at[1] + to_best_corner[1]) | (at[2] + to_best_corner[2]);
            unsigned touched = wanted & ~vm_bits(vi_less(signs, vi_all(0)));
            store_chosen(cells + count, cell, touched);
            for (int edge = 0; edge < 3; edge++) {
                store_chosen(edges[edge] + count, at[edge], touched);
                at[edge] += down[edge];
            }
            count += __builtin_popcount(touched);
        }
    }
    brush with = brush_of(t, lane, NULL);
    for (int index = 0; index < count; index++)
        fill_cell(to, t, lane, &with, (unsigned)cells[index], &edges[0][index], STRIDE);
    return count;
}

// A small triangle spans at most this many cells each way.
enum { SMALL_SPAN = 4, MOST_LISTED = SMALL_SPAN * SMALL_SPAN * PACKET };

// Cells of triangles, as lane * TILE_CELLS + cell, each with the triangle's edges at its first pixel.
typedef struct {
    _Alignas(64) int32_t steps[3][PACKET];
    int32_t entries[MOST_LISTED], edges[3][MOST_LISTED];
    int count;
} cell_list;

// Lists the cells of the small triangles among LANES, one triangle to a lane. Returns those lanes.
INLINE unsigned list_small(const prepared *t, int lane, unsigned lanes, cell_list *out) {
    vi left = vi_load(t->left + lane) >> 2, top = vi_load(t->top + lane) >> 2;
    vi across = (vi_load(t->right + lane) >> 2) - left, down = (vi_load(t->bottom + lane) >> 2) - top;
    vu a[3], b[3], row_start[3], to_best_corner[3], beyond_16_bits = {0};
    for (int edge = 0; edge < 3; edge++) {
        a[edge] = (vu)vi_load(t->a[edge] + lane);
        b[edge] = (vu)vi_load(t->b[edge] + lane);
        beyond_16_bits |= (a[edge] + 0x8000) | (b[edge] + 0x8000);
        vi steps = (vi)((a[edge] & 0xffff) | b[edge] << 16);
        vi_store(out->steps[edge] + lane, steps);
        row_start[edge] = (vu)vi_load(t->c[edge] + lane) + (vu)dot_halves(steps, (vi)((vu)left | (vu)top << 16)) * CELL;
        to_best_corner[edge] = ((vu)vi_max((vi)a[edge], vi_all(0)) + (vu)vi_max((vi)b[edge], vi_all(0))) * (CELL - 1);
    }
    unsigned small =
        lanes & vm_bits(vi_less(across | down | (vi)(beyond_16_bits >> 16) * SMALL_SPAN, vi_all(SMALL_SPAN)));
    vu first_entry = (vu)(lane_numbers() + lane) * TILE_CELLS + (vu)top * CELLS_ACROSS + (vu)left;
    int count = out->count, columns = 0;
    unsigned reaching[SMALL_SPAN];
    for (int x = 0; x < SMALL_SPAN; x++)
        columns += (reaching[x] = small & vm_bits(vi_less(vi_all(x - 1), across))) != 0;
    for (int y = 0; y < SMALL_SPAN; y++) {
        unsigned in_row = small & vm_bits(vi_less(vi_all(y - 1), down));
        if (!in_row)
            break;
        vu at[3] = {row_start[0], row_start[1], row_start[2]};
        for (int x = 0; x < columns; x++) {
            vu signs = (at[0] + to_best_corner[0]) | (at[1] + to_best_corner[1]) | (at[2] + to_best_corner[2]);
            unsigned touched = in_row & reaching[x] & ~vm_bits(vi_less((vi)signs, vi_all(0)));
            store_chosen(out->entries + count, (vi)(first_entry + (x + y * CELLS_ACROSS)), touched);
            for (int edge = 0; edge < 3; edge++) {
                store_chosen(out->edges[edge] + count, (vi)at[edge], touched);
                at[edge] += a[edge] * CELL;
            }
            count += __builtin_popcount(touched);
        }
        for (int edge = 0; edge < 3; edge++)
            row_start[edge] += b[edge] * CELL;
    }
    out->count = count;
    return small;
}

INLINE void fill_each(canvas *self, const prepared *t, unsigned lanes, fill_mode mode, bool cut_out) {
    fill_target to = {self, self->key, self->slot, mode, cut_out};
    cell_list small;
    small.count = 0;
    for (int lane = 0; lane < PACKET; lane += LANES)
        if (lanes >> lane & ALL_LANES)
            lanes &= ~(list_small(t, lane, lanes >> lane & ALL_LANES, &small) << lane);
    int count = small.count;
    for (int index = 0; index < count; index++) {
        unsigned entry = small.entries[index];
        int lane = (int)(entry / TILE_CELLS);
        brush with = brush_of(t, lane, small.steps);
        fill_cell(to, t, lane, &with, entry % TILE_CELLS, &small.edges[0][index], MOST_LISTED);
    }
    self->cells_since_refresh += count / 4;
    FOR_EACH_BIT (lane, lanes)
        if (mode == STENCIL ||
            !is_hidden(self, t->left[lane], t->top[lane], t->right[lane], t->bottom[lane], t->greatest_key[lane]))
            self->cells_since_refresh += fill_large(to, t, (int)lane);
}

static __attribute__((noinline)) void fill_triangles(canvas *self, const prepared *t, unsigned lanes) {
    if (!self->is_cleared)
        clear_canvas(self);
    if (self->owner->least_opaque_alpha)
        fill_each(self, t, lanes, self->mode, true);
    else if (self->mode == KEYS)
        fill_each(self, t, lanes, KEYS, false);
    else if (self->mode == SLOTS)
        fill_each(self, t, lanes, SLOTS, false);
    else
        fill_each(self, t, lanes, STENCIL, false);
}
