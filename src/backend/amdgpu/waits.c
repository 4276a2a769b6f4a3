/* Waits: the hardware counts accesses in flight, but leaves it to software to wait for a result.
 *
 * Needs:  `tidy_code`.
 * Method: for each counter and register, keep how many accesses ago its result was asked for. Where accesses
 *         finish in order, waiting until one fewer than that remain is enough; otherwise only zero is. Ages flow
 *         along edges, the youngest winning, until nothing changes. A wait also covers the next few instructions,
 *         and loads are awaited before a loop, not in it. A callee starts by waiting for everything, and returns
 *         with only stores in flight. A scalar load takes another path to memory than a store, so one of writable
 *         memory is awaited before this wave writes, or lets another wave go on to.
 * Cost:   a few passes, each linear. */
#include "backend/amdgpu/backend.h"

#include <string.h>

/* What has an age: registers, then the last access of each kind, the last through a generic address, and the last
 * scalar load of writable memory. */
enum {
    FIRST_VGPR_ENTRY = AMD_INTEGER_0,
    FIRST_KIND_ENTRY = FIRST_VGPR_ENTRY + MAX_FILE_REGISTERS,
    FLAT_ENTRY = FIRST_KIND_ENTRY + COUNTER_KINDS,
    WRITABLE_ENTRY,
    ENTRY_COUNT = 400,
};
_Static_assert(WRITABLE_ENTRY < ENTRY_COUNT, "every entry has an age");

enum { NO_WAIT = UINT8_MAX, OLDEST = 64, LOOKAHEAD = 12 };

/* By hardware counter. 1 is the latest access, and 0 none. */
typedef struct Ages {
    uint8_t of[COUNTER_KINDS][ENTRY_COUNT];
} Ages;

typedef struct Wait {
    uint8_t until[COUNTER_KINDS];
} Wait;

static const Wait no_wait = {{NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT}};

static Counter hardware_counter(const AmdProcessor *processor, Counter kind)
{
    if (kind == COUNTER_STORE && is_cdna(processor))
        return COUNTER_LOAD;
    return kind == COUNTER_SCALAR && !amd_supports(processor, AMD_FEATURE_SPLIT_WAITS) ? COUNTER_SHARED : kind;
}

static uint32_t largest_count(const AmdProcessor *processor, Counter counter)
{
    return counter == COUNTER_SHARED && is_cdna(processor) ? 15 : counter == COUNTER_SCALAR ? 31 : 63;
}

static uint32_t entry_of(uint32_t reg)
{
    return is_vgpr(reg) ? reg - AMD_VGPR0 + FIRST_VGPR_ENTRY : reg;
}

static void need_entry(const Unit *unit, const Ages *ages, uint32_t entry, Wait *wait)
{
    for (Counter counter = 0; counter < COUNTER_KINDS; counter++) {
        const uint8_t *age = ages->of[counter];
        if (!age[entry])
            continue;
        bool is_unordered = age[FIRST_KIND_ENTRY + COUNTER_SCALAR] || (age[FLAT_ENTRY] && is_cdna(unit->processor));
        uint32_t count = is_unordered ? 0 : min_u32(age[entry] - 1U, largest_count(unit->processor, counter) - 1);
        wait->until[counter] = (uint8_t)min_u32(wait->until[counter], count);
    }
}

static void need_operands(const Unit *unit, const Ages *ages, const Code *code, Wait *wait)
{
    for (uint32_t field = 0; field < FIELD_COUNT; field++) {
        uint32_t first = field_at(code, field);
        for (uint32_t i = 0; (is_vgpr(first) || is_sgpr(first)) && i < code->widths[field]; i++)
            need_entry(unit, ages, entry_of(first + i), wait);
    }
    if (code->traits & CODE_READS_VCC) {
        need_entry(unit, ages, AMD_VCC, wait);
        need_entry(unit, ages, AMD_VCC + 1, wait);
    }
}

static void need_all_results(const Unit *unit, const Ages *ages, Wait *wait)
{
    for (uint32_t entry = 0; entry < FIRST_KIND_ENTRY; entry++)
        need_entry(unit, ages, entry, wait);
}

static bool is_waiting(Wait wait)
{
    return memcmp(&wait, &no_wait, sizeof wait) != 0;
}

static void add_wait_codes(const Unit *unit, Wait wait, SourceLoc loc, CodeArray *out)
{
    static const AmdOpcode separate[] = {S_WAIT_LOADCNT, S_WAIT_STORECNT, S_WAIT_DSCNT, S_WAIT_KMCNT};
    uint32_t first = out->count;

    bool has_loads = wait.until[COUNTER_LOAD] != NO_WAIT, has_shared = wait.until[COUNTER_SHARED] != NO_WAIT;

    if (amd_supports(unit->processor, AMD_FEATURE_SPLIT_WAITS)) {
        Counter partner = has_loads ? COUNTER_LOAD : COUNTER_STORE;
        if (has_shared && wait.until[partner] != NO_WAIT) {
            array_push(unit->arena, out,
                       immediate_code(has_loads ? S_WAIT_LOADCNT_DSCNT : S_WAIT_STORECNT_DSCNT,
                                      wait.until[partner] << 8 | wait.until[COUNTER_SHARED]));
            wait.until[partner] = wait.until[COUNTER_SHARED] = NO_WAIT;
        }
        for (Counter counter = 0; counter < COUNTER_KINDS; counter++) {
            if (wait.until[counter] != NO_WAIT)
                array_push(unit->arena, out, immediate_code(separate[counter], wait.until[counter]));
        }
    } else {
        int32_t bits =
            amd_wait_immediate(unit->processor, (AmdWaitCounts){wait.until[COUNTER_LOAD], wait.until[COUNTER_SHARED]});
        if (has_loads || has_shared)
            array_push(unit->arena, out, immediate_code(S_WAITCNT, bits));
        if (wait.until[COUNTER_STORE] != NO_WAIT) {
            array_push(unit->arena, out, immediate_code(S_WAITCNT_VSCNT, wait.until[COUNTER_STORE]));
            set_field(&array_last(out), FIELD_SRC0, AMD_NULL, 1);
        }
    }
    for (uint32_t i = first; i < out->count; i++)
        out->at[i].loc = loc;
}

static void apply_wait(const Unit *unit, Ages *ages, Wait wait, SourceLoc loc, CodeArray *out)
{
    for (Counter counter = 0; counter < COUNTER_KINDS; counter++) {
        uint8_t *age = ages->of[counter], until = wait.until[counter];
        if (until == NO_WAIT)
            continue;
        for (uint32_t entry = 0; entry < ENTRY_COUNT; entry++)
            age[entry] = age[entry] > until ? 0 : age[entry];
    }
    if (out)
        add_wait_codes(unit, wait, loc, out);
}

static void mark_in_flight(const Unit *unit, Ages *ages, Counter kind)
{
    ages->of[hardware_counter(unit->processor, kind)][FIRST_KIND_ENTRY + kind] = 1;
}

static void issue(const Unit *unit, Ages *ages, const Code *code, Counter kind)
{
    uint8_t *age = ages->of[hardware_counter(unit->processor, kind)];
    for (uint32_t entry = 0; entry < ENTRY_COUNT; entry++)
        age[entry] += age[entry] && age[entry] < OLDEST;
    for (uint32_t field = 0; field < FIELD_COUNT; field++) {
        for (uint32_t i = 0; field_is_written(code, field) && i < code->widths[field]; i++)
            age[entry_of(field_at(code, field) + i)] = 1;
    }
    age[FIRST_KIND_ENTRY + kind] = 1;
    if (code_format(unit, code) == AMD_FLAT)
        age[FLAT_ENTRY] = 1;
    if (code->traits & CODE_READS_WRITABLE)
        age[WRITABLE_ENTRY] = 1;
}

static void note_effects(const Unit *unit, Ages *ages, const Code *code)
{
    AmdOpcode opcode = code->instruction.opcode;
    AmdFormat format = code_format(unit, code);

    if (format == AMD_SMEM || opcode == S_SENDMSG_RTN_B32 || opcode == S_SENDMSG_RTN_B64)
        issue(unit, ages, code, COUNTER_SCALAR);
    if (format == AMD_DS || format == AMD_FLAT)
        issue(unit, ages, code, COUNTER_SHARED);
    /* gfx1200 counts ray tests apart, and selection has waited for them. */
    if (is_vector_memory_format(format) &&
        !(format == AMD_MIMG && amd_supports(unit->processor, AMD_FEATURE_SPLIT_WAITS))) {
        if (code->widths[FIELD_DST] || code->widths[FIELD_SRC0 + 1])
            issue(unit, ages, code, code->widths[FIELD_DST] ? COUNTER_LOAD : COUNTER_STORE);
        else if (opcode == BUFFER_WBL2 || opcode == GLOBAL_WB)
            mark_in_flight(unit, ages, COUNTER_STORE);
    }
    if (opcode == S_SWAPPC_B64) {
        *ages = (Ages){0};
        mark_in_flight(unit, ages, COUNTER_STORE);
    }
}

/* Whether global memory may change because of this instruction: by its own write, or by a wave that it releases. */
static bool may_lead_to_write(const Unit *unit, const Code *code)
{
    AmdFormat format = code_format(unit, code);
    AmdOpcode opcode = code->instruction.opcode;
    bool writes_global =
        (format == AMD_GLOBAL || format == AMD_FLAT || format == AMD_MUBUF) && code->widths[FIELD_SRC0 + 1];
    bool is_fence = code->traits & CODE_ONLY_WAITS;
    return writes_global || is_fence || opcode == S_BARRIER || opcode == S_BARRIER_SIGNAL;
}

static Wait wait_before(const Unit *unit, const Ages *ages, const Code *code, const Code *end)
{
    Wait wait = no_wait, extended;

    need_operands(unit, ages, code, &wait);
    bool drains_all = code->instruction.opcode == S_BARRIER && amd_suffers(unit->processor, AMD_ERRATUM_BUSY_BARRIER);
    for (Counter kind = 0; (code->drains || drains_all) && kind < COUNTER_KINDS; kind++) {
        if (drains_all || code->drains >> kind & 1)
            need_entry(unit, ages, FIRST_KIND_ENTRY + kind, &wait);
    }
    if (may_lead_to_write(unit, code))
        need_entry(unit, ages, WRITABLE_ENTRY, &wait);
    if (code->instruction.opcode == S_SETPC_B64) {
        need_all_results(unit, ages, &wait);
        need_entry(unit, ages, FIRST_KIND_ENTRY + COUNTER_SHARED, &wait);
    }
    if (!is_waiting(wait))
        return wait;

    extended = wait;
    for (const Code *next = code + 1; next < end && next - code <= LOOKAHEAD; next++) {
        need_operands(unit, ages, next, &extended);
        if (next->widths[FIELD_DST] && (code_format(unit, next) >= AMD_DS || code_format(unit, next) == AMD_SMEM))
            break;
    }
    for (Counter counter = 0; counter < COUNTER_KINDS; counter++)
        wait.until[counter] = wait.until[counter] != NO_WAIT ? extended.until[counter] : NO_WAIT;
    return wait;
}

static bool enters_loop(const Unit *unit, uint32_t index)
{
    const CodeBlock *block = &unit->blocks.at[index];
    for (uint32_t i = 0; i < block->successor_count; i++) {
        uint32_t target = block->successors[i];
        if (target > index && array_last(&unit->blocks.at[target].predecessors) >= target)
            return true;
    }
    return false;
}

static void run_block(const Unit *unit, uint32_t index, Ages *ages, CodeArray *out)
{
    const CodeBlock *block = &unit->blocks.at[index];
    const Code *code = block->codes.at, *end = code + block->codes.count;
    bool precedes_loop = enters_loop(unit, index);

    if (index == 0 && !unit->is_kernel) {
        apply_wait(unit, ages,
                   (Wait){{0, NO_WAIT, 0, amd_supports(unit->processor, AMD_FEATURE_SPLIT_WAITS) ? 0 : NO_WAIT}}, 0,
                   out);
        mark_in_flight(unit, ages, COUNTER_STORE);
    }
    for (;; code++) {
        Wait wait = code < end ? wait_before(unit, ages, code, end) : no_wait;
        if (precedes_loop && (code == end || code->target))
            need_all_results(unit, ages, &wait);
        if (is_waiting(wait))
            apply_wait(unit, ages, wait, code < end ? code->loc : 0, out);
        if (code == end)
            return;
        note_effects(unit, ages, code);
        if (out && !(code->traits & CODE_ONLY_WAITS))
            array_push(unit->arena, out, *code);
    }
}

static bool merge_ages(Ages *into, const Ages *from)
{
    uint8_t changes = 0;
    for (Counter counter = 0; counter < COUNTER_KINDS; counter++) {
        for (uint32_t entry = 0; entry < ENTRY_COUNT; entry++) {
            /* Less one, "none" is the largest. */
            uint8_t old = into->of[counter][entry] - 1, other = from->of[counter][entry] - 1;
            changes |= other < old;
            into->of[counter][entry] = (other < old ? other : old) + 1;
        }
    }
    return changes;
}

void insert_waits(Unit *unit)
{
    Ages *at_entry = arena_zeroed(unit->arena, Ages, unit->blocks.count), ages;
    bool *is_settled = arena_zeroed(unit->arena, bool, unit->blocks.count);

    for (uint32_t index = 0, again; index < unit->blocks.count; index = again) {
        const CodeBlock *block = &unit->blocks.at[index];
        again = index + 1;
        if (is_settled[index] || !block->successor_count)
            continue;
        is_settled[index] = true;
        ages = at_entry[index];
        run_block(unit, index, &ages, NULL);
        for (uint32_t i = 0; i < block->successor_count; i++) {
            if (merge_ages(&at_entry[block->successors[i]], &ages)) {
                is_settled[block->successors[i]] = false;
                again = min_u32(again, block->successors[i]);
            }
        }
    }
    for (uint32_t index = 0; index < unit->blocks.count; index++) {
        CodeArray out = {0};
        array_reserve(unit->arena, &out, unit->blocks.at[index].codes.count + 4);
        run_block(unit, index, &at_entry[index], &out);
        unit->blocks.at[index].codes = out;
    }
}
