#include <gpuintrin.h>

__gpu_kernel void scale(const uint8_t *in, uint8_t *out, uint32_t step)
{
    uint32_t i = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
    out[i] = (uint8_t)(in[i] + step);
}

struct scalars { uint8_t a; int16_t b; float c; int64_t d; double e; };

__gpu_kernel void scalars(uint8_t a, int16_t b, float c, struct scalars *out, int64_t d, double e)
{
    out->a = a, out->b = b, out->c = c, out->d = d, out->e = e;
}

__gpu_kernel void shape(uint32_t *out)
{
    if (__gpu_thread_id_y() == 2 && __gpu_thread_id_z() == 1 && __gpu_block_id_y() == 4 && __gpu_block_id_z() == 5) {
        uint32_t sizes[] = {__gpu_num_blocks_x(),  __gpu_num_blocks_y(),  __gpu_num_blocks_z(),
                            __gpu_num_threads_x(), __gpu_num_threads_y(), __gpu_num_threads_z()};
        __builtin_memcpy(out, sizes, sizeof sizes);
    }
}

extern __gpu_local uint8_t dynamic[];

__gpu_kernel void last_shared_byte(uint8_t *out, uint32_t size)
{
    dynamic[size - 1] = 'z';
    __gpu_sync_threads();
    *out = dynamic[size - 1];
}

__gpu_kernel void nothing(void) {}

#ifdef RECURSES
static __attribute__((noinline)) uint32_t descend(uint32_t depth, volatile uint32_t *above)
{
    volatile uint32_t here[16] = {1};
    return depth ? descend(depth - 1, here) + *above : 0;
}

__gpu_kernel void recurse(uint32_t *out, uint32_t depth)
{
    *out = descend(depth, out);
}
#endif
