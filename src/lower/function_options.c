/* The options under which one function is lowered: the command's, as its attributes and pragmas change them. */
#include "lower/lowering.h"

static FunctionOptions changes_of(const Decl *function)
{
    FunctionOptions changes = {0};
    if (function->details && function->details->options)
        changes = *function->details->options;
    if (function->attributes & CATTR_OPTNONE)
        changes.rules_off |= RULE_OPTIMIZE;
    /* Programs ask for no optimization to get each operation as it is written. */
    if (changes.rules_off & RULE_OPTIMIZE)
        changes.rules_off |= RULE_STRICT_ALIASING | RULE_FP_CONTRACT | RULE_ASSOCIATIVE_MATH | RULE_RECIPROCAL_MATH |
                             RULE_FINITE_MATH_ONLY;
    return changes;
}

static bool holds(FunctionOptions changes, uint32_t rule, bool by_default)
{
    return !(changes.rules_off & rule) && (changes.rules_on & rule || by_default);
}

LowerOptions options_of_function(const UnitLowering *unit, const Decl *function)
{
    LowerOptions options = *unit->command_options;
    FunctionOptions changes = changes_of(function);
    options.wraps = holds(changes, RULE_WRAPV, options.wraps);
    options.traps_on_overflow = holds(changes, RULE_TRAPV, options.traps_on_overflow);
    options.no_strict_aliasing = !holds(changes, RULE_STRICT_ALIASING, !options.no_strict_aliasing);
    options.keeps_null_checks = !holds(changes, RULE_DELETE_NULL_POINTER_CHECKS, !options.keeps_null_checks);
    options.no_contraction = !holds(changes, RULE_FP_CONTRACT, !options.no_contraction);
    options.reassociates = holds(changes, RULE_ASSOCIATIVE_MATH, options.reassociates);
    options.uses_reciprocals = holds(changes, RULE_RECIPROCAL_MATH, options.uses_reciprocals);
    options.finite_math = holds(changes, RULE_FINITE_MATH_ONLY, options.finite_math);
    options.limited_complex_range = holds(changes, RULE_CX_LIMITED_RANGE, options.limited_complex_range);
    options.no_math_errno = !holds(changes, RULE_MATH_ERRNO, !options.no_math_errno) || target_is_gpu(options.target);
    options.rounding_math = holds(changes, RULE_ROUNDING_MATH, options.rounding_math);
    options.keeps_loops = !holds(changes, RULE_LOOP_PATTERNS, !options.keeps_loops);
    options.loop_hint.unroll = holds(changes, RULE_UNROLL, !options.loop_hint.unroll) ? UNROLL_UNSET : UNROLL_NEVER;
    options.loop_hint.vectorize =
        holds(changes, RULE_VECTORIZE, !options.loop_hint.vectorize) ? VECTORIZE_UNSET : VECTORIZE_NEVER;
    if (changes.rules_off & RULE_CHECK_NONNULL_ARGUMENTS)
        options.checks &= ~CHECK_NONNULL_ARGUMENTS;
    if (changes.rules_off & RULE_CHECK_NONNULL_RESULTS)
        options.checks &= ~CHECK_NONNULL_RESULTS;
    if (changes.rules_off & RULE_STACK_PROTECTOR)
        options.stack_protection = PROTECT_NONE;
    else if (changes.rules_on & RULE_STACK_PROTECTOR)
        options.stack_protection = PROTECT_ALL;
    return options;
}

void apply_function_options(const UnitLowering *unit, const Decl *function, Global *global)
{
    FunctionOptions changes = changes_of(function);
    if (changes.rules_off & RULE_OPTIMIZE && !(function->attributes & CATTR_ALWAYS_INLINE))
        global->attributes |= ATTR_UNOPTIMIZED | ATTR_NOINLINE;
    if (!changes.has_processor && !changes.switches.assumed && !changes.switches.forbidden)
        return;
    Cpu cpu = unit->module->target.cpu;
    if (changes.has_processor)
        cpu = (Cpu){.assumed = changes.processor, .forbidden = cpu.forbidden & ~changes.processor};
    cpu = cpu_with_switches(cpu, changes.switches);
    set_cpu(unit->module, global, unit->tree->uses_x86_intrinsics ? cpu_for_intrinsics(cpu) : cpu);
}
