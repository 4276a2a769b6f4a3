/* Calls to LLVM's intrinsics, as operations of the IR. */
#include "base/text.h"
#include "ir/edit/expand.h"
#include "ir/text/intrinsic_site.h"

#include <string.h>

bool is_intrinsic_name(const Name *name)
{
    return starts_with(name->text, "llvm.") || starts_with(name->text, "heddle.lane.") ||
           starts_with(name->text, "heddle.x86.") || starts_with(name->text, "__builtin_heddle_") ||
           starts_with(name->text, "__builtin_amdgcn_");
}

_Noreturn void refuse_intrinsic(const Site *s, const char *reason)
{
    refuse_at(s->r, s->call->callee.loc, "'%s' %s", s->call->callee.name->text, reason);
}

Operand intrinsic_operand(const Site *s, uint32_t i)
{
    if (i >= s->call->arguments.count)
        refuse_intrinsic(s, "has too few arguments");
    return s->call->arguments.at[i];
}

Value intrinsic_argument(const Site *s, uint32_t i)
{
    Operand operand = intrinsic_operand(s, i);
    if (operand.type->odd_bits)
        refuse_intrinsic(s, "is not supported on integers of this width");
    return leaf_value(s->r, operand);
}

uint64_t intrinsic_immediate(const Site *s, uint32_t i)
{
    if (!is_const(s->b->fn, intrinsic_argument(s, i)))
        refuse_intrinsic(s, "needs a constant argument");
    return immediate_of(s->b->fn, intrinsic_argument(s, i));
}

Value intrinsic_constant(const Site *s, int64_t number)
{
    if (!element_bits(s->type))
        refuse_intrinsic(s, "has the wrong result type");
    return const_int(s->b->fn, s->type, number);
}

static Value nothing(const Site *s)
{
    (void)s;
    return NO_VALUE;
}

static Value first_argument(const Site *s)
{
    return leaf_value(s->r, intrinsic_operand(s, 0));
}

static uint32_t argument_alignment(const Site *s, uint32_t i)
{
    intrinsic_argument(s, i);
    return max_u32(s->call->attributes.at[i].layout.align, 1);
}

static Value bulk_memory(const Site *s)
{
    Opcode op = (Opcode)s->choice;
    Access access = aligned_access(min_u32(argument_alignment(s, 0), argument_alignment(s, op != OP_MEMSET)));
    access.is_volatile = intrinsic_immediate(s, 3) != 0;
    Value size = intrinsic_argument(s, 2);
    size = is_const(s->b->fn, size) ? const_bits(s->b->fn, TYPE_I64, immediate_of(s->b->fn, size))
                                    : build_resize(s->b, TYPE_I64, size, false);
    build_memory(s->b, op, TYPE_VOID, access, VALUES(intrinsic_argument(s, 0), intrinsic_argument(s, 1), size));
    return NO_VALUE;
}

/* A vector of one lane is a scalar here, so it gets a second lane that is never enabled. */
static Value at_least_two_lanes(const Site *s, Value x)
{
    Type type = type_of(s->b->fn, x);
    return is_vector(type) ? x : build_insert(s->b, const_bits(s->b->fn, vector_type(type, 2), 0), x, 0);
}

/* For a load, `vector.stored` is absent, and disabled lanes come from `fallback`. */
static Value access_lanes(const Site *s, VectorAccess vector, Value fallback)
{
    Builder *b = s->b;
    Value operands[] = {vector.base, NO_VALUE, NO_VALUE, NO_VALUE};
    ValueList list = {operands, 1};
    Type data = type_of(b->fn, vector.stored ? vector.stored : fallback);
    if (type_kind(data) == TYPE_I1)
        refuse_intrinsic(s, "is not supported on integers of this width");
    if (vector.indices)
        operands[list.count++] = at_least_two_lanes(s, vector.indices);
    if (vector.stored)
        operands[list.count++] = at_least_two_lanes(s, vector.stored);
    operands[list.count++] = at_least_two_lanes(s, vector.mask);
    if (vector.stored) {
        build_memory(b, vector.indices ? OP_SCATTER : OP_MASKED_STORE, TYPE_VOID, vector.access, list);
        return NO_VALUE;
    }
    Type type = vector_type(data, max_u32(type_lanes(data), 2));
    Value loaded = build_memory(b, vector.indices ? OP_GATHER : OP_MASKED_LOAD, type, vector.access, list);
    if (!is_vector(data))
        loaded = build_extract(b, loaded, 0);
    bool zeros_will_do = const_equals(b->fn, fallback, 0) || op_of(b->fn, fallback) == OP_UNDEF;
    return zeros_will_do ? loaded : build_select(b, vector.mask, loaded, fallback);
}

static Value masked_memory(const Site *s)
{
    Function *fn = s->b->fn;
    Opcode op = (Opcode)s->choice;
    bool stores = op == OP_MASKED_STORE || op == OP_SCATTER, has_alignment_argument = s->call->arguments.count == 4;
    VectorAccess vector = {.access = aligned_access(has_alignment_argument ? intrinsic_immediate(s, stores + 1)
                                                                           : argument_alignment(s, stores)),
                           .base = intrinsic_argument(s, stores),
                           .stored = stores ? intrinsic_argument(s, 0) : NO_VALUE,
                           .mask = intrinsic_argument(s, stores + 1 + has_alignment_argument)};
    if (op == OP_GATHER || op == OP_SCATTER) {
        Type pointers = type_of(fn, vector.base);
        vector.indices = build_reinterpret(s->b, as_integer(pointers), vector.base);
        vector.base = const_bits(fn, element_type(pointers), 0);
    }
    return access_lanes(s, vector, stores ? NO_VALUE : intrinsic_argument(s, 2 + has_alignment_argument));
}

/* The enabled lanes lie next to each other in memory. */
static Value compacted_memory(const Site *s)
{
    Builder *b = s->b;
    bool stores = s->choice == OP_SCATTER;
    Value data = intrinsic_argument(s, stores ? 0 : 2), count = const_bits(b->fn, TYPE_I32, 0);
    Type type = type_of(b->fn, data);
    uint32_t size = max_u32(type_size(element_type(type)), 1);
    VectorAccess vector = {.access = access_at_offset(aligned_access(argument_alignment(s, stores)), size),
                           .base = intrinsic_argument(s, stores),
                           .indices = const_bits(b->fn, with_element(type, TYPE_I32), 0),
                           .stored = stores ? data : NO_VALUE,
                           .mask = intrinsic_argument(s, stores + 1)};
    vector.access.operation = log2_floor(size);
    for (uint32_t lane = 0; lane < type_lanes(type); lane++) {
        vector.indices = build_insert(b, vector.indices, count, lane);
        count = build_binary(b, OP_ADD, count, build_resize(b, TYPE_I32, build_extract(b, vector.mask, lane), false));
    }
    return access_lanes(s, vector, data);
}

static Value lifetime(const Site *s)
{
    Value slot = intrinsic_argument(s, s->call->arguments.count - 1);
    if (op_of(s->b->fn, slot) == OP_SLOT)
        build_inst(s->b, (Inst){.op = (uint8_t)s->choice}, VALUES(slot));
    return NO_VALUE;
}

static Value stack_operation(const Site *s)
{
    Inst inst = {.op = (uint8_t)s->choice, .type = s->type};
    return build_inst(s->b, inst, s->choice == OP_STACK_SAVE ? NO_VALUES : VALUES(intrinsic_argument(s, 0)));
}

static Value copy_va_list(const Site *s)
{
    enum { X86_VA_LIST_SIZE = 24, POINTER_SIZE = 8 };
    return build_memcpy(s->b, intrinsic_argument(s, 0), intrinsic_argument(s, 1),
                        target_is_gpu(s->r->module->target) ? POINTER_SIZE : X86_VA_LIST_SIZE, POINTER_SIZE);
}

static Value unknown_object_size(const Site *s)
{
    return intrinsic_constant(s, intrinsic_immediate(s, 1) ? 0 : -1);
}

static Value prefetch(const Site *s)
{
    return build_intrinsic(s->b, INTRINSIC_PREFETCH, TYPE_VOID,
                           VALUES(intrinsic_argument(s, 0), intrinsic_argument(s, 1), intrinsic_argument(s, 2)));
}

static Value mask_pointer(const Site *s)
{
    Value address = build_reinterpret(s->b, as_integer(s->type), intrinsic_argument(s, 0));
    Value masked = build_binary(s->b, OP_AND, address, intrinsic_argument(s, 1));
    return build_ptr_add(s->b, intrinsic_argument(s, 0), build_binary(s->b, OP_SUB, masked, address), 0);
}

/* The table holds whole pointers again: see restore_pointer_table. */
static Value load_relative(const Site *s)
{
    Value offset = build_binary_const(s->b, OP_MUL, build_resize(s->b, TYPE_I64, intrinsic_argument(s, 1), true), 2);
    return build_load(s->b, s->type, build_ptr_add(s->b, intrinsic_argument(s, 0), offset, 0),
                      aligned_access(sizeof(int32_t)));
}

static Value geometry(const Site *s)
{
    if (strlen(s->suffix) != 2 || s->suffix[1] < 'x' || s->suffix[1] > 'z')
        refuse_intrinsic(s, "is not supported");
    return build_intrinsic(s->b, (Intrinsic)s->choice, TYPE_I32,
                           VALUES(const_bits(s->b->fn, TYPE_I32, (uint64_t)s->suffix[1] - 'x')));
}

static Value without_operands(const Site *s)
{
    Value value =
        build_intrinsic(s->b, (Intrinsic)s->choice, intrinsic_info((Intrinsic)s->choice)->result.type, NO_VALUES);
    return s->type ? build_resize(s->b, s->type, value, false) : value;
}

static Value block_barrier(const Site *s)
{
    if (s->call->arguments.count && intrinsic_immediate(s, 0))
        refuse_intrinsic(s, "is supported only for barrier 0");
    return without_operands(s);
}

static Value across_warp(const Site *s)
{
    Builder *b = s->b;
    Value mask = build_resize(b, TYPE_I64, intrinsic_argument(s, 0), false);
    if (s->choice == INTRINSIC_SYNC_LANES)
        return build_intrinsic(b, INTRINSIC_SYNC_LANES, TYPE_VOID, VALUES(mask));
    if (s->choice == INTRINSIC_BALLOT)
        return build_resize(
            b, TYPE_I32, build_intrinsic(b, INTRINSIC_BALLOT, TYPE_I64, VALUES(mask, intrinsic_argument(s, 1))), false);

    /* The control word holds the last lane of a segment, and in its second byte the bits that choose the segment. */
    Value self = build_intrinsic(b, INTRINSIC_LANE_ID, TYPE_I32, NO_VALUES);
    Value segment = build_binary_const(b, OP_AND, build_binary_const(b, OP_LSHR, intrinsic_argument(s, 3), 8), 31);
    Value within = build_binary_const(b, OP_XOR, segment, 31), first = build_binary(b, OP_AND, self, segment);
    Value source = build_binary(b, OP_OR, first, build_binary(b, OP_AND, intrinsic_argument(s, 2), within));
    Value last = build_binary(b, OP_OR, first, build_binary(b, OP_AND, intrinsic_argument(s, 3), within));
    source = build_select(b, build_compare(b, ICMP_ULE, source, last), source, self);
    return build_reinterpret(
        b, s->type,
        build_intrinsic(b, INTRINSIC_SHUFFLE, TYPE_I32,
                        VALUES(mask, source, build_reinterpret(b, TYPE_I32, intrinsic_argument(s, 1)))));
}

static Value lane_loop(const Site *s)
{
    LaneHint hint = {.is_asserted = intrinsic_immediate(s, 0) & 1,
                     .is_in_teams = intrinsic_immediate(s, 0) >> 1 & 1,
                     .is_in_target = intrinsic_immediate(s, 0) >> 2 & 1,
                     .safe_lanes = intrinsic_immediate(s, 1) & 255,
                     .wanted_lanes = intrinsic_immediate(s, 2) & 255};
    return build_inst(s->b, (Inst){.op = OP_LANE_LOOP, .hint = hint}, NO_VALUES);
}

static Value lane_partial(const Site *s)
{
    return build_inst(s->b, (Inst){.op = OP_LANE_PARTIAL, .type = s->type, .detail = named_combiner(s)},
                      VALUES(intrinsic_argument(s, 0)));
}

static const Translation translations[] = {
    {"llvm.dbg", nothing, 0},
    {"llvm.assume", nothing, 0},
    {"llvm.donothing", nothing, 0},
    {"llvm.sideeffect", nothing, 0},
    {"llvm.experimental.noalias.scope.decl", nothing, 0},
    {"llvm.va_end", nothing, 0},
    {"llvm.expect", first_argument, 0},
    {"llvm.threadlocal.address", first_argument, 0},
    {"llvm.memcpy", bulk_memory, OP_MEMCPY},
    {"llvm.memmove", bulk_memory, OP_MEMMOVE},
    {"llvm.memset", bulk_memory, OP_MEMSET},
    {"llvm.masked.load", masked_memory, OP_MASKED_LOAD},
    {"llvm.masked.store", masked_memory, OP_MASKED_STORE},
    {"llvm.masked.gather", masked_memory, OP_GATHER},
    {"llvm.masked.scatter", masked_memory, OP_SCATTER},
    {"llvm.masked.expandload", compacted_memory, OP_GATHER},
    {"llvm.masked.compressstore", compacted_memory, OP_SCATTER},
    {"llvm.lifetime.start", lifetime, OP_SLOT_BEGIN},
    {"llvm.lifetime.end", lifetime, OP_SLOT_END},
    {"llvm.stacksave", stack_operation, OP_STACK_SAVE},
    {"llvm.stackrestore", stack_operation, OP_STACK_RESTORE},
    {"llvm.va_start", stack_operation, OP_VA_START},
    {"llvm.va_copy", copy_va_list, 0},
    {"llvm.objectsize", unknown_object_size, 0},
    {"llvm.prefetch", prefetch, 0},
    {"llvm.load.relative", load_relative, 0},
    {"llvm.ptrmask", mask_pointer, 0},
    {"llvm.ubsantrap", without_operands, INTRINSIC_TRAP},
    {"llvm.nvvm.read.ptx.sreg.tid", geometry, INTRINSIC_THREAD_ID},
    {"llvm.nvvm.read.ptx.sreg.ctaid", geometry, INTRINSIC_BLOCK_ID},
    {"llvm.nvvm.read.ptx.sreg.ntid", geometry, INTRINSIC_BLOCK_SIZE},
    {"llvm.nvvm.read.ptx.sreg.nctaid", geometry, INTRINSIC_GRID_SIZE},
    {"llvm.nvvm.read.ptx.sreg.laneid", without_operands, INTRINSIC_LANE_ID},
    {"llvm.nvvm.read.ptx.sreg.warpsize", without_operands, INTRINSIC_LANE_COUNT},
    {"llvm.nvvm.activemask", without_operands, INTRINSIC_ACTIVE_LANES},
    {"llvm.nvvm.exit", without_operands, INTRINSIC_EXIT},
    {"llvm.nvvm.barrier0", block_barrier, INTRINSIC_SYNC_THREADS},
    {"llvm.nvvm.barrier.cta.sync.aligned.all", block_barrier, INTRINSIC_SYNC_THREADS},
    {"llvm.nvvm.bar.warp.sync", across_warp, INTRINSIC_SYNC_LANES},
    {"llvm.nvvm.vote.ballot.sync", across_warp, INTRINSIC_BALLOT},
    {"llvm.nvvm.shfl.sync.idx", across_warp, INTRINSIC_SHUFFLE},
    {"heddle.lane.loop", lane_loop, 0},
    {"heddle.lane.partial", lane_partial, 0},
};

bool match_intrinsic(Site *s, const char *prefix, const char *name)
{
    const char *callee = s->call->callee.name->text;
    if (!name || !starts_with(callee, prefix) || !starts_with(callee + strlen(prefix), name))
        return false;
    s->suffix = callee + strlen(prefix) + strlen(name);
    return !*s->suffix || *s->suffix == '.';
}

bool is_type_suffix(const char *suffix)
{
    const char *rest = suffix + strspn(suffix, ".vifbp");
    return !*suffix || (rest > suffix + 1 && *rest >= '0' && *rest <= '9');
}

/* Rows that share LLVM's name differ in their operands' or result's types. */
static bool row_suits(const Site *s, const IntrinsicInfo *info, Leaves results)
{
    uint32_t given = 0;
    for (uint32_t i = 0; i < intrinsic_operand_count(info); i++) {
        IntrinsicOperand wanted = info->operands[i];
        if (wanted.traits & OPERAND_OUTPUT)
            continue;
        if (given == s->call->arguments.count)
            return false;
        Type type = s->call->arguments.at[given++].type->leaf;
        if (type != wanted.type && !(wanted.traits & OPERAND_ANY_TYPE) &&
            !(is_pointer(type) && is_pointer(wanted.type)))
            return false;
    }
    Type result = results.count ? results.at[0].type->leaf : TYPE_VOID;
    bool is_any = (info->result.traits & OPERAND_ANY_TYPE) || (is_pointer(result) && is_pointer(info->result.type));
    bool takes_all = given == s->call->arguments.count || info->traits & INTRINSIC_VARIADIC;
    return takes_all && (is_any || result == info->result.type);
}

static bool from_table(Site *s, Operand *result)
{
    Leaves results = leaves_of(s->r, s->call->result);
    for (Intrinsic intrinsic = 0; intrinsic < intrinsic_count(); intrinsic++) {
        const IntrinsicInfo *info = intrinsic_info(intrinsic);
        if (!(match_intrinsic(s, "", info->llvm) || match_intrinsic(s, "", info->builtin)) ||
            !is_type_suffix(s->suffix) || !row_suits(s, info, results))
            continue;
        if (!intrinsic_exists_on(intrinsic, s->r->module->target)) {
            if (!translate_numeric_intrinsic(s, result))
                refuse_intrinsic(s, "does not exist on this processor");
            return true;
        }
        ValueList arguments = {arena_uninitialized(s->r->arena, Value, s->call->arguments.count),
                               s->call->arguments.count};
        for (uint32_t i = 0; i < arguments.count; i++)
            arguments.at[i] = intrinsic_argument(s, i);
        Value value = build_intrinsic(s->b, intrinsic, results.count > 1 ? TYPE_TUPLE : s->type, arguments);
        *result = results_operand(s->r, s->call->result, value);
        return true;
    }
    return false;
}

Operand intrinsic_result(const Site *s, Value value)
{
    return s->call->result->leaf_count ? wrapped_operand(s->r, s->call->result, value) : (Operand){0};
}

bool translate_intrinsic(Site *s, const Translation *rows, uint32_t count, Operand *result)
{
    for (const Translation *row = rows; row < rows + count; row++) {
        s->choice = row->choice;
        if (match_intrinsic(s, "", row->name)) {
            *result = intrinsic_result(s, row->build(s));
            return true;
        }
    }
    return false;
}

Operand build_intrinsic_call(Reader *r, const CallText *call)
{
    Site s = {.r = r, .b = &r->b, .call = call, .type = call->result->leaf};
    Operand result;
    if (!translate_intrinsic(&s, translations, COUNT_OF(translations), &result) &&
        !restate_amdgcn_call(r, call, &result) && !from_table(&s, &result) && !translate_numeric_intrinsic(&s, &result))
        refuse_intrinsic(&s, "is not supported");
    return result;
}
