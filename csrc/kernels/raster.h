// The one rasteriser: walks a pass from near to far, and sets up the triangles that touch a tile.

enum { CELLS_PER_REFRESH = 2 * TILE_CELLS, PACKETS_PER_POLL = 256 };

// Corners on the picture, in pixels, with their keys.
typedef struct {
    vd x[3], y[3], key[3];
} image;

// A whole number over 64, rounded down or up.
INLINE vd whole_pixels_below(vd q6) { return vd_rounded((q6 - 31.5) * (1.0 / 64)); }
INLINE vd whole_pixels_above(vd q6) { return vd_rounded((q6 + 31.5) * (1.0 / 64)); }

// Snaps the corners to Q6, counted from the centre of the tile's first pixel. Returns the lanes that may cover any.
INLINE unsigned snap_corners(const canvas *self, image *seen, prepared *t, int lane) {
    for (int corner = 0; corner < 3; corner++) {
        seen->x[corner] = vd_rounded(seen->x[corner] * 64) - (self->area.x * 64.0 + 32);
        seen->y[corner] = vd_rounded(seen->y[corner] * 64) - (self->area.y * 64.0 + 32);
    }
    vd left = vd_clamp(whole_pixels_above(least_of_three(seen->x)), 0, TILE);
    vd top = vd_clamp(whole_pixels_above(least_of_three(seen->y)), 0, TILE);
    vd right = vd_clamp(whole_pixels_below(greatest_of_three(seen->x)), -1, self->area.width - 1);
    vd bottom = vd_clamp(whole_pixels_below(greatest_of_three(seen->y)), -1, self->area.height - 1);
    vd_store_ints(t->left + lane, left);
    vd_store_ints(t->top + lane, top);
    vd_store_ints(t->right + lane, right);
    vd_store_ints(t->bottom + lane, bottom);
    return vd_at_most_bits(left, right) & vd_at_most_bits(top, bottom);
}

INLINE void store_plane(prepared *t, int kind, int lane, vd3 plane) {
    vd_store_floats(t->plane[kind][0] + lane, plane.x);
    vd_store_floats(t->plane[kind][1] + lane, plane.y);
    vd_store_floats(t->plane[kind][2] + lane, plane.z);
}

// Products of snapped coordinates take 46 bits, so the edges are exact. The key's plane goes through the snapped
// corners too: the true planes of a front and a back face cross just inside a snapped outline.
// Returns the lanes that have an area.
INLINE unsigned prepare_edges(const image *snapped, prepared *t, int lane) {
    const vd *x = snapped->x, *y = snapped->y, *key = snapped->key;
    vd3 second = {x[1] - x[0], y[1] - y[0], key[1] - key[0]}, third = {x[2] - x[0], y[2] - y[0], key[2] - key[0]};
    vd3 across = vd3_cross(second, third);
    vd orientation = vd_clamp(across.z, -1, 1), per_area = -1 / across.z;
    for (int from = 0; from < 3; from++) {
        int to = (from + 1) % 3;
        vd a = (y[from] - y[to]) * orientation, b = (x[to] - x[from]) * orientation;
        vd unless_top_left = vd_min(vd_max(a * 0x1p24 + b, vd_all(-1)), vd_all(0)); // loses the pixels that lie on it
        vd_store_ints(t->a[from] + lane, a);
        vd_store_ints(t->b[from] + lane, b);
        vd_store_ints(t->c[from] + lane,
                      vd_clamp(whole_pixels_below(unless_top_left - (a * x[from] + b * y[from])), -0x1p30, 0x1p30));
    }
    vd key_x = across.x * per_area, key_y = across.y * per_area;
    store_plane(t, KEY_PLANE, lane, (vd3){key_x * 64, key_y * 64, key[0] - (key_x * x[0] + key_y * y[0])});
    vd_store_ints(t->orientation + lane, orientation);
    vd_store_floats(t->least_key + lane, least_of_three(key));
    vd_store_floats(t->greatest_key + lane, greatest_of_three(key));
    return vd_less_bits(vd_all(0), vd_abs(across.z));
}

static void prepare_uv(const canvas *self, const triangles *t, const packet_uv *uv, prepared *ready, int lane) {
    weights w = weights_of(t);
    vd3 planes[PLANE_KINDS];
    find_uv_planes(&w, uv, lane, planes);
    for (int kind = UNIT_PLANE; kind < PLANE_KINDS; kind++) {
        vd3 plane = planes[kind];
        plane.z = plane.x * (self->area.x + 0.5) + plane.y * (self->area.y + 0.5) + plane.z;
        store_plane(ready, kind, lane, plane);
    }
}

// Draws a triangle of `whole` as a fan of clipped pieces.
static void draw_clipped(canvas *self, const triangles *t, const prepared *whole, int lane) {
    clip_point corners[MAX_CORNERS];
    for (int index = 0, half = lane % HALF; index < 3; index++)
        corners[index] = (clip_point){t->corner[index].x[half], t->corner[index].y[half], t->corner[index].z[half],
                                      t->key[index][half]};
    int count = clip_triangle(&self->pass->projection, corners);
    for (clip_point *p = corners; p < corners + count; p++) {
        double per_w = 1 / p->w;
        *p = (clip_point){clamp(p->x * per_w, -GUARD_BAND, GUARD_BAND), clamp(p->y * per_w, -GUARD_BAND, GUARD_BAND), 1,
                          p->key * per_w};
    }
    prepared pieces;
    unsigned lanes = 0;
    for (int first = 0; first + 2 < count; first += HALF) {
        image seen = {0};
        for (int piece = first; piece < first + HALF && piece + 2 < count; piece++) {
            for (int corner = 0; corner < 3; corner++) {
                clip_point p = corners[corner ? piece + corner : 0];
                seen.x[corner][piece - first] = p.x;
                seen.y[corner][piece - first] = p.y;
                seen.key[corner][piece - first] = p.key;
            }
            pieces.slot[piece] = whole->slot[lane];
            for (int kind = UNIT_PLANE; self->owner->least_opaque_alpha && kind < PLANE_KINDS; kind++)
                for (int term = 0; term < 3; term++)
                    pieces.plane[kind][term][piece] = whole->plane[kind][term][lane];
        }
        unsigned touching = snap_corners(self, &seen, &pieces, first);
        lanes |= (touching & prepare_edges(&seen, &pieces, first)) << first;
    }
    if (lanes)
        fill_triangles(self, &pieces, lanes);
}

// Lanes that lie wholly behind the near plane or to one side of the tile, judged without dividing by w.
static unsigned beside_tile_bits(const canvas *self, const triangles *t) {
    const projection *through = &self->pass->projection;
    double left = self->area.x - 1, top = self->area.y - 1, right = left + TILE + 2, bottom = top + TILE + 2;
    unsigned outside[5] = {HALF_BITS, HALF_BITS, HALF_BITS, HALF_BITS, HALF_BITS};
    for (int corner = 0; corner < 3; corner++) {
        vd3 p = t->corner[corner];
        outside[0] &= vd_less_bits(p.x, left * p.z);
        outside[1] &= vd_less_bits(right * p.z, p.x);
        outside[2] &= vd_less_bits(p.y, top * p.z);
        outside[3] &= vd_less_bits(bottom * p.z, p.y);
        outside[4] &= through->perspective ? vd_less_bits(p.z, vd_all(through->near))
                                           : vd_less_bits(vd_all(through->near), t->key[corner]);
    }
    return outside[0] | outside[1] | outside[2] | outside[3] | outside[4];
}

// Divides by w. Returns the lanes that need no clipping.
INLINE unsigned find_image(const triangles *t, double near, bool perspective, image *seen) {
    unsigned kept = HALF_BITS;
    for (int corner = 0; corner < 3; corner++) {
        vd3 p = t->corner[corner];
        vd per_w = perspective ? 1 / p.z : vd_all(1);
        seen->x[corner] = p.x * per_w;
        seen->y[corner] = p.y * per_w;
        seen->key[corner] = t->key[corner] * per_w;
        kept &= perspective ? vd_at_most_bits(vd_all(near), p.z) : vd_at_most_bits(t->key[corner], vd_all(near));
        kept &= vd_less_bits(vd_abs(seen->x[corner]), vd_all(GUARD_BAND - 1)) &
                vd_less_bits(vd_abs(seen->y[corner]), vd_all(GUARD_BAND - 1));
    }
    return kept;
}

// Moves the far corners of a shadow volume's triangles, and takes their weights.
static void extrude(const canvas *self, const packet *source, int lane, triangles *t, int32_t *weights) {
    triangles far = project_triangles(&self->ends[1], source, lane, true);
    vl codes;
    for (int half = 0; half < HALF; half++) {
        codes[half] = source->id[lane + half];
        weights[lane + half] = source->id[lane + half] >> FAR_BITS;
    }
    for (int corner = 0; corner < 3; corner++) {
        vl is_far = -(codes >> corner & 1);
        t->corner[corner] = vd3_select(is_far, far.corner[corner], t->corner[corner]);
        t->key[corner] = vd_select(is_far, far.key[corner], t->key[corner]);
    }
}

INLINE void draw_packet_in(canvas *self, int number, bool perspective) {
    const instance *owner = self->owner;
    const ps_geometry *geometry = owner->geometry;
    const packet *source = &geometry->packets[number - owner->first_packet];
    int sign = kept_sign(owner, self->pass->cull);
    prepared ready;
    unsigned lanes = 0;
    for (int lane = 0; lane < PACKET; lane += LANES)
        vi_store(ready.slot + lane, lane_numbers() + (number * PACKET + lane));
    for (int lane = 0; lane < PACKET; lane += HALF) {
        triangles t = project_triangles(&self->ends[0], source, lane, perspective);
        if (self->mode == STENCIL)
            extrude(self, source, lane, &t, ready.slot);
        image seen;
        unsigned whole = find_image(&t, self->pass->projection.near, perspective, &seen);
        unsigned touching = whole & snap_corners(self, &seen, &ready, lane);
        unsigned cut = whole == HALF_BITS ? 0 : HALF_BITS & ~whole & ~beside_tile_bits(self, &t);
        if (!(touching | cut))
            continue;

        if (owner->least_opaque_alpha)
            prepare_uv(self, &t, &geometry->uv[number - owner->first_packet], &ready, lane);
        unsigned unculled = unculled_bits(&t, sign);
        FOR_EACH_BIT (half, cut & unculled)
            draw_clipped(self, &t, &ready, lane + (int)half);
        if (whole != HALF_BITS) // what could not be snapped may not fit an integer
            for (int corner = 0; corner < 3; corner++) {
                seen.x[corner] = vd_clamp(seen.x[corner], -0x1p22, 0x1p22);
                seen.y[corner] = vd_clamp(seen.y[corner], -0x1p22, 0x1p22);
            }
        lanes |= (touching & unculled & prepare_edges(&seen, &ready, lane)) << lane;
    }
    if (lanes)
        fill_triangles(self, &ready, lanes);
}

static void draw_packet(canvas *self, int number) {
    const pass *drawn = self->pass;
    const instance *owner = owner_of(drawn->list, number);
    if (owner != self->owner)
        place_projection(drawn, owner, self->ends);
    self->owner = owner;
    if (drawn->projection.perspective)
        draw_packet_in(self, number, true);
    else
        draw_packet_in(self, number, false);
}

INLINE unsigned pixel_within(float position, int origin) {
    return (unsigned)clamp(position - (float)origin, 0, TILE - 1);
}

// False once the job has stopped.
static bool draw_node(canvas *self, int level, int index) {
    const node *parent = &self->pass->levels[level][index];
    tile_area area = self->area;
    patch centres = {(float)area.x + 0.5F, (float)area.y + 0.5F, (float)(area.x + area.width) - 0.5F,
                     (float)(area.y + area.height) - 0.5F, -INFINITY};
    int order[BRANCHES], count = 0;
    FOR_EACH_BIT (branch, branches_meeting(parent, centres)) {
        int place = count++;
        for (; place && parent->nearest[order[place - 1]] < parent->nearest[branch]; place--)
            order[place] = order[place - 1];
        order[place] = (int)branch;
    }
    for (int place = 0; place < count; place++) {
        patch bounds = branch_of(parent, order[place]);
        if (self->mode != STENCIL) {
            if (self->cells_since_refresh > CELLS_PER_REFRESH)
                refresh_regions(self);
            if (is_hidden(self, pixel_within(bounds.left, area.x), pixel_within(bounds.top, area.y),
                          pixel_within(bounds.right, area.x), pixel_within(bounds.bottom, area.y), bounds.nearest))
                continue;
        }
        int child = index * BRANCHES + order[place];
        if (level == 0)
            draw_packet(self, child);
        if (level ? !draw_node(self, level - 1, child)
                  : ++self->packets_drawn % PACKETS_PER_POLL == 0 && should_stop(self->worker))
            return false;
    }
    return true;
}

// Returns whether anything was drawn; if not, the buffers were left as they were. STENCIL adds to what they hold.
static bool draw_tile(const pass *drawn, tile_area area, fill_mode mode, float *keys, int32_t *slots,
                      const worker *self) {
    canvas target = {.pass = drawn, .worker = self, .area = area, .mode = mode, .is_cleared = mode == STENCIL};
    target.key = keys;
    target.slot = slots;
    for (int region = 0; region < REGION_COUNT; region++)
        target.farthest[region] = drawn->window.nearest;
    draw_node(&target, drawn->top, 0);
    return target.is_cleared;
}
