/* Recognizes and makes the calls that stand for OpenMP's operations. */
#ifndef HEDDLE_PARALLEL_OMP_CALLS_H
#define HEDDLE_PARALLEL_OMP_CALLS_H

#include "abi/omp.h"
#include "base/text.h"
#include "ir/fold/builder.h"
#include "parallel/omp/operations.h"

#include <string.h>

/* The operands of a fork. Where it starts threads, their number comes last. */
enum { FORK_ENTRY_OPERAND = 1, FORK_RECORD_OPERAND, FORK_FLAGS_OPERAND, FORK_TEAMS_OPERAND };

static inline const char *omp_called_operation(const Function *fn, Value value)
{
    const Global *callee = op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
    return callee ? omp_operation_of(callee) : NULL;
}

static inline bool omp_is_operation(const Function *fn, Value value, const char *name)
{
    const char *operation = omp_called_operation(fn, value);
    return operation && strcmp(operation, name) == 0;
}

static inline bool omp_is_critical_lock(const Global *global)
{
    return starts_with(global->name->text, OMP_CRITICAL_PREFIX);
}

/* What an alias stands for. Null if the global is none, or if only the host's loader can tell. */
static inline Global *omp_original_of(const Global *global)
{
    return global->attributes & ATTR_RESOLVED ? NULL : global->aliasee;
}

static inline ForkKind omp_fork_of(const Function *fn, Value value)
{
    return omp_traits_of_call(fn, value).fork;
}

static inline Global *omp_fork_entry(const Function *fn, Value fork)
{
    return global_of(fn, operand(fn, fork, FORK_ENTRY_OPERAND));
}

/* An entry does nothing but call the region's body. */
static inline Value omp_call_of_body(const Global *entry)
{
    return previous_value(entry->body, terminator_of(entry->body, ENTRY_BLOCK));
}

static inline Function *omp_body_of_entry(const Global *entry)
{
    return direct_callee(entry->body, omp_call_of_body(entry))->body;
}

static inline bool omp_is_site(const Global *global)
{
    return global_is_local(global) && starts_with(global->name->text, OFFLOAD_SITE_STEM);
}

/* Null unless the HeddleSite is a target region's. */
static inline Global *omp_site_entry(const Global *site)
{
    for (uint32_t i = 0; i < site->addresses.count; i++) {
        if (site->addresses.at[i].offset == offsetof(HeddleSite, run_on_host))
            return site->addresses.at[i].target;
    }
    return NULL;
}

static inline uint64_t omp_fork_flags(const Function *fn, Value fork)
{
    return immediate_of(fn, operand(fn, fork, FORK_FLAGS_OPERAND));
}

static inline void omp_call_entry_instead(Function *fn, Value fork)
{
    Builder b = builder_before(fn, fork);
    Global *entry = omp_fork_entry(fn, fork);
    build_call(&b, entry->signature, const_global(fn, entry, 0), VALUES(operand(fn, fork, FORK_RECORD_OPERAND)));
    remove_value(fn, fork);
}

static inline Value omp_build_operation(Builder *b, const char *operation, Type result, ValueList arguments)
{
    return build_call_named(b, arena_printf(&b->fn->arena, OMP_OPERATION_PREFIX "%s", operation), result, arguments);
}

#endif
