/* Portable access to a GPU's threads and lanes, with the names and meanings of clang's header. */
#ifndef __HEDDLE_GPUINTRIN_H
#define __HEDDLE_GPUINTRIN_H

#include <stdint.h>

#define __gpu_generic __attribute__((address_space(0)))
#define __gpu_global __attribute__((address_space(1)))
#define __gpu_local __attribute__((address_space(3)))
#define __gpu_constant __attribute__((address_space(4)))
#define __gpu_private __attribute__((address_space(5)))
#define __gpu_kernel __attribute__((device_kernel, visibility("protected")))

#define __GPU_X_DIM 0
#define __GPU_Y_DIM 1
#define __GPU_Z_DIM 2

#define __GPU_INLINE static __inline__ __attribute__((always_inline))

#define __GPU_GEOMETRY(name, builtin)                                                                          \
    __GPU_INLINE uint32_t name##_x(void)                                                                       \
    {                                                                                                          \
        return builtin(__GPU_X_DIM);                                                                           \
    }                                                                                                          \
    __GPU_INLINE uint32_t name##_y(void)                                                                       \
    {                                                                                                          \
        return builtin(__GPU_Y_DIM);                                                                           \
    }                                                                                                          \
    __GPU_INLINE uint32_t name##_z(void)                                                                       \
    {                                                                                                          \
        return builtin(__GPU_Z_DIM);                                                                           \
    }                                                                                                          \
    __GPU_INLINE uint32_t name(int __dimension)                                                                \
    {                                                                                                          \
        return __dimension == __GPU_X_DIM ? name##_x() : __dimension == __GPU_Y_DIM ? name##_y() : name##_z(); \
    }

__GPU_GEOMETRY(__gpu_thread_id, __builtin_heddle_thread_id)
__GPU_GEOMETRY(__gpu_block_id, __builtin_heddle_block_id)
__GPU_GEOMETRY(__gpu_num_threads, __builtin_heddle_block_size)
__GPU_GEOMETRY(__gpu_num_blocks, __builtin_heddle_grid_size)

__GPU_INLINE uint32_t __gpu_num_lanes(void)
{
    return __builtin_heddle_lane_count();
}
__GPU_INLINE uint32_t __gpu_lane_id(void)
{
    return __builtin_heddle_lane_id();
}
/* The lanes that happen to be here. On NVIDIA, others of the same path may not have arrived. */
__GPU_INLINE uint64_t __gpu_lane_mask(void)
{
    return __builtin_heddle_active_lanes();
}
__GPU_INLINE uint64_t __gpu_first_lane_id(uint64_t __lanes)
{
    return (uint64_t)__builtin_ffsll((long long)__lanes) - 1;
}
__GPU_INLINE _Bool __gpu_is_first_in_lane(uint64_t __lanes)
{
    return __gpu_lane_id() == __gpu_first_lane_id(__lanes);
}

/* Every lane in the mask must make the same call. */
__GPU_INLINE uint64_t __gpu_ballot(uint64_t __lanes, _Bool __vote)
{
    return __builtin_heddle_ballot(__lanes, __vote);
}
__GPU_INLINE void __gpu_sync_lane(uint64_t __lanes)
{
    __builtin_heddle_sync_lanes(__lanes);
}
__GPU_INLINE void __gpu_sync_threads(void)
{
    __builtin_heddle_sync_threads();
}

__GPU_INLINE _Bool __gpu_is_ptr_local(void *__pointer)
{
    return __builtin_heddle_is_shared(__pointer);
}
__GPU_INLINE _Bool __gpu_is_ptr_private(void *__pointer)
{
    return __builtin_heddle_is_private(__pointer);
}
__GPU_INLINE void __gpu_thread_suspend(void)
{
    __builtin_heddle_sleep();
}

__GPU_INLINE __attribute__((noreturn)) void __gpu_exit(void)
{
    __builtin_heddle_exit();
    __builtin_unreachable();
}

__GPU_INLINE uint32_t __gpu_read_first_lane_u32(uint64_t __lanes, uint32_t __x)
{
    return __builtin_heddle_read_first_lane(__lanes, __x);
}

__GPU_INLINE uint64_t __gpu_read_first_lane_u64(uint64_t __lanes, uint64_t __x)
{
    uint64_t __high = __gpu_read_first_lane_u32(__lanes, (uint32_t)(__x >> 32));
    return __high << 32 | __gpu_read_first_lane_u32(__lanes, (uint32_t)__x);
}

/* Reads lane `__index` of the caller's group of `__width` lanes, a power of two. */
__GPU_INLINE uint32_t __gpu_shuffle_idx_u32(uint64_t __lanes, uint32_t __index, uint32_t __x, uint32_t __width)
{
    uint32_t __group = __width < __gpu_num_lanes() ? __gpu_lane_id() & -__width : 0;
    return __builtin_heddle_shuffle(__lanes, __group | (__index & (__width - 1)), __x);
}

__GPU_INLINE uint64_t __gpu_shuffle_idx_u64(uint64_t __lanes, uint32_t __index, uint64_t __x, uint32_t __width)
{
    uint64_t __high = __gpu_shuffle_idx_u32(__lanes, __index, (uint32_t)(__x >> 32), __width);
    return __high << 32 | __gpu_shuffle_idx_u32(__lanes, __index, (uint32_t)__x, __width);
}

#define __GPU_BY_BITS(T, suffix, Bits, bits_suffix)                                                        \
    __GPU_INLINE T __gpu_read_first_lane_##suffix(uint64_t __lanes, T __x)                                 \
    {                                                                                                      \
        union {                                                                                            \
            T __number;                                                                                    \
            Bits __bits;                                                                                   \
        } __u = {__x};                                                                                     \
        __u.__bits = __gpu_read_first_lane_##bits_suffix(__lanes, __u.__bits);                             \
        return __u.__number;                                                                               \
    }                                                                                                      \
    __GPU_INLINE T __gpu_shuffle_idx_##suffix(uint64_t __lanes, uint32_t __index, T __x, uint32_t __width) \
    {                                                                                                      \
        union {                                                                                            \
            T __number;                                                                                    \
            Bits __bits;                                                                                   \
        } __u = {__x};                                                                                     \
        __u.__bits = __gpu_shuffle_idx_##bits_suffix(__lanes, __index, __u.__bits, __width);               \
        return __u.__number;                                                                               \
    }

__GPU_BY_BITS(float, f32, uint32_t, u32)
__GPU_BY_BITS(double, f64, uint64_t, u64)

/* The scan is inclusive. Each step adds the sum held by a lane further down the mask and then skips to that lane's own
 * partner, so any set of lanes works and no other lane is read. */
#define __GPU_SUMS(T, suffix)                                                                         \
    __GPU_INLINE T __gpu_lane_scan_##suffix(uint64_t __lanes, T __x)                                  \
    {                                                                                                 \
        uint32_t __self = __gpu_lane_id(), __count = __gpu_num_lanes();                               \
        uint64_t __below = __lanes & (((uint64_t)1 << __self) - 1);                                   \
        uint32_t __partner = __below ? 63 - (uint32_t)__builtin_clzll(__below) : __count;             \
        for (uint32_t __step = 1; __step < __count; __step *= 2) {                                    \
            uint32_t __source = __partner < __count ? __partner : __self;                             \
            T __other = __gpu_shuffle_idx_##suffix(__lanes, __source, __x, __count);                  \
            __x = __partner < __count ? __other + __x : __x;                                          \
            __partner = __gpu_shuffle_idx_u32(__lanes, __source, __partner, __count);                 \
        }                                                                                             \
        return __x;                                                                                   \
    }                                                                                                 \
    __GPU_INLINE T __gpu_lane_sum_##suffix(uint64_t __lanes, T __x)                                   \
    {                                                                                                 \
        __lanes &= ~(uint64_t)0 >> (64 - __gpu_num_lanes());                                          \
        return __gpu_shuffle_idx_##suffix(__lanes, 63 - (uint32_t)__builtin_clzll(__lanes),           \
                                          __gpu_lane_scan_##suffix(__lanes, __x), __gpu_num_lanes()); \
    }

__GPU_SUMS(uint32_t, u32)
__GPU_SUMS(uint64_t, u64)
__GPU_SUMS(float, f32)
__GPU_SUMS(double, f64)

/* `any` gives the lanes that hold the caller's value; `all` gives the mask if every lane does, else 0. */
#define __GPU_MATCHES(T, suffix)                                                                                       \
    __GPU_INLINE uint64_t __gpu_match_any_##suffix(uint64_t __lanes, T __x)                                            \
    {                                                                                                                  \
        uint64_t __match = 0;                                                                                          \
        for (uint64_t __left = __gpu_ballot(__lanes, 1), __same; __left; __left &= ~__same) {                          \
            T __next = __gpu_shuffle_idx_##suffix(__lanes, (uint32_t)__builtin_ctzll(__left), __x, __gpu_num_lanes()); \
            __same = __gpu_ballot(__lanes, __x == __next);                                                             \
            __match = __x == __next ? __same : __match;                                                                \
        }                                                                                                              \
        return __match;                                                                                                \
    }                                                                                                                  \
    __GPU_INLINE uint64_t __gpu_match_all_##suffix(uint64_t __lanes, T __x)                                            \
    {                                                                                                                  \
        return __gpu_ballot(__lanes, __x != __gpu_read_first_lane_##suffix(__lanes, __x)) ? 0 : __lanes;               \
    }

__GPU_MATCHES(uint32_t, u32)
__GPU_MATCHES(uint64_t, u64)

#undef __GPU_MATCHES
#undef __GPU_SUMS
#undef __GPU_BY_BITS
#undef __GPU_GEOMETRY
#undef __GPU_INLINE

#endif
