/* Linked into a program under -ffast-math. Subnormal numbers become zero, which spares the processor its slow path.
 * Threads inherit the mode from the one that starts them. */

enum { DENORMALS_ARE_ZERO = 1 << 6, FLUSH_TO_ZERO = 1 << 15 };

/* Runs before the program's own constructors. */
__attribute__((constructor(101), visibility("hidden"))) void __heddle_flush_to_zero(void)
{
    unsigned control;
    __asm__ volatile("stmxcsr %0" : "=m"(control));
    control |= DENORMALS_ARE_ZERO | FLUSH_TO_ZERO;
    __asm__ volatile("ldmxcsr %0" : : "m"(control));
}
