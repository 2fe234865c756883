// What each pass does with a drawn tile.

INLINE tile_area camera_area(const ps_view *view, int tile) {
    return area_of(tile, view->lens.width, view->lens.height);
}

static void draw_camera_tile(void *context, int tile, worker *self) {
    const ps_view *view = context;
    tile_buffer *buffer = &view->tiles[tile];
    vf low = vf_all(INFINITY), high = -low;
    if (draw_tile(&view->pass, camera_area(view, tile), SLOTS, buffer->key, buffer->slot, self))
        for (int offset = 0; offset < TILE_PIXELS; offset += LANES) {
            vf key = vf_select(covered_at(buffer, offset), vf_load(buffer->key + offset), vf_all(NAN));
            low = vf_min(key, low);
            high = vf_max(key, high);
        }
    view->keys[tile] = (key_range){vf_least(low), vf_greatest(high)};
}

typedef enum { EMPTY_TILE, PARALLEL_TILE, PERSPECTIVE_TILE } depth_tile;

// Under perspective the key is (far - w) / w, which makes key / (1 + key) linear in the distance.
INLINE void store_depths(const depth_target *target, tile_area area, const float *keys, depth_tile kind,
                         bool streamed) {
    float gain = target->gain;
    size_t pitch = target->resolution;
    uint16_t last[TILE], *out = target->texels + area.y * pitch + area.x;
    for (int row = 0; row < area.height; row++, out += pitch) {
        uint16_t *whole_row = streamed || area.width == TILE ? out : last;
        for (int column = 0; column < TILE; column += LANES) {
            vi depths = vi_all(PS_EMPTY);
            if (kind != EMPTY_TILE) {
                vf key = load_row(keys, column, row), before_far = kind == PERSPECTIVE_TILE ? key / (1 + key) : key;
                depths = rounded(vf_clamp(PS_ONE - gain * before_far, 0, PS_EMPTY));
            }
            if (streamed)
                stream_shorts(whole_row + column, depths);
            else
                store_shorts(whole_row + column, depths);
        }
        if (whole_row != out)
            memcpy(out, last, area.width * sizeof *out);
    }
}

INLINE void draw_depth_tile(const depth_target *target, int tile, bool streamed, const worker *self) {
    _Alignas(64) float keys[TILE_PIXELS];
    tile_area area = area_of(tile, target->resolution, target->resolution);
    if (!draw_tile(&target->pass, area, KEYS, keys, NULL, self))
        store_depths(target, area, keys, EMPTY_TILE, streamed);
    else if (target->pass.projection.perspective)
        store_depths(target, area, keys, PERSPECTIVE_TILE, streamed);
    else
        store_depths(target, area, keys, PARALLEL_TILE, streamed);
}

// A map this large leaves the caches before it is read, so it is not fetched into them only to be overwritten.
enum { SMALLEST_STREAMED = 2048 };

static void draw_depth_tiles(void *context, int index, worker *self) {
    const depth_target *target = context;
    int size = target->resolution, end = least_int(tile_count(size, size), (index + 1) * DEPTH_TILES_PER_TASK);
    bool streamed = size >= SMALLEST_STREAMED && size % TILE == 0 && (uintptr_t)target->texels % 64 == 0;
    for (int tile = index * DEPTH_TILES_PER_TASK; tile < end; tile++) {
        if (target->wanted && !target->wanted[tile])
            continue;
        if (streamed)
            draw_depth_tile(target, tile, true, self);
        else
            draw_depth_tile(target, tile, false, self);
    }
    if (streamed)
        finish_streams();
}

INLINE void store_blocked(const overlay *over, int tile, int offset, vm blocked) {
    store_shorts(over->blocked + (size_t)tile * TILE_PIXELS + offset, vi_where(blocked, vi_all(1)));
}

static void count_volume_tile(void *context, int tile, worker *self) {
    const overlay *over = context;
    if (!is_covered(over->view, tile))
        return;
    _Alignas(64) int32_t counts[TILE_PIXELS] = {0};
    draw_tile(&over->pass, camera_area(over->view, tile), STENCIL, over->view->tiles[tile].key, counts, self);
    for (int offset = 0; offset < TILE_PIXELS; offset += LANES)
        store_blocked(over, tile, offset, vi_less(vi_all(0), vi_load(counts + offset)));
}

static bool lies_on_plane(const packet_list *list, int slot, form height) {
    const instance *owner = owner_of(list, slot / PACKET);
    const packet *source = packet_of(owner, slot / PACKET);
    form own = form_after(height, &owner->placement);
    bool level = true;
    for (int corner = 0; corner < 3; corner++)
        level &= fabs(evaluate(own, corner_of(source, corner, slot % PACKET))) <= ON_PLANE;
    return level;
}

static void project_tile(void *context, int tile, worker *self) {
    const overlay *over = context;
    const ps_view *view = over->view;
    _Alignas(64) float heights[TILE_PIXELS];
    tile_area area = camera_area(view, tile);
    if (!is_covered(view, tile) || !draw_tile(&over->pass, area, KEYS, heights, NULL, self)) {
        memset(over->blocked + (size_t)tile * TILE_PIXELS, 0, TILE_PIXELS * sizeof *over->blocked);
        return;
    }
    int32_t latest = NO_SLOT;
    bool receives = false;
    for (int offset = 0; offset < TILE_PIXELS; offset += LANES) {
        const tile_buffer *buffer = &view->tiles[tile];
        vm blocked = covered_at(buffer, offset) & vf_less(vf_all(0), vf_load(heights + offset));
        for (vm left = blocked, same; vm_any(left);) {
            int32_t slot = take_equal(vi_load(buffer->slot + offset), &left, &same);
            if (slot != latest)
                receives = lies_on_plane(&view->scene->list, slot, over->height);
            latest = slot;
            if (!receives)
                blocked &= ~same;
        }
        store_blocked(over, tile, offset, blocked);
    }
}
