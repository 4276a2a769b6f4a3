/* Named classes of enumerators, so that no logic hangs on an enum's order.
 *
 *     #define LOOPS ANY_OF(STMT_WHILE, STMT_DO, STMT_FOR)
 *
 *     case LOOPS: ...
 *     if (IS_AMONG(stmt->kind, LOOPS, STMT_SWITCH)) ...
 *
 * A class is a run of case labels, so the C compiler refuses a member that is named twice, and makes the test a
 * comparison or a bit test. Each list has up to ten members, which may be classes. */
#ifndef HEDDLE_BASE_ENUM_CLASS_H
#define HEDDLE_BASE_ENUM_CLASS_H

#include <stdbool.h>

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are case labels
#define ANY_OF_1(a) a
#define ANY_OF_2(a, ...) a: case ANY_OF_1(__VA_ARGS__)
#define ANY_OF_3(a, ...) a: case ANY_OF_2(__VA_ARGS__)
#define ANY_OF_4(a, ...) a: case ANY_OF_3(__VA_ARGS__)
#define ANY_OF_5(a, ...) a: case ANY_OF_4(__VA_ARGS__)
#define ANY_OF_6(a, ...) a: case ANY_OF_5(__VA_ARGS__)
#define ANY_OF_7(a, ...) a: case ANY_OF_6(__VA_ARGS__)
#define ANY_OF_8(a, ...) a: case ANY_OF_7(__VA_ARGS__)
#define ANY_OF_9(a, ...) a: case ANY_OF_8(__VA_ARGS__)
#define ANY_OF_10(a, ...) a: case ANY_OF_9(__VA_ARGS__)
#define ANY_OF_COUNTED(a, b, c, d, e, f, g, h, i, j, count, ...) ANY_OF_##count
#define ANY_OF(...) ANY_OF_COUNTED(__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(__VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

#define IS_AMONG(kind, ...)                               \
    ({                                                    \
        bool is_among;                                    \
        switch ((unsigned)(kind)) {                       \
        case ANY_OF(__VA_ARGS__): is_among = true; break; \
        default: is_among = false;                        \
        }                                                 \
        is_among;                                         \
    })

#endif
