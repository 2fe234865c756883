// How a light meets each point, shadows aside.

// Cosines between a triangle's plane and the light: below the first it is turned away, and above the second it is
// scored.
static const float GRAZING_COSINE = 1e-5F, FACING_COSINE = 0.05F;

typedef struct {
    vf3 to_light; // of length 1
    vf distance;  // 1 for a sun
    vf chord;     // squared, between the ray and a spot's axis
    vm in_cone;
} incidence;

// `placed` is the light's own, given apart so that a caller can make it a constant.
INLINE incidence incidence_at(const light *lit, bool placed, vf3 point) {
    incidence in = {vf3_all(lit->vector), vf_all(1), vf_all(0), vm_of_bits(ALL_LANES)};
    if (placed) {
        vf3 offset = vf3_subtract(in.to_light, point);
        in.distance = vf_sqrt(vf3_dot(offset, offset));
        in.to_light = vf3_scaled(offset, 1 / in.distance);
    }
    if (placed && lit->spot) {
        vf3 off_axis = vf3_add(in.to_light, vf3_all(lit->axis));
        in.chord = vf3_dot(off_axis, off_axis);
        in.in_cone = vf_less(in.chord, vf_all(lit->outer_chord));
    }
    return in;
}

// What the cone and the distance leave of a placed light, from 0 to 1.
INLINE vf fade_of(const light *lit, const incidence *in) {
    vf fade = vf_all(1);
    if (lit->spot) {
        vf inside = vf_clamp((lit->outer_chord - in->chord) * lit->cone_gain, 0, 1);
        fade = inside * inside * (3 - 2 * inside);
    }
    return lit->per_falloff_squared > 0 ? fade / (1 + in->distance * in->distance * lit->per_falloff_squared) : fade;
}

INLINE vm turned_to_light(const surface *s, vf cosine) { return s->covered & vf_less(vf_all(GRAZING_COSINE), cosine); }

INLINE vm facing_light(const light *lit, const surface *s) {
    vf cosine = vf3_dot(s->triangles->face, incidence_at(lit, lit->placed, s->point).to_light);
    return s->covered & vf_less(vf_all(FACING_COSINE), cosine);
}
