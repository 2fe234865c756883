// The core's objects, in capsules that keep alive whatever they were made from.
#include "binding.h"

static const char GEOMETRY[] = "pyshadow.geometry", TEXTURE[] = "pyshadow.texture", SCENE[] = "pyshadow.scene",
                  VIEW[] = "pyshadow.view";

static void destroy_object(const char *kind, void *object) {
    if (kind == GEOMETRY)
        ps_geometry_destroy(object);
    else if (kind == TEXTURE)
        ps_texture_destroy(object);
    else if (kind == SCENE)
        ps_scene_destroy(object);
    else {
        ps_view_destroy(((view_handle *)object)->view);
        PyMem_Free(object);
    }
}

static void destroy_capsule(PyObject *capsule) {
    const char *kind = PyCapsule_GetName(capsule);
    destroy_object(kind, PyCapsule_GetPointer(capsule, kind));
    Py_XDECREF(PyCapsule_GetContext(capsule));
}

// Takes over `object`, even if it was not `created` in full. `sources` may be null.
static PyObject *wrap(bool created, const char *kind, void *object, PyObject *sources) {
    PyObject *capsule = created ? PyCapsule_New(object, kind, destroy_capsule) : NULL;
    if (capsule)
        PyCapsule_SetContext(capsule, Py_XNewRef(sources));
    else
        destroy_object(kind, object);
    return capsule;
}

int parse_scene(PyObject *capsule, void *scene) {
    return (*(ps_scene **)scene = PyCapsule_GetPointer(capsule, SCENE)) != NULL;
}

view_handle *claim_view(PyObject *capsule) {
    view_handle *handle = PyCapsule_GetPointer(capsule, VIEW);
    if (handle && handle->busy) {
        PyErr_SetString(PyExc_RuntimeError, "this view is in use by another thread");
        return NULL;
    }
    if (handle)
        handle->busy = true;
    return handle;
}

PyObject *make_geometry(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *vertices, *faces, *normals, *vertex_color, *face_color, *uv;
    int threads;
    ps_mesh mesh;
    npy_intp per_vertex[] = {ANY_LENGTH, 3}, per_face[] = {ANY_LENGTH, 3};
    if (!PyArg_ParseTuple(arguments, "OOOOOOi", &vertices, &faces, &normals, &vertex_color, &face_color, &uv,
                          &threads) ||
        !read_array("vertices", vertices, false, NPY_FLOAT32, 2, per_vertex, &mesh.vertices) ||
        !read_array("faces", faces, false, NPY_INT32, 2, per_face, &mesh.faces) ||
        !read_array("normals", normals, true, NPY_FLOAT32, 2, per_vertex, &mesh.normals) ||
        !read_array("vertex_color", vertex_color, true, NPY_UINT8, 2, per_vertex, &mesh.vertex_color) ||
        !read_array("face_color", face_color, true, NPY_UINT8, 2, per_face, &mesh.face_color) ||
        !read_array("uv", uv, true, NPY_FLOAT32, 2, (npy_intp[]){per_vertex[0], 2}, &mesh.uv))
        return NULL;
    mesh.vertex_count = per_vertex[0];
    mesh.face_count = per_face[0];
    call core;
    ps_geometry *geometry;
    bool created = end_call(&core, ps_geometry_create(begin_call(&core, threads), &mesh, &geometry));
    return wrap(created, GEOMETRY, geometry, NULL);
}

PyObject *corner_normals(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule;
    int faces;
    if (!PyArg_ParseTuple(arguments, "Oi", &capsule, &faces) || !raise_unless_ok(faces < 0 ? PS_INVALID : PS_OK))
        return NULL;
    const ps_geometry *geometry = PyCapsule_GetPointer(capsule, GEOMETRY);
    bool *has_area;
    int16_t *normals;
    PyObject *kept = geometry ? new_array(NPY_BOOL, 1, (npy_intp[]){faces}, &has_area) : NULL;
    PyObject *found = kept ? new_array(NPY_INT16, 3, (npy_intp[]){faces, 3, 3}, &normals) : NULL, *pair = NULL;
    if (found && raise_unless_ok(ps_geometry_normals(geometry, faces, has_area, normals)))
        pair = PyTuple_Pack(2, kept, found);
    Py_XDECREF(kept);
    Py_XDECREF(found);
    return pair;
}

PyObject *make_texture(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *image;
    int wrapping, threads;
    const uint8_t *rgba;
    npy_intp shape[] = {ANY_LENGTH, ANY_LENGTH, 4};
    if (!PyArg_ParseTuple(arguments, "Oii", &image, &wrapping, &threads) ||
        !read_array("image", image, false, NPY_UINT8, 3, shape, &rgba))
        return NULL;
    int height = (int)Py_MIN(shape[0], INT_MAX), width = (int)Py_MIN(shape[1], INT_MAX);
    call core;
    ps_texture *texture;
    bool created =
        end_call(&core, ps_texture_create(begin_call(&core, threads), rgba, width, height, wrapping, &texture));
    return wrap(created, TEXTURE, texture, NULL);
}

static bool parse_instance(PyObject *tuple, ps_instance *made) {
    PyObject *geometry, *texture;
    int has_ambient_color, casts_shadow, two_sided;
    if (!is_tuple(tuple) ||
        !PyArg_ParseTuple(tuple, "OOO&pO&O&fbpp:instance", &geometry, &texture, parse_color, made->color,
                          &has_ambient_color, parse_color, made->ambient_color, parse_color, made->specular,
                          &made->shininess, &made->least_opaque_alpha, &casts_shadow, &two_sided))
        return false;
    made->has_ambient_color = has_ambient_color;
    made->casts_shadow = casts_shadow;
    made->two_sided = two_sided;
    return (made->geometry = PyCapsule_GetPointer(geometry, GEOMETRY)) &&
           (texture == Py_None || (made->texture = PyCapsule_GetPointer(texture, TEXTURE)));
}

PyObject *make_scene(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *tuples, *array;
    ps_world world;
    const double(*placements)[3][4];
    if (!PyArg_ParseTuple(arguments, "O!OO&iO&", &PyTuple_Type, &tuples, &array, parse_extent, &world.extent,
                          &world.ambient, parse_color, world.background) ||
        !read_array("placements", array, false, NPY_FLOAT64, 3, (npy_intp[]){PyTuple_GET_SIZE(tuples), 3, 4},
                    &placements))
        return NULL;
    world.instance_count = (int)Py_MIN(PyTuple_GET_SIZE(tuples), PS_MAX_INSTANCES + 1);
    ps_instance *instances = PyMem_Calloc(world.instance_count, sizeof *instances);
    if (!(world.instances = instances))
        return PyErr_NoMemory();
    bool created = true;
    for (int index = 0; created && index < world.instance_count; index++) {
        created = parse_instance(PyTuple_GET_ITEM(tuples, index), &instances[index]);
        memcpy(instances[index].placement, placements[index], sizeof *placements);
    }
    call core;
    ps_scene *scene = NULL;
    created = created && end_call(&core, ps_scene_create(begin_call(&core, 1), &world, &scene));
    PyMem_Free(instances);
    return wrap(created, SCENE, scene, tuples);
}

PyObject *make_view(PyObject *Py_UNUSED(module), PyObject *arguments) {
    ps_scene *scene;
    ps_camera camera;
    int shared;
    if (!PyArg_ParseTuple(arguments, "O&O&p", parse_scene, &scene, parse_camera, &camera, &shared))
        return NULL;
    view_handle *handle = PyMem_Malloc(sizeof *handle);
    if (!handle)
        return PyErr_NoMemory();
    *handle = (view_handle){NULL, camera.width, camera.height, false};
    bool created = raise_unless_ok(ps_view_create(scene, &camera, shared, &handle->view));
    return wrap(created, VIEW, handle, PyTuple_GET_ITEM(arguments, 0));
}
