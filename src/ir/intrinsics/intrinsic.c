#include "ir/intrinsics/intrinsic.h"

#include "base/bits.h"
#include "ir/intrinsics/amdgcn.h"
#include "ir/intrinsics/x86.h"
#include "ir/opcode.h"

#include <assert.h>
#include <string.h>

// clang-format off
#define NOTHING {TYPE_VOID, 0}
#define BOOL {TYPE_I1, 0}
#define U32 {TYPE_I32, 0}
#define U64 {TYPE_I64, 0}
#define FLOAT {TYPE_F32, 0}
#define POINTER {TYPE_PTR, 0}
#define CONSTANT {TYPE_I32, OPERAND_CONSTANT}
#define MNEMONIC {TYPE_I8 | X86_MNEMONIC_SIZE << 8, 0}
#define X86_INSTRUCTION(kind, traits) \
    {"heddle.x86." kind, NULL, {TYPE_VOID, OPERAND_ANY_TYPE}, {MNEMONIC, CONSTANT}, INTRINSIC_VARIADIC | (traits), ON_HOST}
// clang-format on

enum {
    SYNCHRONIZES = INTRINSIC_READS | INTRINSIC_WRITES | INTRINSIC_CONVERGENT,
    WHOLE_WAVE = INTRINSIC_CONVERGENT | INTRINSIC_UNIFORM,
};

static const IntrinsicInfo common_intrinsics[FIRST_AMDGCN_INTRINSIC] = {
    [INTRINSIC_TRAP] = {"__builtin_heddle_trap",
                        "llvm.trap",
                        NOTHING,
                        {NOTHING},
                        INTRINSIC_READS | INTRINSIC_WRITES | INTRINSIC_NORETURN,
                        ON_ALL},
    [INTRINSIC_DEBUG_TRAP] = {"__builtin_heddle_debug_trap",
                              "llvm.debugtrap",
                              NOTHING,
                              {NOTHING},
                              INTRINSIC_READS | INTRINSIC_WRITES,
                              ON_ALL},
    [INTRINSIC_PREFETCH] =
        {"__builtin_heddle_prefetch", "llvm.prefetch", NOTHING, {POINTER, CONSTANT, CONSTANT}, INTRINSIC_KEPT, ON_ALL},
    [INTRINSIC_FRAME_ADDRESS] =
        {"__builtin_heddle_frame_address", "llvm.frameaddress", POINTER, {CONSTANT}, INTRINSIC_KEPT, ON_HOST},
    [INTRINSIC_RETURN_ADDRESS] =
        {"__builtin_heddle_return_address", "llvm.returnaddress", POINTER, {CONSTANT}, INTRINSIC_KEPT, ON_HOST},
    [INTRINSIC_CLEANUP_BEGIN] =
        {"__builtin_heddle_cleanup_begin", NULL, NOTHING, {POINTER, POINTER}, INTRINSIC_KEPT, ON_ALL},
    [INTRINSIC_CLEANUP_END] = {"__builtin_heddle_cleanup_end", NULL, NOTHING, {NOTHING}, INTRINSIC_KEPT, ON_ALL},
    [INTRINSIC_OBJECT_SIZE] = {"__builtin_heddle_object_size", NULL, U64, {POINTER, CONSTANT}, 0, ON_ALL},
    [INTRINSIC_IS_CONSTANT] =
        {"__builtin_heddle_is_constant", "llvm.is.constant", BOOL, {{TYPE_VOID, OPERAND_ANY_TYPE}}, 0, ON_ALL},
    [INTRINSIC_ARCH] = {"__builtin_heddle_arch", NULL, U32, {NOTHING}, 0, ON_ALL},

    [INTRINSIC_STORE_MXCSR] = {"__builtin_heddle_store_mxcsr",
                               "llvm.x86.sse.stmxcsr",
                               NOTHING,
                               {POINTER},
                               INTRINSIC_WRITES | INTRINSIC_KEPT,
                               ON_HOST},

    [INTRINSIC_X86_COMPUTE] = X86_INSTRUCTION("compute", INTRINSIC_ROUNDS),
    [INTRINSIC_X86_LOAD] = X86_INSTRUCTION("load", INTRINSIC_READS),
    [INTRINSIC_X86_ACT] = X86_INSTRUCTION("act", INTRINSIC_READS | INTRINSIC_WRITES),

    [INTRINSIC_THREAD_ID] = {"__builtin_heddle_thread_id", NULL, U32, {CONSTANT}, INTRINSIC_VARIES, ON_GPUS},
    [INTRINSIC_BLOCK_ID] = {"__builtin_heddle_block_id", NULL, U32, {CONSTANT}, 0, ON_GPUS},
    [INTRINSIC_BLOCK_SIZE] = {"__builtin_heddle_block_size", NULL, U32, {CONSTANT}, 0, ON_GPUS},
    [INTRINSIC_GRID_SIZE] = {"__builtin_heddle_grid_size", NULL, U32, {CONSTANT}, 0, ON_GPUS},
    [INTRINSIC_LANE_ID] = {"__builtin_heddle_lane_id", NULL, U32, {NOTHING}, INTRINSIC_VARIES, ON_GPUS},
    [INTRINSIC_LANE_COUNT] = {"__builtin_heddle_lane_count", NULL, U32, {NOTHING}, 0, ON_GPUS},
    [INTRINSIC_CAPABILITY] = {"__builtin_heddle_capability", NULL, U32, {NOTHING}, 0, ON_GPUS},
    [INTRINSIC_ACTIVE_LANES] =
        {"__builtin_heddle_active_lanes", NULL, U64, {NOTHING}, WHOLE_WAVE | INTRINSIC_KEPT, ON_GPUS},
    [INTRINSIC_BALLOT] = {"__builtin_heddle_ballot", NULL, U64, {U64, BOOL}, WHOLE_WAVE | INTRINSIC_KEPT, ON_GPUS},
    [INTRINSIC_VOTE] = {"__builtin_heddle_vote",
                        NULL,
                        U64,
                        {U64, BOOL},
                        INTRINSIC_CONVERGENT | INTRINSIC_VARIES | INTRINSIC_KEPT,
                        ON_GPUS},
    [INTRINSIC_SHUFFLE] =
        {"__builtin_heddle_shuffle", NULL, U32, {U64, U32, U32}, INTRINSIC_CONVERGENT | INTRINSIC_KEPT, ON_GPUS},
    [INTRINSIC_READ_FIRST_LANE] =
        {"__builtin_heddle_read_first_lane", NULL, U32, {U64, U32}, WHOLE_WAVE | INTRINSIC_KEPT, ON_GPUS},
    [INTRINSIC_SYNC_LANES] = {"__builtin_heddle_sync_lanes", NULL, NOTHING, {U64}, SYNCHRONIZES, ON_GPUS},
    [INTRINSIC_SYNC_THREADS] = {"__builtin_heddle_sync_threads", NULL, NOTHING, {NOTHING}, SYNCHRONIZES, ON_GPUS},
    [INTRINSIC_SYNC_THREADS_UNALIGNED] =
        {"__builtin_heddle_sync_threads_unaligned", NULL, NOTHING, {NOTHING}, SYNCHRONIZES, ON_GPUS},
    [INTRINSIC_SYNC_SOME_THREADS] =
        {"__builtin_heddle_sync_some_threads", NULL, NOTHING, {U32, U32}, SYNCHRONIZES, ON_NVPTX},
    [INTRINSIC_IS_SHARED] = {"__builtin_heddle_is_shared", NULL, BOOL, {POINTER}, 0, ON_GPUS},
    [INTRINSIC_IS_PRIVATE] = {"__builtin_heddle_is_private", NULL, BOOL, {POINTER}, 0, ON_GPUS},
    [INTRINSIC_SLEEP] = {"__builtin_heddle_sleep", NULL, NOTHING, {NOTHING}, INTRINSIC_KEPT, ON_GPUS},
    [INTRINSIC_CLOCK] = {"__builtin_heddle_clock", NULL, U64, {NOTHING}, INTRINSIC_KEPT | INTRINSIC_VARIES, ON_GPUS},
    [INTRINSIC_EXIT] = {"__builtin_heddle_exit",
                        NULL,
                        NOTHING,
                        {NOTHING},
                        INTRINSIC_READS | INTRINSIC_WRITES | INTRINSIC_NORETURN,
                        ON_GPUS},
    [INTRINSIC_ESTIMATE_EXP2] = {"__builtin_heddle_estimate_exp2", NULL, FLOAT, {FLOAT}, INTRINSIC_ROUNDS, ON_GPUS},
    [INTRINSIC_ESTIMATE_LOG2] = {"__builtin_heddle_estimate_log2", NULL, FLOAT, {FLOAT}, INTRINSIC_ROUNDS, ON_GPUS},
    [INTRINSIC_ESTIMATE_RECIPROCAL] =
        {"__builtin_heddle_estimate_reciprocal", NULL, FLOAT, {FLOAT}, INTRINSIC_ROUNDS, ON_GPUS},
    [INTRINSIC_ESTIMATE_RECIPROCAL_ROOT] =
        {"__builtin_heddle_estimate_reciprocal_root", NULL, FLOAT, {FLOAT}, INTRINSIC_ROUNDS, ON_GPUS},
    [INTRINSIC_ESTIMATE_SINE] = {"__builtin_heddle_estimate_sine", NULL, FLOAT, {FLOAT}, INTRINSIC_ROUNDS, ON_GPUS},
    [INTRINSIC_ESTIMATE_COSINE] = {"__builtin_heddle_estimate_cosine", NULL, FLOAT, {FLOAT}, INTRINSIC_ROUNDS, ON_GPUS},
    [INTRINSIC_ADD_HALVES] = {"__builtin_heddle_add_halves", NULL, U32, {U32, U32}, INTRINSIC_ROUNDS, ON_GPUS},
    [INTRINSIC_MULTIPLY_HALVES] =
        {"__builtin_heddle_multiply_halves", NULL, U32, {U32, U32}, INTRINSIC_ROUNDS, ON_GPUS},
    [INTRINSIC_FUSE_HALVES] = {"__builtin_heddle_fuse_halves", NULL, U32, {U32, U32, U32}, INTRINSIC_ROUNDS, ON_GPUS},
};

uint32_t intrinsic_count(void)
{
    return INTRINSIC_COUNT;
}

const IntrinsicInfo *intrinsic_info(Intrinsic intrinsic)
{
    assert((uint32_t)intrinsic < INTRINSIC_COUNT);
    if (intrinsic < FIRST_AMDGCN_INTRINSIC)
        return &common_intrinsics[intrinsic];
    return &amdgcn_intrinsics[intrinsic - FIRST_AMDGCN_INTRINSIC];
}

uint32_t intrinsic_operand_count(const IntrinsicInfo *info)
{
    uint32_t count = 0;
    while (count < MAX_INTRINSIC_OPERANDS && (info->operands[count].type || info->operands[count].traits))
        count++;
    return count;
}

bool intrinsic_from_builtin(const char *name, Intrinsic *intrinsic)
{
    for (uint32_t i = 0; i < INTRINSIC_COUNT; i++) {
        if (strcmp(name, intrinsic_info((Intrinsic)i)->builtin) == 0) {
            *intrinsic = (Intrinsic)i;
            return true;
        }
    }
    return false;
}

bool intrinsic_exists_on(Intrinsic intrinsic, Target target)
{
    uint32_t targets = intrinsic_info(intrinsic)->targets;
    if (target.arch == ARCH_AMDGPU) {
        uint32_t wave = target_wave_size(target) == 32 ? ON_AMD_WAVE32 : ON_AMD_WAVE64;
        return targets & wave && amd_supports(target.processor, targets & NEEDED_FEATURE);
    }
    if (target.arch == ARCH_BLOCKS)
        return (targets & ON_GPUS) == ON_GPUS;
    return targets & (target.arch == ARCH_NVPTX ? ON_NVPTX : ON_HOST);
}

int32_t intrinsic_word(const char *word)
{
    static const struct {
        const char *word;
        int32_t number;
    } words[] = {
        {"", SCOPE_SYSTEM},
        {"agent", SCOPE_DEVICE},
        {"workgroup", SCOPE_BLOCK},
        {"wavefront", SCOPE_WAVE},
        {"singlethread", SCOPE_THREAD},
        {"local", MEMORY_WORD + FENCE_SHARED_ONLY},
        {"global", MEMORY_WORD + FENCE_GLOBAL_ONLY},
    };
    for (uint32_t i = 0; i < COUNT_OF(words); i++) {
        if (strcmp(word, words[i].word) == 0)
            return words[i].number;
    }
    return -1;
}
