#include "ir/edit/heap.h"

static const Signature *signature_of_malloc(const Function *fn)
{
    return simple_signature(fn->module, TYPE_PTR, 1, (Type[]){TYPE_I64});
}

static const Signature *signature_of_free(const Function *fn)
{
    return simple_signature(fn->module, TYPE_VOID, 1, (Type[]){TYPE_PTR});
}

/* Null if the program uses the name for itself. */
static Value heap_routine(Function *fn, const char *name, const Signature *signature)
{
    Module *module = fn->module;
    Global *routine = module_find_named(module, name);
    if (!routine) {
        routine = module_declare_function(module, name, signature);
        routine->linkage = LINKAGE_WEAK;
    }
    bool is_usable = routine->kind != GLOBAL_VARIABLE && !global_is_local(routine);
    return is_usable ? const_global(fn, routine, 0) : const_bits(fn, TYPE_PTR, 0);
}

Value build_lacks_heap(Builder *b)
{
    Value lacks_malloc = build_compare_const(b, ICMP_EQ, heap_routine(b->fn, "malloc", signature_of_malloc(b->fn)), 0);
    Value lacks_free = build_compare_const(b, ICMP_EQ, heap_routine(b->fn, "free", signature_of_free(b->fn)), 0);
    return build_binary(b, OP_OR, lacks_malloc, lacks_free);
}

Value build_allocation(Builder *b, Value size)
{
    const Signature *signature = signature_of_malloc(b->fn);
    return build_call(b, signature, heap_routine(b->fn, "malloc", signature), VALUES(size));
}

void build_release(Builder *b, Value memory)
{
    const Signature *signature = signature_of_free(b->fn);
    build_call(b, signature, heap_routine(b->fn, "free", signature), VALUES(memory));
}
