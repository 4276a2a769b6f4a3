/* Assembling a function.
 *
 * Method: instructions are encoded at once, except jumps and padding, which are left as gaps. Jumps start short and
 *         grow until all reach their labels; the bytes are then copied out around them. Whatever depends on a final
 *         offset waits as a mark.
 *         Skylake and its heirs cannot cache the decoded form of a branch that touches a 32-byte boundary (Intel,
 *         "Mitigations for Jump Conditional Code Erratum"), so a branch that would is pushed past it: by idle prefixes
 *         on an earlier instruction, or else by a no-op.
 * Cost:   linear: after a few rounds, every jump that might be out of reach is made long. */
#include "backend/x86/emit/assembler.h"

#include "backend/object/assembly.h"
#include "backend/object/globals.h"
#include "backend/object/lines.h"
#include "backend/object/unwind.h"

#include <assert.h>
#include <string.h>

enum { CODE_ALIGNMENT = 16, FETCH_WINDOW = 32, SHORT_JUMP_SIZE = 2, LONGEST_JUMP_SIZE = 6, EXACT_ROUNDS = 8 };
enum { IDLE_PREFIX = 0x2e, MOST_IDLE_PREFIXES = 4 };

/* The kinds of gap that follow the conditions of a jump. */
enum { ALWAYS = 16, ALIGNMENT, BRANCH_PADDING };

struct Gap {
    uint32_t offset;
    uint32_t growth; /* the sizes of this gap and of all before it */
    union {
        Label target;
        struct {
            uint8_t lead;      /* the length of the instruction that takes the prefixes, if there is one */
            uint8_t span;      /* of what follows it, and must stay within one window */
            bool ends_in_jump; /* the next gap belongs to that too */
        };
    };
    uint8_t kind;
    uint8_t size;
};

typedef enum { MARK_RELOCATION, MARK_SYMBOL, MARK_TABLE, MARK_LINE, MARK_RULE } MarkKind;

struct Mark {
    MarkKind kind;
    CodePosition position;
    SymbolId symbol;
    union {
        struct {
            uint32_t type;
            int64_t addend;
        };
        struct {
            FrameRule rule;
            uint32_t reg, distance;
        };
        IndexArray labels;
        SourceLoc loc;
    };
};

static const struct {
    const char *suffix;
    uint32_t relocation;
} reference_kinds[] = {
    [OPERAND_SYMBOL] = {"", R_X86_64_PC32},
    [OPERAND_GOT] = {"@GOTPCREL", R_X86_64_GOTPCREL},
    [OPERAND_PLT] = {"@PLT", R_X86_64_PLT32},
    [OPERAND_TLS_OFFSET] = {"@TPOFF", R_X86_64_TPOFF32},
    [OPERAND_TLS_GOT] = {"@GOTTPOFF", R_X86_64_GOTTPOFF},
    [OPERAND_TLS_INDEX] = {"@TLSGD", R_X86_64_TLSGD},
};

static CodePosition here(const Assembler *assembler)
{
    return (CodePosition){(uint32_t)assembler->code.size, assembler->gaps.count};
}

static Mark *add_mark(Assembler *assembler, MarkKind kind, SymbolId symbol)
{
    array_push(assembler->arena, &assembler->marks,
               (Mark){.kind = kind, .position = here(assembler), .symbol = symbol});
    return &array_last(&assembler->marks);
}

static const char *label_text(const Assembler *assembler, Label label)
{
    return arena_printf(assembler->arena, ".LBB%u_%u", assembler->global->id, label);
}

const char *x86_reference_text(const Assembler *assembler, Reference reference)
{
    Buffer text = buffer_make(assembler->arena);
    if (reference.symbol) {
        print_symbol(assembler->owner->object, reference.symbol, &text);
        buffer_puts(&text, reference_kinds[reference.kind].suffix);
    }
    return buffer_string(&text);
}

static const char *symbol_text(const Assembler *assembler, SymbolId symbol)
{
    return x86_reference_text(assembler, (Reference){symbol, OPERAND_SYMBOL});
}

static Section *section_of(const Assembler *assembler)
{
    return function_section(assembler->owner->object, assembler->global,
                            assembler->owner->options->has_function_sections);
}

static SymbolId define_new_label(Assembler *assembler)
{
    SymbolId label = object_label(assembler->owner->object);
    x86_define_here(assembler, label);
    return label;
}

Assembler x86_begin_code(X86Module *owner, const Global *global, uint32_t label_count, Arena *arena)
{
    Assembler assembler = {.owner = owner,
                           .global = global,
                           .features = cpu_of(owner->module, global).assumed,
                           .arena = arena,
                           .code = buffer_make(arena)};
    array_extend_zeroed(arena, &assembler.labels, label_count);
    if (owner->text) {
        print_section_switch(section_of(&assembler), owner->text);
        buffer_printf(owner->text, "\t.balign\t%u\n", max_u32(CODE_ALIGNMENT, global->align));
        print_symbol_definition(owner->object, global_symbol(owner->object, global), owner->text);
        buffer_puts(owner->text, "\t.cfi_startproc\n");
        assembler.start = owner->options->has_line_tables ? define_new_label(&assembler) : 0;
    }
    return assembler;
}

static void forget_recent(Assembler *assembler)
{
    assembler->last = assembler->before_last = (Recent){0};
}

/* Opens a gap before the last `span` bytes, or before the instruction ahead of them. */
static void pad_branch(Assembler *assembler, Recent ahead, uint8_t span, bool ends_in_jump)
{
    if (assembler->pads_branches) {
        Gap gap = {.kind = BRANCH_PADDING, .lead = ahead.takes_prefixes ? ahead.length : 0, .span = span};
        gap.ends_in_jump = ends_in_jump;
        gap.offset = here(assembler).offset - span - gap.lead;
        array_push(assembler->arena, &assembler->gaps, gap);
        for (uint32_t i = assembler->marks.count; i-- && assembler->marks.at[i].position.offset > gap.offset;)
            assembler->marks.at[i].position.gap_count++;
    }
    forget_recent(assembler);
}

static void note_instruction(Assembler *assembler, const X86Instruction *instruction, uint8_t length, bool is_symbolic)
{
    X86Opcode opcode = instruction->opcode;
    if (assembler->follows_prefix) {
        assembler->follows_prefix = false;
        forget_recent(assembler);
    } else if (opcode >= X86_JMP && opcode <= X86_RET) {
        pad_branch(assembler, assembler->last, length, false);
    } else {
        assembler->before_last = assembler->last;
        assembler->last = (Recent){
            .length = length,
            .takes_prefixes = opcode <= X86_SET && x86_rows[opcode].forms == LEGACY && !is_symbolic &&
                              !instruction->address.thread_relative && length + MOST_IDLE_PREFIXES <= X86_MAX_LENGTH,
            .fuses_with_branch = opcode <= X86_TEST_IMM,
        };
    }
}

void x86_put(Assembler *assembler, const X86Instruction *instruction, Reference reference)
{
    assert(has_features(assembler->features, x86_needed_features(instruction)));
    if (assembler->owner->text) {
        x86_print(instruction, x86_reference_text(assembler, reference), assembler->owner->text);
        return;
    }
    size_t start = assembler->code.size;
    uint8_t *bytes = buffer_extend(&assembler->code, X86_MAX_LENGTH + 8);
    X86Encoded encoded = x86_encode(instruction, bytes);
    if (reference.symbol) {
        memset(bytes + encoded.displacement_at, 0, 4);
        assembler->code.size = start + encoded.displacement_at;
        Mark *mark = add_mark(assembler, MARK_RELOCATION, reference.symbol);
        mark->type = reference_kinds[reference.kind].relocation;
        if (reference.kind == OPERAND_GOT && instruction->opcode == X86_MOV)
            mark->type = R_X86_64_REX_GOTPCRELX;
        mark->addend = instruction->address.displacement;
        if (reference.kind != OPERAND_TLS_OFFSET)
            mark->addend -= encoded.length - encoded.displacement_at;
    }
    assembler->code.size = start + encoded.length;
    note_instruction(assembler, instruction, encoded.length, reference.symbol);
}

void x86_put_prefix(Assembler *assembler, uint8_t byte)
{
    if (assembler->owner->text)
        buffer_printf(assembler->owner->text, "\t.byte\t%#x\n", byte);
    else
        buffer_u8(&assembler->code, byte);
    assembler->follows_prefix = true;
}

Label x86_new_label(Assembler *assembler)
{
    array_push(assembler->arena, &assembler->labels, (CodePosition){0});
    return assembler->labels.count - 1;
}

void x86_bind_label(Assembler *assembler, Label label)
{
    if (assembler->owner->text)
        buffer_printf(assembler->owner->text, "%s:\n", label_text(assembler, label));
    assembler->labels.at[label] = here(assembler);
    forget_recent(assembler);
}

static X86Instruction long_jump(uint32_t condition, int64_t distance)
{
    return (X86Instruction){
        .opcode = condition == ALWAYS ? X86_JMP : X86_JCC, .condition = (uint8_t)condition, .immediate = distance};
}

static void add_gap(Assembler *assembler, uint32_t kind, Label target)
{
    Gap gap = {.offset = here(assembler).offset, .target = target, .kind = kind, .size = SHORT_JUMP_SIZE};
    array_push(assembler->arena, &assembler->gaps, gap);
    forget_recent(assembler);
}

void x86_put_branch(Assembler *assembler, X86Condition condition, Label target)
{
    if (assembler->owner->text) {
        X86Instruction jump = long_jump(condition, 0);
        x86_print(&jump, label_text(assembler, target), assembler->owner->text);
        return;
    }
    if (condition != (X86Condition)ALWAYS && assembler->last.fuses_with_branch)
        pad_branch(assembler, assembler->before_last, assembler->last.length, true);
    else
        pad_branch(assembler, assembler->last, 0, true);
    add_gap(assembler, condition, target);
}

void x86_put_jump(Assembler *assembler, Label target)
{
    x86_put_branch(assembler, (X86Condition)ALWAYS, target);
}

void x86_align_code(Assembler *assembler)
{
    if (assembler->owner->text)
        buffer_printf(assembler->owner->text, "\t.balign\t%d\n", CODE_ALIGNMENT);
    else
        add_gap(assembler, ALIGNMENT, 0);
}

void x86_define_here(Assembler *assembler, SymbolId symbol)
{
    if (assembler->owner->text)
        buffer_printf(assembler->owner->text, "%s:\n", symbol_text(assembler, symbol));
    else
        add_mark(assembler, MARK_SYMBOL, symbol);
    forget_recent(assembler);
}

void x86_put_jump_table(Assembler *assembler, SymbolId table, IndexArray labels)
{
    Buffer *text = assembler->owner->text;
    if (!text) {
        add_mark(assembler, MARK_TABLE, table)->labels = labels;
        return;
    }
    const char *name = symbol_text(assembler, table);
    buffer_printf(text, "\t.pushsection\t.rodata\n\t.balign\t4\n%s:\n", name);
    for (uint32_t i = 0; i < labels.count; i++)
        buffer_printf(text, "\t.long\t%s-%s\n", label_text(assembler, labels.at[i]), name);
    buffer_puts(text, "\t.popsection\n");
}

/* Until the function is written, a site holds labels, as it does in text. */
void x86_note_landing_pad(Assembler *assembler, SymbolId pad)
{
    CallSite site = {define_new_label(assembler), pad};
    array_push(assembler->arena, &assembler->call_sites, site);
}

static const char *call_site_section(const Assembler *assembler)
{
    if (!assembler->owner->options->has_function_sections)
        return ".gcc_except_table";
    return arena_printf(assembler->arena, ".gcc_except_table.%s", assembler->global->name->text);
}

static void print_line(Assembler *assembler, SourceLoc loc)
{
    X86Module *owner = assembler->owner;
    SourcePosition position = source_position(owner->object->context->sources, loc);
    if (!position.file)
        return;
    uint32_t file = line_table_file(owner->object, position.file);
    print_line_files(owner->object, &owner->printed_files, owner->text);
    buffer_printf(owner->text, "\t.loc\t%u %u %u\n", file, position.line, position.column);
    object_add_line(owner->object, define_new_label(assembler), loc);
}

void x86_put_line(Assembler *assembler, SourceLoc loc)
{
    if (!loc || loc == assembler->loc)
        return;
    assembler->loc = loc;
    if (assembler->owner->text)
        print_line(assembler, loc);
    else
        add_mark(assembler, MARK_LINE, 0)->loc = loc;
}

void x86_put_frame_rule(Assembler *assembler, FrameRule rule, uint32_t reg, uint32_t distance)
{
    reg = x86_dwarf_register(reg);
    Buffer *text = assembler->owner->text;
    if (!text) {
        Mark *mark = add_mark(assembler, MARK_RULE, 0);
        mark->rule = rule;
        mark->reg = reg;
        mark->distance = distance;
        return;
    }
    switch (rule) {
    case RULE_FRAME_ADDRESS: buffer_printf(text, "\t.cfi_def_cfa %u, %u\n", reg, distance); break;
    case RULE_SAVED: buffer_printf(text, "\t.cfi_offset %u, -%u\n", reg, distance); break;
    case RULE_UNSAVED: buffer_printf(text, "\t.cfi_restore %u\n", reg); break;
    case RULE_REMEMBER: buffer_puts(text, "\t.cfi_remember_state\n"); break;
    case RULE_RESTORE: buffer_puts(text, "\t.cfi_restore_state\n"); break;
    }
}

/* ---- Closing the gaps ---- */

static uint32_t final_offset(const Assembler *assembler, CodePosition position)
{
    return position.offset + (position.gap_count ? assembler->gaps.at[position.gap_count - 1].growth : 0);
}

static int64_t jump_distance(const Assembler *assembler, const Gap *gap)
{
    return (int64_t)final_offset(assembler, assembler->labels.at[gap->target]) - (gap->offset + gap->growth);
}

static bool is_jump(const Gap *gap)
{
    return gap->kind <= ALWAYS;
}

static uint8_t largest_size(const Gap *gap)
{
    if (is_jump(gap))
        return LONGEST_JUMP_SIZE - (gap->kind == ALWAYS);
    return gap->kind == ALIGNMENT ? CODE_ALIGNMENT - 1 : gap->span + LONGEST_JUMP_SIZE;
}

static uint8_t padding_size(const Gap *gap, uint32_t address)
{
    if (gap->kind == ALIGNMENT)
        return -address % CODE_ALIGNMENT;
    uint32_t room = FETCH_WINDOW - (address + gap->lead) % FETCH_WINDOW;
    return gap->span + (gap->ends_in_jump ? gap[1].size : 0U) >= room ? (uint8_t)room : 0;
}

/* With `at_worst`, as if every gap had its largest size. `start` is the function's place in its section. */
static void measure_gaps(Assembler *assembler, uint32_t start, bool at_worst)
{
    uint32_t growth = 0;
    for (uint32_t i = 0; i < assembler->gaps.count; i++) {
        Gap *gap = &assembler->gaps.at[i];
        if (!is_jump(gap))
            gap->size = padding_size(gap, start + gap->offset + growth);
        growth += at_worst ? largest_size(gap) : gap->size;
        gap->growth = growth;
    }
}

static void relax_jumps(Assembler *assembler, uint32_t start)
{
    for (uint32_t round = 0;; round++) {
        bool at_worst = round == EXACT_ROUNDS, changed = at_worst;
        measure_gaps(assembler, start, at_worst);
        for (uint32_t i = 0; i < assembler->gaps.count; i++) {
            Gap *gap = &assembler->gaps.at[i];
            if (is_jump(gap) && gap->size == SHORT_JUMP_SIZE && !fits_signed(jump_distance(assembler, gap), 8)) {
                gap->size = largest_size(gap);
                changed = true;
            }
        }
        if (!changed)
            return;
    }
}

static void put_padding(Buffer *out, uint32_t size)
{
    static const char nops[][10] = {
        [1] = "\x90",
        [2] = "\x66\x90",
        [3] = "\x0f\x1f\x00",
        [4] = "\x0f\x1f\x40\x00",
        [5] = "\x0f\x1f\x44\x00\x00",
        [6] = "\x66\x0f\x1f\x44\x00\x00",
        [7] = "\x0f\x1f\x80\x00\x00\x00\x00",
        [8] = "\x0f\x1f\x84\x00\x00\x00\x00\x00",
        [9] = "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
    };
    for (uint32_t step; size; size -= step) {
        step = min_u32(size, COUNT_OF(nops) - 1);
        buffer_append(out, nops[step], step);
    }
}

static void fill_gap(const Assembler *assembler, const Gap *gap, Buffer *out)
{
    if (gap->kind == BRANCH_PADDING && gap->lead && gap->size <= MOST_IDLE_PREFIXES) {
        for (uint32_t i = 0; i < gap->size; i++)
            buffer_u8(out, IDLE_PREFIX);
    } else if (!is_jump(gap)) {
        put_padding(out, gap->size);
    } else if (gap->size == SHORT_JUMP_SIZE) {
        buffer_u8(out, gap->kind == ALWAYS ? 0xeb : 0x70 + gap->kind);
        buffer_u8(out, (uint8_t)jump_distance(assembler, gap));
    } else {
        uint8_t bytes[X86_MAX_LENGTH + 8];
        X86Instruction jump = long_jump(gap->kind, jump_distance(assembler, gap));
        buffer_append(out, bytes, x86_encode(&jump, bytes).length);
    }
}

static void copy_code(const Assembler *assembler, Buffer *out)
{
    uint32_t copied = 0;
    for (uint32_t i = 0; i <= assembler->gaps.count; i++) {
        uint32_t end = i < assembler->gaps.count ? assembler->gaps.at[i].offset : here(assembler).offset;
        if (end > copied)
            buffer_append(out, assembler->code.at + copied, end - copied);
        copied = end;
        if (i < assembler->gaps.count)
            fill_gap(assembler, &assembler->gaps.at[i], out);
    }
}

static void write_table(const Assembler *assembler, const Mark *mark, const Section *code, uint64_t start)
{
    Object *object = assembler->owner->object;
    const char *name = assembler->owner->options->has_function_sections
                           ? arena_printf(assembler->arena, ".rodata.%s", assembler->global->name->text)
                           : ".rodata";
    Section *data = object_section(object, name, SHT_PROGBITS, SHF_ALLOC);
    object_define(object, mark->symbol, data, section_align(data, 4), 0);
    for (uint32_t i = 0; i < mark->labels.count; i++) {
        uint64_t target = start + final_offset(assembler, assembler->labels.at[mark->labels.at[i]]);
        object_relocate(object, data, data->data.size, R_X86_64_PC32, code->symbol, (int64_t)(target + 4 * i));
        buffer_u32(&data->data, 0);
    }
}

static void write_rule(UnwindRules *rules, const Mark *mark, uint32_t offset)
{
    switch (mark->rule) {
    case RULE_FRAME_ADDRESS: unwind_frame_address(rules, offset, mark->reg, mark->distance); break;
    case RULE_SAVED: unwind_saved_register(rules, offset, mark->reg, mark->distance); break;
    case RULE_UNSAVED: unwind_unsaved_register(rules, offset, mark->reg); break;
    case RULE_REMEMBER: unwind_remember(rules, offset); break;
    case RULE_RESTORE: unwind_restore(rules, offset); break;
    }
}

static SymbolId write_landing_pads(Assembler *assembler, uint64_t start)
{
    Object *object = assembler->owner->object;
    CallSiteArray sites = assembler->call_sites;
    for (CallSite *site = sites.at; site < sites.at + sites.count; site++) {
        site->end = (CodeOffset)(object->symbols.at[site->end].offset - start);
        site->landing_pad = (CodeOffset)(object->symbols.at[site->landing_pad].offset - start);
    }
    return write_call_sites(object, call_site_section(assembler), sites);
}

static void write_function(Assembler *assembler)
{
    Object *object = assembler->owner->object;
    Section *section = section_of(assembler);
    uint32_t alignment = max_u32(CODE_ALIGNMENT, assembler->global->align);
    put_padding(&section->data, (uint32_t)(-section->data.size % alignment));
    uint64_t start = section_align(section, alignment);
    section->alignment = max_u32(section->alignment, FETCH_WINDOW);
    relax_jumps(assembler, (uint32_t)start);
    copy_code(assembler, &section->data);

    SymbolId symbol = global_symbol(object, assembler->global);
    object_define(object, symbol, section, start, section->data.size - start);
    UnwindRules rules = {.bytes = buffer_make(assembler->arena)};
    for (uint32_t i = 0; i < assembler->marks.count; i++) {
        const Mark *mark = &assembler->marks.at[i];
        uint32_t offset = final_offset(assembler, mark->position);
        switch (mark->kind) {
        case MARK_RELOCATION:
            object_relocate(object, section, start + offset, mark->type, mark->symbol, mark->addend);
            break;
        case MARK_SYMBOL: object_define(object, mark->symbol, section, start + offset, 0); break;
        case MARK_TABLE: write_table(assembler, mark, section, start); break;
        case MARK_LINE: object_add_line(object, offset, mark->loc); break;
        case MARK_RULE: write_rule(&rules, mark, offset); break;
        }
    }
    CodeRange *range = object_finish_function(object, symbol, buffer_bytes(&rules.bytes));
    if (assembler->call_sites.count)
        range->call_sites = write_landing_pads(assembler, start);
}

void x86_finish_code(Assembler *assembler)
{
    if (!assembler->owner->text) {
        write_function(assembler);
        return;
    }
    SymbolId symbol = global_symbol(assembler->owner->object, assembler->global);
    if (assembler->start) {
        CodeRange *range = object_finish_function(assembler->owner->object, symbol, (Bytes){0});
        range->start = assembler->start;
        range->end = define_new_label(assembler);
    }
    if (assembler->call_sites.count)
        print_call_sites(assembler->owner->object, call_site_section(assembler), symbol, assembler->call_sites,
                         assembler->owner->text);
    const char *name = symbol_text(assembler, symbol);
    buffer_printf(assembler->owner->text, "\t.cfi_endproc\n\t.size\t%s, .-%s\n\n", name, name);
}
