/* The tables of OpenMP's operations and routines. */
#include "parallel/omp/operations.h"

#include "abi/omp.h"
#include "base/bits.h"
#include "base/text.h"

#include <string.h>

typedef struct Row {
    const char *name;
    OmpTraits traits;
} Row;

static const Row operations[] = {
    {"fork_teams", {.fork = FORK_TEAMS}},
    {"fork_teams_as_threads", {.fork = FORK_TEAMS}},
    {"fork_league", {.fork = FORK_LEAGUE}},
    {"fork_league_as_threads", {.fork = FORK_LEAGUE}},
    {"fork_threads", {.fork = FORK_THREADS}},
    {"fork_alone", {.fork = FORK_THREADS}},
    {"fork_workers", {.fork = FORK_THREADS}},
    {"fork_either_way", {.fork = FORK_THREADS}},
    {"task", {.starts_task = true, .binds = true, .needs_libgomp = true}},
    {"cancel", {.needs_libgomp = true}},
    {"team", {.asks_of_teams = true}},
    {"teams", {.asks_of_teams = true}},
    {"thread", {.binds = true}},
    {"threads", {.binds = true}},
    {"single", {.binds = true}},
    {"barrier", {.binds = true}},
    {"cancellable_barrier", {.binds = true}},
    {"wait_for_tasks", {.binds = true}},
    {"architecture", {.needs_no_team = true}},
    {"divide", {.needs_no_team = true}},
    {"spread_begin", {.needs_no_team = true}},
    {"spread_size", {.needs_no_team = true}},
    {"spread_stride", {.needs_no_team = true}},
    {"fold_in_team", {.needs_no_team = true}},
    {"fold_record", {.needs_no_team = true}},
};

static const Row routines[] = {
    {"omp_is_initial_device", {.is_same_for_all = true, .is_own_on_host = true}},
    {"omp_init_lock_with_hint", {.is_same_for_all = true, .is_own_on_host = true}},
    {"omp_init_nest_lock_with_hint", {.is_same_for_all = true, .is_own_on_host = true}},
    {"omp_get_wtime", {.is_same_for_all = true, .reads_clock = true}},
    {"omp_get_thread_num", {.asks_of_threads = true, .needs_only_place = true}},
    {"omp_get_num_threads", {.asks_of_threads = true, .needs_only_place = true}},
    {"omp_get_team_num", {.asks_of_league = true, .needs_only_place = true}},
    {"omp_get_num_teams", {.asks_of_league = true, .needs_only_place = true}},
    {"omp_get_thread_limit", {.needs_only_place = true}},
    {"omp_get_max_threads", {.needs_only_place = true}},
    {"omp_get_level", {.needs_only_place = true}},
    {"omp_in_parallel", {.needs_only_place = true}},
    {"omp_init_lock", {.is_same_for_all = true}},
    {"omp_destroy_lock", {.is_same_for_all = true}},
    {"omp_set_lock", {.is_same_for_all = true}},
    {"omp_unset_lock", {.is_same_for_all = true}},
    {"omp_test_lock", {.is_same_for_all = true}},
    {"omp_init_nest_lock", {.is_same_for_all = true}},
    {"omp_destroy_nest_lock", {.is_same_for_all = true}},
    {"omp_set_nest_lock", {.is_same_for_all = true}},
    {"omp_unset_nest_lock", {.is_same_for_all = true}},
    {"omp_test_nest_lock", {.is_same_for_all = true}},
    {"omp_get_num_devices", {.knows_devices = true}},
    {"omp_get_initial_device", {.knows_devices = true}},
    {"omp_get_device_num", {.knows_devices = true}},
    {"omp_get_mapped_ptr", {.knows_devices = true}},
    {"omp_pause_resource", {.knows_devices = true}},
    {"omp_target_alloc", {.knows_devices = true}},
    {"omp_target_free", {.knows_devices = true}},
    {"omp_target_is_present", {.knows_devices = true}},
    {"omp_target_is_accessible", {.knows_devices = true}},
    {"omp_target_memcpy", {.knows_devices = true}},
    {"omp_target_memcpy_async", {.knows_devices = true}},
    {"omp_target_memcpy_rect", {.knows_devices = true}},
    {"omp_target_memcpy_rect_async", {.knows_devices = true}},
    {"omp_target_associate_ptr", {.knows_devices = true}},
    {"omp_target_disassociate_ptr", {.knows_devices = true}},
    {"omp_get_num_interop_properties", {.knows_devices = true}},
    {"omp_get_interop_int", {.knows_devices = true}},
    {"omp_get_interop_ptr", {.knows_devices = true}},
    {"omp_get_interop_str", {.knows_devices = true}},
    {"omp_get_interop_name", {.knows_devices = true}},
    {"omp_get_interop_type_desc", {.knows_devices = true}},
    {"omp_get_interop_rc_desc", {.knows_devices = true}},
};

const char *omp_operation_of(const Global *global)
{
    size_t length = strlen(OMP_OPERATION_PREFIX);
    return strncmp(global->name->text, OMP_OPERATION_PREFIX, length) == 0 ? global->name->text + length : NULL;
}

bool omp_is_routine(const Global *global)
{
    return starts_with(global->name->text, "omp_");
}

static OmpTraits look_up(const Row *rows, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(rows[i].name, name) == 0)
            return rows[i].traits;
    }
    return (OmpTraits){0};
}

OmpTraits omp_traits_of(const Global *global)
{
    const char *operation = omp_operation_of(global);
    if (operation)
        return look_up(operations, COUNT_OF(operations), operation);
    return omp_is_routine(global) ? look_up(routines, COUNT_OF(routines), global->name->text) : (OmpTraits){0};
}

OmpTraits omp_traits_of_call(const Function *fn, Value value)
{
    const Global *callee = op_of(fn, value) == OP_CALL ? direct_callee(fn, value) : NULL;
    return callee ? omp_traits_of(callee) : (OmpTraits){0};
}
