/* What builtins and run-time checks call. */
#include <stdint.h>
#include <stdio.h>

void __heddle_report_error(const char *line)
{
    fputs(line, stderr);
}

uint64_t __heddle_read_cycle_counter(void)
{
    uint32_t low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    return (uint64_t)high << 32 | low;
}
