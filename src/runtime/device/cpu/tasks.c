#include "runtime/device/cpu/tasks.h"

#include "base/bits.h"
#include "runtime/device/cpu/core.h"
#include "runtime/device/cpu/warps.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

/* A task of `size` bytes, followed by its grid's shares and by `payload_bytes`, each on lines of their own. */
static Task *create_grid_task(size_t size, const uint32_t extents[3], uint32_t cores, size_t payload_bytes,
                              DeviceError *error)
{
    uint64_t block_count = (uint64_t)extents[0] * extents[1] * extents[2], share_count = min_u64(cores, block_count);
    Task *task = create_task(TASK_GRID, size + CACHE_LINE_BYTES + share_count * sizeof(Share) + payload_bytes);
    if (!task) {
        device_fail_for_memory(error);
        return NULL;
    }
    Grid *grid = &task->grid;
    memcpy(grid->size, extents, sizeof grid->size);
    grid->block_count = block_count;
    grid->shares = (Share *)align_up((uintptr_t)task + size, CACHE_LINE_BYTES);
    grid->arguments = grid->shares + share_count;
    return task;
}

/* ---- Launches ---- */

typedef struct LaunchTask {
    Task task;
    const Variant *variant;
} LaunchTask;

static int describe_fault(const Fault *fault, char *text, size_t size)
{
    if (fault->signal == SIGILL) {
        snprintf(text, size, "the kernel reached code that must not run");
        return STATUS_ILLEGAL_INSTRUCTION;
    }
    if (fault->signal == SIGFPE) {
        snprintf(text, size, "an integer division failed");
        return STATUS_LAUNCH_FAILURE;
    }
    if (!fault->has_address)
        snprintf(text, size, "an address is invalid or misaligned");
    else if (fault->is_overflow)
        snprintf(text, size, "the stack overflowed its %d MiB", KERNEL_STACK_BYTES >> 20);
    else if (fault->address == fault->instruction)
        snprintf(text, size, "call to the invalid address 0x%" PRIxPTR, fault->address);
    else
        snprintf(text, size, "%s the invalid address 0x%" PRIxPTR, fault->is_write ? "write to" : "read of",
                 fault->address);
    return STATUS_ILLEGAL_ADDRESS;
}

/* Gives the status. */
static int describe_stop(const Stop *stop, char *text, size_t size)
{
    if (stop->kind == STOP_FAULT)
        return describe_fault(&stop->fault, text, size);
    if (stop->kind == STOP_DEADLOCK)
        snprintf(text, size, "deadlock: a thread waits for the lanes 0x%08x, and some of them wait elsewhere",
                 stop->mask);
    else
        snprintf(text, size, stop->kind == STOP_TRAP ? "the kernel trapped" : "out of memory for the kernel's threads");
    return STATUS_LAUNCH_FAILURE;
}

static bool explain_launch(const Task *task, DeviceError *error)
{
    const Variant *variant = ((const LaunchTask *)task)->variant;
    const Stop *stop = &task->grid.stop;
    const uint32_t *thread = stop->thread_id, *block = stop->block_id;
    char what[128], who[64] = "", where[512] = "";
    uintptr_t instruction = stop->fault.instruction;
    bool is_located = locate_instruction(&variant->loaded.symbols, instruction, where, sizeof where) ||
                      locate_instruction(&variant->kernel->module->loaded.symbols, instruction, where, sizeof where);
    int status = describe_stop(stop, what, sizeof what);
    if (variant->program.fiber_count > 1)
        snprintf(who, sizeof who, "thread (%u, %u, %u) of ", thread[0], thread[1], thread[2]);
    device_fail(error, "%s%s%s\n  in %sblock (%u, %u, %u), kernel '%s' on cpu", where, is_located ? ": error: " : "",
                what, who, block[0], block[1], block[2], variant->kernel->facts.name);
    error->located = is_located;
    error->status = status;
    return true;
}

uint32_t most_threads_of(const CpuKernel *kernel)
{
    return kernel->facts.max_threads ? min_u32(kernel->facts.max_threads, MOST_BLOCK_THREADS) : MOST_BLOCK_THREADS;
}

static bool check_launch(const DeviceLaunch *launch, DeviceError *error)
{
    const CpuKernel *kernel = (const CpuKernel *)launch->kernel;
    const BlockKernel *facts = &kernel->facts;
    const uint32_t *grid = launch->grid, *block = launch->block;
    uint64_t threads = 1;
    for (uint32_t axis = 0; axis < 3; axis++)
        threads *= min_u32(block[axis], UINT16_MAX);
    if (!threads || threads > most_threads_of(kernel))
        return device_fail(error, "kernel '%s' takes 1 to %u threads in a block, not %u x %u x %u", facts->name,
                           most_threads_of(kernel), block[0], block[1], block[2]);
    if (!grid[0] || !grid[1] || !grid[2] || grid[0] > INT32_MAX || grid[1] > UINT16_MAX || grid[2] > UINT16_MAX)
        return device_fail(error, "a grid of %u x %u x %u blocks is out of range", grid[0], grid[1], grid[2]);
    if ((uint64_t)facts->shared_bytes + launch->dynamic_shared_bytes > MOST_SHARED_BYTES)
        return device_fail(error, "kernel '%s' needs %u + %u bytes of shared memory, but a block has %d", facts->name,
                           facts->shared_bytes, launch->dynamic_shared_bytes, MOST_SHARED_BYTES);
    return true;
}

Variant *prepare_variant(const DeviceLaunch *launch, bool *is_new, DeviceError *error)
{
    if (!check_launch(launch, error)) {
        error->status = STATUS_INVALID_VALUE;
        return NULL;
    }
    LaunchForm form = form_of_launch(launch->grid, launch->block);
    Variant *variant = find_variant((CpuKernel *)launch->kernel, &form, is_new, error);
    if (!variant || variant->stack_bytes + launch->stack_bytes <= KERNEL_STACK_BYTES)
        return variant;
    device_fail(error, "kernel '%s' needs %" PRIu64 " + %u bytes of stack, but a core has %d",
                variant->kernel->facts.name, variant->stack_bytes, launch->stack_bytes, KERNEL_STACK_BYTES);
    return NULL;
}

/* A caller may pad its buffer as C pads a struct. */
static bool check_arguments(const DeviceLaunch *launch, DeviceError *error)
{
    const BlockKernel *facts = &((const CpuKernel *)launch->kernel)->facts;
    size_t size = launch->arguments.size;
    if (size >= facts->argument_bytes && size <= align_up(facts->argument_bytes, 16))
        return true;
    return device_fail_as(error, STATUS_INVALID_VALUE, "kernel '%s' takes %u bytes of arguments, not %zu", facts->name,
                          facts->argument_bytes, size);
}

Task *make_launch_task(const DeviceLaunch *launch, uint32_t cores, DeviceError *error)
{
    if (!check_arguments(launch, error))
        return NULL;
    Variant *variant = prepare_variant(launch, &(bool){false}, error);
    Bytes arguments = launch->arguments;
    Task *task = variant ? create_grid_task(sizeof(LaunchTask), launch->grid, cores, arguments.size, error) : NULL;
    if (!task)
        return NULL;
    ((LaunchTask *)task)->variant = variant;
    task->explain = explain_launch;
    Grid *grid = &task->grid;
    grid->program = &variant->program;
    grid->shared_bytes = variant->kernel->facts.shared_bytes + launch->dynamic_shared_bytes;
    grid->is_cooperative = launch->is_cooperative;
    if (arguments.size)
        memcpy((void *)grid->arguments, arguments.at, arguments.size);
    return task;
}

/* ---- Copies and fills. As grids they use all cores, and a bad pointer is an error and not a crash. ---- */

enum { PIECE_BYTES = 64 << 10, BYTES_IN_NANOSECOND = 16 };

typedef struct TransferTask {
    Task task;
    BlockProgram program;
    char *to;
    const char *from;
    size_t size, piece;
    uint8_t byte;
    bool is_fill;
} TransferTask;

static void transfer_piece(BlockThread *thread)
{
    const TransferTask *transfer = thread->arguments;
    size_t start = thread->block_id[0] * transfer->piece, size = min_u64(transfer->piece, transfer->size - start);
    if (transfer->is_fill)
        memset(transfer->to + start, transfer->byte, size);
    else
        memmove(transfer->to + start, transfer->from + start, size);
}

static bool explain_transfer(const Task *task, DeviceError *error)
{
    char what[128];
    describe_stop(&task->grid.stop, what, sizeof what);
    return device_fail_as(error, STATUS_INVALID_VALUE, "a %s failed: %s",
                          ((const TransferTask *)task)->is_fill ? "fill" : "copy", what);
}

Task *make_transfer_task(const Work *work, bool is_staged, uint32_t cores, DeviceError *error)
{
    bool is_fill = work->kind == WORK_FILL;
    bool overlaps = !is_fill && (work->to - work->from < work->size || work->from - work->to < work->size);
    uint64_t piece = overlaps ? work->size : max_u64(PIECE_BYTES, work->size >> 30);
    uint32_t extents[3] = {(uint32_t)((work->size - 1) / piece + 1), 1, 1};
    Task *task = create_grid_task(sizeof(TransferTask), extents, cores, is_staged ? work->size : 0, error);
    if (!task)
        return NULL;
    TransferTask *transfer = (TransferTask *)task;
    transfer->program = (BlockProgram){transfer_piece,
                                       {1, 1, 1},
                                       .fiber_count = 1,
                                       .block_time = min_u64(piece, work->size) / BYTES_IN_NANOSECOND + 1};
    transfer->to = (char *)work->to;
    transfer->from = (const char *)work->from;
    if (is_staged)
        transfer->from = memcpy((void *)task->grid.arguments, transfer->from, work->size);
    transfer->size = work->size;
    transfer->piece = piece;
    transfer->byte = work->byte;
    transfer->is_fill = is_fill;
    task->grid.program = &transfer->program;
    task->grid.arguments = transfer;
    task->explain = explain_transfer;
    return task;
}
