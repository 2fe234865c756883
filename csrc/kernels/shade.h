// Ambient, diffuse and Phong (1975) light, summed in Q16.

// a * b >> 16, for `a` up to 2^16 and `b` under 2^24.
INLINE vi times_q16(vi a, vi b) { return a * (b >> 16) + (vi)((vu)a * (vu)(b & 0xffff) >> 16); }

// brightness * cosine * lit, rounded down after each product.
INLINE vi light_term(int brightness, vi cosine, vi lit) {
    if (brightness < PS_ONE)
        return (vi)(((vu)cosine * brightness >> 16) * (vu)lit >> 16);
    return times_q16(lit, times_q16(cosine, vi_all(brightness)));
}

INLINE vi in_q16(vf share) { return rounded(vf_clamp(share, 0, 1) * PS_ONE); }

// base^exponent for a base up to 1, by series for log2 and 2^x, since libm's last bits differ between machines.
INLINE vf raised(vf base, vf exponent) {
    vi bits = (vi)vf_clamp(base, 0x1p-100F, 1), octave = (bits - (vi)vf_all(0.70710678F)) >> 23;
    vf near_one = (vf)(bits - octave * (1 << 23)), t = (near_one - 1) / (near_one + 1), t2 = t * t;
    vf log2 = to_float(octave) + t * (2.88539008F + t2 * (0.96179669F + t2 * (0.57707802F + t2 * 0.41219858F)));
    vf power = vf_clamp(log2 * exponent, -30, 0);
    vi whole = rounded(power);
    vf x = power - to_float(whole);
    vf rest = 1 + x * (0.69314718F + x * (0.24022651F + x * (0.05550411F + x * (0.00961813F + x * 0.00133336F))));
    return rest * (vf)((whole + 127) << 23);
}

static vi highlight(const ps_view *view, const surface *s, const incidence *in, vf diffuse_cosine, vf fade) {
    vf3 to_eye = {vf_all(0), vf_all(0), vf_all(-1)};
    if (view->lens.projection.perspective)
        to_eye = vf3_scaled(s->point, -1 / vf_sqrt(vf3_dot(s->point, s->point)));
    vf mirrored = 2 * diffuse_cosine * vf3_dot(s->normal, to_eye) - vf3_dot(in->to_light, to_eye);
    vf shininess = (vf)owner_field(&view->scene->list.instances->shininess, s->owner);
    return vi_where(vf_less(vf_all(0), diffuse_cosine) & vf_less(vf_all(0), mirrored),
                    in_q16(raised(mirrored, shininess) * fade));
}

typedef struct {
    const shading *frame;
    int channels; // 1 while every light is grey
    bool glossy;
    surface found[STRIP_VECTORS];
    vi lit[STRIP_VECTORS];
    int count;
    strip_area area;
    int64_t shadow_pixels;
} strip_shader;

INLINE void find_shadows(strip_shader *self, const lookup *look, bool counted) {
    const light *lit = look->light;
    int shadow_pixels = 0;
    for (int index = 0; index < self->count; index++) {
        const surface *s = &self->found[index];
        incidence in = incidence_at(lit, s->point);
        vf cosine = vf3_dot(s->face, in.to_light);
        vm turned = turned_to_light(s, cosine), reached = turned & in.in_cone;
        self->lit[index] = light_reaching(look, s, &in, cosine, lit->beyond_cone ? turned : reached);
        shadow_pixels += vm_count(reached & vi_less(self->lit[index], vi_all(PS_ONE)));
    }
    self->shadow_pixels += counted ? shadow_pixels : 0;
}

INLINE void add_light(strip_shader *self, const light *lit, bool is_first) {
    const int *brightness = lit->lamp.source.brightness;
    int strength = lit->lamp.settings.technique == PS_NONE ? 0 : lit->lamp.settings.strength;
    for (int index = 0; index < self->count; index++) {
        surface *s = &self->found[index];
        incidence in = incidence_at(lit, s->point);
        vi share = self->lit[index];
        if (strength < PS_ONE)
            share = PS_ONE - (vi)((vu)(PS_ONE - share) * strength >> 16);
        vf cosine = vf3_dot(s->normal, in.to_light), fade = fade_of(lit, &in);
        vi diffuse = in_q16(lit->placed ? cosine * fade : cosine);
        for (int channel = 0; channel < self->channels; channel++)
            s->diffuse[channel] =
                light_term(brightness[channel], diffuse, share) + (is_first ? vi_all(0) : s->diffuse[channel]);
        if (self->glossy && vm_any(having(s->color, HAS_SPECULAR))) {
            vi specular = highlight(self->frame->view, s, &in, cosine, fade);
            for (int channel = 0; channel < self->channels; channel++)
                s->specular[channel] += light_term(brightness[channel], specular, share);
        }
    }
}

static void write_light(const strip_shader *self, const light *lit, int index) {
    const ps_frame *frame = self->frame->frame;
    const lens *camera = &self->frame->view->lens;
    strip_values strip;
    if (frame->visibility) {
        clear_strip(&strip, (vi)vf_all(1));
        for (int vector = 0; vector < self->count; vector++)
            put_values(&strip, &self->found[vector], (vi)(to_float(self->lit[vector]) * (1.0F / PS_ONE)));
        write_words(frame->visibility + (size_t)index * camera->width * camera->height, self->area, &strip);
    }
    if (frame->facing && index == 0) {
        clear_strip(&strip, vi_all(0));
        for (const surface *s = self->found; s < self->found + self->count; s++)
            put_values(&strip, s,
                       vi_where(facing_light(s, vf3_dot(s->face, incidence_at(lit, s->point).to_light)), vi_all(1)));
        write_strip(frame->facing, self->area, &strip, AS_BYTE);
    }
}

// color * light, stopped at full brightness. Light from 2^24 up saturates any colour but black.
INLINE vi reflected(vi colors, int channel, vi light) {
    vu product = (vu)channel_of(colors, channel) * (vu)vi_min(light, vi_all(1 << 24));
    return (vi)((product & 0xffffff) | (vu)vi_where(vi_less(vi_all(0), (vi)(product >> 24)), vi_all(0xffffff)));
}

static vi phong_color(const strip_shader *self, const surface *s) {
    const ps_scene *scene = self->frame->view->scene;
    const instance *first = scene->list.instances;
    vi own_ambient = tinted(owner_field(&first->ambient_color, s->owner), s->texel), color = vi_all(0);
    vi ambient = vi_select(having(s->color, HAS_AMBIENT_COLOR), own_ambient, s->color),
       specular = owner_field(&first->specular, s->owner);
    for (int channel = 0; channel < 3; channel++) {
        int from = least_int(channel, self->channels - 1);
        vi sum = reflected(ambient, channel, vi_all((int32_t)scene->ambient)) +
                 reflected(s->color, channel, s->diffuse[from]) + reflected(specular, channel, s->specular[from]);
        color |= vi_min(sum >> 16, vi_all(255)) << 8 * channel;
    }
    return color;
}

INLINE void write_colors(const strip_shader *self) {
    const ps_scene *scene = self->frame->view->scene;
    int ambient = (int)scene->ambient, green = self->channels / 3;
    strip_values strip;
    clear_strip(&strip, vi_all((int32_t)scene->background));
    for (const surface *s = self->found; s < self->found + self->count; s++) {
        vi color = vi_all(0);
        if (self->glossy && vm_any(having(s->color, HAS_AMBIENT_COLOR | HAS_SPECULAR)))
            color = phong_color(self, s);
        else
            for (int channel = 0; channel < 3; channel++) {
                vu light = (vu)vi_min(s->diffuse[channel * green] + ambient, vi_all(1 << 24));
                color |= vi_min((vi)((vu)channel_of(s->color, channel) * light >> 16), vi_all(255)) << 8 * channel;
            }
        put_values(&strip, s, color);
    }
    write_strip(self->frame->frame->rgb, self->area, &strip, AS_RGB);
}

INLINE int channels_of(const shading *frame) {
    for (int index = 0; index < frame->light_count; index++) {
        const int *brightness = frame->view->lights[index]->lamp.source.brightness;
        if (brightness[0] != brightness[1] || brightness[0] != brightness[2])
            return 3;
    }
    return 1;
}

static void shade_tile(void *context, int tile, worker *self) {
    shading *frame = context;
    const ps_view *view = frame->view;
    tile_area area = camera_area(view, tile);
    tile_buffer own;
    const tile_buffer *buffer = view->tiles ? &view->tiles[tile] : &own;
    bool covered = view->tiles ? is_covered(view, tile) : draw_tile(&view->pass, area, SLOTS, own.key, own.slot, self);

    record_store store;
    open_store(&store, view, area, self->scratch);
    lookup lookups[PS_MAX_LIGHTS];
    for (int index = 0; index < frame->light_count; index++)
        lookups[index] = lookup_of(view, view->lights[index], tile);
    strip_shader shader;
    shader.frame = frame;
    shader.channels = channels_of(frame);
    shader.glossy = view->scene->features & (HAS_AMBIENT_COLOR | HAS_SPECULAR);
    shader.shadow_pixels = 0;
    int covered_pixels = 0;
    for (int strip = 0; strip * CELL < area.height; strip++) {
        shader.area = strip_of(&view->lens, area, strip);
        shader.count = covered ? find_surfaces(&store, buffer, strip, true, shader.found) : 0;
        for (surface *s = shader.found; s < shader.found + shader.count; s++) {
            covered_pixels += vm_count(s->covered);
            for (int channel = 0; (shader.glossy || !frame->light_count) && channel < 3; channel++)
                s->diffuse[channel] = s->specular[channel] = vi_all(0);
        }
        for (int index = 0; index < frame->light_count; index++) {
            find_shadows(&shader, &lookups[index], index == 0);
            add_light(&shader, view->lights[index], index == 0);
            write_light(&shader, view->lights[index], index);
        }
        write_colors(&shader);
        write_geometry(frame->frame, view, shader.area, shader.found, shader.count);
    }
    frame->covered += covered_pixels;
    frame->shadow_pixels += shader.shadow_pixels;
}
