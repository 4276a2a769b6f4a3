/* Tidying after allocation: drop mask updates that nothing needs, then the blocks that leaves empty.
 *
 *     s_andn2_b64 s[0:1], exec, vcc;  s_mov_b64 exec, s[0:1]   =>   s_andn2_b64 exec, exec, vcc
 *
 * Needs:  `finish_code`. Blocks stay in the mask plan's order.
 * Leaves: explicit branches with their targets, and each block's predecessors.
 * Method: liveness of the scalar registers, exec among them, which ignores dead instructions' own reads.
 * Cost:   a pass for each level of loop nesting. */
#include "backend/amdgpu/backend.h"

enum { FOLD_DISTANCE = 6, LONGEST_BYPASS = 64 };

static bool is_dead(const Code *code, Scalars live)
{
    return code->traits & CODE_PURE && is_sgpr(code->instruction.dst) &&
           !scalars_meet(live, scalars(code->instruction.dst, code->widths[FIELD_DST]));
}

static Scalars live_before(const Unit *unit, const Code *code, Scalars live)
{
    AmdOpcode opcode = code->instruction.opcode;
    Scalars exec = scalars(AMD_EXEC, unit->program->mask_width);

    for (uint32_t field = 0; field < FIELD_SRC0; field++) {
        live = scalars_without(live, scalars(field_at(code, field), code->widths[field]));
    }
    for (uint32_t field = FIELD_SRC0; field < FIELD_COUNT; field++)
        live = scalars_in_either(live, scalars(field_at(code, field), code->widths[field]));
    if (code->traits & (CODE_READS_VCC | CODE_READS_M0))
        live = scalars_in_either(live, code->traits & CODE_READS_VCC ? scalars(AMD_VCC, 2) : scalars(AMD_M0, 1));
    if (opcode == S_SWAPPC_B64)
        live = scalars_in_either(live, scalars(0, LAST_INPUT_SGPR + 1));
    if (code_leaves_function(code))
        live = scalars_in_either(
            scalars_in_either(live, exec),
            scalars_in_either(scalars(STACK_POINTER, 1), scalars(FRAME_POINTER, opcode == S_SETPC_B64)));
    return code_depends_on_exec(unit, code) ? scalars_in_either(live, exec) : live;
}

static Scalars live_after_block(const CodeBlock *block, const Scalars *live_in)
{
    Scalars live = {0};
    for (uint32_t i = 0; i < block->successor_count; i++)
        live = scalars_in_either(live, live_in[block->successors[i]]);
    return live;
}

static Scalars *find_live_scalars(const Unit *unit)
{
    Scalars *live_in = arena_zeroed(unit->arena, Scalars, unit->blocks.count);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t index = unit->blocks.count; index-- > 0;) {
            const CodeBlock *block = &unit->blocks.at[index];
            Scalars live = live_after_block(block, live_in);
            for (uint32_t i = block->codes.count; i-- > 0;)
                live = is_dead(&block->codes.at[i], live) ? live : live_before(unit, &block->codes.at[i], live);
            has_changed |= live.words[0] != live_in[index].words[0] || live.words[1] != live_in[index].words[1];
            live_in[index] = live;
        }
    }
    return live_in;
}

static bool is_exec_move(const Code *code)
{
    return code->traits & CODE_PURE && code->instruction.dst == AMD_EXEC && is_sgpr(code->instruction.src[0]) &&
           (code->instruction.opcode == S_MOV_B32 || code->instruction.opcode == S_MOV_B64);
}

/* Makes the instruction that computes a mask write exec itself. */
static bool fold_exec_move(const Unit *unit, Code *codes, uint32_t at, Scalars live)
{
    uint32_t mask = codes[at].instruction.src[0], width = codes[at].widths[FIELD_DST];
    bool is_wanted_later = scalars_meet(live, scalars(mask, width));

    for (uint32_t i = at; i-- > 0 && at - i <= FOLD_DISTANCE;) {
        Code *code = &codes[i];
        bool computes_mask =
            code->traits & CODE_PURE && code->instruction.dst == mask && code->widths[FIELD_DST] == width;
        /* On gfx90a and gfx942, the hazards of v_cmpx cost more than the move. */
        if (computes_mask && code_format(unit, code) == AMD_VOPC && !is_cdna(unit->processor) && !is_wanted_later) {
            code->instruction.opcode += V_CMPX_CLASS_F16 - V_CMP_CLASS_F16;
            code->traits = (code->traits & ~CODE_PURE) | CODE_WRITES_EXEC;
            set_field(code, FIELD_DST, AMD_EXEC, width);
            bool is_short = is_vgpr(code->instruction.src[1]) && !code->instruction.neg && !code->instruction.abs &&
                            !(code->traits & CODE_HAS_HALVES);
            code->instruction.form = is_short ? AMD_FORM_NATIVE : code->instruction.form;
            return true;
        }
        if (computes_mask && code_format(unit, code) <= AMD_SOP2 && !is_wanted_later) {
            code->instruction.dst = AMD_EXEC;
            return true;
        }
        is_wanted_later |= code_reads(code, mask, width);
        if (code_writes(code, mask, width) || code_depends_on_exec(unit, code) || code_reads(code, AMD_EXEC, width) ||
            code_writes(code, AMD_EXEC, width) || code->instruction.opcode == S_SWAPPC_B64)
            return false;
    }
    return false;
}

static void sweep(const Unit *unit, bool folds)
{
    const Scalars *live_in = find_live_scalars(unit);
    for (CodeBlock *block = unit->blocks.at; block < unit->blocks.at + unit->blocks.count; block++) {
        Scalars live = live_after_block(block, live_in);
        uint32_t kept = block->codes.count;
        for (uint32_t i = kept; i-- > 0;) {
            Code *code = &block->codes.at[i];
            if (is_dead(code, live) || (folds && is_exec_move(code) && fold_exec_move(unit, block->codes.at, i, live)))
                continue;
            live = live_before(unit, code, live);
            block->codes.at[--kept] = *code;
        }
        if (kept)
            block->codes = (CodeArray){block->codes.at + kept, block->codes.count - kept, block->codes.count - kept};
    }
}

static void bypass_empty_blocks(Unit *unit)
{
    CodeBlock *blocks = unit->blocks.at;
    for (uint32_t index = unit->blocks.count; index-- > 0;) {
        CodeBlock *block = &blocks[index];
        for (uint32_t *target = block->successors; target < block->successors + block->successor_count; target++) {
            for (uint32_t steps = 0; steps < LONGEST_BYPASS && !blocks[*target].codes.count; steps++)
                *target = blocks[*target].successors[0];
        }
        if (block->successor_count == 2 && block->successors[0] == block->successors[1]) {
            block->successor_count = 1;
            block->codes.count--;
        }
    }
}

/* By block; zero for one that nothing reaches. */
static uint32_t *count_predecessors(const Unit *unit)
{
    uint32_t *counts = arena_zeroed(unit->arena, uint32_t, unit->blocks.count);
    uint32_t *stack = arena_zeroed(unit->arena, uint32_t, unit->blocks.count);

    counts[0] = 1;
    for (uint32_t depth = 1; depth;) {
        const CodeBlock *block = &unit->blocks.at[stack[--depth]];
        for (uint32_t i = 0; i < block->successor_count; i++) {
            if (!counts[block->successors[i]]++)
                stack[depth++] = block->successors[i];
        }
    }
    return counts;
}

/* Joins straight runs of blocks, and numbers afresh those that are left. */
static void join_blocks(Unit *unit)
{
    CodeBlock *blocks = unit->blocks.at;
    uint32_t *counts = count_predecessors(unit), *number = arena_zeroed(unit->arena, uint32_t, unit->blocks.count),
             kept = 0;

    for (uint32_t index = 0; index < unit->blocks.count; index++) {
        CodeBlock *block = &blocks[index];
        while (counts[index] && block->successor_count == 1 && counts[block->successors[0]] == 1 &&
               block->successors[0] > index) {
            CodeBlock next = blocks[block->successors[0]];
            counts[block->successors[0]] = 0;
            for (uint32_t i = 0; i < next.codes.count; i++)
                array_push(unit->arena, &block->codes, next.codes.at[i]);
            next.codes = block->codes;
            *block = next;
        }
    }
    for (uint32_t index = 0; index < unit->blocks.count; index++) {
        if (counts[index])
            blocks[number[index] = kept++] = blocks[index];
    }
    unit->blocks.count = kept;
    for (uint32_t index = 0; index < kept; index++) {
        for (uint32_t i = 0; i < blocks[index].successor_count; i++)
            blocks[index].successors[i] = number[blocks[index].successors[i]];
    }
}

static void aim_branches(Unit *unit)
{
    for (uint32_t index = 0; index < unit->blocks.count; index++) {
        CodeBlock *block = &unit->blocks.at[index];
        uint32_t otherwise = block->successors[block->successor_count == 2];

        for (uint32_t i = 0; i < block->successor_count; i++)
            array_push(unit->arena, &unit->blocks.at[block->successors[i]].predecessors, index);
        if (block->successor_count == 2) {
            Code *branch = &array_last(&block->codes);
            branch->target = block->successors[0];
            if (branch->target == index + 1) {
                branch->instruction.opcode = (uint16_t)inverse_branch(branch->instruction.opcode);
                branch->target = otherwise;
                continue;
            }
        }
        if (block->successor_count && otherwise != index + 1) {
            Code jump = make_code(S_BRANCH);
            jump.target = otherwise;
            array_push(unit->arena, &block->codes, jump);
        }
    }
}

void tidy_code(Unit *unit)
{
    for (uint32_t round = 0; round < 2; round++) {
        sweep(unit, round == 1);
        bypass_empty_blocks(unit);
        join_blocks(unit);
    }
    aim_branches(unit);
}
