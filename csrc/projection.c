#include "projection.h"

// Shares of the distance to the far side of the scene. A light on a wall must not be hidden by the wall's rounding.
static const double CAMERA_NEAR = 0x1p-22, LIGHT_NEAR = 0x1p-18;

bool camera_is_valid(const ps_camera *camera) {
    return within(camera->width, 1, PS_MAX_SIZE) && within(camera->height, 1, PS_MAX_SIZE);
}

bool layer_is_valid(const ps_layer *layer) {
    return within(layer->resolution, PS_MIN_RESOLUTION, PS_MAX_SIZE) && within(layer->cull, 0, PS_CULL_FRONT);
}

// A calibrated camera's axes are only nearly at right angles, so this is a true inverse.
static affine inverse_view(const affine *to_view, vec3 origin) {
    affine c = cofactors(to_view);
    double scale = 1 / determinant(to_view);
    return (affine){form_of(scaled((vec3){c.x.x, c.y.x, c.z.x}, scale), origin.x),
                    form_of(scaled((vec3){c.x.y, c.y.y, c.z.y}, scale), origin.y),
                    form_of(scaled((vec3){c.x.z, c.y.z, c.z.z}, scale), origin.z)};
}

lens lens_of(const ps_scene *scene, const ps_camera *camera) {
    double unit = scene->extent.unit;
    bool perspective = camera->perspective;
    vec3 eye = in_scene_units(scene, camera->eye);
    double skipped = perspective ? 0 : greatest(-dot(camera->forward, eye) - 2 * SCENE_RADIUS, 0);
    vec3 origin = add(eye, scaled(camera->forward, skipped));

    lens made = {.width = camera->width, .height = camera->height};
    affine view = {form_of(camera->right, -dot(camera->right, origin)),
                   form_of(camera->down, -dot(camera->down, origin)),
                   form_of(camera->forward, -dot(camera->forward, origin))};
    made.to_view = view;
    made.to_scene = inverse_view(&view, origin);

    double zoom = perspective ? 1 : 1 / unit;
    double focal_x = camera->focal_x * zoom, focal_y = camera->focal_y * zoom, skew = camera->skew * zoom;
    double near = camera->near * unit - skipped, far = camera->far * unit - skipped;
    form w = perspective ? view.z : constant_form(1);
    made.projection = (projection){
        .x = form_sum(form_sum(form_scaled(view.x, focal_x), form_scaled(view.y, skew)),
                      form_scaled(w, camera->centre_x)),
        .y = form_sum(form_scaled(view.y, focal_y), form_scaled(w, camera->centre_y)),
        .w = w,
        .key = perspective ? constant_form(1) : form_scaled(view.z, -1),
        .perspective = perspective,
        .near = !perspective ? -near
                : near > 0   ? near
                             : CAMERA_NEAR * (length(eye) + SCENE_RADIUS),
    };
    made.far_key = (float)(perspective ? 1 / far : -far);
    made.ray_y = form_scaled((form){0, 1, 0, 0.5 - camera->centre_y}, 1 / focal_y);
    made.ray_x =
        form_scaled(form_sum((form){1, 0, 0, 0.5 - camera->centre_x}, form_scaled(made.ray_y, -skew)), 1 / focal_x);
    made.depth_scale = (float)(1 / unit);
    made.depth_offset = (float)(skipped / unit);
    double snapping = made.ray_y.y / 64;
    made.error_per_z = (float)((perspective ? snapping : 0) + 0x1p-20);
    made.error = (float)(perspective ? 0 : snapping + 0x1p-20);
    return made;
}

projection layer_projection(const ps_layer *layer) {
    form w = layer->perspective ? form_of(layer->forward, -layer->apex.z) : constant_form(1);
    form across = form_of(layer->right, -layer->apex.x), along = form_of(layer->down, -layer->apex.y);
    return (projection){
        .x = form_scaled(form_sum(across, form_scaled(w, -layer->left)), layer->scale_x),
        .y = form_scaled(form_sum(along, form_scaled(w, -layer->top)), layer->scale_y),
        .w = w,
        .key = form_of(scaled(layer->forward, -1), layer->far),
        .perspective = layer->perspective,
        .near = layer->perspective ? LIGHT_NEAR * (length(layer->apex) + SCENE_RADIUS) : INFINITY,
    };
}
