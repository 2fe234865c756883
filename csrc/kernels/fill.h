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
    float least_key[PACKET], greatest_key[PACKET];
} prepared;

static void clear_canvas(canvas *self) {
    float far = self->pass->window.nearest;
    bool whole = self->area.width == TILE && self->area.height == TILE;
    for (int offset = 0; whole && offset < TILE_PIXELS; offset += LANES)
        vf_store(self->key + offset, vf_all(far));
    for (int offset = 0; !whole && offset < TILE_PIXELS; offset += LANES) { // nothing can cover what is off the picture
        vm inside =
            vi_less(columns_at(offset), vi_all(self->area.width)) & vi_less(rows_at(offset), vi_all(self->area.height));
        vf_store(self->key + offset, vf_select(inside, vf_all(far), vf_all(INFINITY)));
    }
    for (int offset = 0; self->mode == SLOTS && offset < TILE_PIXELS; offset += LANES)
        vi_store(self->slot + offset, vi_all(NO_SLOT));
    self->is_cleared = true;
}

static void refresh_regions(canvas *self) {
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

// A bit for each cell of a strip that no edge has wholly outside it.
INLINE unsigned cells_within(const prepared *t, int lane, int strip) {
    unsigned bits = 0;
    for (int first = 0; first < CELLS_ACROSS; first += LANES) {
        vi signs = vi_all(0);
        for (int edge = 0; edge < 3; edge++) {
            int a = t->a[edge][lane], b = t->b[edge][lane];
            int best_corner = t->c[edge][lane] + (CELL - 1) * (greatest_int(a, 0) + greatest_int(b, 0));
            signs |= a * CELL * (lane_numbers() + first) + (best_corner + b * CELL * strip);
        }
        bits |= vm_bits(vi_less(vi_all(-1), signs)) << first;
    }
    return bits;
}

INLINE void fill_triangle(canvas *self, const prepared *t, int lane, fill_mode mode, bool cut_out) {
    int left = t->left[lane] / CELL, right = t->right[lane] / CELL, top = t->top[lane] / CELL,
        bottom = t->bottom[lane] / CELL;
    float *const keys = self->key;
    int32_t *const slots = self->slot;
    const vf least_key = vf_all(t->least_key[lane]), greatest_key = vf_all(t->greatest_key[lane]);
    const vf key_x = vf_all(t->plane[KEY_PLANE][0][lane]), key_y = vf_all(t->plane[KEY_PLANE][1][lane]);
    const vf key_origin = vf_all(t->plane[KEY_PLANE][2][lane]);
    const vi slot = vi_all(mode == STENCIL ? t->slot[lane] * t->orientation[lane] : t->slot[lane]);
    vi a[3], b[3];
    for (int edge = 0; edge < 3; edge++) {
        a[edge] = vi_all(t->a[edge][lane]);
        b[edge] = vi_all(t->b[edge][lane]);
    }
    int cells = 0;
    for (int strip = top; strip <= bottom; strip++) {
        int first = left, last = right;
        if (right - left > 2) {
            unsigned bits = cells_within(t, lane, strip) & ((2U << right) - (1U << left));
            if (!bits)
                continue;
            first = __builtin_ctz(bits);
            last = 31 - __builtin_clz(bits);
        }
        cells += last - first + 1;
        vi columns = (lane_numbers() & 3) + first * CELL, rows = (lane_numbers() >> 2) + strip * CELL, edges[3];
        for (int edge = 0; edge < 3; edge++)
            edges[edge] = t->c[edge][lane] + a[edge] * columns + b[edge] * rows;
        vf column = to_float(columns), row[PARTS], row_key[PARTS];
        for (int part = 0; part < PARTS; part++) {
            row[part] = to_float(rows + part * QUADS);
            row_key[part] = key_origin + key_y * row[part];
        }
        for (int cell = strip * CELLS_ACROSS + first; cell <= strip * CELLS_ACROSS + last; cell++) {
            for (int part = 0; part < PARTS; part++) {
                int offset = cell * CELL_PIXELS + part * LANES, down = part * QUADS;
                vm inside =
                    vi_less(vi_all(-1), (edges[0] + b[0] * down) | (edges[1] + b[1] * down) | (edges[2] + b[2] * down));
                vf key = vf_min(vf_max(row_key[part] + key_x * column, least_key), greatest_key),
                   held = vf_load(keys + offset);
                if (cut_out && vm_any(inside & vf_at_most(held, key))) {
                    vf w = 1 / plane_at(t, UNIT_PLANE, lane, column, row[part]);
                    inside &= is_opaque(self->owner, plane_at(t, U_PLANE, lane, column, row[part]) * w,
                                        plane_at(t, V_PLANE, lane, column, row[part]) * w);
                }
                if (mode == STENCIL) {
                    vi_store(slots + offset, vi_load(slots + offset) + vi_where(inside & vf_at_most(key, held), slot));
                    continue;
                }
                vm nearer = inside & vf_less(held, key);
                vf_store(keys + offset, vf_select(nearer, key, held));
                if (mode == SLOTS) {
                    vi_store(slots + offset, vi_select(nearer, slot, vi_load(slots + offset)));
                    unsigned tied = vm_bits(inside & vf_equal(held, key));
                    if (__builtin_expect(tied != 0, 0))
                        break_ties(self, slots + offset, tied, t->slot[lane]);
                }
            }
            for (int edge = 0; edge < 3; edge++)
                edges[edge] += a[edge] * CELL;
            column += CELL;
        }
    }
    self->cells_since_refresh += cells;
}

INLINE void fill_each(canvas *self, const prepared *t, unsigned lanes, fill_mode mode, bool cut_out) {
    FOR_EACH_BIT (lane, lanes)
        if (mode == STENCIL ||
            !is_hidden(self, t->left[lane], t->top[lane], t->right[lane], t->bottom[lane], t->greatest_key[lane]))
            fill_triangle(self, t, (int)lane, mode, cut_out);
}

static void fill_triangles(canvas *self, const prepared *t, unsigned lanes) {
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
