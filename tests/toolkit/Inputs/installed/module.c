/* A Python extension module with a target region. */
#include <Python.h>

static PyObject *sum(PyObject *self, PyObject *argument)
{
    long count = PyLong_AsLong(argument), total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
    for (long i = 0; i < count; i++)
        total += i;
    return PyLong_FromLong(total);
}

static PyMethodDef methods[] = {{"sum", sum, METH_O}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "module", .m_methods = methods};

PyMODINIT_FUNC PyInit_module(void)
{
    return PyModule_Create(&module);
}
