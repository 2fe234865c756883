#include "cascades.h"

static const double BLENDED_SHARE = 0.1;

static double power(double base, int exponent) {
    double product = 1;
    while (exponent--)
        product *= base;
    return product;
}

// By bisection, since libm's last bits differ between machines.
static double root(double value, int degree) {
    double low = 1, high = value;
    for (int step = 0; step < 48; step++) {
        double middle = (low + high) / 2;
        *(power(middle, degree) < value ? &low : &high) = middle;
    }
    return high;
}

// Enough cascades that a texel spans about two pixels throughout; fewer for maps past 1024, whose layers are dear.
static int automatic_count(const lens *camera, const ps_lamp *lamp, double ratio) {
    double resolution = lamp->settings.resolution,
           texels_per_pixel = resolution / greatest_int(camera->width, camera->height);
    double step = clamp(texels_per_pixel * greatest(resolution / 512, 2), 1.4, 8);
    if (lamp->source.kind == PS_POINT) // whose faces already share out the view
        step *= step;
    int count = 1;
    while (camera->projection.perspective && count < PS_MAX_CASCADES && power(step, count) < ratio)
        count++;
    return count;
}

cascades slice_view(const ps_view *view, const ps_lamp *lamp) {
    bool perspective = view->lens.projection.perspective;
    double least_key = INFINITY, greatest_key = -INFINITY;
    for (int tile = 0; tile < view->tile_count; tile++) {
        least_key = least(view->keys[tile].least, least_key);
        greatest_key = greatest(view->keys[tile].greatest, greatest_key);
    }
    double near = perspective ? 1 / greatest_key : -greatest_key, far = perspective ? 1 / least_key : -least_key;
    cascades slices = {.count = 1};
    if (!(least_key < greatest_key && far - near > 0x1p-10 * far))
        return slices;

    int asked = lamp->settings.cascades;
    slices.count = asked == PS_AUTO ? automatic_count(&view->lens, lamp, far / near) : asked;
    double step = perspective ? root(far / near, slices.count) : (far - near) / slices.count, start = near;
    for (int index = 0; index + 1 < slices.count; index++) {
        double end = perspective ? start * step : start + step, band = BLENDED_SHARE * (end - start);
        slices.starts[index] = (float)(end - band);
        slices.gains[index] = (float)(BLEND_STEPS / band);
        start = end;
    }
    return slices;
}
