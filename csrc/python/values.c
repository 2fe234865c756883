// Tuples to the core's structs and back.
#include "binding.h"

#define XYZ(vector) &(vector).x, &(vector).y, &(vector).z

bool is_tuple(PyObject *value) {
    if (!PyTuple_Check(value))
        PyErr_Format(PyExc_TypeError, "expected a tuple, not %s", Py_TYPE(value)->tp_name);
    return PyTuple_Check(value);
}

int parse_color(PyObject *tuple, void *rgb) {
    uint8_t *channels = rgb;
    return is_tuple(tuple) && PyArg_ParseTuple(tuple, "bbb:color", channels, channels + 1, channels + 2);
}

int parse_extent(PyObject *tuple, void *extent) {
    ps_extent *e = extent;
    return is_tuple(tuple) && PyArg_ParseTuple(tuple, "(ddd)(ddd)d:extent", XYZ(e->centre), XYZ(e->half), &e->unit);
}

int parse_camera(PyObject *tuple, void *camera) {
    ps_camera *c = camera;
    int perspective = 0;
    bool parsed = is_tuple(tuple) &&
                  PyArg_ParseTuple(tuple, "iip(ddd)(ddd)(ddd)(ddd)ddddddd:camera", &c->width, &c->height, &perspective,
                                   XYZ(c->eye), XYZ(c->right), XYZ(c->down), XYZ(c->forward), &c->focal_x, &c->focal_y,
                                   &c->skew, &c->centre_x, &c->centre_y, &c->near, &c->far);
    c->perspective = perspective;
    return parsed;
}

int parse_layer(PyObject *tuple, void *layer) {
    ps_layer *l = layer;
    int perspective = 0;
    bool parsed =
        is_tuple(tuple) && PyArg_ParseTuple(tuple, "iip(ddd)(ddd)(ddd)(ddd)dddddd:layer", &l->resolution, &l->cull,
                                            &perspective, XYZ(l->right), XYZ(l->down), XYZ(l->forward), XYZ(l->apex),
                                            &l->left, &l->top, &l->scale_x, &l->scale_y, &l->near, &l->far);
    l->perspective = perspective;
    return parsed;
}

static int parse_source(PyObject *tuple, void *source) {
    ps_source *s = source;
    return is_tuple(tuple) && PyArg_ParseTuple(tuple, "i(ddd)(iii)d(ddd)ddd:source", &s->kind, XYZ(s->vector),
                                               s->brightness, s->brightness + 1, s->brightness + 2, &s->falloff,
                                               XYZ(s->axis), &s->tan_outer, &s->cos_outer, &s->cos_inner);
}

static int parse_settings(PyObject *tuple, void *settings) {
    ps_settings *s = settings;
    PyObject *points; // bytes, whose contents CPython keeps 8-byte aligned
    if (!is_tuple(tuple) ||
        !PyArg_ParseTuple(tuple, "iiiiiiiiddISd(ddd)(ddd):settings", &s->technique, &s->strength, &s->resolution,
                          &s->fit, &s->cascades, &s->cull, &s->bias, &s->pcf, &s->slope_bias, &s->normal_offset,
                          &s->seed, &points, &s->radius, XYZ(s->anchor), XYZ(s->span)))
        return false;
    s->points = (const ps_vec3 *)PyBytes_AS_STRING(points);
    s->point_count = (int)Py_MIN(PyBytes_GET_SIZE(points) / sizeof(ps_vec3), (size_t)INT_MAX);
    return true;
}

int parse_lamp(PyObject *tuple, void *lamp) {
    ps_lamp *l = lamp;
    return is_tuple(tuple) &&
           PyArg_ParseTuple(tuple, "O&O&:lamp", parse_source, &l->source, parse_settings, &l->settings);
}

static PyObject *vector_to_tuple(const ps_vec3 *vector) {
    return Py_BuildValue("(ddd)", vector->x, vector->y, vector->z);
}

PyObject *layers_to_list(const ps_layers *layers) {
    PyObject *list = PyList_New(layers->count);
    for (int index = 0; list && index < layers->count; index++) {
        const ps_layer *l = &layers->layers[index];
        PyObject *fields =
            Py_BuildValue("(iiONNNNdddddd)", l->resolution, l->cull, l->perspective ? Py_True : Py_False,
                          vector_to_tuple(&l->right), vector_to_tuple(&l->down), vector_to_tuple(&l->forward),
                          vector_to_tuple(&l->apex), l->left, l->top, l->scale_x, l->scale_y, l->near, l->far);
        if (fields)
            PyList_SET_ITEM(list, index, fields);
        else
            Py_CLEAR(list);
    }
    return list;
}
