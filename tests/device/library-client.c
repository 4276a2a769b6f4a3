// A kernel that libheddle compiles has the standard headers. Its output is shown, and a failed assertion is the error.
// RUN: %cc %sanitize -I%root/include %s -L%build/lib -Wl,-rpath,%build/lib -lheddle -o %t
// RUN: for d in cpu sim:sm_90 sim:gfx90a; do %t $d | FileCheck %s || exit 1; done
// RUN: %with_cuda %t | FileCheck %s
// RUN: %with_hip %t | FileCheck %s
// CHECK: got 1
// CHECK-NEXT: fine
// CHECK-NEXT: got 2
// CHECK-NEXT: assertion `x < 2' failed at {{.*}}:4
#include <heddle.h>
#include <stdio.h>
#include <string.h>

static const char source[] = "#include <assert.h>\n#include <gpuintrin.h>\n#include <stdio.h>\n"
                             "__gpu_kernel void show(int x) { printf(\"got %d\\n\", x); assert(x < 2); }";

int main(int count, char **words)
{
    hd_error error;
    hd_device *device;
    hd_module *module;
    hd_kernel *kernel;
    if (hd_device_open(words[1], &device, &error))
        return puts(error.message);
    hd_program *program;
    hd_file file = {"show.c", source, strlen(source)};
    if (hd_compile(&file, 1, hd_device_target(device), (const char *[]){"-O2", "-nostdlibinc", NULL}, &program))
        return puts(hd_program_log(program));
    size_t size;
    const void *code = hd_program_code(program, &size);
    if (hd_module_load(device, code, size, &module, &error) || hd_module_kernel(device, module, "show", &kernel, &error))
        return puts(error.message);
    const uint32_t one[] = {1, 1, 1};
    for (int x = 1; x <= 2; x++)
        puts(hd_launch(device, kernel, one, one, 0, &x, sizeof x, &error) ? error.message : "fine");
    hd_program_free(program);
    hd_device_close(device);
}
