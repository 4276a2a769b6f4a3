/* Parameters, results and calls in PTX.
 *
 * A scalar is a .param of 32 or 64 bits; a kernel's has its own size. A vector, or a list of several results, is a
 * byte array of its scalars, each naturally aligned. */
#include "backend/ptx/emitter.h"

static uint32_t scalar_size(Type type, bool is_packed)
{
    return max_u32(type_size(element_type(type)), is_packed ? 1 : 4);
}

static bool is_array(uint32_t count, const Param *params)
{
    return count > 1 || is_vector(params->type);
}

static void write_declaration(Emitter *e, uint32_t count, const Param *params, bool is_kernel, const char *stem,
                              uint32_t number)
{
    uint64_t size = params->layout.size;
    uint32_t align = max_u32(params->layout.align, 1);
    bool is_aggregate = params->passing == PASS_BY_VALUE;
    for (uint32_t i = 0; !is_aggregate && i < count; i++) {
        uint32_t own = scalar_size(params[i].type, true) << log2_ceil(type_lanes(params[i].type));
        size = align_up(size, own) + own;
        align = max_u32(align, own);
    }
    if (is_aggregate || is_array(count, params))
        ptx_write(e, ".param .align %u .b8 ", align);
    else
        ptx_write(e, ".param .b%u ", 8 * scalar_size(params->type, is_kernel));
    ptx_write(e, *stem == '_' ? "%s" : "%s%u", stem, number);
    if (is_aggregate || is_array(count, params))
        ptx_write(e, "[%D]", (int64_t)max_u64(size, 1));
}

/* The results, the name and the parameters. With no global, a prototype's. */
static void write_signature(Emitter *e, const Signature *signature, const Global *global)
{
    if (signature->result_count) {
        ptx_write(e, "(");
        write_declaration(e, signature->result_count, signature->results, false, global ? "$result" : "_", 0);
        ptx_write(e, ") ");
    }
    ptx_write(e, global ? "%g(" : "_ (", global);
    for (uint32_t i = 0; i < signature->param_count; i++) {
        ptx_write(e, i ? ", " : "");
        write_declaration(e, 1, &signature->params[i], global && (global->attributes & ATTR_KERNEL),
                          global ? "$param" : "_", i);
    }
    ptx_write(e, ")");
}

void write_function_header(Emitter *e, const Global *global)
{
    bool is_kernel = global->attributes & ATTR_KERNEL;
    ptx_write(e, "%s%s ",
              !global->body                           ? ".extern "
              : global_is_local(global) && !is_kernel ? ""
                                                      : ".visible ",
              is_kernel ? ".entry" : ".func");
    write_signature(e, global->signature, global);
}

typedef struct Transfer {
    const char *stem;
    uint32_t number;
    uint32_t offset;
    bool is_packed;
} Transfer;

static Transfer next_member(Transfer *transfer, Type type)
{
    uint32_t size = scalar_size(type, true) << log2_ceil(type_lanes(type));
    Transfer member = *transfer;
    member.offset = (uint32_t)align_up(transfer->offset, size);
    member.is_packed |= is_vector(type);
    transfer->offset = member.offset + size;
    return member;
}

static void write_param_type(Emitter *e, Type type, uint32_t size)
{
    if (is_float(type) && element_bits(type) >= 32)
        ptx_write(e, "%t", type);
    else
        ptx_write(e, "u%u", 8 * size);
}

static void store_param(Emitter *e, Transfer *transfer, Value x)
{
    Type type = type_of(e->fn, x);
    Transfer at = next_member(transfer, type);
    for (uint32_t lane = 0, size = scalar_size(type, at.is_packed); lane < type_lanes(type); lane++) {
        PtxRegister flag = type_kind(type) == TYPE_I1 ? new_register(e, TYPE_I32) : 0;
        if (flag) {
            ptx_write(e, "\tselp.b32 %r, 1, 0, ", flag);
            write_lane(e, x, lane);
            ptx_write(e, ";\n");
        }
        ptx_write(e, "\tst.param.");
        write_param_type(e, type, size);
        ptx_write(e, " [%s%u+%u], ", at.stem, at.number, at.offset + lane * size);
        if (flag)
            ptx_write(e, "%r", flag);
        else
            write_lane(e, x, lane);
        ptx_write(e, ";\n");
    }
}

static void load_param(Emitter *e, Transfer *transfer, Type type, PtxRegister to)
{
    Transfer at = next_member(transfer, type);
    for (uint32_t lane = 0, size = scalar_size(type, at.is_packed); lane < type_lanes(type); lane++) {
        PtxRegister loaded = type_kind(type) == TYPE_I1 ? new_register(e, TYPE_I32) : lane_register(to, lane);
        ptx_write(e, "\tld.param.");
        write_param_type(e, type, size);
        ptx_write(e, " %r, [%s%u+%u];\n", loaded, at.stem, at.number, at.offset + lane * size);
        if (type_kind(type) == TYPE_I1)
            ptx_statement(e, "setp.ne.s32 %r, %r, 0", lane_register(to, lane), loaded);
    }
}

void emit_parameter_loads(Emitter *e)
{
    const Function *fn = e->fn;
    for (uint32_t i = 0; i < fn->params.count; i++) {
        Value param = fn->params.at[i];
        if (e->registers[param] && fn->global->signature->params[i].passing == PASS_DIRECT)
            load_param(e, &(Transfer){"$param", i, 0, function_has(fn, ATTR_KERNEL)}, type_of(fn, param),
                       e->registers[param]);
    }
}

void emit_return(Emitter *e, Value exit)
{
    ValueList results = operands_of(e->fn, exit);
    Transfer transfer = {.stem = "$result", .is_packed = results.count > 1};
    for (uint32_t i = 0; i < results.count; i++)
        store_param(e, &transfer, results.at[i]);
    ptx_statement(e, "ret");
}

static bool pass_alike(uint32_t count, const Param *a, const Param *b)
{
    for (uint32_t i = 0; i < count; i++) {
        if (type_lanes(a[i].type) != type_lanes(b[i].type) ||
            scalar_size(a[i].type, false) != scalar_size(b[i].type, false))
            return false;
    }
    return true;
}

/* PTX checks a direct call against its callee, so one whose signature differs goes through a pointer. */
static const Global *matching_callee(const Function *fn, Value call)
{
    const Global *callee = direct_callee(fn, call);
    const Signature *own = signature_of(fn, call), *other = callee ? callee->signature : NULL;
    bool matches = other && own->param_count == other->param_count && own->result_count == other->result_count &&
                   pass_alike(own->param_count, own->params, other->params) &&
                   pass_alike(own->result_count, own->results, other->results);
    return matches ? callee : NULL;
}

static void load_results(Emitter *e, Value call, const Signature *signature)
{
    const Function *fn = e->fn;
    Transfer transfer = {.stem = "$returned", .is_packed = signature->result_count > 1};
    PtxRegister *results = arena_uninitialized(e->prologue.arena, PtxRegister, signature->result_count);
    for (uint32_t i = 0; i < signature->result_count; i++) {
        results[i] = signature->result_count == 1 ? register_of(e, call) : new_register(e, signature->results[i].type);
        load_param(e, &transfer, signature->results[i].type, results[i]);
    }
    if (type_of(fn, call) == TYPE_TUPLE)
        map_slot(e->prologue.arena, &e->tuples, call)->pointer = results;
}

void emit_call(Emitter *e, Value call)
{
    const Function *fn = e->fn;
    const Signature *signature = signature_of(fn, call);
    const Global *callee = matching_callee(fn, call);

    ptx_write(e, "\t{\n");
    for (uint32_t i = 0; i < signature->param_count; i++) {
        ptx_write(e, "\t");
        write_declaration(e, 1, &signature->params[i], false, "$argument", i);
        ptx_write(e, ";\n");
        store_param(e, &(Transfer){.stem = "$argument", .number = i}, operand(fn, call, i + 1));
    }
    if (signature->result_count) {
        ptx_write(e, "\t");
        write_declaration(e, signature->result_count, signature->results, false, "$returned", 0);
        ptx_write(e, ";\n");
    }
    if (!callee) {
        ptx_write(e, "\t$prototype%u: .callprototype ", call);
        write_signature(e, signature, NULL);
        ptx_write(e, ";\n");
    }
    ptx_write(e, signature->result_count ? "\tcall ($returned0), " : "\tcall ");
    if (callee)
        ptx_write(e, "%g, (", callee);
    else
        ptx_write(e, "%r, (", register_of(e, operand(fn, call, 0)));
    for (uint32_t i = 0; i < signature->param_count; i++)
        ptx_write(e, "%s$argument%u", i ? ", " : "", i);
    ptx_write(e, callee ? ");\n" : "), $prototype%u;\n", call);
    load_results(e, call, signature);
    ptx_write(e, "\t}\n");
}
