/* Reductions on a GPU, in three steps: by shuffles in each wave, through shared memory between waves, and through
 * global memory between teams. The tree of combinations depends only on the shape of the launch, so every run gives the
 * same bits. Values travel as raw bits, a word at a time. */
#include "omp/gpu.h"
#include "omp/schedule.h"

typedef uint32_t __attribute__((may_alias)) Half;
typedef uint64_t __attribute__((may_alias)) Word;

enum { MOST_WAVES = MAX_TEAM_THREADS / 32 };

static SHARED uint64_t wave_results[MOST_WAVES];
static SHARED uint32_t team_is_last;
static uint32_t finished_teams;

typedef struct Item {
    Combiner *combine;
    char *mine, *other;
    size_t size, align;
} Item;

/* Those who take part. In a serial kernel the teams of a block work together as its threads would. */
typedef struct Group {
    uint32_t index, count;
    enum { MEETS_AS_TEAM, MEETS_AS_BLOCK, IS_ALONE } kind;
} Group;

INLINE Group find_group(int among)
{
    if (among == AMONG_FIRST_THREADS)
        return (Group){0, 1, IS_ALONE};
    if (among == HEDDLE_AMONG_TEAMS && OPERATION(mode)() == KERNEL_SERIAL)
        return (Group){thread_index(), block_size(), MEETS_AS_BLOCK};
    return (Group){OPERATION(thread)(), OPERATION(threads)(), MEETS_AS_TEAM};
}

INLINE void meet(Group group)
{
    if (group.kind == MEETS_AS_BLOCK)
        __builtin_heddle_sync_threads();
    else if (group.kind == MEETS_AS_TEAM)
        OPERATION(barrier)();
}

/* ---- Words of a value. The last may be short, and nothing past the value is touched. ---- */

INLINE uint64_t get_word(const char *value, size_t offset, size_t size, size_t align)
{
    const char *at = value + offset;
    if (align >= 8)
        return *(const Word *)at;
    if (align >= 4)
        return size - offset > 4 ? (uint64_t)((const Half *)at)[1] << 32 | *(const Half *)at : *(const Half *)at;
    uint64_t word = 0;
    for (size_t i = 0; i < 8 && i < size - offset; i++)
        word |= (uint64_t)(uint8_t)at[i] << 8 * i;
    return word;
}

INLINE void put_word(char *value, size_t offset, size_t size, size_t align, uint64_t word)
{
    char *at = value + offset;
    if (align >= 8) {
        *(Word *)at = word;
    } else if (align >= 4) {
        *(Half *)at = (uint32_t)word;
        if (size - offset > 4)
            ((Half *)at)[1] = (uint32_t)(word >> 32);
    } else {
        for (size_t i = 0; i < 8 && i < size - offset; i++)
            at[i] = (char)(word >> 8 * i);
    }
}

INLINE void copy_value(char *to, const char *from, size_t size, size_t align)
{
    if (size <= 8) {
        put_word(to, 0, size, align, get_word(from, 0, size, align));
        return;
    }
    for (size_t offset = 0; offset < size; offset += 8)
        put_word(to, offset, size, align, get_word(from, offset, size, align));
}

INLINE void shuffle_word(const Item *item, size_t offset, uint64_t lanes, uint32_t source)
{
    uint64_t word = get_word(item->mine, offset, item->size, item->align);
    uint64_t moved = __builtin_heddle_shuffle(lanes, source, (uint32_t)word);
    if (item->size - offset > 4)
        moved |= (uint64_t)__builtin_heddle_shuffle(lanes, source, (uint32_t)(word >> 32)) << 32;
    put_word(item->other, offset, item->size, item->align, moved);
}

/* The `lanes` call this. The first `live` of them have a value, and the first ends up with the result. */
INLINE void fold_wave(const Item *item, uint64_t lanes, uint32_t lane, uint32_t live)
{
#pragma nounroll
    for (uint32_t distance = wave_size() / 2; distance; distance /= 2) {
        bool has_partner = (lane < distance) & (lane + distance < live);
        uint32_t source = has_partner ? lane + distance : lane;
        shuffle_word(item, 0, lanes, source);
        for (size_t offset = 8; item->size > 8 && offset < item->size; offset += 8)
            shuffle_word(item, offset, lanes, source);
        if (has_partner)
            item->combine(item->mine, item->other);
    }
}

/* Then a shuffle can name all lanes, for which NVIDIA's assembler needs no slower way for a warp that has diverged. */
INLINE bool has_whole_waves(Group group)
{
    if (group.kind != MEETS_AS_TEAM)
        return group.kind == MEETS_AS_BLOCK;
    return OPERATION(mode)() == KERNEL_PLAIN && !OPERATION(may_nest)();
}

/* A word of each wave's result goes to a lane of the first wave. The other lanes there are done with their own. */
INLINE void gather_word(const Item *item, size_t offset, Group group, uint32_t live, uint32_t waves)
{
    if (group.index % wave_size() == 0 && group.index < live)
        wave_results[group.index / wave_size()] = get_word(item->mine, offset, item->size, item->align);
    meet(group);
    if (group.index < waves)
        put_word(item->mine, offset, item->size, item->align, wave_results[group.index]);
    meet(group);
}

/* The whole group calls this. Its first `live` members have a value, and the first ends up with the result. */
INLINE void fold_group(const Item *item, Group group, uint32_t live)
{
    for (;;) {
        uint32_t lane = group.index % wave_size(), first = group.index - lane;
        uint32_t in_wave = least(live > first ? live - first : 0, wave_size());
        if (has_whole_waves(group))
            fold_wave(item, UINT64_MAX >> (64 - wave_size()), lane, in_wave);
        else if (group.index < live && live > 1)
            fold_wave(item, UINT64_MAX >> (64 - in_wave), lane, in_wave);
        if (live <= wave_size())
            return;
        uint32_t waves = (live + wave_size() - 1) / wave_size();
        gather_word(item, 0, group, live, waves);
        for (size_t offset = 8; item->size > 8 && offset < item->size; offset += 8)
            gather_word(item, offset, group, live, waves);
        live = waves;
    }
}

/* An item's results lie together, by element and then by team. */
INLINE char *team_result(size_t offset, size_t size, size_t element, uint32_t block)
{
    size_t blocks = __builtin_heddle_grid_size(0);
    return (char *)__heddle_environment.team_results + offset * blocks + (element * blocks + block) * size;
}

INLINE void fold_element_in_team(const Item *item, size_t element, size_t offset, int among)
{
    Group group = find_group(among);
    fold_group(item, group, group.count);
    if (among == HEDDLE_AMONG_TEAMS && group.index == 0)
        copy_value(team_result(offset, item->size, element, __builtin_heddle_block_id(0)), item->mine, item->size,
                   item->align);
}

INLINED void OPERATION(fold_in_team)(Combiner *combine, char *mine, char *other, size_t size, size_t align,
                                     size_t count, size_t offset, int among)
{
    if (count == 1) {
        fold_element_in_team(&(Item){combine, mine, other, size, align}, 0, offset, among);
        return;
    }
    for (size_t element = 0; element < count; element++)
        fold_element_in_team(&(Item){combine, mine + element * size, other, size, align}, element, offset, among);
}

/* No team waits for another: the one that finishes last does the rest. */
INLINE bool is_last(Group group)
{
    if (group.index == 0) {
        uint32_t earlier = __scoped_atomic_fetch_add(&finished_teams, 1, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_DEVICE);
        team_is_last = earlier == __builtin_heddle_grid_size(0) - 1;
        if (team_is_last)
            __scoped_atomic_store_n(&finished_teams, 0, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    }
    meet(group);
    if (!team_is_last)
        return false;
    __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
    return true;
}

INLINED int OPERATION(is_last_team)(void)
{
    return is_last(find_group(HEDDLE_AMONG_TEAMS));
}

/* Shares the teams' results out among the group. Gives how many members have got a value. */
INLINE uint32_t take_team_results(const Item *item, size_t element, size_t offset, Group group)
{
    uint32_t blocks = __builtin_heddle_grid_size(0);
    if (group.index < blocks)
        copy_value(item->mine, team_result(offset, item->size, element, group.index), item->size, item->align);
#pragma nounroll
    for (uint32_t block = group.index + group.count; block < blocks; block += group.count) {
        copy_value(item->other, team_result(offset, item->size, element, block), item->size, item->align);
        item->combine(item->mine, item->other);
    }
    return blocks < group.count ? blocks : group.count;
}

INLINE void fold_element_of_teams(const Item *item, size_t element, size_t offset)
{
    Group group = find_group(HEDDLE_AMONG_TEAMS);
    fold_group(item, group, take_team_results(item, element, offset, group));
}

INLINED void OPERATION(fold_teams)(Combiner *combine, char *mine, char *other, size_t size, size_t align, size_t count,
                                   size_t offset, int among)
{
    if (count == 1) {
        fold_element_of_teams(&(Item){combine, mine, other, size, align}, 0, offset);
        return;
    }
    for (size_t element = 0; element < count; element++)
        fold_element_of_teams(&(Item){combine, mine + element * size, other, size, align}, element, offset);
}

/* Says whether this team is the last to do so. */
INLINE bool hand_on_record(const Item *item, Group group)
{
    if (group.index == 0)
        copy_value(team_result(0, item->size, 0, __builtin_heddle_block_id(0)), item->mine, item->size, item->align);
    return is_last(group);
}

INLINE bool fold_record_without_loop(const Item *item, Group group, int among)
{
    fold_group(item, group, group.count);
    if (among == HEDDLE_AMONG_THREADS)
        return true;
    if (!hand_on_record(item, group))
        return false;
    fold_group(item, group, take_team_results(item, 0, 0, group));
    return true;
}

/* The last team goes round twice, so that the kernel holds the folding code only once. The CPU would take that loop
 * for a wait. */
INLINED int OPERATION(fold_record)(Combiner *combine, char *mine, char *other, size_t size, size_t align, int among)
{
    const Item item = {combine, mine, other, size, align};
    Group group = find_group(among);
    if (is_cpu())
        return fold_record_without_loop(&item, group, among);
    uint32_t live = group.count;
#pragma nounroll
    for (bool is_total = among == HEDDLE_AMONG_THREADS;; is_total = true) {
        fold_group(&item, group, live);
        if (is_total)
            return true;
        if (!hand_on_record(&item, group))
            return false;
        live = take_team_results(&item, 0, 0, group);
    }
}

INLINED int OPERATION(enter_reduction)(int among)
{
    return find_group(among).index == 0;
}

INLINED void OPERATION(leave_reduction)(void)
{
}

/* ---- Tables of integer sums. One that does not fit in shared memory is summed in place. ---- */

enum { TABLE_BYTES = 16 << 10 };

static SHARED _Alignas(HEDDLE_REDUCTION_ALIGNMENT) char tables[TABLE_BYTES];

INLINED void *OPERATION(open_table)(void *original, size_t offset, size_t size, size_t element_size)
{
    if (offset + size > TABLE_BYTES)
        return original;
    Half *table = (Half *)&tables[offset];
#pragma nounroll
    for (uint32_t i = OPERATION(thread)(); i < (uint32_t)size / sizeof *table; i += OPERATION(threads)())
        table[i] = 0;
    OPERATION(barrier)();
    return table;
}

INLINED void OPERATION(close_table)(void *original, size_t offset, size_t size, size_t element_size)
{
    if (offset + size > TABLE_BYTES)
        return;
    OPERATION(barrier)();
#pragma nounroll
    for (uint32_t i = OPERATION(thread)(); i < (uint32_t)(size / element_size); i += OPERATION(threads)()) {
        uint64_t sum = get_word((char *)&tables[offset] + i * element_size, 0, element_size, element_size);
        if (sum && element_size == sizeof(Word))
            __scoped_atomic_fetch_add((Word *)original + i, sum, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
        else if (sum)
            __scoped_atomic_fetch_add((Half *)original + i, (uint32_t)sum, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
    }
}
