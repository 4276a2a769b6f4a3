/* Stands in for csmith's header, so that its program also runs as a GPU kernel. Both write the checksum's 8 bytes. */
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>

#define STATIC static
#define FUNC_NAME(name) (safe_##name)
#define LOG_INDEX
#define LOG_EXEC
#define UNDEFINED(value) (value)
#include <csmith/safe_math.h>

static uint64_t crc32_context;
#define transparent_crc(value, name, verbose) (crc32_context = (crc32_context ^ (uint64_t)(value)) * 0x100000001b3)
#define crc32_gentab()
#define platform_main_begin()
#define platform_main_end(checksum, verbose)
#define printf(...) 0

int csmith_main(void);

#ifdef __x86_64__
long write(int, const void *, unsigned long);
int main(void)
{
    csmith_main();
    return write(1, &crc32_context, 8) != 8;
}
#else
__attribute__((device_kernel)) void run(uint64_t *checksum)
{
    csmith_main();
    *checksum = crc32_context;
}
#endif
#define main csmith_main
