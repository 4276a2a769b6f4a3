/* Stops a wave that touches the destination of a load before it has waited for the load.
 *
 * Method: each memory instruction draws a ticket from its queue. A wait marks as arrived the tickets that
 *         its count guarantees, and no more, so the check holds for any timing of real memory. A scalar load
 *         may read memory as late as its wait, so its result is spoilt if that memory has changed by then. */
#include "runtime/sim/amd/wave.h"

#include <string.h>

static bool is_pending(Waits *waits, PendingLoad *load, Queue ignored)
{
    bool in_ignored_queue = false;
    for (Queue queue = 0; queue < QUEUE_COUNT; queue++) {
        if (load->tickets[queue] > waits->arrived[queue]) {
            if (queue != ignored)
                return true;
            in_ignored_queue = true;
        }
    }
    if (!in_ignored_queue)
        *load = (PendingLoad){0};
    return false;
}

static void check_run(AmdWave *wave, const AmdStep *step, RegisterRun run, Queue ignored, const char *verb)
{
    for (uint32_t code = run.first; code < run.first + run.count; code++) {
        PendingLoad *load = &wave->waits.registers[code];
        if (!(load->halves & run.halves) || !is_pending(&wave->waits, load, ignored))
            continue;
        machine_fault(wave->machine, active_lanes(wave),
                      "missing wait: '%s' %s %c%u, which '%s' may not have loaded yet", amd_step_text(wave, step), verb,
                      code >= AMD_AGPR0   ? 'a'
                      : code >= AMD_VGPR0 ? 'v'
                                          : 's',
                      code & 255, amd_step_text(wave, load->step));
    }
}

static unsigned __int128 scalar_set(RegisterRun run)
{
    return run.first < SCALAR_CODES ? (unsigned __int128)low_bits_mask(run.count) << run.first : 0;
}

static uint32_t first_scalar(unsigned __int128 set)
{
    return (uint64_t)set ? trailing_zeros((uint64_t)set) : 64 + trailing_zeros((uint64_t)(set >> 64));
}

/* Only a use is a mistake, since compilers load more words than they need. */
static void check_overtaken_loads(AmdWave *wave, const AmdStep *step)
{
    Waits *waits = &wave->waits;
    for (uint32_t i = 0; i < step->read_count; i++) {
        unsigned __int128 spoilt = waits->overtaken_scalars & scalar_set(step->reads[i]);
        if (spoilt)
            machine_fault(wave->machine, active_lanes(wave),
                          "missing wait: '%s' reads s%u, whose memory was overwritten before the wait for '%s'",
                          amd_step_text(wave, step), first_scalar(spoilt),
                          amd_step_text(wave, waits->origins[first_scalar(spoilt)].step));
    }
    for (uint32_t i = 0; i < step->write_count; i++)
        waits->overtaken_scalars &= ~scalar_set(step->writes[i]);
}

void amd_record_scalar_load(AmdWave *wave, const AmdStep *step, uint32_t code, const uint8_t *data)
{
    if (code >= SCALAR_CODES || code == AMD_NULL)
        return;
    wave->waits.origins[code] = (ScalarOrigin){step, data};
    wave->waits.loading_scalars |= (unsigned __int128)1 << code;
}

static void find_overtaken_loads(AmdWave *wave)
{
    Waits *waits = &wave->waits;
    for (; waits->loading_scalars; waits->loading_scalars &= waits->loading_scalars - 1) {
        uint32_t code = first_scalar(waits->loading_scalars);
        const ScalarOrigin *origin = &waits->origins[code];
        if (memcmp(origin->data, &wave->scalars[code], origin->step->access.size) != 0)
            waits->overtaken_scalars |= (unsigned __int128)1 << code;
    }
}

void amd_check_waits(AmdWave *wave, const AmdStep *step)
{
    if (wave->waits.overtaken_scalars)
        check_overtaken_loads(wave, step);
    if (!wave->waits.is_loading)
        return;
    /* A load may follow another of its queue into a register, where they write in order. */
    Queue own = step->format == AMD_DS                                                               ? QUEUE_LDS
                : step->format > AMD_FLAT && !amd_supports(wave->processor, AMD_FEATURE_SPLIT_WAITS) ? QUEUE_VECTOR
                                                                                                     : QUEUE_COUNT;
    for (uint32_t i = 0; i < step->read_count; i++)
        check_run(wave, step, step->reads[i], QUEUE_COUNT, "reads");
    for (uint32_t i = 0; i < step->write_count; i++)
        check_run(wave, step, step->writes[i], own, "overwrites");
}

/* A bit for each queue that counts the instruction. Only gfx9 counts stores among the loads. */
static uint32_t queues_of(const AmdWave *wave, const AmdStep *step)
{
    bool is_gfx9 = is_cdna(wave->processor);
    uint32_t vector = is_gfx9 || step->write_count || step->instruction.opcode == GLOBAL_INV ? 1 << QUEUE_VECTOR : 0;
    if (step->format == AMD_FLAT)
        return is_gfx9 ? 1 << QUEUE_FLAT_VECTOR | 1 << QUEUE_FLAT_LDS : vector | 1 << QUEUE_LDS;
    return step->format <= AMD_SMEM ? 1 << QUEUE_SCALAR : step->format == AMD_DS ? 1 << QUEUE_LDS : vector;
}

void amd_record_issue(AmdWave *wave, const AmdStep *step)
{
    Waits *waits = &wave->waits;
    uint32_t queues = queues_of(wave, step);
    for_each_lane (queues, queue)
        waits->issued[queue]++;
    waits->is_loading |= step->write_count != 0;
    for (uint32_t i = 0; step->write_count && i < step->writes[0].count; i++) {
        PendingLoad *load = &waits->registers[step->writes[0].first + i];
        load->step = step;
        load->halves |= step->writes[0].halves;
        for_each_lane (queues, queue)
            load->tickets[queue] = waits->issued[queue];
    }
}

static void wait_for(Waits *waits, Queue queue, uint64_t allowed)
{
    if (waits->issued[queue] - waits->arrived[queue] > allowed && (queue < QUEUE_SCALAR || !allowed))
        waits->arrived[queue] = waits->issued[queue] - allowed;
}

void amd_wait(AmdWave *wave, const AmdStep *step)
{
    Waits *waits = &wave->waits;
    uint32_t immediate = (uint16_t)step->instruction.offset;
    AmdWaitCounts counts = amd_wait_counts(wave->processor, step->instruction.offset);
    switch (step->instruction.opcode) {
    case S_WAITCNT:
        for (Queue queue = 0; queue < QUEUE_COUNT; queue++)
            wait_for(waits, queue, queue == QUEUE_VECTOR || queue == QUEUE_FLAT_VECTOR ? counts.vm : counts.lgkm);
        break;
    case S_WAIT_LOADCNT: wait_for(waits, QUEUE_VECTOR, immediate); break;
    case S_WAIT_KMCNT: wait_for(waits, QUEUE_SCALAR, immediate); break;
    case S_WAIT_LOADCNT_DSCNT:
        wait_for(waits, QUEUE_VECTOR, immediate >> 8 & 63);
        wait_for(waits, QUEUE_LDS, immediate & 63);
        break;
    case S_WAIT_DSCNT:
    case S_WAIT_STORECNT_DSCNT: wait_for(waits, QUEUE_LDS, immediate & 63); break;
    default: break;
    }
    if (waits->arrived[QUEUE_SCALAR] == waits->issued[QUEUE_SCALAR])
        find_overtaken_loads(wave);
    waits->is_loading &= memcmp(waits->issued, waits->arrived, sizeof waits->issued) != 0;
}
