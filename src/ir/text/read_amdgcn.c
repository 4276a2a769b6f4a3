/* The llvm.amdgcn.* calls whose operands or results differ from their builtins'. Each is restated as its builtin. */
#include "ir/text/reader.h"

#include <string.h>

typedef struct Restated {
    Reader *r;
    const CallText *given;
    const char *rest; /* of the callee's name, after the matched stem */
    CallText call;
} Restated;

static void require(const Restated *s, bool holds)
{
    if (!holds)
        refuse_at(s->r, s->given->callee.loc, "'%s' is not supported in this form", s->given->callee.name->text);
}

static Value argument(const Restated *s, uint32_t i)
{
    require(s, i < s->call.arguments.count);
    return leaf_value(s->r, s->call.arguments.at[i]);
}

static void set_argument(Restated *s, uint32_t i, Value value)
{
    s->call.arguments.at[i] = leaf_operand(s->r, leaf_type(s->r, type_of(s->r->fn, value)), value);
}

static Value call_builtin(Restated *s, const char *name, Type result)
{
    s->call.callee.name = intern_format(&s->r->module->context->names, "__builtin_amdgcn_%s", name);
    s->call.result = leaf_type(s->r, result);
    Operand made = build_intrinsic_call(s->r, &s->call);
    return result == TYPE_VOID ? NO_VALUE : leaf_value(s->r, made);
}

static Operand given_result(const Restated *s, Value value)
{
    TextType *type = s->given->result;
    require(s, type->form == FORM_LEAF && !type->odd_bits && type->leaf == type_of(s->r->fn, value));
    return leaf_operand(s->r, type, value);
}

/* The builtins move integers, and LLVM any type of their sizes. */
static Type buffer_type(const Restated *s, Type data)
{
    uint32_t bits = type_bits(data);
    require(s,
            type_kind(data) != TYPE_I1 && !is_pointer(data) && bits && bits <= 128 && (bits <= 16 || bits % 32 == 0));
    return bits < 32 ? integer_type(bits) : vector_type(TYPE_I32, bits / 32);
}

static Operand buffer_load(Restated *s)
{
    Type data = s->given->result->leaf, moved = buffer_type(s, data);
    Value loaded = call_builtin(s, arena_printf(s->r->arena, "raw_buffer_load_b%u", type_bits(moved)), moved);
    return given_result(s, build_reinterpret(&s->r->b, data, loaded));
}

static Operand buffer_store(Restated *s)
{
    Type moved = buffer_type(s, type_of(s->r->fn, argument(s, 0)));
    require(s, !s->given->result->leaf_count);
    set_argument(s, 0, build_reinterpret(&s->r->b, moved, argument(s, 0)));
    call_builtin(s, arena_printf(s->r->arena, "raw_buffer_store_b%u", type_bits(moved)), TYPE_VOID);
    return (Operand){0};
}

/* The builtins' origin and directions have a fourth element, which is ignored. */
static Operand intersect_ray(Restated *s)
{
    static const char *const names[2][2] = {{"image_bvh_intersect_ray", "image_bvh_intersect_ray_h"},
                                            {"image_bvh_intersect_ray_l", "image_bvh_intersect_ray_lh"}};
    enum { NODE, ORIGIN = 2, DIRECTION, INVERSE };
    Function *fn = s->r->fn;
    for (uint32_t i = ORIGIN; i <= INVERSE; i++) {
        Value vector = argument(s, i);
        require(s, type_lanes(type_of(fn, vector)) >= 3);
        set_argument(s, i, build_shuffle(&s->r->b, vector, vector, 4, (int32_t[]){0, 1, 2, 2}));
    }
    bool is_long = type_of(fn, argument(s, NODE)) == TYPE_I64;
    bool is_half = type_kind(type_of(fn, argument(s, DIRECTION))) == TYPE_F16;
    return given_result(s, call_builtin(s, names[is_long][is_half], vector_type(TYPE_I32, 4)));
}

/* LLVM returns the node and the new address as a struct, and the builtins as a vector. */
static Operand ray_stack(Restated *s)
{
    Reader *r = s->r;
    Leaves leaves = leaves_of(r, s->given->result);
    require(s, leaves.count == 2 && leaves.at[1].type->leaf == TYPE_I32 &&
                   (leaves.at[0].type->leaf == TYPE_I32 || leaves.at[0].type->leaf == TYPE_I64));
    char *name = arena_printf(r->arena, "ds_bvh_stack%s", s->rest);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '_';
    Value pair = call_builtin(s, name, vector_type(leaves.at[0].type->leaf, 2));
    Value parts[] = {build_extract(&r->b, pair, 0),
                     build_resize(&r->b, TYPE_I32, build_extract(&r->b, pair, 1), false)};
    return (Operand){s->given->result, arena_copy(r->arena, parts, sizeof parts)};
}

/* gfx1200 has no op_sel here, but LLVM keeps gfx1100's flag for it. */
static Operand half_matrix(Restated *s)
{
    enum { OP_SEL = 3 };
    require(s, const_equals(s->r->fn, argument(s, OP_SEL), 0) && s->call.arguments.count == OP_SEL + 1);
    s->call.arguments.count = OP_SEL;
    Type type = s->given->result->leaf;
    bool is_half = type_kind(type) == TYPE_F16;
    const char *element = is_half ? "f16" : "bf16";
    const char *name = arena_printf(s->r->arena, "wmma_%s_16x16x16_%s_w%u_gfx12", element, element,
                                    target_wave_size(s->r->module->target));
    return given_result(s, call_builtin(s, name, type));
}

/* Most builtins have the intrinsic's name, with other punctuation. */
static const char *stem_as_builtin(const Restated *s)
{
    const char *stem = s->given->callee.name->text + strlen("llvm.amdgcn.");
    char *name = arena_printf(s->r->arena, "%.*s", (int)(s->rest - stem), stem);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '_';
    return name;
}

static Operand swap_lanes(Restated *s)
{
    Leaves leaves = leaves_of(s->r, s->given->result);
    require(s, leaves.count == 2 && leaves.at[0].type->leaf == TYPE_I32 && leaves.at[1].type->leaf == TYPE_I32);
    Value pair = call_builtin(s, stem_as_builtin(s), vector_type(TYPE_I32, 2));
    Value parts[] = {build_extract(&s->r->b, pair, 0), build_extract(&s->r->b, pair, 1)};
    return (Operand){s->given->result, arena_copy(s->r->arena, parts, sizeof parts)};
}

/* The builtins hold the bits of bfloats in halves. */
static Operand bfloat_matrix(Restated *s)
{
    for (uint32_t i = 0; i < 2; i++) {
        require(s, type_of(s->r->fn, argument(s, i)) == vector_type(TYPE_BF16, 8));
        set_argument(s, i, build_reinterpret(&s->r->b, vector_type(TYPE_F16, 8), argument(s, i)));
    }
    return given_result(s, call_builtin(s, stem_as_builtin(s), s->given->result->leaf));
}

static Operand bfloat_tile(Restated *s)
{
    Value halves = call_builtin(s, stem_as_builtin(s), vector_type(TYPE_F16, 4));
    return given_result(s, build_reinterpret(&s->r->b, vector_type(TYPE_BF16, 4), halves));
}

/* LLVM may leave out the words that a narrow format does not use. */
static Operand scaled_matrix(Restated *s)
{
    for (uint32_t i = 0; i < 2; i++) {
        Value factor = argument(s, i);
        require(s, type_lanes(type_of(s->r->fn, factor)) >= 4);
        int32_t lanes[8] = {0};
        for (uint32_t lane = 0; lane < min_u32(type_lanes(type_of(s->r->fn, factor)), COUNT_OF(lanes)); lane++)
            lanes[lane] = (int32_t)lane;
        set_argument(s, i, build_shuffle(&s->r->b, factor, factor, COUNT_OF(lanes), lanes));
    }
    return given_result(s, call_builtin(s, stem_as_builtin(s), s->given->result->leaf));
}

/* With 64 lanes, this is the low half. */
static Operand short_ballot(Restated *s)
{
    return given_result(s, build_resize(&s->r->b, TYPE_I32, call_builtin(s, "ballot_w64", TYPE_I64), false));
}

bool restate_amdgcn_call(Reader *r, const CallText *call, Operand *result)
{
    static const struct {
        const char *stem;
        Operand (*restate)(Restated *);
    } forms[] = {
        {"llvm.amdgcn.raw.buffer.load", buffer_load},
        {"llvm.amdgcn.raw.ptr.buffer.load", buffer_load},
        {"llvm.amdgcn.raw.buffer.store", buffer_store},
        {"llvm.amdgcn.raw.ptr.buffer.store", buffer_store},
        {"llvm.amdgcn.image.bvh.intersect.ray", intersect_ray},
        {"llvm.amdgcn.ds.bvh.stack", ray_stack},
        {"llvm.amdgcn.wmma.f16.16x16x16.f16.v8f16.v8f16", half_matrix},
        {"llvm.amdgcn.wmma.f16.16x16x16.f16.v4f16.v4f16", half_matrix},
        {"llvm.amdgcn.wmma.bf16.16x16x16.bf16.v8i16.v8i16", half_matrix},
        {"llvm.amdgcn.wmma.bf16.16x16x16.bf16.v4i16.v4i16", half_matrix},
        {"llvm.amdgcn.wmma.bf16.16x16x16.bf16.v8bf16.v8bf16", half_matrix}, /* as tinygrad spells it */
        {"llvm.amdgcn.permlane16.swap", swap_lanes},
        {"llvm.amdgcn.permlane32.swap", swap_lanes},
        {"llvm.amdgcn.mfma.f32.16x16x32.bf16", bfloat_matrix},
        {"llvm.amdgcn.mfma.f32.32x32x16.bf16", bfloat_matrix},
        {"llvm.amdgcn.ds.read.tr16.b64.v4bf16", bfloat_tile},
        {"llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4", scaled_matrix},
        {"llvm.amdgcn.mfma.scale.f32.32x32x64.f8f6f4", scaled_matrix},
        {"llvm.amdgcn.ballot.i32", short_ballot},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        size_t length = strlen(forms[i].stem);
        if (strncmp(call->callee.name->text, forms[i].stem, length) != 0)
            continue;
        Restated s = {r, call, call->callee.name->text + length, *call};
        if (forms[i].restate != ray_stack && !is_type_suffix(s.rest))
            continue;
        *result = forms[i].restate(&s);
        return true;
    }
    return false;
}
