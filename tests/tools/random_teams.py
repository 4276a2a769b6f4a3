"""Prints a seeded random OpenMP program whose teams are written like a GPU's blocks.

Usage: random_teams.py SEED [REGIONS]

They count on getting the teams and threads that they ask for. Their statements are those of random_offload.py.
"""

from dataclasses import replace

from random_offload import (
    Object,
    Reduction,
    Scope,
    Type,
    as_type,
    as_word,
    count_atomically,
    inputs,
    print_program,
    store_record,
)

# Without OpenMP, each phase between two barriers is a loop over the threads.
BLOCK_MACROS = """#ifdef _OPENMP
#include <omp.h>
#define EACH_TEAM const int t = omp_get_team_num();
#define EACH_THREAD
#define NAME_THREAD const int j = omp_get_thread_num();
#define OWN(name) name
#define FOR_EACH(name) name
#else
#define EACH_TEAM for (int t = 0; t < teams; t++)
#define EACH_THREAD for (int j = 0; j < threads; j++)
#define NAME_THREAD
#define OWN(name) name[j]
#define FOR_EACH(name) name[ROOM]
#endif"""


def block_phase(thread, tiles):
    """Each thread writes its element of one array of the team's, and may read all of the others."""
    written, *others = thread.rng.sample(tiles, len(tiles))
    scope = thread.inner()
    scope.objects += [replace(each, is_writable=False) for each in others]
    scope.objects.append(Object(f"{written.text}[j]", written.type.element))
    read = as_word(*scope.part(Object(others[0].text, others[0].type), 1))
    store = f"{written.text}[j] = {as_type(f'({read} + {scope.value()})', written.type.element)};"
    return f"EACH_THREAD {{\n{scope.nested(2)}\n{store}\n}}\n#pragma omp barrier"


def block_phases(thread, tiles, uniform, depth):
    """Loops and branches around barriers depend only on what the whole team agrees on."""
    rng, lines = thread.rng, []
    for _ in range(rng.randint(1, 2)):
        kind, counter = rng.random() * depth, thread.program.fresh("k")
        if kind < 0.6:
            lines.append(block_phase(thread, tiles))
        elif rng.random() < 0.6:
            inside = block_phases(thread.inner([f"(uint32_t){counter}"]), tiles, uniform, depth - 1)
            lines.append(f"for (int {counter} = {uniform.value(1)} % 4; {counter}; {counter}--) {{\n{inside}\n}}")
        else:
            lines.append(f"if {uniform.condition()} {{\n{block_phases(thread, tiles, uniform, depth - 1)}\n}}")
    return "\n".join(lines)


def block_parallel(team, tiles, clause):
    """The threads fill the team's arrays, and keep objects of their own from one barrier to the next."""
    rng, program = team.rng, team.program
    uniform = team.shared([], [])
    uniform.objects = [each for each in uniform.objects if not any(each.text == tile.text for tile in tiles)]
    reductions = [Reduction(program, False) for _ in range(rng.choice([0, 0, 1]))]
    effects = [store_record(program, "t * threads + j"), count_atomically("counts"), *(each.update for each in reductions)]
    thread = uniform.shared(["(uint32_t)j"] * 3, effects)
    kinds = [rng.choice([program.scalar(), program.scalar(), program.array()]) for _ in range(rng.randint(1, 3))]
    owns = {program.fresh("own"): kind for kind in kinds}
    starts = [f"{text} = {as_type(thread.value(1), leaf)};" for name, kind in owns.items() for text, leaf in kind.leaves(f"OWN({name})")]
    starts += [f"{each.text}[j] = {as_type(thread.value(1), each.type.element)};" for each in tiles]
    thread.objects += [Object(f"OWN({name})", kind) for name, kind in owns.items()]
    lines = [
        *(each.declaration for each in reductions), f"#pragma omp parallel {clause} {' '.join(each.clause for each in reductions)}",
        "{ NAME_THREAD", *(f"{kind.declare(f'FOR_EACH({name})')};" for name, kind in owns.items()),
        "EACH_THREAD {", *starts, "}", "#pragma omp barrier", block_phases(thread, tiles, uniform, 2),
        f"EACH_THREAD out[t * threads + j] += {thread.digest()};", "}",
    ]  # fmt: skip
    team.objects += [*(each.object for each in reductions), *(each for each in tiles if each not in team.objects)]
    return "\n".join(lines)


def block_region(program):
    """Teams whose threads go by their numbers and meet at barriers, with serial code between their parallel regions."""
    rng = program.rng
    threads = rng.choice([3, 8, 16, 20, 32, 32, 33, 50, 64, 64])
    limit, clause = rng.choice([("thread_limit(threads)", "")] * 3 + [("", "num_threads(threads)"), ("thread_limit(70)", "num_threads(threads)")])
    reduction = Reduction(program, False)
    team = Scope(program, inputs(program), ["u", "(uint32_t)t"], [count_atomically("counts")])
    if rng.random() < 0.3:
        team.effects.append(reduction.update)
        limit += f" {reduction.clause}"
    tiles = [Object(program.fresh("tile"), Type(element=program.scalar(), length=threads)) for _ in range(rng.randint(2, 3))]
    size = rng.choice([threads, f"(volatile int){{{threads}}}"])
    lines = [reduction.declaration, f"const int threads = {size}, teams = 1 + n % (ROOM / threads);"]
    if rng.random() < 0.25:
        lines += [f"#pragma omp target teams distribute {limit}", "for (int t = 0; t < teams; t++) { {"]
    else:
        lines += [f"#pragma omp target teams num_teams(teams) {limit}", "{ EACH_TEAM {"]
    lines += [team.locals(), *(f"{each.type.element.name} {each.text}[{rng.choice([threads, 'threads'])}];" for each in tiles)]
    for _ in range(rng.randint(1, 2)):
        lines += [team.statements(1), block_parallel(team, tiles, clause)]
    lines += [team.statements(1), f"out[t * threads] += {team.digest()};", "} }"]
    return "\n".join([*lines, f"total = total * 31 + {reduction.words()[0]};"])


if __name__ == "__main__":
    print(BLOCK_MACROS)
    print_program([block_region], 3)
