/* Affine forms: each equals the value that it was read from, and a nest's forms have the strides of its source. */
#include "ir/affine/nest.h"
#include "ir/fold/builder.h"
#include "ir/text/text.h"

#include <string.h>

#include <cmocka.h>

static Function *read_function(Context *context, const char *text)
{
    Module *module = read_module_text(context, (Target){0}, intern_string(&context->names, "sample.ll"),
                                      (Bytes){(const uint8_t *)text, strlen(text)});
    assert_non_null(module);
    return next_function(module, 0);
}

/* ---- Random expressions ---- */

typedef struct Machine {
    Function *fn;
    Builder b;
    uint64_t seed, arguments[6];
    bool broke_promise;
} Machine;

static const Type types[] = {TYPE_I8, TYPE_I32, TYPE_I64};

static uint64_t pick(Machine *m, uint64_t count)
{
    m->seed = m->seed * 6364136223846793005U + 1442695040888963407U;
    return (m->seed >> 33) % count;
}

/* Small, or near a place where some type wraps. */
static uint64_t pick_number(Machine *m)
{
    static const uint64_t centres[] = {0, 0, 0, 0, 0, 128, 1U << 31, (uint64_t)1 << 63};
    uint64_t centre = centres[pick(m, COUNT_OF(centres))];
    return centre + pick(m, 12) - 3;
}

static Value pick_expression(Machine *m, uint32_t kind, uint32_t depth)
{
    static const Opcode operations[] = {OP_ADD, OP_ADD, OP_SUB, OP_MUL, OP_SHL, OP_OR, OP_XOR};
    static const uint8_t promises[] = {0, FLAG_NSW, FLAG_NUW, FLAG_NSW | FLAG_NUW};
    Type type = types[kind];
    if (!depth)
        return m->fn->params.at[2 * (uint64_t)kind + pick(m, 2)];
    uint32_t other = (uint32_t)pick(m, 3);
    if (other != kind && pick(m, 2)) {
        Value converted = pick_expression(m, other, depth - 1);
        return build_resize(&m->b, type, converted, pick(m, 2));
    }
    Opcode op = operations[pick(m, COUNT_OF(operations))];
    Value x = pick_expression(m, kind, depth - 1), y;
    if (op == OP_SHL)
        y = const_bits(m->fn, type, pick(m, pick(m, 4) ? 3 : element_bits(type)));
    else
        y = pick(m, 2) ? const_bits(m->fn, type, pick_number(m)) : pick_expression(m, kind, depth - 1);
    return build_binary_flagged(&m->b, op, op == OP_OR || op == OP_XOR ? 0 : promises[pick(m, 4)], x, y);
}

static unsigned __int128 calculate(Opcode op, unsigned __int128 x, unsigned __int128 y)
{
    switch (op) {
    case OP_ADD: return x + y;
    case OP_SUB: return x - y;
    case OP_MUL: return x * y;
    case OP_SHL: return x << y;
    case OP_OR: return x | y;
    default: assert_int_equal(op, OP_XOR); return x ^ y;
    }
}

static uint64_t interpret(Machine *m, Value value)
{
    const Function *fn = m->fn;
    Opcode op = op_of(fn, value);
    uint32_t bits = element_bits(type_of(fn, value));
    uint64_t mask = low_bits_mask(bits);
    if (op == OP_CONST)
        return immediate_of(fn, value);
    if (op == OP_PARAM)
        return m->arguments[inst_of(fn, value)->detail] & mask;
    uint64_t x = interpret(m, left_of(fn, value));
    if (op == OP_SEXT)
        return (uint64_t)sign_extend(x, element_bits(type_of(fn, left_of(fn, value)))) & mask;
    if (op == OP_ZEXT || op == OP_TRUNC)
        return x & mask;
    uint64_t y = interpret(m, right_of(fn, value)), result = (uint64_t)calculate(op, x, y) & mask;
    if (flags_of(fn, value) & FLAG_NUW)
        m->broke_promise |= calculate(op, x, y) != result;
    if (flags_of(fn, value) & FLAG_NSW)
        m->broke_promise |=
            (__int128)calculate(op, sign_extend(x, bits), sign_extend(y, bits)) != sign_extend(result, bits);
    return result;
}

static uint64_t evaluate(Machine *m, const Affine *form)
{
    uint64_t sum = (uint64_t)form->constant;
    for (const AffineTerm *term = form->terms; term < form->terms + form->count; term++) {
        uint64_t product = (uint64_t)term->scale;
        for (uint32_t i = 0; i < term->factor_count; i++) {
            AffineFactor factor = term->factors[i];
            uint64_t bits = interpret(m, factor.value);
            uint32_t width = factor.extension == OP_SEXT ? element_bits(type_of(m->fn, factor.value)) : 64;
            product *= (uint64_t)sign_extend(bits, width);
        }
        sum += product;
    }
    return sum & low_bits_mask(element_bits(form->type));
}

static bool is_odd(const void *context, Value value)
{
    (void)context;
    return value % 2;
}

static void forms_and_their_code_equal_their_values(void **state)
{
    Function *fn = read_function(*state, "define void @f(i8 %a, i8 %b, i32 %c, i32 %d, i64 %e, i64 %f) { ret void }");
    Machine m = {.fn = fn, .seed = 1};
    uint32_t compared = 0, with_strides = 0;
    for (uint32_t round = 0; round < 20000; round++) {
        m.b = builder_before(fn, terminator_of(fn, ENTRY_BLOCK));
        m.b.is_verbatim = true;
        Value value = pick_expression(&m, 1 + round % 2, 1 + round % 7);
        AffineRules rules = {.is_stride = pick(&m, 2) ? is_odd : NULL};
        rules.seeks_constant = !pick(&m, 4);
        rules.uses_known_bits = pick(&m, 2);
        Affine form;
        read_affine(fn, value, &rules, &form);
        Value rebuilt = build_affine(&m.b, &form);
        for (uint32_t trial = 0; trial < 8; trial++) {
            for (size_t i = 0; i < COUNT_OF(m.arguments); i++)
                m.arguments[i] = pick_number(&m);
            m.broke_promise = false;
            uint64_t expected = interpret(&m, value);
            if (m.broke_promise)
                continue;
            assert_int_equal(evaluate(&m, &form), expected);
            assert_int_equal(interpret(&m, rebuilt), expected);
            compared++;
            with_strides += form.count && form.terms[0].factor_count > 1;
        }
    }
    assert_true(compared > 50000 && with_strides > 1000);
}

/* ---- Nests ---- */

/* Stores to a[i * n + j], a[(i + 1) * n + j], a[j * n - i], a[i * j] and, with a sum that may wrap, a[j + n]. */
static const char nest_text[] = "define void @f(ptr %a, i32 %n) {\n"
                                "entry:\n"
                                "  br label %outer\n"
                                "outer:\n"
                                "  %i = phi i32 [0, %entry], [%i1, %latch]\n"
                                "  %i1 = add nsw i32 %i, 1\n"
                                "  br label %inner\n"
                                "inner:\n"
                                "  %j = phi i32 [5, %outer], [%j1, %inner]\n"
                                "  %row = mul nsw i32 %i, %n\n"
                                "  %x0 = add nsw i32 %row, %j\n"
                                "  %p0 = getelementptr float, ptr %a, i32 %x0\n"
                                "  store float 0.0, ptr %p0\n"
                                "  %below = mul nsw i32 %n, %i1\n"
                                "  %x1 = add nsw i32 %j, %below\n"
                                "  %p1 = getelementptr float, ptr %a, i32 %x1\n"
                                "  store float 0.0, ptr %p1\n"
                                "  %column = mul nsw i32 %j, %n\n"
                                "  %x2 = sub nsw i32 %column, %i\n"
                                "  %p2 = getelementptr float, ptr %a, i32 %x2\n"
                                "  store float 0.0, ptr %p2\n"
                                "  %x3 = mul nsw i32 %i, %j\n"
                                "  %p3 = getelementptr float, ptr %a, i32 %x3\n"
                                "  store float 0.0, ptr %p3\n"
                                "  %x4 = add i32 %j, %n\n"
                                "  %p4 = getelementptr float, ptr %a, i32 %x4\n"
                                "  store float 0.0, ptr %p4\n"
                                "  %j1 = add nsw i32 %j, 2\n"
                                "  %more = icmp slt i32 %j1, %n\n"
                                "  br i1 %more, label %inner, label %latch\n"
                                "latch:\n"
                                "  %done = icmp sle i32 %n, %i\n"
                                "  br i1 %done, label %end, label %outer\n"
                                "end:\n"
                                "  ret void\n"
                                "}\n";

/* That the form is `constant + times_n * n`. */
static void assert_form(const Function *fn, const Affine *form, int64_t constant, int64_t times_n)
{
    assert_int_equal(form->constant, constant);
    assert_int_equal(form->count, times_n != 0);
    if (!times_n)
        return;
    assert_int_equal(form->terms[0].scale, times_n);
    assert_int_equal(form->terms[0].factor_count, 1);
    assert_int_equal(form->terms[0].factors[0].value, fn->params.at[1]);
}

static void assert_stride(const SimpleLoop *loop, const Affine *form, int64_t constant, int64_t times_n)
{
    Affine stride;
    find_stride(loop, form, &stride);
    assert_form(loop->fn, &stride, constant, times_n);
}

static void a_nest_has_symbolic_strides(void **state)
{
    Context *context = *state;
    Function *fn = read_function(context, nest_text);
    LoopAnalysis analysis = canonicalize_loops(fn, &context->arena);
    SimpleLoop outer, inner;
    assert_true(match_simple_loop(fn, &analysis.forest, analysis.forest.loops.at[0], &outer));
    assert_true(match_simple_loop(fn, &analysis.forest, analysis.forest.loops.at[1], &inner));
    Value addresses[5] = {0}, *next = addresses;
    for_each_value (fn, inner.latch, value) {
        if (op_of(fn, value) == OP_STORE)
            *next++ = left_of(fn, value);
    }

    Affine here, below, turned, other;
    assert_true(read_in_nest(&outer, addresses[0], &here));
    assert_true(read_in_nest(&outer, addresses[1], &below));
    assert_true(read_in_nest(&outer, addresses[2], &turned));
    assert_stride(&outer, &here, 0, 4);
    assert_stride(&inner, &here, 8, 0);
    assert_stride(&outer, &turned, -4, 0);
    assert_stride(&inner, &turned, 0, 8);
    assert_true(add_affine(&below, &here, -1));
    assert_form(fn, &below, 0, 4);
    find_start(&inner, &here, &other);
    assert_int_equal(other.constant, 20);

    assert_false(read_in_nest(&outer, addresses[3], &other));
    assert_true(read_in_nest(&inner, addresses[3], &other));
    assert_false(read_in_nest(&inner, addresses[4], &other));

    CountedExit counted;
    assert_true(match_counted_exit(&inner, &counted));
    assert_false(match_counted_exit(&outer, &counted));
    assert_true(match_exit_test(&outer, outer.latch, &counted));
    assert_true(counted.stays == ICMP_SLT && !counted.is_after_step && counted.bound == fn->params.at[1]);
}

static int create_context(void **state)
{
    *state = context_create();
    return !*state;
}

static int destroy_context(void **state)
{
    context_destroy(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forms_and_their_code_equal_their_values),
        cmocka_unit_test(a_nest_has_symbolic_strides),
    };
    return cmocka_run_group_tests(tests, create_context, destroy_context);
}
