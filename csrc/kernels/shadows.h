// The Q16 share of one light that reaches each pixel of a strip; 0 where the surface is turned away from it.

typedef struct {
    vi share[STRIP_VECTORS];
    vm reached[STRIP_VECTORS]; // turned to the light, and within its cone
} strip_light;

// (total - hidden) * 65536 / total, rounded down.
INLINE vi lit_share(vi hidden, int total) {
    if (total * total < 1 << 15) // then the rounding of this reciprocal cannot reach the next whole number
        return (vi)((vu)(total - hidden) * (((1U << 31) + total - 1) / total) >> 15);
    vi scaled = (total - hidden) << 16, share = truncated(to_float(scaled) / (float)total); // never too low
    return share - vi_where(vi_less(scaled, share * total), vi_all(1));
}

INLINE vi blocked_at(const uint16_t *blocked, int offset) { return load_shorts((const int16_t *)blocked + offset); }

// Adds to each share its light times its weight.
INLINE void sum_visits(const lookup *self, const visit *first, const visit *end, int pcf, bool tilted,
                       const surface_strip *strip, strip_light *out) {
    int taps = pcf ? pcf * pcf : self->taps;
    for (const visit *next = first; next < end; next++) {
        vi share = lit_share(make_visit(self, next, pcf, (tap_sink){vi_all(0), NULL, tilted}), taps);
        out->share[next->surface - strip->found] += vi_where(next->at.active, share * next->weight);
    }
}

INLINE void sum_visits_by_size(const lookup *self, const visit *first, const visit *end, bool tilted,
                               const surface_strip *strip, strip_light *out) {
    if (box_side(self) == 1)
        sum_visits(self, first, end, 1, tilted, strip, out);
    else if (box_side(self) == 3)
        sum_visits(self, first, end, 3, tilted, strip, out);
    else if (box_side(self) == 5)
        sum_visits(self, first, end, 5, tilted, strip, out);
    else if (box_side(self) == 7)
        sum_visits(self, first, end, 7, tilted, strip, out);
    else
        sum_visits(self, first, end, box_side(self), tilted, strip, out);
}

static __attribute__((noinline)) void make_visits(const lookup *self, visit *first, const visit *end,
                                                  const surface_strip *strip, strip_light *out) {
    aim_visits(self, first, end);
    if (self->settings.bias == PS_AUTO)
        sum_visits_by_size(self, first, end, true, strip, out);
    else
        sum_visits_by_size(self, first, end, false, strip, out);
}

INLINE void map_strip(const lookup *self, const surface_strip *strip, bool placed, strip_light *out) {
    const light *lit = self->light;
    visit visits[QUEUED_VISITS], *end = visits;
    for (int index = 0; index < strip->count; index++) {
        const surface *s = &strip->found[index];
        incidence in = incidence_at(lit, placed, s->point);
        vf cosine = vf3_dot(s->triangles->face, in.to_light);
        vm turned = turned_to_light(s, cosine), reached = turned & in.in_cone;
        out->reached[index] = reached;
        out->share[index] = vi_all(0);
        end = plan_visits(lit->maps, s, &in, cosine, placed && !lit->beyond_cone ? reached : turned, end);
        if (end > visits + STRIP_VECTORS) {
            make_visits(self, visits, end, strip, out);
            end = visits;
        }
    }
    make_visits(self, visits, end, strip, out);
    for (int index = 0; index < strip->count; index++)
        out->share[index] >>= BLEND_BITS;
}

static __attribute__((noinline)) void light_strip(const lookup *self, const surface_strip *strip, strip_light *out) {
    const light *lit = self->light;
    if (lit->maps && lit->placed)
        map_strip(self, strip, true, out);
    else if (lit->maps)
        map_strip(self, strip, false, out);
    for (int index = 0; !lit->maps && index < strip->count; index++) {
        const surface *s = &strip->found[index];
        incidence in = incidence_at(lit, lit->placed, s->point);
        vm turned = turned_to_light(s, vf3_dot(s->triangles->face, in.to_light));
        out->reached[index] = turned & in.in_cone;
        out->share[index] = vi_where(
            turned, self->blocked ? lit_share(blocked_at(self->blocked, s->offset), lit->samples) : vi_all(PS_ONE));
    }
}

INLINE int count_shadowed(const strip_light *lit, int count) {
    int pixels = 0;
    for (int index = 0; index < count; index++)
        pixels += vm_count(lit->reached[index] & vi_less(lit->share[index], vi_all(PS_ONE)));
    return pixels;
}
