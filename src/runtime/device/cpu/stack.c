/* A stack lies in a region that is aligned to its size, so the stack pointer leads to its KernelStack. From the top,
 * the region has that, a guard, a margin for stray reads, the stack, and a guard that no frame can step over. */
#include "runtime/device/cpu/stack.h"

#include "base/bits.h"
#include "base/clock.h"

#include <string.h>
#include <sys/mman.h>

#define REGION_BYTES 0x8000000
#define PAGE_BYTES 0x1000
#define MARGIN_BYTES 0x10000
#define TEXT_OF(number) #number
#define NUMBER(name) TEXT_OF(name)

enum { SAVED_REGISTERS = 6 };

_Static_assert(offsetof(KernelStack, serve) == 8 && offsetof(KernelStack, entry) == 16 &&
                   offsetof(KernelStack, thread) == 24 && offsetof(KernelStack, top) == 40,
               "the assembly has these offsets");
_Static_assert(REQUEST_FAULT == 9 && RESUME_AT_ENTRY == 1, "and these numbers");

// clang-format off
/* A fiber resumes by a jump: a return would be predicted to go to the last fiber's call. */
__asm__(
    ".pushsection .text\n"
    ".macro begin_function name\n"
    "    .p2align 4; .globl \\name; .hidden \\name; .type \\name, @function\n"
    "\\name: .cfi_startproc; endbr64\n"
    ".endm\n"
    ".macro end_function name\n"
    "    .cfi_endproc; .size \\name, . - \\name\n"
    ".endm\n"
    ".macro routine name, request, way\n"
    "    begin_function \\name; mov $\\request, %ecx; jmp \\way; end_function \\name\n"
    ".endm\n"

    "routine block_exit, 1, .Lleave\n"
    "routine block_yield, 2, .Lsuspend\n"
    "routine block_barrier, 3, .Lsuspend\n"
    "routine block_sync_lanes, 4, .Lsuspend\n"
    "routine block_ballot, 5, .Lsuspend\n"
    "routine block_shuffle, 6, .Lsuspend\n"
    "routine block_converge, 7, .Lsuspend\n"
    "routine block_trap, 8, .Lsuspend\n"
    "routine report_kernel_fault, 9, .Lleave\n"

    "begin_function run_on_kernel_stack\n"
    "    .cfi_undefined %rip\n" /* a backtrace ends here */
    "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "    sub $24, %rsp; stmxcsr (%rsp); fnstcw 4(%rsp)\n"
    "    movl $0x1f80, 8(%rsp); ldmxcsr 8(%rsp)\n"
    "    movl $0x37f, 12(%rsp); fldcw 12(%rsp)\n"
    "    mov %rdi, %rbx; mov %rsp, (%rbx); xor %ecx, %ecx; jmp .Lserve\n"
    ".Lenter:\n"
    "    mov 40(%rbx), %rsp; mov 24(%rbx), %rdi; xor %ebp, %ebp; call *16(%rbx)\n"
    "    mov $1, %ecx; jmp .Lleave\n"
    ".Lsuspend:\n"
    "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    ".Lleave:\n"
    "    mov %rsp, %r8; mov %rsp, %rbx\n"
    "    or $" NUMBER(REGION_BYTES) " - 1, %rbx; and $-" NUMBER(PAGE_BYTES) ", %rbx\n"
    "    mov (%rbx), %rsp\n"
    ".Lserve:\n"
    "    mov %rbx, %r9; call *8(%rbx)\n"
    "    cmp $1, %rax; je .Lenter; jb .Lfinish\n"
    "    mov %rax, %rsp; mov %edx, %eax\n"
    "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
    "    pop %rcx; notrack jmp *%rcx\n"
    ".Lfinish:\n"
    "    ldmxcsr (%rsp); fldcw 4(%rsp); add $24, %rsp\n"
    "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n"
    "end_function run_on_kernel_stack\n"
    ".popsection\n");
// clang-format on

void block_exit(void), block_yield(void), block_barrier(void), block_sync_lanes(void), block_ballot(void),
    block_shuffle(void), block_converge(void), block_trap(void);

static KernelStack *stack_around(uintptr_t address)
{
    return (KernelStack *)((address | (REGION_BYTES - 1)) & -(uintptr_t)PAGE_BYTES);
}

static BlockThread *block_thread(void)
{
    return stack_around((uintptr_t)__builtin_frame_address(0))->thread;
}

static bool block_is_private(const void *address)
{
    const KernelStack *stack = stack_around((uintptr_t)__builtin_frame_address(0));
    return is_near_kernel_stack(stack, (uintptr_t)address) ||
           (uintptr_t)address - (uintptr_t)stack->thread->frames < stack->frame_bytes;
}

void *find_block_routine(const char *name)
{
    static const struct {
        const char *name;
        void *address;
    } routines[] = {
        {"__heddle_block_thread", (void *)block_thread},
        {"__heddle_block_trap", (void *)block_trap},
        {"__heddle_block_clock", (void *)read_clock},
        {"__heddle_block_yield", (void *)block_yield},
        {"__heddle_block_is_private", (void *)block_is_private},
        {"__heddle_block_exit", (void *)block_exit},
        {"__heddle_block_barrier", (void *)block_barrier},
        {"__heddle_block_ballot", (void *)block_ballot},
        {"__heddle_block_sync_lanes", (void *)block_sync_lanes},
        {"__heddle_block_shuffle", (void *)block_shuffle},
        {"__heddle_block_converge", (void *)block_converge},
    };
    for (size_t i = 0; i < COUNT_OF(routines); i++) {
        if (strcmp(name, routines[i].name) == 0)
            return routines[i].address;
    }
    return NULL;
}

static char *reserve_region(void)
{
    char *start = mmap(NULL, (size_t)2 * REGION_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t before = align_up((uintptr_t)start, REGION_BYTES) - (uintptr_t)start;
    if (before)
        munmap(start, before);
    munmap(start + before + REGION_BYTES, REGION_BYTES - before);
    return start + before;
}

KernelStack *create_kernel_stack(Server *serve, void *owner)
{
    char *region = reserve_region();
    if (!region)
        return NULL;
    KernelStack *stack = stack_around((uintptr_t)region);
    char *top = (char *)stack - PAGE_BYTES - MARGIN_BYTES;
    if (mprotect(stack, PAGE_BYTES, PROT_READ | PROT_WRITE) ||
        mprotect(top - KERNEL_STACK_BYTES, KERNEL_STACK_BYTES + MARGIN_BYTES, PROT_READ | PROT_WRITE)) {
        munmap(region, REGION_BYTES);
        return NULL;
    }
    *stack = (KernelStack){.serve = serve, .owner = owner, .top = top};
    return stack;
}

void destroy_kernel_stack(KernelStack *stack)
{
    munmap((char *)stack + PAGE_BYTES - REGION_BYTES, REGION_BYTES);
}

bool is_near_kernel_stack(const KernelStack *stack, uintptr_t address)
{
    return stack_around(address) == stack;
}

uintptr_t call_site_of(const char *frames)
{
    return ((const uintptr_t *)frames)[SAVED_REGISTERS] - 1;
}
