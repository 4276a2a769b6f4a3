/* Calls to LLVM's intrinsics, as operations of the IR. */
#include "ir/text/reader.h"
#include "ir/text/spelling.h"

#include <string.h>

typedef struct Site {
    Reader *r;
    Builder *b;
    const CallText *call;
    const char *suffix; /* what follows the matched name */
    Type type;          /* of the result, unless that is an aggregate */
    uint32_t choice;    /* from the matched row */
} Site;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool is_intrinsic_name(const Name *name)
{
    return starts_with(name->text, "llvm.") || starts_with(name->text, "heddle.lane.") ||
           starts_with(name->text, "__builtin_heddle_") || starts_with(name->text, "__builtin_amdgcn_");
}

_Noreturn static void refuse_call(const Site *s, const char *reason)
{
    refuse_at(s->r, s->call->callee.loc, "'%s' %s", s->call->callee.name->text, reason);
}

static Operand argument_operand(const Site *s, uint32_t i)
{
    if (i >= s->call->arguments.count)
        refuse_call(s, "has too few arguments");
    return s->call->arguments.at[i];
}

static Value argument(const Site *s, uint32_t i)
{
    Operand operand = argument_operand(s, i);
    if (operand.type->odd_bits)
        refuse_call(s, "is not supported on integers of this width");
    return leaf_value(s->r, operand);
}

static uint64_t constant_argument(const Site *s, uint32_t i)
{
    if (!is_const(s->b->fn, argument(s, i)))
        refuse_call(s, "needs a constant argument");
    return immediate_of(s->b->fn, argument(s, i));
}

static Value constant(const Site *s, int64_t number)
{
    if (!element_bits(s->type))
        refuse_call(s, "has the wrong result type");
    return const_int(s->b->fn, s->type, number);
}

static Value nothing(const Site *s)
{
    (void)s;
    return NO_VALUE;
}

static Value first_argument(const Site *s)
{
    return argument(s, 0);
}

/* The operations whose result depends on the width. */
static Value odd_width_arithmetic(const Site *s, Opcode op, int64_t bits)
{
    Builder *b = s->b;
    Value x = leaf_value(s->r, argument_operand(s, 0));
    int64_t padding = element_bits(s->type) - bits;
    if (op == OP_CLZ)
        return build_binary_const(b, OP_SUB, build_unary(b, op, x), padding);
    if (op == OP_CTZ)
        return build_binary_const(b, OP_UMIN, build_unary(b, op, x), bits);
    if (op == OP_BSWAP || op == OP_BITREVERSE)
        return build_binary_const(b, OP_LSHR, build_unary(b, op, x), padding);
    Value count = build_binary_const(b, OP_UREM, leaf_value(s->r, argument_operand(s, 2)), bits);
    Value rest = build_binary(b, OP_SUB, constant(s, bits), count);
    Value low = build_binary(b, OP_LSHR, leaf_value(s->r, argument_operand(s, 1)), op == OP_FSHL ? rest : count);
    return build_binary(b, OP_OR, build_binary(b, OP_SHL, x, op == OP_FSHL ? count : rest), low);
}

static Value arithmetic(const Site *s)
{
    Opcode op = (Opcode)s->choice;
    if (s->call->result->odd_bits && op >= OP_FSHL && op <= OP_BITREVERSE && op != OP_ABS && op != OP_POPCOUNT)
        return odd_width_arithmetic(s, op, s->call->result->odd_bits);
    Value operands[INLINE_OPERANDS];
    uint32_t count = opcode_table[op].operand_count;
    bool is_signed = op == OP_SMIN || op == OP_SMAX || op == OP_ABS;
    for (uint32_t i = 0; i < count; i++)
        operands[i] = is_signed ? signed_form(s->r, argument_operand(s, i)) : leaf_value(s->r, argument_operand(s, i));
    uint8_t flags = (op == OP_CLZ || op == OP_CTZ) && constant_argument(s, 1) ? FLAG_NONZERO : s->call->flags;
    return build_inst(s->b, (Inst){.op = op, .flags = flags, .type = s->type}, (ValueList){operands, count});
}

static Value saturating(const Site *s)
{
    Opcode overflows = (Opcode)s->choice;
    Value x = argument(s, 0), y = argument(s, 1), limit = constant(s, overflows == OP_UADD_OVERFLOWS ? -1 : 0);
    Value wrapped = build_binary(s->b, overflows <= OP_UADD_OVERFLOWS ? OP_ADD : OP_SUB, x, y);
    if (overflows == OP_SADD_OVERFLOWS || overflows == OP_SSUB_OVERFLOWS) {
        Value sign = build_binary_const(s->b, OP_ASHR, x, element_bits(s->type) - 1);
        limit = build_binary(s->b, OP_XOR, sign, build_binary_const(s->b, OP_LSHR, constant(s, -1), 1));
    }
    return build_select(s->b, build_binary(s->b, overflows, x, y), limit, wrapped);
}

static Value three_way_compare(const Site *s)
{
    Predicate less = (Predicate)s->choice;
    Value x = argument(s, 0), y = argument(s, 1);
    Value above = build_convert(s->b, OP_ZEXT, s->type, build_compare(s->b, less, y, x));
    return build_select(s->b, build_compare(s->b, less, x, y), constant(s, -1), above);
}

/* Orders the classes by the magnitude of their bits: each is one range. */
static Value float_class(const Site *s)
{
    enum { SIGNALLING, QUIET, FIRST_NEGATIVE = 2, FIRST_POSITIVE = 6, CLASS_COUNT = 10 };
    static const uint8_t fraction_bits[16] = {[TYPE_F16] = 10, [TYPE_BF16] = 7, [TYPE_F32] = 23, [TYPE_F64] = 52};
    Builder *b = s->b;
    Type type = type_of(b->fn, argument(s, 0));
    if (!fraction_bits[type_kind(type)])
        refuse_call(s, "is not supported on this type");
    uint64_t sign = (uint64_t)1 << (element_bits(type) - 1), normal = (uint64_t)1 << fraction_bits[type_kind(type)],
             infinity = sign - normal;
    const uint64_t starts[] = {0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign};
    Value bits = build_reinterpret(b, as_integer(type), argument(s, 0)), result = constant(s, 0);

    for (uint32_t kind = 0; kind < CLASS_COUNT; kind++) {
        if (!(constant_argument(s, 1) >> kind & 1))
            continue;
        uint32_t range = kind <= QUIET           ? 4 + kind
                         : kind < FIRST_POSITIVE ? FIRST_POSITIVE - 1 - kind
                                                 : kind - FIRST_POSITIVE;
        uint64_t start = starts[range] | (kind >= FIRST_NEGATIVE && kind < FIRST_POSITIVE ? sign : 0);
        Value x = kind <= QUIET ? build_binary_const(b, OP_AND, bits, (int64_t)(sign - 1)) : bits;
        x = build_binary_const(b, OP_SUB, x, (int64_t)start);
        result = build_binary(b, OP_OR, result,
                              build_compare_const(b, ICMP_ULT, x, (int64_t)(starts[range + 1] - starts[range])));
    }
    return result;
}

static Opcode named_combiner(const Site *s)
{
    for (Opcode op = OP_ADD; op <= OP_FMAX && *s->suffix; op++) {
        size_t length = strlen(reduction_word(op));
        if (starts_with(s->suffix + 1, reduction_word(op)) && (s->suffix[length + 1] == '.' || !s->suffix[length + 1]))
            return op;
    }
    refuse_call(s, "is not supported");
}

static Value reduction(const Site *s)
{
    Opcode combine = named_combiner(s);
    if (combine != OP_FADD && combine != OP_FMUL)
        return build_reduce(s->b, combine, argument(s, 0));
    Value total = argument(s, 0), vector = argument(s, 1);
    if (s->call->flags & FLAG_REASSOCIATE)
        return build_binary(s->b, combine, total, build_reduce(s->b, combine, vector));
    for (uint32_t lane = 0; lane < type_lanes(type_of(s->b->fn, vector)); lane++)
        total = build_binary(s->b, combine, total, build_extract(s->b, vector, lane));
    return total;
}

static uint32_t argument_alignment(const Site *s, uint32_t i)
{
    argument(s, i);
    return max_u32(s->call->attributes.at[i].layout.align, 1);
}

static Value bulk_memory(const Site *s)
{
    Opcode op = (Opcode)s->choice;
    Access access = aligned_access(min_u32(argument_alignment(s, 0), argument_alignment(s, op != OP_MEMSET)));
    access.is_volatile = constant_argument(s, 3) != 0;
    Value size = argument(s, 2);
    size = is_const(s->b->fn, size) ? const_bits(s->b->fn, TYPE_I64, immediate_of(s->b->fn, size))
                                    : build_resize(s->b, TYPE_I64, size, false);
    build_memory(s->b, op, TYPE_VOID, access, VALUES(argument(s, 0), argument(s, 1), size));
    return NO_VALUE;
}

static Value masked_memory(const Site *s)
{
    Function *fn = s->b->fn;
    Opcode op = (Opcode)s->choice;
    bool stores = op == OP_MASKED_STORE || op == OP_SCATTER, has_alignment_argument = s->call->arguments.count == 4;
    Value address = argument(s, stores), mask = argument(s, stores + 1 + has_alignment_argument), loaded;
    Access access =
        aligned_access(has_alignment_argument ? constant_argument(s, stores + 1) : argument_alignment(s, stores));

    if (op == OP_GATHER || op == OP_SCATTER) {
        Value base = const_bits(fn, element_type(type_of(fn, address)), 0);
        Value offsets = build_reinterpret(s->b, as_integer(type_of(fn, address)), address);
        loaded = build_memory(s->b, op, s->type, access,
                              stores ? VALUES(base, offsets, argument(s, 0), mask) : VALUES(base, offsets, mask));
    } else {
        loaded = build_memory(s->b, op, s->type, access,
                              stores ? VALUES(address, argument(s, 0), mask) : VALUES(address, mask));
    }
    if (stores)
        return NO_VALUE;
    Value fallback = argument(s, 2 + has_alignment_argument);
    return const_equals(fn, fallback, 0) || op_of(fn, fallback) == OP_UNDEF
               ? loaded
               : build_select(s->b, mask, loaded, fallback);
}

static Value lifetime(const Site *s)
{
    Value slot = argument(s, s->call->arguments.count - 1);
    if (op_of(s->b->fn, slot) == OP_SLOT)
        build_inst(s->b, (Inst){.op = (uint8_t)s->choice}, VALUES(slot));
    return NO_VALUE;
}

static Value stack_operation(const Site *s)
{
    Inst inst = {.op = (uint8_t)s->choice, .type = s->type};
    return build_inst(s->b, inst, s->choice == OP_STACK_SAVE ? NO_VALUES : VALUES(argument(s, 0)));
}

static Value copy_va_list(const Site *s)
{
    enum { X86_VA_LIST_SIZE = 24, POINTER_SIZE = 8 };
    return build_memcpy(s->b, argument(s, 0), argument(s, 1),
                        target_is_gpu(s->r->module->target) ? POINTER_SIZE : X86_VA_LIST_SIZE, POINTER_SIZE);
}

static Value unknown_object_size(const Site *s)
{
    return constant(s, constant_argument(s, 1) ? 0 : -1);
}

static Value prefetch(const Site *s)
{
    return build_intrinsic(s->b, INTRINSIC_PREFETCH, TYPE_VOID, VALUES(argument(s, 0), argument(s, 1), argument(s, 2)));
}

static Value mask_pointer(const Site *s)
{
    Value address = build_reinterpret(s->b, as_integer(s->type), argument(s, 0));
    Value masked = build_binary(s->b, OP_AND, address, argument(s, 1));
    return build_ptr_add(s->b, argument(s, 0), build_binary(s->b, OP_SUB, masked, address), 0);
}

/* The table holds whole pointers again: see restore_pointer_table. */
static Value load_relative(const Site *s)
{
    Value offset = build_binary_const(s->b, OP_MUL, build_resize(s->b, TYPE_I64, argument(s, 1), true), 2);
    return build_load(s->b, s->type, build_ptr_add(s->b, argument(s, 0), offset, 0), aligned_access(sizeof(int32_t)));
}

static Value geometry(const Site *s)
{
    if (strlen(s->suffix) != 2 || s->suffix[1] < 'x' || s->suffix[1] > 'z')
        refuse_call(s, "is not supported");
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
    if (s->call->arguments.count && constant_argument(s, 0))
        refuse_call(s, "is supported only for barrier 0");
    return without_operands(s);
}

static Value across_warp(const Site *s)
{
    Builder *b = s->b;
    Value mask = build_resize(b, TYPE_I64, argument(s, 0), false);
    if (s->choice == INTRINSIC_SYNC_LANES)
        return build_intrinsic(b, INTRINSIC_SYNC_LANES, TYPE_VOID, VALUES(mask));
    if (s->choice == INTRINSIC_BALLOT)
        return build_resize(b, TYPE_I32, build_intrinsic(b, INTRINSIC_BALLOT, TYPE_I64, VALUES(mask, argument(s, 1))),
                            false);

    /* The control word holds the last lane of a segment, and in its second byte the bits that choose the segment. */
    Value self = build_intrinsic(b, INTRINSIC_LANE_ID, TYPE_I32, NO_VALUES);
    Value segment = build_binary_const(b, OP_AND, build_binary_const(b, OP_LSHR, argument(s, 3), 8), 31);
    Value within = build_binary_const(b, OP_XOR, segment, 31), first = build_binary(b, OP_AND, self, segment);
    Value source = build_binary(b, OP_OR, first, build_binary(b, OP_AND, argument(s, 2), within));
    Value last = build_binary(b, OP_OR, first, build_binary(b, OP_AND, argument(s, 3), within));
    source = build_select(b, build_compare(b, ICMP_ULE, source, last), source, self);
    return build_reinterpret(b, s->type,
                             build_intrinsic(b, INTRINSIC_SHUFFLE, TYPE_I32,
                                             VALUES(mask, source, build_reinterpret(b, TYPE_I32, argument(s, 1)))));
}

static Value lane_loop(const Site *s)
{
    LaneHint hint = {.is_asserted = constant_argument(s, 0) & 1,
                     .is_in_teams = constant_argument(s, 0) >> 1 & 1,
                     .is_in_target = constant_argument(s, 0) >> 2 & 1,
                     .safe_lanes = constant_argument(s, 1) & 255,
                     .wanted_lanes = constant_argument(s, 2) & 255};
    return build_inst(s->b, (Inst){.op = OP_LANE_LOOP, .hint = hint}, NO_VALUES);
}

static Value lane_partial(const Site *s)
{
    return build_inst(s->b, (Inst){.op = OP_LANE_PARTIAL, .type = s->type, .detail = named_combiner(s)},
                      VALUES(argument(s, 0)));
}

static const struct {
    const char *name;
    Value (*build)(const Site *s);
    uint32_t choice;
} translations[] = {
    {"llvm.dbg", nothing, 0},
    {"llvm.assume", nothing, 0},
    {"llvm.donothing", nothing, 0},
    {"llvm.experimental.noalias.scope.decl", nothing, 0},
    {"llvm.va_end", nothing, 0},
    {"llvm.expect", first_argument, 0},
    {"llvm.threadlocal.address", first_argument, 0},
    {"llvm.nearbyint", arithmetic, OP_RINT},
    {"llvm.roundeven", arithmetic, OP_RINT},
    {"llvm.minimumnum", arithmetic, OP_FMIN},
    {"llvm.maximumnum", arithmetic, OP_FMAX},
    {"llvm.sadd.sat", saturating, OP_SADD_OVERFLOWS},
    {"llvm.uadd.sat", saturating, OP_UADD_OVERFLOWS},
    {"llvm.ssub.sat", saturating, OP_SSUB_OVERFLOWS},
    {"llvm.usub.sat", saturating, OP_USUB_OVERFLOWS},
    {"llvm.scmp", three_way_compare, ICMP_SLT},
    {"llvm.ucmp", three_way_compare, ICMP_ULT},
    {"llvm.is.fpclass", float_class, 0},
    {"llvm.vector.reduce", reduction, 0},
    {"llvm.memcpy", bulk_memory, OP_MEMCPY},
    {"llvm.memmove", bulk_memory, OP_MEMMOVE},
    {"llvm.memset", bulk_memory, OP_MEMSET},
    {"llvm.masked.load", masked_memory, OP_MASKED_LOAD},
    {"llvm.masked.store", masked_memory, OP_MASKED_STORE},
    {"llvm.masked.gather", masked_memory, OP_GATHER},
    {"llvm.masked.scatter", masked_memory, OP_SCATTER},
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

/* Whether the callee is `prefix`, `name`, and then nothing or a dotted suffix. */
static bool match(Site *s, const char *prefix, const char *name)
{
    const char *callee = s->call->callee.name->text;
    if (!name || !starts_with(callee, prefix) || !starts_with(callee + strlen(prefix), name))
        return false;
    s->suffix = callee + strlen(prefix) + strlen(name);
    return !*s->suffix || *s->suffix == '.';
}

static Operand with_overflow(const Site *s, Opcode overflows)
{
    static const Opcode wrapping[] = {OP_ADD, OP_SUB, OP_MUL};
    Reader *r = s->r;
    bool is_signed = (overflows - OP_SADD_OVERFLOWS) % 2 == 0;
    Operand left = argument_operand(s, 0), right = argument_operand(s, 1);
    Value x = is_signed ? signed_form(r, left) : leaf_value(r, left),
          y = is_signed ? signed_form(r, right) : leaf_value(r, right);
    if (s->call->result->leaf_count != 2)
        refuse_call(s, "has the wrong result type");

    Value wide = build_binary(s->b, wrapping[(overflows - OP_SADD_OVERFLOWS) / 2], x, y),
          flag = build_binary(s->b, overflows, x, y);
    Operand wrapped = wrapped_operand(r, left.type, wide);
    if (left.type->odd_bits)
        flag = build_binary(
            s->b, OP_OR, flag,
            build_compare(s->b, ICMP_NE, wide, is_signed ? signed_form(r, wrapped) : leaf_value(r, wrapped)));
    return (Operand){s->call->result, arena_copy(r->arena, (Value[]){leaf_value(r, wrapped), flag}, 2 * sizeof(Value))};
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
    return given == s->call->arguments.count && (is_any || result == info->result.type);
}

static bool from_table(Site *s, Operand *result)
{
    Leaves results = leaves_of(s->r, s->call->result);
    for (Intrinsic intrinsic = 0; intrinsic < intrinsic_count(); intrinsic++) {
        const IntrinsicInfo *info = intrinsic_info(intrinsic);
        if (!(match(s, "", info->llvm) || match(s, "", info->builtin)) || !is_type_suffix(s->suffix) ||
            !row_suits(s, info, results))
            continue;
        if (!intrinsic_exists_on(intrinsic, s->r->module->target))
            refuse_call(s, "does not exist on this processor");
        ValueList arguments = {arena_uninitialized(s->r->arena, Value, s->call->arguments.count),
                               s->call->arguments.count};
        for (uint32_t i = 0; i < arguments.count; i++)
            arguments.at[i] = argument(s, i);
        Value value = build_intrinsic(s->b, intrinsic, results.count > 1 ? TYPE_TUPLE : s->type, arguments);
        *result = results_operand(s->r, s->call->result, value);
        return true;
    }
    return false;
}

static Value math_function(Site *s)
{
    static const char *const names[] = {"sin",   "cos",    "tan",     "asin",  "acos",   "atan", "atan2", "sinh",
                                        "cosh",  "tanh",   "exp",     "exp2",  "log",    "log2", "log10", "pow",
                                        "round", "lround", "llround", "lrint", "llrint", "ldexp"};
    uint32_t i = 0;
    while (i < COUNT_OF(names) && !match(s, "llvm.", names[i]))
        i++;
    Type type = i < COUNT_OF(names) ? element_type(type_of(s->b->fn, argument(s, 0))) : TYPE_VOID;
    if (type != TYPE_F16 && type != TYPE_F32 && type != TYPE_F64 && type != TYPE_F80)
        refuse_call(s, "is not supported");

    const char *name = arena_printf(s->r->arena, "%s%s", names[i],
                                    type == TYPE_F64   ? ""
                                    : type == TYPE_F80 ? "l"
                                                       : "f");
    Type scalar = element_type(s->type);
    Value result = constant(s, 0);
    for (uint32_t lane = 0; lane < type_lanes(s->type); lane++) {
        Value operands[2];
        ValueList arguments = {operands, min_u32(s->call->arguments.count, 2)};
        for (uint32_t k = 0; k < arguments.count; k++) {
            Value x = build_extract(s->b, argument(s, k), lane);
            operands[k] = type_of(s->b->fn, x) == TYPE_F16 ? build_convert(s->b, OP_FPEXT, TYPE_F32, x) : x;
        }
        Value value = build_call_named(s->b, name, scalar == TYPE_F16 ? TYPE_F32 : scalar, arguments);
        result = build_insert(s->b, result, build_convert(s->b, OP_FPTRUNC, scalar, value), lane);
    }
    return result;
}

static Operand single_result(const Site *s, Value value)
{
    return s->call->result->leaf_count ? wrapped_operand(s->r, s->call->result, value) : (Operand){0};
}

Operand build_intrinsic_call(Reader *r, const CallText *call)
{
    Site s = {.r = r, .b = &r->b, .call = call, .type = call->result->leaf};
    Operand result;
    for (uint32_t i = 0; i < COUNT_OF(translations); i++) {
        s.choice = translations[i].choice;
        if (match(&s, "", translations[i].name))
            return single_result(&s, translations[i].build(&s));
    }
    for (Opcode op = OP_SMIN; op <= OP_RINT; op++) {
        s.choice = op;
        if (match(&s, "llvm.", opcode_table[op].name))
            return op >= OP_SADD_OVERFLOWS && op <= OP_UMUL_OVERFLOWS ? with_overflow(&s, op)
                                                                      : single_result(&s, arithmetic(&s));
    }
    if (restate_amdgcn_call(r, call, &result) || from_table(&s, &result))
        return result;
    return single_result(&s, math_function(&s));
}
