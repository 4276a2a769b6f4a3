// RUN: %same_as_gcc -pthread -latomic
#include "Inputs/show.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    short a, b;
} Pair;

static atomic_long counter;
static _Atomic double sum;
static _Atomic long double wide;
static _Atomic unsigned product = 1;
static int array[80001], *_Atomic cursor = array;

static void *work(void *argument)
{
    for (int i = 0; i < 20000; i++)
        counter++, sum += 0.5, wide += 1, product *= 3, cursor += 2;
    return argument;
}

int main(void)
{
    pthread_t other;
    pthread_create(&other, 0, work, 0);
    work(0);
    pthread_join(other, 0);
    SHOW(counter), SHOW_REAL(sum), SHOW_REAL(wide), SHOW(product), SHOW(cursor - array);

    _Atomic Pair pair;
    Pair expected = {1, 3};
    atomic_store(&pair, ((Pair){1, 2}));
    SHOW(atomic_compare_exchange_strong(&pair, &expected, ((Pair){5, 6}))), SHOW(expected.b);
    SHOW(atomic_compare_exchange_strong(&pair, &expected, ((Pair){5, 6}))), SHOW(atomic_load(&pair).a);

    signed char byte = 12;
    SHOW(__atomic_nand_fetch(&byte, 10, __ATOMIC_ACQ_REL)), SHOW(__sync_fetch_and_sub(&byte, 3));
    SHOW(__sync_val_compare_and_swap(&byte, -12, 1)), SHOW(__sync_bool_compare_and_swap(&byte, 0, 1));
    SHOW(__atomic_exchange_n(&byte, 7, OPAQUE(__ATOMIC_RELAXED)));
    atomic_flag flag = ATOMIC_FLAG_INIT;
    SHOW(atomic_flag_test_and_set(&flag)), SHOW(atomic_flag_test_and_set(&flag));
}
