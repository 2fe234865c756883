// The calls on a view.
#include "binding.h"

// Adds an array to `outputs` for each name.
static bool add_outputs(PyObject *outputs, PyObject *names, const view_handle *handle, int lights, ps_frame *frame) {
    const npy_intp height = handle->height, width = handle->width;
    const struct {
        const char *name;
        int type, rank;
        npy_intp shape[3];
        void *data;
    } kinds[] = {
        {"visibility", NPY_FLOAT32, 3, {lights, height, width}, &frame->visibility},
        {"facing", NPY_BOOL, 2, {height, width}, &frame->facing},
        {"depth", NPY_FLOAT32, 2, {height, width}, &frame->depth},
        {"normal", NPY_FLOAT32, 3, {height, width, 3}, &frame->normal},
        {"object_id", NPY_INT32, 2, {height, width}, &frame->object_id},
        {"triangle_id", NPY_INT32, 2, {height, width}, &frame->triangle_id},
    };
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(names); index++)
        for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
            PyObject *name = PyTuple_GET_ITEM(names, index);
            if (!PyUnicode_Check(name) || PyUnicode_CompareWithASCIIString(name, kinds[kind].name) != 0)
                continue;
            PyObject *array = new_array(kinds[kind].type, kinds[kind].rank, kinds[kind].shape, kinds[kind].data);
            bool added = array && PyDict_SetItemString(outputs, kinds[kind].name, array) == 0;
            Py_XDECREF(array);
            if (!added)
                return false;
        }
    return true;
}

static PyObject *layers_by_light(const ps_layers *layers, int lights) {
    PyObject *list = PyList_New(lights);
    for (int index = 0; list && index < lights; index++) {
        PyObject *own = layers_to_list(&layers[index]);
        if (own)
            PyList_SET_ITEM(list, index, own);
        else
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *render_view(const view_handle *handle, const ps_lamp *lamps, int lights, PyObject *names,
                             int threads) {
    ps_frame frame = {.layers = PyMem_Malloc(lights * sizeof(ps_layers))};
    PyObject *outputs = frame.layers ? PyDict_New() : PyErr_NoMemory(), *drawing = NULL;
    PyObject *rgb =
        outputs ? new_array(NPY_UINT8, 3, (npy_intp[]){handle->height, handle->width, 3}, &frame.rgb) : NULL;
    call core;
    if (rgb && add_outputs(outputs, names, handle, lights, &frame) &&
        end_call(&core, ps_render(begin_call(&core, threads), handle->view, lamps, lights, &frame))) {
        npy_intp side = frame.first_map ? lamps->settings.resolution : 0;
        PyObject *map =
            side ? adopt_array(frame.first_map, NPY_UINT16, 2, (npy_intp[]){side, side}) : Py_NewRef(Py_None);
        if (map)
            drawing = Py_BuildValue("(OOLLNN)", rgb, outputs, (long long)frame.covered, (long long)frame.shadow_pixels,
                                    layers_by_light(frame.layers, lights), map);
    }
    Py_XDECREF(rgb);
    Py_XDECREF(outputs);
    PyMem_Free(frame.layers);
    return drawing;
}

PyObject *render(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule, *tuples, *names;
    int threads;
    if (!PyArg_ParseTuple(arguments, "OO!O!i", &capsule, &PyTuple_Type, &tuples, &PyTuple_Type, &names, &threads) ||
        !raise_unless_ok(PyTuple_GET_SIZE(tuples) > PS_MAX_LIGHTS ? PS_INVALID : PS_OK))
        return NULL;
    ps_lamp lamps[PS_MAX_LIGHTS] = {0};
    int lights = (int)PyTuple_GET_SIZE(tuples);
    for (int index = 0; index < lights; index++)
        if (!parse_lamp(PyTuple_GET_ITEM(tuples, index), &lamps[index]))
            return NULL;
    view_handle *handle = claim_view(capsule);
    if (!handle)
        return NULL;
    PyObject *drawing = render_view(handle, lamps, lights, names, threads);
    handle->busy = false;
    return drawing;
}

PyObject *score(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *capsule, *array;
    ps_lamp lamp;
    int threads;
    const int32_t *biases;
    npy_intp count = ANY_LENGTH;
    if (!PyArg_ParseTuple(arguments, "OO&Oi", &capsule, parse_lamp, &lamp, &array, &threads) ||
        !read_array("biases", array, false, NPY_INT32, 1, &count, &biases))
        return NULL;
    ps_score *scores;
    PyObject *table = new_array(NPY_INT64, 2, (npy_intp[]){Py_MAX(count, 1), 3}, &scores), *result = NULL;
    view_handle *handle = table ? claim_view(capsule) : NULL;
    if (handle) {
        call core;
        int64_t facing;
        if (end_call(&core, ps_score_lamp(begin_call(&core, threads), handle->view, &lamp, biases,
                                          (int)Py_MIN(count, INT_MAX), &facing, scores)))
            result = Py_BuildValue("(LO)", (long long)facing, table);
        handle->busy = false;
    }
    Py_XDECREF(table);
    return result;
}
