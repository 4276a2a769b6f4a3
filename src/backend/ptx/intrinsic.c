/* Thread geometry, barriers and operations across a warp, in PTX. */
#include "backend/ptx/emitter.h"

static PtxRegister warp_mask(Emitter *e, Value lanes)
{
    PtxRegister mask = new_register(e, TYPE_I32);
    if (is_const(e->fn, lanes))
        ptx_statement(e, "mov.b32 %r, %u", mask, (uint32_t)immediate_of(e->fn, lanes));
    else
        ptx_statement(e, "cvt.u32.u64 %r, %v", mask, lanes);
    return mask;
}

static void emit_geometry(Emitter *e, Value value, Intrinsic intrinsic)
{
    static const char *const registers[] = {"tid", "ctaid", "ntid", "nctaid"}, *const axes[] = {"x", "y", "z"};
    uint64_t axis = immediate_of(e->fn, operand(e->fn, value, 0));
    if (axis < COUNT_OF(axes))
        ptx_statement(e, "mov.u32 %r, %%%s.%s", register_of(e, value), registers[intrinsic - INTRINSIC_THREAD_ID],
                      axes[axis]);
    else
        refuse_on_ptx(e, value, "a fourth dimension");
}

static void emit_lane_mask(Emitter *e, Value value, Intrinsic intrinsic, const Value *x)
{
    PtxRegister lanes = new_register(e, TYPE_I32);
    if (intrinsic != INTRINSIC_ACTIVE_LANES)
        ptx_statement(e, "vote.sync.ballot.b32 %r, %v, %r", lanes, x[1], warp_mask(e, x[0]));
    else
        ptx_statement(e, "activemask.b32 %r", lanes);
    ptx_statement(e, "cvt.u64.u32 %r, %r", register_of(e, value), lanes);
}

static void emit_read_first_lane(Emitter *e, Value value, const Value *x)
{
    PtxRegister mask = warp_mask(e, x[0]), lane = new_register(e, TYPE_I32);
    ptx_statement(e, "brev.b32 %r, %r", lane, mask);
    ptx_statement(e, "clz.b32 %r, %r", lane, lane);
    ptx_statement(e, "shfl.sync.idx.b32 %r, %v, %r, 31, %r", register_of(e, value), x[1], lane, mask);
}

/* Those that are one instruction, with the same operands. */
static const char *const mnemonics[FIRST_AMDGCN_INTRINSIC] = {
    [INTRINSIC_ESTIMATE_EXP2] = "ex2.approx.ftz.f32",
    [INTRINSIC_ESTIMATE_LOG2] = "lg2.approx.ftz.f32",
    [INTRINSIC_ESTIMATE_RECIPROCAL] = "rcp.approx.ftz.f32",
    [INTRINSIC_ESTIMATE_RECIPROCAL_ROOT] = "rsqrt.approx.ftz.f32",
    [INTRINSIC_ESTIMATE_SINE] = "sin.approx.ftz.f32",
    [INTRINSIC_ESTIMATE_COSINE] = "cos.approx.ftz.f32",
    [INTRINSIC_ADD_HALVES] = "add.rn.f16x2",
    [INTRINSIC_MULTIPLY_HALVES] = "mul.rn.f16x2",
    [INTRINSIC_FUSE_HALVES] = "fma.rn.f16x2",
};

/* Pairs of halves have no immediate form. */
static void emit_by_mnemonic(Emitter *e, Value value, const char *mnemonic)
{
    PtxRegister sources[3];
    ValueList operands = operands_of(e->fn, value);
    for (uint32_t i = 0; i < operands.count; i++)
        sources[i] = register_of(e, operands.at[i]);
    ptx_write(e, "\t%s %r", mnemonic, register_of(e, value));
    for (uint32_t i = 0; i < operands.count; i++)
        ptx_write(e, ", %r", sources[i]);
    ptx_write(e, ";\n");
}

void emit_intrinsic(Emitter *e, Value value)
{
    Intrinsic intrinsic = (Intrinsic)inst_of(e->fn, value)->detail;
    const Value *x = operands_of(e->fn, value).at;
    if (intrinsic < FIRST_AMDGCN_INTRINSIC && mnemonics[intrinsic]) {
        emit_by_mnemonic(e, value, mnemonics[intrinsic]);
        return;
    }
    switch (intrinsic) {
    case INTRINSIC_TRAP: ptx_statement(e, "trap"); break;
    case INTRINSIC_DEBUG_TRAP: ptx_statement(e, "brkpt"); break;
    case INTRINSIC_EXIT: ptx_statement(e, "exit"); break;
    case INTRINSIC_PREFETCH: break;
    case INTRINSIC_THREAD_ID:
    case INTRINSIC_BLOCK_ID:
    case INTRINSIC_BLOCK_SIZE:
    case INTRINSIC_GRID_SIZE: emit_geometry(e, value, intrinsic); break;
    case INTRINSIC_LANE_ID: ptx_statement(e, "mov.u32 %r, %%laneid", register_of(e, value)); break;
    case INTRINSIC_CLOCK: ptx_statement(e, "mov.u64 %r, %%globaltimer", register_of(e, value)); break;
    case INTRINSIC_ACTIVE_LANES:
    case INTRINSIC_VOTE:
    case INTRINSIC_BALLOT: emit_lane_mask(e, value, intrinsic, x); break;
    case INTRINSIC_SHUFFLE:
        ptx_statement(e, "shfl.sync.idx.b32 %r, %v, %v, 31, %r", register_of(e, value), x[2], x[1], warp_mask(e, x[0]));
        break;
    case INTRINSIC_READ_FIRST_LANE: emit_read_first_lane(e, value, x); break;
    case INTRINSIC_SYNC_LANES: ptx_statement(e, "bar.warp.sync %r", warp_mask(e, x[0])); break;
    case INTRINSIC_SYNC_THREADS: ptx_statement(e, "bar.sync 0"); break;
    case INTRINSIC_SYNC_THREADS_UNALIGNED: ptx_statement(e, "barrier.sync 0"); break;
    case INTRINSIC_SYNC_SOME_THREADS: ptx_statement(e, "barrier.sync %v, %v", x[0], x[1]); break;
    case INTRINSIC_IS_SHARED:
        ptx_statement(e, "isspacep.shared %r, %r", register_of(e, value), register_of(e, x[0]));
        break;
    case INTRINSIC_IS_PRIVATE:
        ptx_statement(e, "isspacep.local %r, %r", register_of(e, value), register_of(e, x[0]));
        break;
    case INTRINSIC_SLEEP: ptx_statement(e, "nanosleep.u32 64"); break;
    default: refuse_on_ptx(e, value, intrinsic_info(intrinsic)->builtin); break;
    }
}
