#include "scene.h"

#include <string.h>

#include "order.h"

bool number_packets(job *work, arena *owner, packet_list *list) {
    int64_t total = 0;
    for (int index = 0; index < list->instance_count; index++) {
        list->instances[index].first_packet = (int)total;
        total += list->instances[index].geometry->packet_count;
    }
    list->packet_count = (int)total;
    list->owners = job_allocate(work, owner, total * sizeof *list->owners);
    for (int index = 0, next = 0; list->owners && index < list->instance_count; index++)
        for (int count = list->instances[index].geometry->packet_count; count; count--)
            list->owners[next++] = index;
    return list->owners;
}

static affine placement_of(const ps_instance *given) {
    affine placement;
    memcpy(&placement, given->placement, sizeof placement);
    return placement;
}

static instance instance_of(const ps_instance *given, int object_id, int first_triangle) {
    instance made = {
        .geometry = given->geometry,
        .texture = given->texture,
        .placement = placement_of(given),
        .first_triangle = first_triangle,
        .object_id = object_id,
        .color = packed_color(given->color),
        .ambient_color = packed_color(given->ambient_color),
        .specular = packed_color(given->specular),
        .shininess = given->shininess,
        .least_opaque_alpha = given->texture ? given->least_opaque_alpha : 0,
        .casts_shadow = given->casts_shadow,
        .two_sided = given->two_sided,
    };
    made.mirrored = determinant(&made.placement) < 0;
    made.features = (given->geometry->colors_per_face == 3 ? HAS_CORNER_COLORS : 0) | (made.texture ? HAS_TEXTURE : 0) |
                    (given->has_ambient_color ? HAS_AMBIENT_COLOR : 0) | (made.specular ? HAS_SPECULAR : 0);
    return made;
}

static bool place_instances(job *work, const ps_world *world, ps_scene *scene) {
    int count = scene->list.instance_count = world->instance_count;
    located *order = job_allocate(work, &work->memory, count * sizeof *order);
    int *first_triangles = job_allocate(work, &work->memory, count * sizeof *first_triangles);
    scene->list.instances = job_allocate(work, &scene->memory, count * sizeof(instance));
    if (!order || !first_triangles || !scene->list.instances)
        return false;
    for (int index = 0, total = 0; index < count; index++) {
        const ps_instance *given = &world->instances[index];
        first_triangles[index] = total;
        total += given->geometry->face_count;
        if (total > PS_MAX_TRIANGLES || (given->texture && !given->geometry->uv))
            return job_fail(work, PS_INVALID);
        affine placement = placement_of(given);
        vec3 centre = moved(&placement, given->geometry->centre);
        order[index] = (located){{(float)centre.x, (float)centre.y, (float)centre.z}, index};
    }
    if (!sort_by_place(work, order, count))
        return false;
    for (int place = 0; place < count; place++) {
        int index = order[place].index;
        scene->list.instances[place] = instance_of(&world->instances[index], index, first_triangles[index]);
        scene->features |= scene->list.instances[place].features;
    }
    return number_packets(work, &scene->memory, &scene->list);
}

ps_status ps_scene_create(const ps_run *run, const ps_world *world, ps_scene **created) {
    *created = NULL;
    if (!within(world->instance_count, 0, PS_MAX_INSTANCES) || !within(world->ambient, 0, PS_MAX_BRIGHTNESS))
        return PS_INVALID;
    ps_scene *scene = ps_allocate(sizeof *scene);
    if (!scene)
        return PS_NO_MEMORY;
    *scene =
        (ps_scene){.extent = world->extent, .ambient = world->ambient, .background = packed_color(world->background)};
    job work;
    job_start(&work, run);
    if (place_instances(&work, world, scene))
        *created = scene;
    else
        ps_scene_destroy(scene);
    return job_finish(&work);
}

void ps_scene_destroy(ps_scene *scene) {
    if (scene)
        arena_release(&scene->memory);
    ps_release(scene);
}
