/* The code that hardening options add: stack probes, marks on the targets of indirect branches, cleared registers. */
#include "backend/x86/emit/emit.h"

void x86_put_probe_loop(Emitter *emitter, uint8_t end)
{
    Assembler *assembler = &emitter->assembler;
    Label step = x86_new_label(assembler), test = x86_new_label(assembler);
    x86_put_jump(assembler, test);
    x86_bind_label(assembler, step);
    PUT(emitter, X86_SUB_IMM, .size = SIZE_64, .registers = {RSP}, .immediate = X86_PAGE_SIZE);
    PUT(emitter, X86_OR_IMM, .size = SIZE_64, .memory = true, .address = {.base = RSP});
    x86_bind_label(assembler, test);
    /* An ordered comparison would let through a size so large that the end wraps round. */
    PUT(emitter, X86_CMP, .size = SIZE_64, .registers = {RSP, end});
    x86_put_branch(assembler, CC_NE, step);
}

void x86_mark_indirect_target(Emitter *emitter)
{
    if (x86_rules(emitter->function)->flow_protection & FLOW_BRANCHES)
        PUT(emitter, X86_ENDBR64);
}

static uint64_t registers_to_clear(const X86Function *function)
{
    enum {
        GENERAL = (1 << XMM0) - 1,
        ARGUMENTS = 1 << RDI | 1 << RSI | 1 << RDX | 1 << RCX | 1 << R8 | 1 << R9 | 1 << RAX | 0xff << XMM0,
        SCRATCH = 1 << R10 | 1 << R11, /* the prologue and epilogue use these behind the allocator's back */
    };
    static const struct {
        bool only_used, only_general, only_arguments;
    } choices[] = {
        [ZEROES_USED] = {.only_used = true},
        [ZEROES_USED_GPR] = {.only_used = true, .only_general = true},
        [ZEROES_USED_ARG] = {.only_used = true, .only_arguments = true},
        [ZEROES_USED_GPR_ARG] = {.only_used = true, .only_general = true, .only_arguments = true},
        [ZEROES_ALL] = {0},
        [ZEROES_ALL_GPR] = {.only_general = true},
        [ZEROES_ALL_ARG] = {.only_arguments = true},
        [ZEROES_ALL_GPR_ARG] = {.only_general = true, .only_arguments = true},
    };
    RegisterZeroing zeroing = x86_rules(function)->register_zeroing;
    uint64_t set = function->call_clobbers.words[0];
    if (function->level < CPU_AVX512)
        set &= low_bits_mask(XMM0 + 16);
    if (choices[zeroing].only_used) {
        bool uses_scratch = function->frame.has_canary || function->frame.probed_size;
        set &= function->machine->used_registers.words[0] | (uses_scratch ? SCRATCH : 0);
    }
    if (choices[zeroing].only_general)
        set &= GENERAL;
    if (choices[zeroing].only_arguments)
        set &= ARGUMENTS;
    return set;
}

uint64_t x86_registers_to_clear(const X86Function *function, const MachineInstruction *exit)
{
    if (x86_rules(function)->register_zeroing == ZEROES_NONE || x86_opcode_of(exit) != PSEUDO_RETURN)
        return 0;
    uint64_t set = registers_to_clear(function);
    for_each_machine_operand (exit, result) {
        if (result->kind == OPERAND_REGISTER)
            set &= ~((uint64_t)1 << result->reg);
    }
    return set;
}

void x86_clear_registers(Emitter *emitter, uint64_t set)
{
    for (; set; set &= set - 1) {
        Register reg = (Register)trailing_zeros(set);
        uint8_t number = x86_register_number(reg);
        if (reg < XMM0)
            PUT(emitter, X86_XOR_TO, .size = SIZE_32, .registers = {number, number});
        else
            PUT(emitter, reg < K0 ? X86_XORPS : X86_KXOR, .registers = {number, number, number});
    }
}

/* A linker marks a program as fit for control-flow protection only if each of its objects has this note. */
void x86_note_flow_protection(Object *object, FlowProtection protection)
{
    static const char owner[] = ELF_NOTE_GNU;
    const uint32_t property[] = {GNU_PROPERTY_X86_FEATURE_1_AND, sizeof(uint32_t), protection, 0};
    const Elf64_Nhdr header = {sizeof owner, sizeof property, NT_GNU_PROPERTY_TYPE_0};
    Section *section = object_section(object, NOTE_GNU_PROPERTY_SECTION_NAME, SHT_NOTE, SHF_ALLOC);
    section_align(section, 8);
    buffer_append(&section->data, &header, sizeof header);
    buffer_append(&section->data, owner, sizeof owner);
    buffer_append(&section->data, property, sizeof property);
}
