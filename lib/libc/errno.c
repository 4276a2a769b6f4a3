/* Each thread has its own errno, in shared memory. A kernel that never names errno does not pay for it. */
#include "libc/libc.h"

/* src/compile/gpu_library.c defines this as `__heddle_errno_of_thread`, and so learns that errno is named. */
int *__heddle_errno(void);

int *LIBC(__errno_location)(void)
{
    return __heddle_errno();
}

int *__heddle_errno_of_thread(void)
{
    static SHARED int numbers[MAX_TEAM_THREADS];
    uint32_t row = __builtin_heddle_thread_id(2) * __builtin_heddle_block_size(1) + __builtin_heddle_thread_id(1);
    return (int *)&numbers[row * __builtin_heddle_block_size(0) + __builtin_heddle_thread_id(0)];
}

void __heddle_store_errno(int number)
{
    *__heddle_errno() = number;
}

void __heddle_drop_errno(int number)
{
}
