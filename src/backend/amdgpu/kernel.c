/* What the hardware and the runtime are told of each kernel: its descriptor and its metadata, for code object
 * version 5. See LLVM's "User Guide for AMDGPU Backend". */
#include "backend/amdgpu/backend.h"
#include "backend/object/globals.h"

#include <string.h>

enum {
    DESCRIPTOR_ALIGNMENT = 64,
    DESCRIPTOR_ENTRY = 16,
    SPECIAL_SGPRS = 6, /* on CDNA: vcc, flat_scratch and xnack_mask */
    LEAST_INITIAL_SGPRS = 16,
    NOTE_METADATA = 32,
};

enum {
    RSRC1_KEEPS_SUBNORMALS = 15 << 16,
    RSRC1_DX10_CLAMP = 1 << 21,
    RSRC1_IEEE = 1 << 23,
    RSRC1_RDNA_MODES_SHIFT = 29
};
enum { RSRC2_SCRATCH = 1, RSRC2_USER_SGPRS_SHIFT = 1, RSRC2_BLOCK_IDS_SHIFT = 7, RSRC2_THREAD_IDS_SHIFT = 11 };
enum {
    PROPERTY_INPUTS_SHIFT = 1,
    PROPERTY_FLAT_SCRATCH = 1 << 5,
    PROPERTY_WAVE32 = 1 << 10,
    PROPERTY_DYNAMIC_STACK = 1 << 11
};

typedef struct Descriptor {
    uint32_t shared_size, scratch_size, argument_size, reserved_0;
    int64_t entry;
    uint32_t reserved_1[5];
    uint32_t rsrc3, rsrc1, rsrc2;
    uint16_t properties, preload;
    uint32_t reserved_2;
} Descriptor;

static uint32_t argument_size(const Param *param)
{
    return param->passing == PASS_DIRECT ? 1U << log2_ceil(type_size(param->type)) : (uint32_t)param->layout.size;
}

void lay_out_arguments(Program *program, Routine *kernel)
{
    const Signature *signature = kernel->global->signature;
    kernel->argument_offsets = arena_zeroed(program->arena, uint32_t, signature->param_count);
    kernel->argument_alignment = 8;
    for (uint32_t i = 0; i < signature->param_count; i++) {
        const Param *param = &signature->params[i];
        uint32_t alignment = param->passing == PASS_DIRECT ? argument_size(param) : max_u32(param->layout.align, 1);
        kernel->argument_offsets[i] = (uint32_t)align_up(kernel->argument_size, alignment);
        kernel->argument_size = kernel->argument_offsets[i] + argument_size(param);
        kernel->argument_alignment = max_u32(kernel->argument_alignment, alignment);
    }
    if (kernel->argument_size || kernel->inputs >> INPUT_HIDDEN & 1)
        kernel->inputs |= 1 << INPUT_ARGUMENTS;
}

KernelRegisters kernel_registers(const Program *program, const Routine *kernel)
{
    KernelRegisters registers = {0};
    uint8_t next = 0, block_ids = (uint8_t)count_ones(kernel->inputs >> INPUT_BLOCK_X & 7);

    for (Input input = INPUT_DISPATCH; input <= INPUT_DISPATCH_ID; input++) {
        registers.of_input[input] = next;
        next += kernel->inputs >> input & 1 ? 2 : 0;
    }
    registers.scratch_base = next;
    next += kernel->sets_up_scratch ? 2 : 0;
    if (amd_suffers(program->processor, AMD_ERRATUM_FEW_INITIAL_SGPRS) && program->mask_width == 1)
        next = (uint8_t)max_u32(next, LEAST_INITIAL_SGPRS - block_ids);
    registers.user_count = next;
    for (Input input = INPUT_BLOCK_X; input <= INPUT_BLOCK_Z; input++) {
        registers.of_input[input] = next;
        next += kernel->inputs >> input & 1;
    }
    registers.wave_offset = next;
    registers.total_count = next + kernel->sets_up_scratch;
    return registers;
}

static uint32_t segment_size(const Routine *kernel)
{
    if (kernel->inputs >> INPUT_HIDDEN & 1)
        return (uint32_t)align_up(kernel->argument_size, 8) + HIDDEN_ARGUMENT_BYTES;
    return (uint32_t)align_up(kernel->argument_size, 4);
}

static uint32_t sgpr_count(const Program *program, const Routine *kernel)
{
    return max_u32(kernel->sgpr_count, kernel_registers(program, kernel).total_count) +
           (is_cdna(program->processor) ? SPECIAL_SGPRS : 2);
}

static Descriptor make_descriptor(const Program *program, const Routine *kernel)
{
    uint32_t vgprs = max_u32(kernel->vgpr_count, 1);
    Descriptor descriptor = {
        .shared_size = (uint32_t)kernel->shared_size,
        .scratch_size = (uint32_t)kernel->stack_size,
        .argument_size = segment_size(kernel),
        .rsrc1 = (vgprs - 1) / amd_descriptor_granule(program->processor) | RSRC1_KEEPS_SUBNORMALS |
                 (amd_supports(program->processor, AMD_FEATURE_IEEE_MODE) ? RSRC1_DX10_CLAMP | RSRC1_IEEE : 0),
        .rsrc2 = (kernel->stack_size || kernel->has_dynamic_stack || kernel->sets_up_scratch ? RSRC2_SCRATCH : 0) |
                 (uint32_t)kernel_registers(program, kernel).user_count << RSRC2_USER_SGPRS_SHIFT |
                 (kernel->inputs >> INPUT_BLOCK_X & 7) << RSRC2_BLOCK_IDS_SHIFT |
                 log2_floor(kernel->inputs >> INPUT_THREAD_X) << RSRC2_THREAD_IDS_SHIFT,
        .properties = (uint16_t)((kernel->inputs & low_bits_mask(INPUT_HIDDEN)) << PROPERTY_INPUTS_SHIFT |
                                 (kernel->sets_up_scratch ? PROPERTY_FLAT_SCRATCH : 0) |
                                 (kernel->has_dynamic_stack ? PROPERTY_DYNAMIC_STACK : 0)),
    };
    if (is_cdna(program->processor)) {
        descriptor.rsrc1 |= (sgpr_count(program, kernel) - 1) / 8 << 6;
        descriptor.rsrc3 = amd_supports(program->processor, AMD_FEATURE_UNIFIED_REGISTERS) ? (vgprs - 1) / 4 : 0;
    } else {
        descriptor.rsrc1 |= 7U << RSRC1_RDNA_MODES_SHIFT;
        descriptor.properties |= program->mask_width == 1 ? PROPERTY_WAVE32 : 0;
    }
    return descriptor;
}

static const Name *descriptor_name(const Program *program, const Routine *kernel)
{
    return intern_format(&program->module->context->names, "%s.kd", kernel->global->name->text);
}

static void emit_descriptor(Program *program, const Routine *kernel)
{
    Object *object = program->object;
    Section *section = object_rodata_section(object);
    uint64_t offset = section_align(section, DESCRIPTOR_ALIGNMENT);
    SymbolId entry = global_symbol(object, kernel->global),
             symbol = object_symbol(object, descriptor_name(program, kernel));
    Descriptor descriptor = make_descriptor(program, kernel);

    buffer_append(&section->data, &descriptor, sizeof descriptor);
    object_relocate(object, section, offset + DESCRIPTOR_ENTRY, R_AMDGPU_REL64, entry, DESCRIPTOR_ENTRY);
    object_define(object, symbol, section, offset, sizeof descriptor);
    object->symbols.at[symbol].type = STT_OBJECT;
    object->symbols.at[symbol].visibility = STV_PROTECTED;
}

/* ---- Metadata, in MessagePack ---- */

enum { PACK_MAP = 0x80, PACK_ARRAY = 0x90, PACK_STRING = 0xa0, PACK_FALSE = 0xc2, PACK_U32 = 0xce };
enum { PACK_LONG_STRING = 0xdb, PACK_LONG_ARRAY = 0xdd, PACK_LONG_MAP = 0xdf };

static void pack_header(Buffer *out, uint8_t short_form, uint32_t short_limit, uint8_t long_form, uint32_t number)
{
    buffer_u8(out, number < short_limit ? (uint8_t)(short_form | number) : long_form);
    if (number >= short_limit)
        buffer_u32(out, __builtin_bswap32(number));
}

static void pack_map(Buffer *out, uint32_t count)
{
    pack_header(out, PACK_MAP, 16, PACK_LONG_MAP, count);
}

static void pack_string(Buffer *out, const char *text)
{
    pack_header(out, PACK_STRING, 32, PACK_LONG_STRING, (uint32_t)strlen(text));
    buffer_puts(out, text);
}

static void pack_list(Buffer *out, const char *key, uint32_t count)
{
    pack_string(out, key);
    pack_header(out, PACK_ARRAY, 16, PACK_LONG_ARRAY, count);
}

static void pack_text(Buffer *out, const char *key, const char *text)
{
    pack_string(out, key);
    pack_string(out, text);
}

static void pack_number(Buffer *out, const char *key, uint64_t number)
{
    pack_string(out, key);
    pack_header(out, 0, 128, PACK_U32, (uint32_t)number);
}

static void pack_argument(Buffer *out, uint32_t offset, uint32_t size, const char *kind, bool is_buffer)
{
    pack_map(out, is_buffer ? 4 : 3);
    if (is_buffer)
        pack_text(out, ".address_space", "global");
    pack_number(out, ".offset", offset);
    pack_number(out, ".size", size);
    pack_text(out, ".value_kind", kind);
}

static void pack_arguments(Buffer *out, const Routine *kernel)
{
    static const struct {
        const char *kind;
        uint8_t offset, size;
    } hidden[] = {
        {"hidden_block_count_x", 0, 4},    {"hidden_block_count_y", 4, 4},    {"hidden_block_count_z", 8, 4},
        {"hidden_group_size_x", 12, 2},    {"hidden_group_size_y", 14, 2},    {"hidden_group_size_z", 16, 2},
        {"hidden_remainder_x", 18, 2},     {"hidden_remainder_y", 20, 2},     {"hidden_remainder_z", 22, 2},
        {"hidden_global_offset_x", 40, 8}, {"hidden_global_offset_y", 48, 8}, {"hidden_global_offset_z", 56, 8},
        {"hidden_grid_dims", 64, 2},
    };
    const Signature *signature = kernel->global->signature;
    uint32_t hidden_count = kernel->inputs >> INPUT_HIDDEN & 1 ? COUNT_OF(hidden) : 0;

    pack_list(out, ".args", signature->param_count + hidden_count);
    for (uint32_t i = 0; i < signature->param_count; i++) {
        const Param *param = &signature->params[i];
        bool is_buffer = param->passing == PASS_DIRECT && type_kind(param->type) == TYPE_PTR && !is_vector(param->type);
        pack_argument(out, kernel->argument_offsets[i], argument_size(param), is_buffer ? "global_buffer" : "by_value",
                      is_buffer);
    }
    for (uint32_t i = 0; i < hidden_count; i++)
        pack_argument(out, (uint32_t)align_up(kernel->argument_size, 8) + hidden[i].offset, hidden[i].size,
                      hidden[i].kind, false);
}

static void pack_kernel(Buffer *out, const Program *program, const Routine *kernel)
{
    pack_map(out, 13);
    if (is_cdna(program->processor))
        pack_number(out, ".agpr_count", 0);
    pack_arguments(out, kernel);
    pack_number(out, ".group_segment_fixed_size", kernel->shared_size);
    pack_number(out, ".kernarg_segment_align", kernel->argument_alignment);
    pack_number(out, ".kernarg_segment_size", segment_size(kernel));
    pack_number(out, ".max_flat_workgroup_size",
                kernel->global->max_threads ? kernel->global->max_threads : LARGEST_BLOCK_SIZE);
    pack_text(out, ".name", kernel->global->name->text);
    pack_number(out, ".private_segment_fixed_size", kernel->stack_size);
    pack_number(out, ".sgpr_count", sgpr_count(program, kernel));
    pack_text(out, ".symbol", descriptor_name(program, kernel)->text);
    pack_string(out, ".uses_dynamic_stack");
    buffer_u8(out, PACK_FALSE + kernel->has_dynamic_stack);
    pack_number(out, ".vgpr_count", kernel->vgpr_count);
    pack_number(out, ".wavefront_size", 32 * (uint64_t)program->mask_width);
    if (!is_cdna(program->processor))
        pack_number(out, ".workgroup_processor_mode", 1);
}

void describe_kernels(Program *program)
{
    Buffer metadata = buffer_make(program->arena);
    uint32_t count = 0;

    for (uint32_t i = 0; i < program->order.count; i++)
        count += is_kernel(program->order.at[i]);
    pack_map(&metadata, 3);
    pack_list(&metadata, "amdhsa.kernels", count);
    for (uint32_t i = 0; i < program->order.count; i++) {
        if (is_kernel(program->order.at[i])) {
            emit_descriptor(program, program->order.at[i]);
            pack_kernel(&metadata, program, program->order.at[i]);
        }
    }
    pack_text(&metadata, "amdhsa.target",
              arena_printf(program->arena, "amdgcn-amd-amdhsa--%s", target_processor_name(program->module->target)));
    pack_list(&metadata, "amdhsa.version", 2);
    buffer_append(&metadata, (uint8_t[]){1, 2}, 2);

    Section *note = object_section(program->object, ".note", SHT_NOTE, SHF_ALLOC);
    Elf64_Nhdr header = {sizeof "AMDGPU", (uint32_t)metadata.size, NOTE_METADATA};
    buffer_append(&note->data, &header, sizeof header);
    buffer_append(&note->data, "AMDGPU", sizeof "AMDGPU");
    section_align(note, 4);
    buffer_append(&note->data, metadata.at, metadata.size);
    section_align(note, 4);
}
