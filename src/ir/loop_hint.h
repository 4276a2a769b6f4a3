/* What a pragma or an option asks of a loop.
 *
 * Loops are not objects of the IR, and passes move and merge their blocks. So each branch that a loop's own statements
 * make carries the hint, and a loop has the hint of the branches that leave it. The hint goes wherever such a branch
 * is copied, and ends when the loop does. Losing one never changes a result. */
#ifndef HEDDLE_IR_LOOP_HINT_H
#define HEDDLE_IR_LOOP_HINT_H

#include <stdint.h>

enum { UNROLL_UNSET = 0, UNROLL_NEVER = 1, UNROLL_FULLY = UINT16_MAX };

typedef enum { VECTORIZE_UNSET, VECTORIZE_NEVER, VECTORIZE_WANTED } Vectorize;

/* All zero leaves the choices to the optimizer. */
typedef struct LoopHint {
    uint16_t unroll;   /* one of the above, or a number of copies */
    uint8_t vectorize; /* Vectorize */
} LoopHint;

/* What `hint` leaves open is as in `usual`. */
static inline LoopHint complete_loop_hint(LoopHint hint, LoopHint usual)
{
    return (LoopHint){hint.unroll ? hint.unroll : usual.unroll, hint.vectorize ? hint.vectorize : usual.vectorize};
}

#endif
