/* Hazards: pairs of instructions that the hardware does not keep apart by itself. docs/amdgpu.md lists them.
 *
 * Needs:  `insert_waits`, since a wait is an instruction too.
 * Method: look back from each instruction, along every path, as far as the longest hazard reaches. A block that has not
 *         been visited yet lacks its no-ops, which errs on the safe side. sgpr_hazards.c has RDNA 4's own kind.
 * Cost:   linear, because the reach is bounded. */
#include "backend/amdgpu/backend.h"
#include "backend/amdgpu/isa/matrix.h"

#include <string.h>

enum {
    LONGEST_HAZARD = 5,
    LONGEST_NOP = 8,
    CALL_STATES = 2,           /* the jump, and the wait that a callee starts with */
    TRANSCENDENTAL_SHADOW = 5, /* vector instructions */
    MOST_BLOCKS_SEARCHED = 64,
};

typedef struct Search {
    const Unit *unit;
    const Code *later;
    uint32_t reach;
    uint32_t blocks_left; /* once they are spent, the worst is assumed */
} Search;

static uint32_t traits_of(const Code *code)
{
    return amd_rows[code->instruction.opcode].traits;
}

static bool is_valu(const Unit *unit, const Code *code)
{
    return amd_is_vector_alu(code_format(unit, code));
}

static bool writes_field_of(const Code *earlier, const Code *later, Field field)
{
    return later->widths[field] && code_writes(earlier, field_at(later, field), later->widths[field]);
}

static bool reads_result(const Code *earlier, const Code *later, bool (*is_in_file)(uint32_t code))
{
    Field end = amd_swaps_lanes(earlier->instruction.opcode) ? FIELD_SRC0 + 1 : FIELD_SRC0;
    for (Field field = 0; field < end; field++) {
        if (earlier->widths[field] && is_in_file(field_at(earlier, field)) &&
            code_reads(later, field_at(earlier, field), earlier->widths[field]))
            return true;
    }
    return false;
}

/* ---- CDNA, in wait states. There only scalar instructions write exec ---- */

static bool reads_other_lanes(const Code *code)
{
    return code->instruction.form == AMD_FORM_DPP || traits_of(code) & AMD_MFMA ||
           amd_swaps_lanes(code->instruction.opcode);
}

static uint32_t states_after_valu(const Unit *unit, const Code *earlier, const Code *later)
{
    AmdOpcode opcode = later->instruction.opcode;
    AmdFormat format = code_format(unit, later);
    bool selects_lane = opcode == V_READLANE_B32 || opcode == V_WRITELANE_B32;

    if (opcode == S_SWAPPC_B64)
        return code_writes(earlier, 0, LAST_INPUT_SGPR + 1) ? 5 - CALL_STATES : 0;
    if (!amd_is_vector_alu(format))
        return is_vector_memory_format(format) && reads_result(earlier, later, is_sgpr) ? 5 : 0;
    if ((selects_lane && writes_field_of(earlier, later, FIELD_SRC0 + 1)) ||
        (later->traits & CODE_READS_VCC && code_writes(earlier, AMD_VCC, 2)))
        return 4;
    if (reads_other_lanes(later))
        return reads_result(earlier, later, is_vgpr) ? 2 : 0;
    if (!amd_suffers(unit->processor, AMD_ERRATUM_SLOW_FORWARDING))
        return 0;

    if (reads_result(earlier, later, is_sgpr))
        return 2;
    bool is_late = traits_of(earlier) & AMD_TRANSCENDENTAL && !(traits_of(later) & AMD_TRANSCENDENTAL);
    return (is_late || traits_of(later) & AMD_SCALAR_RESULT) && reads_result(earlier, later, is_vgpr);
}

/* Only a chain of one instruction on one accumulator runs without a pause. */
static bool continues_chain(const Code *earlier, const Code *later)
{
    const AmdInstruction *first = &earlier->instruction, *second = &later->instruction;
    if (first->opcode != second->opcode || first->dst != second->dst)
        return false;
    if (amd_rows[first->opcode].matrix.a == AMD_ELEMENT_CHOSEN && first->control != second->control)
        return false;
    for (Field field = FIELD_SRC0; field < FIELD_COUNT; field++) {
        if (field != FIELD_SRC0 + 2 && writes_field_of(earlier, later, field))
            return false;
    }
    return true;
}

static uint32_t states_after_matrix(const Unit *unit, const Code *earlier, const Code *later)
{
    const AmdMatrix *shape = &amd_rows[earlier->instruction.opcode].matrix;
    AmdOpcode opcode = later->instruction.opcode;
    bool is_double = shape->a == AMD_ELEMENT_F64, is_memory = code_format(unit, later) >= AMD_DS;

    if (continues_chain(earlier, later))
        return shape->size == 4 ? shape->passes : 0;
    if (reads_result(earlier, later, is_vgpr) || writes_field_of(earlier, later, FIELD_DST))
        return amd_matrix_wait_states(unit->processor, &earlier->instruction, is_memory);
    return is_double && (opcode == V_FMA_F64 || opcode == V_FMAC_F64 || is_memory) ? 2 : 0;
}

static uint32_t states_between(const Unit *unit, const Code *earlier, const Code *later)
{
    AmdFormat format = code_format(unit, earlier);
    AmdOpcode opcode = later->instruction.opcode;

    if (traits_of(earlier) & AMD_MFMA)
        return max_u32(states_after_matrix(unit, earlier, later),
                       code_leaves_function(later) ? AMD_LONGEST_MATRIX_WAIT : 0);
    if (amd_is_vector_alu(format))
        return states_after_valu(unit, earlier, later);
    if (format >= AMD_DS && later->instruction.form == AMD_FORM_DPP && reads_result(earlier, later, is_vgpr))
        return 2;
    if (is_vector_memory_format(format) && earlier->widths[FIELD_SRC0 + 1] > 2) {
        uint32_t states = amd_suffers(unit->processor, AMD_ERRATUM_SLOW_FORWARDING) ? 2 : 1;
        if (opcode == S_SETPC_B64)
            return states - 1;
        return is_valu(unit, later) && writes_field_of(later, earlier, FIELD_SRC0 + 1) ? states : 0;
    }
    /* A callee may have ended with any vector instruction. */
    if (earlier->instruction.opcode == S_SWAPPC_B64)
        return reads_other_lanes(later);
    if (earlier->instruction.opcode == S_SETREG_B32)
        return (opcode == S_SETREG_B32 || opcode == S_GETREG_B32) &&
                       (earlier->instruction.offset ^ later->instruction.offset) % 64 == 0
                   ? 2
                   : 0;
    return later->traits & CODE_READS_M0 && code_writes(earlier, AMD_M0, 1);
}

/* `codes` are those of the block so far, and `passed` the wait states after them. */
static uint32_t missing_states(Search *search, uint32_t block, CodeArray codes, uint32_t passed)
{
    const Unit *unit = search->unit;
    const IndexArray *predecessors = &unit->blocks.at[block].predecessors;
    uint32_t missing = 0;

    for (uint32_t i = codes.count; i-- > 0 && passed < search->reach;) {
        const Code *earlier = &codes.at[i];
        missing = max_u32(missing + passed, states_between(unit, earlier, search->later)) - passed;
        passed += earlier->instruction.opcode == S_NOP ? (uint32_t)earlier->instruction.offset + 1 : 1;
    }
    for (uint32_t i = 0; passed < search->reach && i < predecessors->count; i++) {
        if (!search->blocks_left)
            return max_u32(missing, search->reach - passed);
        search->blocks_left--;
        missing = max_u32(
            missing, missing_states(search, predecessors->at[i], unit->blocks.at[predecessors->at[i]].codes, passed));
    }
    return missing;
}

static bool is_replayed_with(const Unit *unit, const Code *code, AmdFormat format)
{
    return format == AMD_SMEM ? code_format(unit, code) == AMD_SMEM
                              : is_vector_memory_format(format) && is_vector_memory_format(code_format(unit, code));
}

enum { LONGEST_RUN = 32 };

/* Lists the accesses that come just before one of this format, in `before` and the blocks that fall into it. */
static uint32_t list_run(const Unit *unit, uint32_t block, CodeArray before, AmdFormat format, const Code **run)
{
    for (uint32_t count = 0;; before = unit->blocks.at[--block].codes) {
        for (uint32_t i = before.count; i--;) {
            if (count == LONGEST_RUN || !is_replayed_with(unit, &before.at[i], format))
                return count;
            run[count++] = &before.at[i];
        }
        if (!block)
            return count;
    }
}

/* After a page fault, a whole run of accesses is repeated. So none may store once one has loaded, and none may
 * overwrite what another reads. */
static bool spoils_replay(const Unit *unit, uint32_t block, CodeArray before, const Code *later)
{
    AmdFormat format = code_format(unit, later);
    const Code *run[LONGEST_RUN];
    uint32_t count = list_run(unit, block, before, format, run);
    bool has_loaded = false;

    for (uint32_t i = 0; i < count; i++)
        has_loaded |= run[i]->widths[FIELD_DST] != 0;
    if (!count || (!has_loaded && !later->widths[FIELD_DST]))
        return false;
    bool stores = format != AMD_SMEM && (later->widths[FIELD_SRC0 + 1] || !later->widths[FIELD_DST]);
    if (count == LONGEST_RUN || (has_loaded && stores))
        return true;
    for (uint32_t i = 0; i <= count; i++) {
        const Code *member = i < count ? run[i] : later;
        for (Field field = FIELD_SRC0; field < FIELD_COUNT; field++) {
            if (writes_field_of(later, member, field) || writes_field_of(member, later, field) ||
                writes_field_of(member, member, field))
                return true;
        }
    }
    return false;
}

static void add_before(const Unit *unit, CodeArray *out, Code code, const Code *later)
{
    code.loc = later->loc;
    array_push(unit->arena, out, code);
}

static uint32_t states_before(const Search *start, uint32_t block, CodeArray before, const Code *code)
{
    Search search = {start->unit, code, start->reach, MOST_BLOCKS_SEARCHED};
    return missing_states(&search, block, before, 0);
}

/* Moves up a later vector instruction that needs no pause itself. They leave SCC alone, so they may pass scalar ones.
 */
static bool fill_pause(const Search *search, uint32_t block, CodeArray before, Code *codes, uint32_t count)
{
    enum { LOOKAHEAD = 8 };
    const Unit *unit = search->unit;

    for (uint32_t i = 0; i < min_u32(count, LOOKAHEAD); i++) {
        Code code = codes[i];
        if (!(code.traits & CODE_PURE) || code_writes(&code, AMD_EXEC, 2))
            return false;
        bool is_free = i && is_valu(unit, &code);
        for (uint32_t j = 0; is_free && j < i; j++)
            is_free = !codes_conflict(&codes[j], &code);
        if (is_free && !states_before(search, block, before, &code)) {
            memmove(codes + 1, codes, i * sizeof *codes);
            *codes = code;
            return true;
        }
    }
    return false;
}

/* `codes` are the rest of the block, and start with the one at hand. */
static void separate_on_cdna(Search *search, uint32_t block, CodeArray *out, Code *codes, uint32_t count)
{
    const Unit *unit = search->unit;
    uint32_t missing = missing_states(search, block, *out, 0);

    if (missing && fill_pause(search, block, *out, codes, count))
        return;
    if (!missing)
        missing = spoils_replay(unit, block, *out, codes);
    for (; missing; missing -= min_u32(missing, LONGEST_NOP))
        add_before(unit, out, immediate_code(S_NOP, (int32_t)min_u32(missing, LONGEST_NOP) - 1), codes);
}

/* ---- RDNA, in vector instructions ---- */

typedef enum { HAZARD_FOUND, HAZARD_EXPIRED, HAZARD_OPEN } Verdict;

/* Vector instructions between the two, and how many of those are transcendental. */
typedef struct Between {
    uint32_t valu, transcendental;
    bool writes_source, changes_exec; /* what `mixes_forwarded` has passed, in that order */
} Between;

typedef Verdict HazardTest(const Unit *unit, const Code *earlier, const Code *later, Between *between);

static bool finds_hazard(Search *search, HazardTest *test, uint32_t block, CodeArray codes, Between between)
{
    enum { FARTHEST = 256 };
    const Unit *unit = search->unit;
    const IndexArray *predecessors = &unit->blocks.at[block].predecessors;

    for (uint32_t i = codes.count; i-- > 0;) {
        Verdict verdict = test(unit, &codes.at[i], search->later, &between);
        if (verdict != HAZARD_OPEN || codes.count - i > FARTHEST)
            return verdict != HAZARD_EXPIRED;
        between.valu += is_valu(unit, &codes.at[i]);
        between.transcendental += (traits_of(&codes.at[i]) & AMD_TRANSCENDENTAL) != 0;
    }
    for (uint32_t i = 0; i < predecessors->count; i++) {
        if (!search->blocks_left)
            return true;
        search->blocks_left--;
        if (finds_hazard(search, test, predecessors->at[i], unit->blocks.at[predecessors->at[i]].codes, between))
            return true;
    }
    return false;
}

static bool drains_vector_unit(const Unit *unit, const Code *code)
{
    return code_format(unit, code) >= AMD_DS ||
           (code->instruction.opcode == S_WAITCNT_DEPCTR && !(code->instruction.offset & DEPENDENCY_VGPRS));
}

static Verdict reads_transcendental(const Unit *unit, const Code *earlier, const Code *later, Between *between)
{
    if (between->valu > TRANSCENDENTAL_SHADOW || between->transcendental > 1 || drains_vector_unit(unit, earlier))
        return HAZARD_EXPIRED;
    bool may_read = code_leaves_function(later) || reads_result(earlier, later, is_vgpr);
    return traits_of(earlier) & AMD_TRANSCENDENTAL && may_read ? HAZARD_FOUND : HAZARD_OPEN;
}

/* Whether two sources were written lately, one on each side of a scalar write to exec. */
static Verdict mixes_forwarded(const Unit *unit, const Code *earlier, const Code *later, Between *between)
{
    enum { AFTER_SECOND_WRITE = 4, AFTER_FIRST_WRITE = 7 };
    if (between->valu > (between->writes_source ? AFTER_FIRST_WRITE : AFTER_SECOND_WRITE) ||
        drains_vector_unit(unit, earlier))
        return HAZARD_EXPIRED;
    if (!is_valu(unit, earlier)) {
        between->changes_exec |= between->writes_source && code_writes(earlier, AMD_EXEC, 2);
        return HAZARD_OPEN;
    }
    if (!reads_result(earlier, later, is_vgpr))
        return HAZARD_OPEN;
    between->writes_source = true;
    return between->changes_exec ? HAZARD_FOUND : HAZARD_OPEN;
}

static bool may_mix_forwarded(const Unit *unit, const Code *code)
{
    if (unit->processor->wave_size != 64 || !amd_suffers(unit->processor, AMD_ERRATUM_PARTIAL_FORWARDING) ||
        !is_valu(unit, code))
        return false;
    uint32_t sources = 0;
    for (Field field = 0; field < FIELD_COUNT; field++)
        sources += code->widths[field] && field_is_read(code, field) && is_vgpr(field_at(code, field));
    return sources > 1;
}

static Verdict follows_exec_compare(const Unit *unit, const Code *earlier, const Code *later, Between *between)
{
    (void)later, (void)between;
    if (!is_valu(unit, earlier) || earlier->instruction.opcode == V_NOP)
        return HAZARD_OPEN;
    return earlier->traits & CODE_WRITES_EXEC ? HAZARD_FOUND : HAZARD_EXPIRED;
}

static Verdict multiplies_product(const Unit *unit, const Code *earlier, const Code *later, Between *between)
{
    (void)between;
    if (!is_valu(unit, earlier))
        return HAZARD_OPEN;
    bool reads_index = traits_of(later) & AMD_READS_RESULT && writes_field_of(earlier, later, FIELD_SRC0 + 2);
    bool is_read =
        reads_index || writes_field_of(earlier, later, FIELD_SRC0) || writes_field_of(earlier, later, FIELD_SRC0 + 1);
    return traits_of(earlier) & AMD_WMMA && is_read ? HAZARD_FOUND : HAZARD_EXPIRED;
}

static void separate_on_rdna(Search *search, uint32_t block, CodeArray *out, bool has_transcendentals)
{
    const Unit *unit = search->unit;
    const Code *later = search->later;
    AmdOpcode opcode = later->instruction.opcode;
    bool may_read = is_valu(unit, later) || code_leaves_function(later);

    if (amd_suffers(unit->processor, AMD_ERRATUM_TRANSCENDENTAL_USE) && has_transcendentals && may_read &&
        finds_hazard(search, reads_transcendental, block, *out, (Between){0}))
        add_before(unit, out, immediate_code(S_WAITCNT_DEPCTR, DEPENDENCY_ALL & ~DEPENDENCY_VGPRS), later);
    if (may_mix_forwarded(unit, later) && finds_hazard(search, mixes_forwarded, block, *out, (Between){0}))
        add_before(unit, out, immediate_code(S_WAITCNT_DEPCTR, DEPENDENCY_ALL & ~DEPENDENCY_VGPRS), later);
    if (traits_of(later) & AMD_WMMA && finds_hazard(search, multiplies_product, block, *out, (Between){0}))
        add_before(unit, out, make_code(V_NOP), later);
    if (amd_suffers(unit->processor, AMD_ERRATUM_EARLY_PERMUTE) &&
        (opcode == V_PERMLANE16_B32 || opcode == V_PERMLANEX16_B32 || opcode == V_PERMLANE64_B32) &&
        finds_hazard(search, follows_exec_compare, block, *out, (Between){0}))
        add_before(unit, out, make_move(V_MOV_B32, later->instruction.src[0], later->instruction.src[0], 1), later);
}

static uint32_t traits_in(const Unit *unit)
{
    uint32_t traits = 0;
    for (const CodeBlock *block = unit->blocks.at; block < unit->blocks.at + unit->blocks.count; block++) {
        for (uint32_t i = 0; i < block->codes.count; i++)
            traits |= traits_of(&block->codes.at[i]);
    }
    return traits;
}

void resolve_hazards(Unit *unit)
{
    uint32_t traits = traits_in(unit);
    for (uint32_t block = 0; block < unit->blocks.count; block++) {
        CodeArray codes = unit->blocks.at[block].codes, out = {0};
        array_reserve(unit->arena, &out, codes.count + codes.count / 4 + 1);
        for (uint32_t i = 0; i < codes.count; i++) {
            Search search = {unit, &codes.at[i], traits & AMD_MFMA ? AMD_LONGEST_MATRIX_WAIT : LONGEST_HAZARD,
                             MOST_BLOCKS_SEARCHED};
            if (is_cdna(unit->processor))
                separate_on_cdna(&search, block, &out, codes.at + i, codes.count - i);
            else
                separate_on_rdna(&search, block, &out, traits & AMD_TRANSCENDENTAL);
            array_push(unit->arena, &out, codes.at[i]);
        }
        unit->blocks.at[block].codes = out;
    }
    resolve_sgpr_hazards(unit);
}
