// `interop` hands out a real stream, here to the driver itself in place of cuBLAS, and waits for what is put on it.
// RUN: %openmp -O2 %s -o %t -ldl
// RUN: %with_cuda %t libcuda.so.1 cuMemsetD8Async | grep 'cuda 1, cudaStream_t'
// RUN: %with_hip %t libamdhip64.so.7 hipMemsetD8Async | grep 'hip 5, hipStream_t'
// RUN: for device in cpu sim:sm_90; do env HEDDLE_DEVICE=$device %t | grep 'the object is omp_interop_none' || exit 1; done
// RUN: not %openmp -DERRORS -fsyntax-only %s 2>&1 | FileCheck %s
#include <assert.h>
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments)
{
    char data[8] = {0};
    omp_interop_t object = omp_interop_none, plain = omp_interop_none;
    int answer;
#pragma omp target enter data map(to : data) depend(out : data) nowait
#pragma omp interop init(prefer_type("cuda"), targetsync : object) init(target : plain) depend(inout : data)
    void *stream = omp_get_interop_ptr(object, omp_ipr_targetsync, &answer);
    if (answer != omp_irc_success)
        return puts(omp_get_interop_rc_desc(object, answer)) < 0;
    assert(!omp_get_interop_ptr(plain, omp_ipr_targetsync, &answer) && answer == omp_irc_no_value);
    assert(!omp_get_interop_int(object, omp_ipr_fr_name, &answer) && answer == omp_irc_type_str);
    assert(!omp_get_interop_str(object, 0, &answer) && answer == omp_irc_out_of_range);
    assert(strcmp(omp_get_interop_name(object, omp_ipr_vendor), "vendor") == 0);

    int (*fill)(void *, unsigned char, size_t, void *) = dlsym(dlopen(arguments[1], RTLD_NOW), arguments[2]);
    assert(stream && fill(omp_get_mapped_ptr(data, 0), 7, sizeof data, stream) == 0);
#pragma omp interop use(object) depend(inout : data) nowait
#pragma omp target exit data map(from : data) depend(in : data)
    assert(data[7] == 7);
    printf("%s %d, %s\n", omp_get_interop_str(object, omp_ipr_fr_name, NULL),
           (int)omp_get_interop_int(object, omp_ipr_fr_id, NULL), omp_get_interop_type_desc(object, omp_ipr_targetsync));
#pragma omp parallel num_threads(2)
#pragma omp masked
    {
#pragma omp interop destroy(object) destroy(plain) depend(out : data)
    }
    assert(object == omp_interop_none && plain == omp_interop_none);
#ifdef ERRORS
    // CHECK: interop.c:[[@LINE+1]]:{{.*}} error: expected an lvalue of type 'omp_interop_t'
#pragma omp interop use(answer)
    // CHECK: interop.c:[[@LINE+1]]:{{.*}} error: 'interop' needs an 'init', 'use' or 'destroy' clause
#pragma omp interop nowait
    // CHECK: interop.c:[[@LINE+1]]:{{.*}} error: {{.*}}interop type
#pragma omp interop init(object)
#endif
}
