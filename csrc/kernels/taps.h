// The shadow test and its filters (Reeves et al. 1987).

// Points in a map. A tap is occluded when its texel is below `depth` plus the part of `tilt` that leads to the light.
typedef struct {
    vi column, row;          // Q6
    vi depth;                // less the bias
    vi tilt, tilt_x, tilt_y; // the receiver's plane at the centre of the point's texel, and its steps per texel
    vm active;
} probe;

// What becomes of the taps: they are counted or, with `excess` and no tilt, each notes by how much it is occluded.
typedef struct {
    vi occluded;
    vi *excess;
    bool tilted;
} tap_sink;

// `tilted_depth` is the probe's depth plus the tilt at this tap.
INLINE void take_tap(tap_sink *sink, const probe *p, vi texel, vi tilted_depth) {
    if (sink->excess) {
        vi excess = vi_where(vi_less(texel, vi_all(PS_EMPTY)), vi_clamp(p->depth - texel, 0, PS_ONE + 1));
        *sink->excess = vi_select(p->active, excess, *sink->excess);
        sink->excess++;
    } else {
        vi limit = vi_min(p->depth, vi_all(PS_EMPTY));
        sink->occluded = vi_count(sink->occluded, vi_less(texel, sink->tilted ? vi_min(tilted_depth, limit) : limit));
    }
}

// Empty outside the map. Texels are read in aligned pairs, so a map of odd size needs one spare after its end.
INLINE vi fetch_texels(const uint16_t *map, int size, vi column, vi row, vm active) {
    vm inside = active & vi_less(vi_all(-1), column | row) & vi_less(vi_max(column, row), vi_all(size));
    vi index = vi_where(inside, (vi)((vu)row * size + (vu)column)), pair = vi_gather(map, index >> 1);
    return vi_select(inside, (vi)((vu)pair >> (vu)((index & 1) << 4) & 0xffff), vi_all(PS_EMPTY));
}

// Where the boxes begin in the map, if rows of four texels can be loaded for them all.
typedef struct {
    _Alignas(4 * LANES) uint32_t index[LANES];
    bool is_inside;
} box_corners;

INLINE void locate_boxes(int size, int pcf, const probe *p, box_corners *corners) {
    int loaded = (pcf + 3) & ~3;
    vi left = (p->column >> 6) - (pcf >> 1), top = (p->row >> 6) - (pcf >> 1);
    corners->is_inside =
        !vm_any(p->active & vi_less(left | top | (size - loaded - left) | (size - pcf - top), vi_all(0)));
    *(vi *)corners->index = vi_where(p->active, (vi)((vu)top * size + (vu)left));
}

INLINE vi corner_tilt(const probe *p, int pcf) { return p->depth + p->tilt - (p->tilt_x + p->tilt_y) * (pcf / 2); }

static tap_sink border_taps(const uint16_t *map, int size, int pcf, const probe *p, tap_sink sink) {
    vi left = (p->column >> 6) - pcf / 2, top = (p->row >> 6) - pcf / 2;
    for (int row = 0; row < pcf; row++)
        for (int column = 0; column < pcf; column++)
            take_tap(&sink, p, fetch_texels(map, size, left + column, top + row, p->active),
                     sink.tilted ? corner_tilt(p, pcf) + p->tilt_x * column + p->tilt_y * row : vi_all(0));
    return sink;
}

INLINE void box_taps(const uint16_t *map, int size, int pcf, const probe *p, const box_corners *corners,
                     tap_sink *sink) {
    if (!corners->is_inside) {
        sink->occluded = border_taps(map, size, pcf, p, *sink).occluded;
        return;
    }
    vi step_x = sink->tilted ? p->tilt_x : vi_all(0), step_y = sink->tilted ? p->tilt_y : vi_all(0);
    vi row_tilt = sink->tilted ? corner_tilt(p, pcf) : vi_all(0);
    for (int row = 0; row < pcf; row++, map += size, row_tilt += step_y) {
        vi tilt = row_tilt;
        for (int column = 0; column < pcf; column += 4) {
            vu pairs[2];
            load_texels(map + column, corners->index, pairs);
#pragma GCC unroll 4
            for (int tap = 0; tap < 4; tap++, tilt += step_x)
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
                 sink->tilted
                     ? p->depth + p->tilt + p->tilt_x * (column - (p->column >> 6)) + p->tilt_y * (row - (p->row >> 6))
                     : vi_all(0));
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
        box_corners corners;
        locate_boxes(points->resolution, points->pcf, &p, &corners);
        box_taps(points->map, points->resolution, points->pcf, &p, &corners, &sink);
        memcpy(points->occluded + first, &sink.occluded, count * sizeof(int32_t));
    }
}
