/* Globals and function bodies as LLVM's text. */
#include "ir/intrinsics/intrinsic.h"
#include "ir/text/printer.h"
#include "ir/text/spelling.h"
#include "ir/text/text.h"

static void print_linkage(Buffer *out, const Module *module, const Global *global)
{
    static const char *const words[] = {
        [LINKAGE_EXTERNAL] = "",  [LINKAGE_INTERNAL] = "internal ", [LINKAGE_PRIVATE] = "private ",
        [LINKAGE_WEAK] = "weak ", [LINKAGE_COMMON] = "common ",     [LINKAGE_INLINE_ONLY] = "available_externally "};
    static const char *const visibilities[] = {
        [VISIBILITY_DEFAULT] = "", [VISIBILITY_HIDDEN] = "hidden ", [VISIBILITY_PROTECTED] = "protected "};
    bool is_definition = global->kind == GLOBAL_FUNCTION ? global->body != NULL : global->is_defined;

    if (is_definition)
        buffer_puts(out, words[global->linkage]);
    else if (global->linkage == LINKAGE_WEAK)
        buffer_puts(out, "extern_weak ");
    else if (global->kind != GLOBAL_FUNCTION)
        buffer_puts(out, "external ");
    if (is_definition && global->linkage == LINKAGE_EXTERNAL && !module->is_pic)
        buffer_puts(out, "dso_local ");
    if (!global_is_local(global))
        buffer_puts(out, visibilities[global->visibility]);
}

/* Those that the processor's name does not settle. */
static void print_features(Buffer *out, Cpu cpu)
{
    FeatureSet named = 0;
    features_of_processor(standard_processor_within(cpu.assumed), &named);
    FeatureSet listed = (cpu.assumed & ~named) | cpu.forbidden;
    if (!listed)
        return;
    buffer_puts(out, " \"target-features\"=\"");
    for (; listed; listed &= listed - 1) {
        Feature feature = trailing_zeros(listed);
        buffer_printf(out, "%c%s%c", has_feature(cpu.assumed, feature) ? '+' : '-', feature_rows[feature].name,
                      listed & (listed - 1) ? ',' : '"');
    }
}

static void print_function_attributes(Buffer *out, const Module *module, const Global *global)
{
    uint32_t attributes = global->attributes & ~(global->attributes & ATTR_NOINLINE ? (uint32_t)ATTR_ALWAYS_INLINE : 0);
    for (const AttributeSpelling *spelling = function_attribute_words; spelling->word; spelling++) {
        if (attributes & spelling->attribute)
            print_ir(out, NULL, " %s", spelling->word);
    }
    const Signature *signature = global->signature;
    bool passes_memory = false;
    for (uint32_t i = 0; i < signature->param_count; i++)
        passes_memory |= signature->params[i].passing != PASS_DIRECT;
    if ((attributes & (ATTR_NO_MEMORY | ATTR_READS_ONLY)) && !(attributes & ATTR_NORETURN) && !passes_memory)
        buffer_puts(out, attributes & ATTR_NO_MEMORY ? " willreturn memory(none)" : " willreturn memory(read)");
    if (target_is_gpu(module->target))
        buffer_puts(out, " convergent");

    Target target = module->target;
    target.cpu = cpu_of(module, global);
    if (global->body && (target_is_gpu(target) || target.cpu.assumed))
        print_ir(out, NULL, " \"target-cpu\"=%q", target_processor_name(target));
    if (global->body && !target_is_gpu(target))
        print_features(out, target.cpu);
    if (global->max_threads)
        print_ir(out, NULL,
                 target.arch == ARCH_NVPTX ? " \"nvvm.maxntid\"=\"%u\"" : " \"amdgpu-flat-work-group-size\"=\"1,%u\"",
                 global->max_threads);
    if (global->section)
        print_ir(out, NULL, " section %q", global->section->text);
    if (global->align > 1)
        print_ir(out, NULL, " align %u", global->align);
}

static void print_function_header(Buffer *out, const Module *module, const Global *global)
{
    const Signature *signature = global->signature;
    buffer_puts(out, global->body ? "define " : "declare ");
    print_linkage(out, module, global);
    if ((global->attributes & ATTR_KERNEL) && target_is_gpu(module->target))
        buffer_puts(out, module->target.arch == ARCH_NVPTX ? "ptx_kernel " : "amdgpu_kernel ");
    print_results(out, signature, true);
    print_ir(out, NULL, " %g(", global);
    for (uint32_t i = 0; i < signature->fixed_count; i++) {
        buffer_puts(out, i ? ", " : "");
        print_param(out, &signature->params[i]);
        if (global->body)
            print_ir(out, global->body, " %v", global->body->params.at[i]);
    }
    if (signature->is_variadic)
        buffer_puts(out, signature->fixed_count ? ", ..." : "...");
    buffer_u8(out, ')');
    print_function_attributes(out, module, global);
}

static void print_slots(Buffer *out, const Function *fn)
{
    for (uint32_t i = 0; i < fn->slots.count; i++) {
        Value slot = fn->slots.at[i];
        if (op_of(fn, slot) != OP_SLOT)
            continue;
        print_ir(out, fn, "  %v = alloca [%U x i8], align %u", slot, immediate_of(fn, slot),
                 1U << inst_of(fn, slot)->detail);
        print_ir(out, fn, type_space(type_of(fn, slot)) ? ", addrspace(%u)\n" : "\n", type_space(type_of(fn, slot)));
    }
}

void print_function(const Function *fn, Buffer *out)
{
    print_function_header(out, fn->module, fn->global);
    buffer_puts(out, " {\n");
    for_each_block (fn, block) {
        print_ir(out, fn, "b%u:\n", block);
        if (block == ENTRY_BLOCK)
            print_slots(out, fn);
        for_each_value (fn, block, value)
            print_instruction(out, fn, value);
    }
    buffer_puts(out, "}\n");
}

static void print_address(Buffer *out, const Module *module, const DataAddress *address)
{
    const Global *target = address->target;
    Type own = pointer_type(module->target, target->space),
         stored = pointer_type(module->target, (AddressSpace)address->space);
    bool has_block = address->block && target->body && !block_info(target->body, address->block)->is_removed;

    if (address->minus_block) {
        print_ir(out, NULL, "%t ", integer_type(8 * address->size));
        buffer_puts(out, address->size < 8 ? "trunc (i64 " : "");
        print_ir(out, NULL,
                 "sub (i64 ptrtoint (ptr blockaddress(%g, %b) to i64), i64 ptrtoint (ptr blockaddress(%g, %b) to i64))",
                 target, address->block, target, address->minus_block);
        print_ir(out, NULL, address->size < 8 ? " to %t)" : "", integer_type(8 * address->size));
        return;
    }
    print_ir(out, NULL, own != stored ? "%t addrspacecast (" : "", stored);
    print_ir(out, NULL, address->addend ? "%t getelementptr (i8, " : "", own);
    print_ir(out, NULL, has_block ? "%t blockaddress(%g, %b)" : "%t %g", own, target, address->block);
    print_ir(out, NULL, address->addend ? ", i64 %D)" : "", address->addend);
    print_ir(out, NULL, own != stored ? " to %t)" : "", stored);
}

typedef struct Fields {
    Buffer types, values;
    uint32_t count;
} Fields;

static void start_field(Fields *fields)
{
    if (fields->count++) {
        buffer_puts(&fields->types, ", ");
        buffer_puts(&fields->values, ", ");
    }
}

static void add_byte_fields(Fields *fields, Bytes data, uint64_t start, uint64_t end)
{
    uint64_t split = max_u64(start, min_u64(end, data.size));
    if (start < split) {
        start_field(fields);
        print_ir(&fields->types, NULL, "[%U x i8]", split - start);
        print_ir(&fields->values, NULL, "[%U x i8] c", split - start);
        print_quoted(&fields->values, (Bytes){data.at + start, split - start});
    }
    if (split < end) {
        start_field(fields);
        print_ir(&fields->types, NULL, "[%U x i8]", end - split);
        print_ir(&fields->values, NULL, "[%U x i8] zeroinitializer", end - split);
    }
}

static void print_initial_value(Buffer *out, const Module *module, const Global *global)
{
    Arena scratch = arena_make(module->arena->pool);
    Fields fields = {buffer_make(&scratch), buffer_make(&scratch), 0};
    uint64_t offset = 0;
    for (uint32_t i = 0; i < global->addresses.count; i++) {
        const DataAddress *address = &global->addresses.at[i];
        add_byte_fields(&fields, global->data, offset, address->offset);
        start_field(&fields);
        print_ir(&fields.types, NULL, "%t",
                 address->minus_block ? integer_type(8 * address->size)
                                      : pointer_type(module->target, (AddressSpace)address->space));
        print_address(&fields.values, module, address);
        offset = address->offset + address->size;
    }
    add_byte_fields(&fields, global->data, offset, global->size);
    if (fields.count == 1)
        buffer_puts(out, buffer_string(&fields.values));
    else
        print_ir(out, NULL, "<{ %s }> <{ %s }>", buffer_string(&fields.types), buffer_string(&fields.values));
    arena_release(&scratch);
}

static void print_variable(Buffer *out, const Module *module, const Global *global)
{
    print_ir(out, NULL, "%g = ", global);
    print_linkage(out, module, global);
    if (global->attributes & ATTR_THREAD_LOCAL && global->tls_model != TLS_GLOBAL_DYNAMIC)
        buffer_printf(out, "thread_local(%s) ", tls_model_words[global->tls_model]);
    else if (global->attributes & ATTR_THREAD_LOCAL)
        buffer_puts(out, "thread_local ");
    if (global->kind == GLOBAL_ALIAS) {
        print_ir(out, NULL, "%s, %t %g\n", global->attributes & ATTR_RESOLVED ? "ifunc void ()" : "alias i8",
                 pointer_type(module->target, global->aliasee->space), global->aliasee);
        return;
    }
    buffer_puts(out, global->linkage == LINKAGE_PRIVATE ? "unnamed_addr " : "");
    print_ir(out, NULL, global->space ? "addrspace(%u) " : "", global->space);
    buffer_puts(out,
                (global->attributes & ATTR_CONSTANT) && global->linkage != LINKAGE_COMMON ? "constant " : "global ");
    if (!global->is_defined || (global->attributes & ATTR_UNINITIALIZED))
        print_ir(out, NULL, "[%U x i8]%s", global->size, global->is_defined ? " undef" : "");
    else
        print_initial_value(out, module, global);
    if (global->section)
        print_ir(out, NULL, ", section %q", global->section->text);
    print_ir(out, NULL, ", align %u\n", max_u32(global->align, 1));
}

/* LLVM lists constructors, destructors and used globals in arrays with reserved names. */
static void print_list_of(Buffer *out, const Module *module, uint32_t attribute, const char *name)
{
    const char *type = attribute == ATTR_USED ? "ptr" : "{ i32, ptr, ptr }";
    uint32_t count = 0, printed = 0;
    for_each_global (module, global)
        count += global->is_defined && (global->attributes & attribute);
    if (!count)
        return;
    print_ir(out, NULL, "@%s = appending global [%u x %s] [", name, count, type);
    for_each_global (module, global) {
        if (!global->is_defined || !(global->attributes & attribute))
            continue;
        buffer_puts(out, printed++ ? ", " : "");
        if (attribute == ATTR_USED)
            print_address(out, module, &(DataAddress){.target = global});
        else
            print_ir(out, NULL, "%s { i32 %u, ptr %g, ptr null }", type, global->init_priority, global);
    }
    buffer_puts(out, attribute == ATTR_USED ? "], section \"llvm.metadata\"\n" : "]\n");
}

/* LLVM declares its own intrinsics by itself. Ours look like functions, which calls may give any type. */
static void declare_own_operations(Buffer *out, const Module *module)
{
    Arena scratch = arena_make(module->arena->pool);
    Map declared = {0};
    for_each_function (module, fn) {
        for_each_block (fn, block) {
            for_each_value (fn, block, value) {
                const Inst *inst = inst_of(fn, value);
                bool is_own = inst->op == OP_LANE_LOOP || inst->op == OP_LANE_PARTIAL ||
                              (inst->op == OP_INTRINSIC && !intrinsic_info((Intrinsic)inst->detail)->llvm);
                if (!is_own ||
                    map_slot(&scratch, &declared, pair_key(inst->op, inst->op == OP_LANE_LOOP ? 0 : inst->detail))
                        ->number++)
                    continue;
                if (inst->op == OP_INTRINSIC)
                    print_ir(out, fn, "declare void @%s(...) convergent\n",
                             intrinsic_info((Intrinsic)inst->detail)->builtin);
                else if (inst->op == OP_LANE_LOOP)
                    buffer_puts(out, "declare void @heddle.lane.loop(...)\n");
                else
                    print_ir(out, fn, "declare void @heddle.lane.partial.%s(...)\n",
                             reduction_word((Opcode)inst->detail));
            }
        }
    }
    arena_release(&scratch);
}

void print_module(const Module *module, Buffer *out)
{
    if (module->source_name)
        print_ir(out, NULL, "source_filename = %q\n", module->source_name->text);
    print_ir(out, NULL, "target triple = %q\n", target_triple(module->target));
    for (uint32_t i = 0; i < module->file_assembly.count; i++)
        print_ir(out, NULL, "module asm %q\n", module->file_assembly.at[i]);
    buffer_u8(out, '\n');
    for_each_global (module, global) {
        if (global->kind != GLOBAL_FUNCTION)
            print_variable(out, module, global);
    }
    print_list_of(out, module, ATTR_CONSTRUCTOR, "llvm.global_ctors");
    print_list_of(out, module, ATTR_DESTRUCTOR, "llvm.global_dtors");
    print_list_of(out, module, ATTR_USED, "llvm.compiler.used");
    for_each_function (module, fn) {
        buffer_u8(out, '\n');
        print_function(fn, out);
    }
    buffer_u8(out, '\n');
    for_each_global (module, global) {
        if (global->kind == GLOBAL_FUNCTION && !global->body) {
            print_function_header(out, module, global);
            buffer_u8(out, '\n');
        }
    }
    declare_own_operations(out, module);
}
