/* Traces the size of each object on a thread's or a team's stack back to what a launch knows.
 *
 * Method: a parameter is what its callers pass, and a load from a local is what was stored there, which is how a value
 *         gets into a parallel region. Of several values, the largest counts. A trace ends at the region's arguments,
 *         at the variables that it names, and at the memory that those point to.
 * Cost:   a bounded number of scans of the module. */
#include "parallel/omp/gpu_sizes.h"

#include "parallel/omp/calls.h"
#include "parallel/omp/gpu.h"

enum { UNKNOWN = 0, MAX_DEPTH = 32, MAX_STEPS = 1024 };

typedef struct Tracer {
    Module *module;
    const Function *region;
    SizeTerms terms;
    uint32_t steps;
} Tracer;

/* A value, or for an address the object that it is in. */
typedef struct Origin {
    const Function *fn;
    Value value;
    uint64_t offset;
} Origin;

static uint32_t add_term(Tracer *tracer, SizeTerm term)
{
    if (tracer->terms.count == MAX_SIZE_TERMS)
        return UNKNOWN;
    array_push(tracer->module->arena, &tracer->terms, term);
    return tracer->terms.count - 1;
}

static uint32_t combine(Tracer *tracer, Opcode op, uint32_t bits, uint32_t left, uint32_t right)
{
    return left && right ? add_term(tracer, (SizeTerm){op, bits, .left = left, .right = right}) : UNKNOWN;
}

static uint32_t larger(Tracer *tracer, uint32_t left, uint32_t right)
{
    return left && right ? combine(tracer, OP_SMAX, 64, left, right) : left | right;
}

static uint32_t leaf(Tracer *tracer, Opcode op, uint32_t bits, uint64_t number)
{
    return add_term(tracer, (SizeTerm){op, bits, .number = number});
}

/* ---- Following values from function to function ---- */

/* What a call or a fork passes for a parameter of `callee`, or NO_VALUE. */
static Value passed_by(const Function *fn, Value call, const Function *callee, Value param)
{
    uint32_t position = inst_of(callee, param)->detail;
    if (op_of(fn, call) != OP_CALL)
        return NO_VALUE;
    if (omp_fork_of(fn, call))
        return omp_fork_entry(fn, call) == callee->global ? operand(fn, call, FORK_RECORD_OPERAND) : NO_VALUE;
    bool is_passed = direct_callee(fn, call) == callee->global && position + 1 < operand_count(fn, call);
    return is_passed ? operand(fn, call, position + 1) : NO_VALUE;
}

static Origin strip_offset(const Function *fn, Value address)
{
    Origin origin = {fn, address, 0};
    while (op_of(fn, origin.value) == OP_PTR_ADD && is_const(fn, operand(fn, origin.value, 1))) {
        origin.offset += immediate_of(fn, operand(fn, origin.value, 1));
        origin.value = operand(fn, origin.value, 0);
    }
    return origin;
}

/* What `value` stores at `place`, or NO_VALUE. */
static Value stored_by(Value value, Origin place)
{
    if (op_of(place.fn, value) != OP_STORE)
        return NO_VALUE;
    Origin target = strip_offset(place.fn, operand(place.fn, value, 0));
    return target.value == place.value && target.offset == place.offset ? operand(place.fn, value, 1) : NO_VALUE;
}

enum { MAX_SOURCES = 8 };

typedef struct Sources {
    Origin at[MAX_SOURCES];
    uint32_t count;
} Sources;

static void add_source(Sources *sources, const Function *fn, Value value)
{
    if (value && sources->count < MAX_SOURCES)
        sources->at[sources->count++] = (Origin){fn, value, 0};
}

static Sources find_arguments(const Tracer *tracer, const Function *callee, Value param)
{
    Sources sources = {0};
    for_each_function (tracer->module, fn) {
        for (Value call = 1; fn != callee && call < fn->value_count; call++)
            add_source(&sources, fn, block_of(fn, call) ? passed_by(fn, call, callee, param) : NO_VALUE);
    }
    return sources;
}

static Sources find_stores(Origin place)
{
    Sources sources = {0};
    for (Value value = 1; value < place.fn->value_count; value++)
        add_source(&sources, place.fn, block_of(place.fn, value) ? stored_by(value, place) : NO_VALUE);
    return sources;
}

static bool may_go_on(Tracer *tracer, uint32_t depth)
{
    return depth < MAX_DEPTH && ++tracer->steps < MAX_STEPS;
}

static Origin find_object(Tracer *tracer, const Function *fn, Value address, uint32_t depth)
{
    Origin origin = strip_offset(fn, address);
    Sources sources = {0};
    if (!may_go_on(tracer, depth))
        return origin;
    if (op_of(fn, origin.value) == OP_PARAM)
        sources = find_arguments(tracer, fn, origin.value);
    else if (op_of(fn, origin.value) == OP_LOAD)
        sources = find_stores(find_object(tracer, fn, operand(fn, origin.value, 0), depth + 1));
    if (!sources.count)
        return origin;
    Origin object = find_object(tracer, sources.at[0].fn, sources.at[0].value, depth + 1);
    object.offset += origin.offset;
    return object;
}

/* ---- Terms ---- */

static uint32_t trace(Tracer *tracer, const Function *fn, Value value, uint32_t depth);

static uint32_t trace_largest(Tracer *tracer, const Sources *sources, uint32_t depth)
{
    uint32_t largest = UNKNOWN;
    for (uint32_t i = 0; i < sources->count; i++)
        largest = larger(tracer, largest, trace(tracer, sources->at[i].fn, sources->at[i].value, depth));
    return largest;
}

static uint32_t trace_object(Tracer *tracer, const Function *fn, Value object)
{
    if (op_of(fn, object) == OP_PARAM && fn == tracer->region)
        return leaf(tracer, OP_PARAM, 64, inst_of(fn, object)->detail);
    Value place = op_of(fn, object) == OP_LOAD ? operand(fn, object, 0) : NO_VALUE;
    if (op_of(fn, place) != OP_GLOBAL || global_of(fn, place) != omp_environment(tracer->module))
        return UNKNOWN;
    return leaf(tracer, OP_GLOBAL, 64, (immediate_of(fn, place) - offsetof(DeviceEnvironment, bindings)) / 8);
}

static uint32_t trace_load(Tracer *tracer, const Function *fn, Value load, uint32_t depth)
{
    Origin place = find_object(tracer, fn, operand(fn, load, 0), depth);
    Sources stores = find_stores(place);
    uint32_t address = trace_object(tracer, place.fn, place.value);
    if (address && place.offset)
        address = combine(tracer, OP_ADD, 64, address, leaf(tracer, OP_CONST, 64, place.offset));
    uint32_t at_launch = combine(tracer, OP_LOAD, element_bits(type_of(fn, load)), address, address);
    return larger(tracer, at_launch, trace_largest(tracer, &stores, depth));
}

static uint32_t trace(Tracer *tracer, const Function *fn, Value value, uint32_t depth)
{
    Type type = type_of(fn, value);
    if (!is_integer(type) || is_vector(type) || element_bits(type) > 64 || !may_go_on(tracer, depth++))
        return UNKNOWN;
    Opcode op = op_of(fn, value);
    uint32_t bits = element_bits(type);
    Sources sources = {0};
    if (op == OP_CONST)
        return leaf(tracer, op, bits, immediate_of(fn, value));
    if (op == OP_PARAM && fn == tracer->region)
        return leaf(tracer, op, bits, inst_of(fn, value)->detail);
    if (op == OP_LOAD)
        return trace_load(tracer, fn, value, depth);
    if (op == OP_PARAM) {
        sources = find_arguments(tracer, fn, value);
    } else if (op == OP_PHI || op == OP_SELECT) {
        /* Earlier values only, so as not to go round a loop. */
        for (uint32_t i = op == OP_SELECT; i < operand_count(fn, value); i++) {
            Value choice = operand(fn, value, i);
            if (op == OP_SELECT || is_floating(fn, choice) || block_of(fn, choice) < block_of(fn, value))
                add_source(&sources, fn, choice);
            else
                return UNKNOWN;
        }
    } else if (opcode_has(op, TRAIT_PURE) && operand_count(fn, value) <= 2 && operand_count(fn, value)) {
        uint32_t left = trace(tracer, fn, operand(fn, value, 0), depth);
        uint32_t right = operand_count(fn, value) == 2 ? trace(tracer, fn, operand(fn, value, 1), depth) : left;
        return combine(tracer, op, bits, left, right);
    }
    return trace_largest(tracer, &sources, depth);
}

static void note_object(Tracer *tracer, const Function *fn, Value size, bool is_on_team_stack)
{
    if (!tracer->terms.count)
        leaf(tracer, OP_UNDEF, 64, 0);
    uint32_t position = trace(tracer, fn, size, 0);
    SizeTerm *term = &tracer->terms.at[position];
    *(is_on_team_stack ? &term->is_on_team_stack : &term->is_on_thread_stack) = true;
}

SizeTerms omp_find_sizes(Global *region)
{
    Tracer tracer = {.module = region->body->module, .region = region->body};
    for_each_function (tracer.module, fn) {
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                if (op_of(fn, value) == OP_ALLOCA)
                    note_object(&tracer, fn, operand(fn, value, 0), false);
                else if (omp_is_operation(fn, value, "push_team_stack"))
                    note_object(&tracer, fn, operand(fn, value, 1), true);
            }
        }
    }
    return tracer.terms;
}
