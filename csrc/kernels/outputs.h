// Writes a strip into the caller's arrays.

// A strip of 32-bit values, in the order of a tile's buffers.
typedef struct {
    _Alignas(64) int32_t value[STRIP_PIXELS];
} strip_values;

// The part of the picture that a strip covers.
typedef struct {
    size_t start, pitch; // in pixels
    int width, height;
} strip_area;

INLINE strip_area strip_of(const lens *camera, tile_area area, int strip) {
    return (strip_area){(size_t)(area.y + strip * CELL) * camera->width + area.x, camera->width, area.width,
                        least_int(CELL, area.height - strip * CELL)};
}

INLINE void clear_strip(strip_values *strip, vi background) {
    for (int offset = 0; offset < STRIP_PIXELS; offset += LANES)
        vi_store(strip->value + offset, background);
}

INLINE void put_values(strip_values *strip, const surface *s, vi values) {
    int32_t *place = strip->value + s->offset % STRIP_PIXELS;
    vi_store(place, vi_select(s->covered, values, vi_load(place)));
}

typedef enum { AS_BYTE = 1, AS_RGB = 3, AS_WORD = 4 } pixel_format;

INLINE void write_strip(void *picture, strip_area area, const strip_values *strip, pixel_format format) {
    for (int row = 0; row < area.height; row++) {
        uint8_t last[TILE * AS_WORD], *out = (uint8_t *)picture + (area.start + row * area.pitch) * format;
        uint8_t *whole_row = area.width == TILE ? out : last;
        for (int column = 0; column < TILE; column += LANES) {
            vi values = (vi)load_row(strip->value, column, row);
            uint8_t *to = whole_row + (size_t)column * format;
            if (format == AS_RGB)
                store_rgb(to, values);
            if (format == AS_WORD)
                memcpy(to, &values, sizeof values);
            for (int lane = 0; format == AS_BYTE && lane < LANES; lane++)
                to[lane] = values[lane];
        }
        if (whole_row != out)
            memcpy(out, last, (size_t)area.width * format);
    }
}

INLINE void prefetch_strip(const void *picture, strip_area area, pixel_format format) {
    for (int row = 0; row < area.height; row++)
        prefetch((const uint8_t *)picture + (area.start + row * area.pitch) * format, (size_t)area.width * format);
}

static void write_words(void *picture, strip_area area, const strip_values *strip) {
    write_strip(picture, area, strip, AS_WORD);
}

static void write_normals(float *normals, strip_area area, const lens *camera, const surface *found, int count) {
    const affine *to_scene = &camera->to_scene;
    formf axes[3] = {narrowed(to_scene->x), narrowed(to_scene->y), narrowed(to_scene->z)};
    strip_values strips[3] = {0};
    for (const surface *s = found; s < found + count; s++) {
        // Opposite corner normals can cancel.
        vf3 normal =
            vf3_select(vf_less(vf_abs(vf3_dot(s->normal, s->normal) - 1), vf_all(0.5F)), s->normal, s->triangles->face);
        for (int axis = 0; axis < 3; axis++)
            put_values(&strips[axis], s, (vi)(vf_clamp(vf3_along(&axes[axis], normal), -1, 1) + 0));
    }
    for (int row = 0; row < area.height; row++)
        for (int column = 0; column < area.width; column++)
            for (int axis = 0; axis < 3; axis++)
                memcpy(normals + 3 * (area.start + row * area.pitch + column) + axis,
                       &strips[axis].value[column / CELL * CELL_PIXELS + row * CELL + column % CELL], sizeof(float));
}

static void write_light(const ps_frame *frame, const ps_view *view, int index, strip_area area,
                        const surface_strip *strip, const strip_light *reaching) {
    strip_values values;
    if (frame->visibility) {
        clear_strip(&values, (vi)vf_all(1));
        for (int vector = 0; vector < strip->count; vector++)
            put_values(&values, &strip->found[vector], (vi)(to_float(reaching->share[vector]) * (1.0F / PS_ONE)));
        write_words(frame->visibility + (size_t)index * view->lens.width * view->lens.height, area, &values);
    }
    if (frame->facing && index == 0) {
        clear_strip(&values, vi_all(0));
        for (const surface *s = strip->found; s < strip->found + strip->count; s++)
            put_values(&values, s, vi_where(facing_light(view->lights[0], s), vi_all(1)));
        write_strip(frame->facing, area, &values, AS_BYTE);
    }
}

// The outputs that no light affects.
static void write_geometry(const ps_frame *frame, const ps_view *view, strip_area area, const surface *found,
                           int count) {
    strip_values strip;
    if (frame->depth) {
        clear_strip(&strip, (vi)vf_all(INFINITY));
        for (const surface *s = found; s < found + count; s++)
            put_values(&strip, s, (vi)(s->point.z * view->lens.depth_scale + view->lens.depth_offset));
        write_words(frame->depth, area, &strip);
    }
    if (frame->object_id) {
        clear_strip(&strip, vi_all(-1));
        for (const surface *s = found; s < found + count; s++)
            put_values(&strip, s, owner_field(&view->scene->list.instances->object_id, s->triangles->owner));
        write_words(frame->object_id, area, &strip);
    }
    if (frame->triangle_id) {
        clear_strip(&strip, vi_all(-1));
        for (const surface *s = found; s < found + count; s++)
            put_values(&strip, s, s->triangles->triangle);
        write_words(frame->triangle_id, area, &strip);
    }
    if (frame->normal)
        write_normals(frame->normal, area, &view->lens, found, count);
}
