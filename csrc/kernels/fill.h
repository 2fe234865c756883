// Fills one triangle into one cell, with integer edge functions (Pineda 1988).

// Equal keys go to the lower triangle index, so the order of drawing cannot matter. Returns a slot that `slot` loses
// to.
static __attribute__((noinline)) int break_ties(const canvas *self, int32_t *slots, vm tied, int slot) {
    const packet_list *list = self->pass->list;
    int32_t id = triangle_id_of(list, slot), winner = NO_SLOT;
    vi held = vi_load(slots);
    for (vm same; vm_any(tied);) {
        int rival = take_equal(held, &tied, &same);
        if (rival != NO_SLOT && id < triangle_id_of(list, rival))
            vi_store(slots, vi_select(same, vi_all(slot), vi_load(slots)));
        else
            winner = rival;
    }
    return winner;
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
INLINE void fill_vector(fill_target to, const prepared *t, int lane, int offset, vi signs, vf key, vf column, vf row,
                        int *winner) {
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
    vm tied = vf_equal(held, key);
    if (__builtin_expect(vm_any(tied), 0) && vm_any(tied & ~vi_equal(slots, vi_all(*winner))))
        *winner = break_ties(to.canvas, to.slots + offset, tied, t->slot[lane]);
}

// One triangle, in every lane.
typedef struct {
    vi within_cell[PARTS][3]; // each edge at each pixel of a cell, less its value at the first
    vf key_x, key_y, key_origin, greatest_key;
    int winner; // of the latest tie that it lost, which a coplanar twin would repeat at every pixel
} brush;

// `steps` holds each edge's a and b as two 16-bit numbers, which is quicker; it is null if they do not fit.
INLINE brush brush_of(const prepared *t, int lane, const int32_t (*steps)[PACKET]) {
    const float(*key)[PACKET] = t->plane[KEY_PLANE];
    brush made;
    made.winner = NO_SLOT;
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

// `edges` are those at the cell's first pixel, `stride` apart; or null if the triangle covers the cell.
INLINE void fill_cell(fill_target to, const prepared *t, int lane, brush *with, size_t cell, const int32_t *edges,
                      size_t stride) {
    vf column = cell_columns(cell), along = with->key_x * column;
    vi first[3];
    for (size_t edge = 0; edge < 3; edge++)
        first[edge] = vi_all(edges ? edges[edge * stride] : 0);
    for (int part = 0; part < PARTS; part++) {
        const vi *within = with->within_cell[part];
        vf row = cell_rows(cell, part),
           key = vf_min((with->key_origin + with->key_y * row) + along, with->greatest_key);
        vi signs = edges ? (first[0] + within[0]) | (first[1] + within[1]) | (first[2] + within[2]) : vi_all(0);
        fill_vector(to, t, lane, (int)cell * CELL_PIXELS + part * LANES, signs, key, column, row, &with->winner);
    }
}
