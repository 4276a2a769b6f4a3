/* Two hazards of scalar registers that the vector unit has read.
 *
 * On RDNA 4, a later write to such a pair must be waited for before the pair is read again. On RDNA 3 this holds only
 * for lane masks in waves of 64, and the wait follows the write at once.
 *
 * Method: the sets of such pairs, and of unfinished writes, flow along edges until they stop growing. Functions are
 *         entered and left with no write unfinished, but any pair may have been read.
 * Cost:   a pass for each level of loop nesting. */
#include "backend/amdgpu/backend.h"

typedef struct Pending {
    Scalars watched;
    Scalars by_scalar, by_vector; /* the unit that wrote them */
} Pending;

static const Scalars every_scalar = {{UINT64_MAX, UINT64_MAX}};

static Scalars operands_of_code(const Unit *unit, const Code *code, bool are_written)
{
    Scalars set =
        !are_written && code->traits & CODE_READS_VCC ? scalars(AMD_VCC, unit->program->mask_width) : (Scalars){0};
    for (uint32_t field = 0; field < FIELD_COUNT; field++) {
        if (field_at(code, field) < AMD_M0 && (field < FIELD_SRC0) == are_written)
            set = scalars_in_either(set, scalars(field_at(code, field), code->widths[field]));
    }
    return set;
}

static Scalars whole_pairs(Scalars set)
{
    const uint64_t even = UINT64_MAX / 3;
    for (uint32_t i = 0; i < 2; i++)
        set.words[i] = ((set.words[i] | set.words[i] >> 1) & even) * 3;
    return set;
}

/* The vector unit's writes to vcc are counted apart from its others. */
static uint32_t finish_vector_writes(Pending *pending, Scalars read)
{
    Scalars vcc = scalars(AMD_VCC, 2);
    uint32_t counters = 0;

    if (scalars_meet(read, vcc)) {
        pending->by_vector = scalars_without(pending->by_vector, vcc);
        counters |= DEPENDENCY_VCC;
    }
    if (scalars_meet(read, scalars_without(every_scalar, vcc))) {
        pending->by_vector = scalars_in_both(pending->by_vector, vcc);
        counters |= DEPENDENCY_VECTOR_SGPRS;
    }
    return counters;
}

/* Returns the counters that must reach zero before the code. */
typedef uint32_t Rule(const Unit *unit, Pending *pending, const Code *code);

static uint32_t step_over_reads(const Unit *unit, Pending *pending, const Code *code)
{
    AmdFormat format = code_format(unit, code);

    bool is_valu = amd_is_vector_alu(format), leaves = code_leaves_function(code);
    uint32_t counters = 0;

    if (format == AMD_SMEM)
        *pending = (Pending){.watched = pending->watched};
    if (!is_valu && format > AMD_SOPP)
        return 0;
    Scalars read = leaves ? every_scalar : operands_of_code(unit, code, false);
    if (scalars_meet(read, pending->by_scalar)) {
        pending->by_scalar = (Scalars){0};
        counters = DEPENDENCY_SCALAR_SGPRS;
    }
    if (is_valu || leaves) {
        counters |= finish_vector_writes(pending, scalars_in_both(read, pending->by_vector));
        pending->watched = scalars_in_either(pending->watched, whole_pairs(read));
    } else {
        /* The scalar unit waits for the vector unit by itself. */
        pending->by_vector = scalars_without(pending->by_vector, read);
    }

    Scalars written = scalars_in_both(operands_of_code(unit, code, true), pending->watched);
    Scalars *writes = is_valu ? &pending->by_vector : &pending->by_scalar;
    *writes = scalars_in_either(*writes, written);
    return counters;
}

static Scalars mask_read_by(const Code *code)
{
    if (code->traits & CODE_READS_VCC)
        return scalars(AMD_VCC, 2);
    bool has_mask = amd_rows[code->instruction.opcode].sources[2] == AMD_TYPE_MASK && code->instruction.src[2] < AMD_M0;
    return has_mask ? scalars(code->instruction.src[2], 2) : (Scalars){0};
}

static uint32_t step_over_masks(const Unit *unit, Pending *pending, const Code *code)
{
    AmdFormat format = code_format(unit, code);
    bool is_valu = amd_is_vector_alu(format);
    uint32_t counters = finish_vector_writes(pending, pending->by_vector);

    counters |= scalars_meet(pending->by_scalar, every_scalar) ? DEPENDENCY_SCALAR_SGPRS : 0;
    pending->by_scalar = (Scalars){0};
    if (code_leaves_function(code)) {
        pending->watched = every_scalar;
    } else if (is_valu || format <= AMD_SOPP) {
        Scalars written = scalars_in_both(operands_of_code(unit, code, true), pending->watched);
        *(is_valu ? &pending->by_vector : &pending->by_scalar) = written;
        pending->watched = scalars_without(pending->watched, written);
    }
    if (is_valu)
        pending->watched = scalars_in_either(pending->watched, mask_read_by(code));
    return counters;
}

static bool merge(Pending *into, const Pending *from)
{
    Scalars *sets[] = {&into->watched, &into->by_scalar, &into->by_vector};
    const Scalars added[] = {from->watched, from->by_scalar, from->by_vector};
    bool has_grown = false;

    for (uint32_t i = 0; i < COUNT_OF(sets); i++) {
        has_grown |= scalars_meet(added[i], scalars_without(every_scalar, *sets[i]));
        *sets[i] = scalars_in_either(*sets[i], added[i]);
    }
    return has_grown;
}

static void insert_alu_waits(Unit *unit, Rule *step, Pending in_callee)
{
    Pending *at_entry = arena_zeroed(unit->arena, Pending, unit->blocks.count);
    *at_entry = unit->is_kernel ? (Pending){0} : in_callee;

    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t index = 0; index < unit->blocks.count; index++) {
            const CodeBlock *block = &unit->blocks.at[index];
            Pending pending = at_entry[index];
            for (uint32_t i = 0; block->successor_count && i < block->codes.count; i++)
                step(unit, &pending, &block->codes.at[i]);
            for (uint32_t i = 0; i < block->successor_count; i++)
                has_grown |= merge(&at_entry[block->successors[i]], &pending) && block->successors[i] <= index;
        }
    }
    for (uint32_t index = 0; index < unit->blocks.count; index++) {
        CodeArray codes = unit->blocks.at[index].codes, out = {0};
        for (uint32_t i = 0; i < codes.count; i++) {
            uint32_t counters = step(unit, &at_entry[index], &codes.at[i]);
            if (counters) {
                array_push(unit->arena, &out, immediate_code(S_WAITCNT_DEPCTR, (int32_t)(DEPENDENCY_ALL & ~counters)));
                array_last(&out).loc = codes.at[i].loc;
            }
            array_push(unit->arena, &out, codes.at[i]);
        }
        unit->blocks.at[index].codes = out;
    }
}

void resolve_sgpr_hazards(Unit *unit)
{
    if (amd_suffers(unit->processor, AMD_ERRATUM_SGPR_READ))
        insert_alu_waits(unit, step_over_reads, (Pending){.watched = every_scalar});
    /* The call itself writes the return address. */
    if (amd_suffers(unit->processor, AMD_ERRATUM_MASK_WRITE) && unit->processor->wave_size == 64)
        insert_alu_waits(unit, step_over_masks, (Pending){every_scalar, .by_scalar = scalars(RETURN_ADDRESS, 2)});
}
