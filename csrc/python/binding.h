// The CPython binding: pyshadow/_core.pyi has its signatures. It trusts no argument, though Python has checked them.
#ifndef BINDING_H
#define BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL pyshadow_array_api
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "../pyshadow.h"

// ---- values.c: converters for "O&", and their opposites ----

bool is_tuple(PyObject *value); // or else sets an exception
int parse_color(PyObject *tuple, void *rgb);
int parse_extent(PyObject *tuple, void *extent);
int parse_camera(PyObject *tuple, void *camera);
int parse_layer(PyObject *tuple, void *layer);
// The lamp points into the tuple.
int parse_lamp(PyObject *tuple, void *lamp);
PyObject *layers_to_list(const ps_layers *layers);

// ---- arrays.c ----

enum { ANY_LENGTH = -1 };

// Checks the type, layout and shape of an array, and fills in each ANY_LENGTH. None gives null if `optional`.
bool read_array(const char *name, PyObject *array, bool optional, int type, int rank, npy_intp *shape, void *data);
// An array that owns `memory` from ps_allocate, and frees it even on failure.
PyObject *adopt_array(void *memory, int type, int rank, const npy_intp *shape);
// An uninitialised array on the core's cached memory. Its address goes to `data`.
PyObject *new_array(int type, int rank, const npy_intp *shape, void *data);

// ---- calls.c: the core runs without the GIL, and notices Ctrl-C ----

typedef struct {
    ps_run run;
    PyThreadState *thread;
} call;

const ps_run *begin_call(call *self, int threads);
// Both are false, with an exception set, unless the status is PS_OK.
bool raise_unless_ok(ps_status status);
bool end_call(call *self, ps_status status);

// ---- objects.c: the core's objects in capsules ----

typedef struct {
    ps_view *view;
    int width, height;
    bool busy;
} view_handle;

int parse_scene(PyObject *capsule, void *scene);
// Marks the view busy, which the caller must undo.
view_handle *claim_view(PyObject *capsule);
PyObject *make_geometry(PyObject *module, PyObject *arguments);
PyObject *corner_normals(PyObject *module, PyObject *arguments);
PyObject *make_texture(PyObject *module, PyObject *arguments);
PyObject *make_scene(PyObject *module, PyObject *arguments);
PyObject *make_view(PyObject *module, PyObject *arguments);

// ---- frames.c ----

PyObject *render(PyObject *module, PyObject *arguments);
PyObject *score(PyObject *module, PyObject *arguments);

#endif
