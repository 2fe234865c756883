// The shadow test and its filters (Reeves et al. 1987).

// Points in a map. A tap is occluded when its texel is below `depth` plus the part of `tilt` that leads to the light.
typedef struct {
    vi column, row;          // Q6
    vi depth;                // less the bias
    vi tilt, tilt_x, tilt_y; // the receiver's plane at the centre of the point's texel, and its steps per texel
    vm active;
} probe;

// What becomes of the taps: they are counted or, with `excess`, each notes by how much it is occluded.
typedef struct {
    vi occluded;
    vi *excess;
    bool tilted;
} tap_sink;

INLINE void take_tap(tap_sink *sink, const probe *p, vi texel, vi tilt) {
    vi depth = sink->tilted ? p->depth + vi_min(tilt, vi_all(0)) : p->depth;
    if (sink->excess) {
        vi excess = vi_where(vi_less(texel, vi_all(PS_EMPTY)), vi_clamp(depth - texel, 0, PS_ONE + 1));
        *sink->excess = vi_select(p->active, excess, *sink->excess);
        sink->excess++;
    } else {
        sink->occluded = vi_count(sink->occluded, vi_less(texel, vi_min(depth, vi_all(PS_EMPTY))));
    }
}

// Empty outside the map.
static vi fetch_texels(const uint16_t *map, int size, vi column, vi row, vm active) {
    vm inside = active & vi_less(vi_all(-1), column | row) & vi_less(vi_max(column, row), vi_all(size));
    vi index = vi_where(inside, row) * size + vi_where(inside, column), texels;
    for (int lane = 0; lane < LANES; lane++)
        texels[lane] = map[index[lane]];
    return vi_select(inside, texels, vi_all(PS_EMPTY));
}

INLINE void box_taps(const uint16_t *map, int size, int pcf, const probe *p, tap_sink *sink) {
    int reach = pcf / 2, loaded = (pcf + 3) / 4 * 4;
    vi left = (p->column >> 6) - reach, top = (p->row >> 6) - reach;
    vi row_tilt = sink->tilted ? p->tilt - (p->tilt_x + p->tilt_y) * reach : vi_all(0);
    if (vm_any(p->active & vi_less(left | top | (size - loaded - left) | (size - pcf - top), vi_all(0))) ||
        size < loaded) {
        for (int row = 0; row < pcf; row++)
            for (int column = 0; column < pcf; column++)
                take_tap(sink, p, fetch_texels(map, size, left + column, top + row, p->active),
                         row_tilt + p->tilt_x * column + p->tilt_y * row);
        return;
    }
    _Alignas(64) uint32_t index[LANES];
    *(vu *)index = (vu)vi_where(p->active, (vi)((vu)top * size + (vu)left));
    __asm__("" : "+m"(index)); // loads from memory are cheaper than extracting each lane
    for (int row = 0; row < pcf; row++, map += size, row_tilt += p->tilt_y) {
        vi tilt = row_tilt;
        for (int column = 0; column < pcf; column += 4) {
            vu pairs[2];
            load_texels(map + column, index, pairs);
#pragma GCC unroll 4
            for (int tap = 0; tap < 4; tap++, tilt += p->tilt_x)
                if (column + tap < pcf)
                    take_tap(sink, p, (vi)(tap % 2 ? pairs[tap / 2] >> 16 : pairs[tap / 2] & 0xffff), tilt);
        }
    }
}

// A turn that depends on the pixel and the seed alone, as the cosine and sine of a point on a rational circle.
INLINE vf2 pixel_rotation(vi column, vi row, uint32_t seed) {
    vu hash = ((vu)column | (vu)row << 16) ^ seed * 0x9e3779b9U;
    hash = (hash ^ hash >> 16) * 0x7feb352dU;
    hash = (hash ^ hash >> 15) * 0x846ca68bU;
    vf t = to_float((vi)hash >> 16) * 0x1p-15F;
    vf scale = to_float((vi)(hash >> 14 & 2) - 1) / (1 + t * t);
    return (vf2){(1 - t * t) * scale, (t + t) * scale};
}

INLINE void disk_taps(const uint16_t *map, const ps_settings *settings, vf2 turn, const probe *p, tap_sink *sink) {
    for (int tap = 0; tap < settings->point_count; tap++) {
        vec3 point = scaled(settings->points[tap], 64 * settings->radius);
        float x = (float)point.x, y = (float)point.y;
        vi column = (p->column + rounded(turn.x * x - turn.y * y)) >> 6,
           row = (p->row + rounded(turn.y * x + turn.x * y)) >> 6;
        take_tap(sink, p, fetch_texels(map, settings->resolution, column, row, p->active),
                 p->tilt + p->tilt_x * (column - (p->column >> 6)) + p->tilt_y * (row - (p->row >> 6)));
    }
}

static void shadow_test(const ps_points *points) {
    for (int64_t first = 0; first < points->count; first += LANES) {
        int count = points->count - first < LANES ? (int)(points->count - first) : LANES;
        probe p = {.active = vi_less(lane_numbers(), vi_all(count))};
        memcpy(&p.column, points->column + first, count * sizeof(int32_t));
        memcpy(&p.row, points->row + first, count * sizeof(int32_t));
        memcpy(&p.depth, points->depth + first, count * sizeof(int32_t));
        p.column *= 64;
        p.row *= 64;
        p.depth -= points->bias;
        tap_sink sink = {vi_all(0), NULL, false};
        box_taps(points->map, points->resolution, points->pcf, &p, &sink);
        memcpy(points->occluded + first, &sink.occluded, count * sizeof(int32_t));
    }
}
