// Tasks, which a GPU runs at once and the host gives to libgomp.
// RUN: %check_on_every_device
// RUN: %check_with_gcc
#include "check.h"

static int fibonacci(int n)
{
    int a, b;
    if (n < 2)
        return n;
#pragma omp task shared(a) final(n < 5)
    a = fibonacci(n - 1);
#pragma omp task shared(b) untied
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

static void on_a_device(void)
{
    int result, chain = 1, sum = 0, joined = 0;
#pragma omp target parallel num_threads(3) map(result, chain, sum, joined)
#pragma omp single
    {
        result = fibonacci(8);
#pragma omp task depend(out : chain)
        chain += 2;
#pragma omp task depend(inout : chain)
        chain *= 5;
#pragma omp taskloop reduction(+ : sum) grainsize(4)
        for (int i = 0; i < 30; i++)
            sum += i;
#pragma omp taskgroup task_reduction(+ : joined)
        for (int i = 0; i < 5; i++) {
#pragma omp task in_reduction(+ : joined)
            joined += i;
        }
    }
    CHECK(result == 21 && chain == 15 && sum == sum_below(30) && joined == 10);
}

/* The tasks run at the region's closing barrier, when the code that made them has returned. */
static void tasks_outlive_their_makers(int *slots, int amount)
{
#pragma omp parallel num_threads(4)
    {
        int own = omp_get_thread_num(), copied[own + 1];
        copied[own] = own;
#pragma omp task
        slots[own] = amount + copied[own];
        copied[own] = -1;
    }
    for (int i = 0; i < 4; i++)
        CHECK_EQUAL(slots[i], amount + i);
}

static void add_in_a_task(long *values)
{
#pragma omp task in_reduction(+ : values[0 : 2])
    values[1] += 3;
}

static void reductions_that_tasks_join(void)
{
    long count = 0, values[2] = {0}, length = 2;
#pragma omp parallel num_threads(3) reduction(task, + : count)
    {
        count++;
#pragma omp task in_reduction(+ : count)
        count += 10;
    }
#pragma omp parallel num_threads(3)
#pragma omp single
#pragma omp taskgroup task_reduction(+ : values)
    {
        for (int i = 0; i < 20; i++)
            add_in_a_task(values);
#pragma omp task in_reduction(+ : values[0 : length])
        values[1] += 100;
        length = 0;
    }
    CHECK(count == 33 && values[1] == 160);
}

static void task_loops(void)
{
    int first_of_task[12], first = -1, last;
#pragma omp parallel master taskloop num_tasks(3) firstprivate(first) lastprivate(last)
    for (int i = 0; i < 12; i++) {
        first_of_task[i] = first = first < 0 ? i : first;
        last = i;
    }
    for (int i = 0; i < 12; i++)
        CHECK_EQUAL(first_of_task[i], i / 4 * 4);
    CHECK_EQUAL(last, 11);
}

static void events_and_objects(void)
{
    int value = 0, seen = 0;
    omp_depend_t writes;
#pragma omp depobj(writes) depend(inout : value)
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        omp_event_handle_t event;
#pragma omp task detach(event) depend(depobj : writes)
        ;
#pragma omp task depend(in : value)
        seen = value;
        value = 4;
        omp_fulfill_event(event);
    }
#pragma omp depobj(writes) destroy
    CHECK_EQUAL(seen, 4);
}

static void many_dependences(int count)
{
    int parts[8] = {0}, sum = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
    {
        for (int i = 0; i < count; i++) {
#pragma omp task depend(out : parts[i])
            parts[i] = i;
        }
#pragma omp task depend(iterator(k = 0 : count), in : parts[k]) depend(out : sum)
        for (int i = 0; i < count; i++)
            sum += parts[i];
#ifdef __heddle__ /* gcc 12 lacks it */
#pragma omp task depend(inout : omp_all_memory)
#else
#pragma omp task depend(inout : sum)
#endif
        sum *= 2;
#pragma omp task depend(in : sum)
        parts[0] = sum;
    }
    CHECK_EQUAL(parts[0], 2 * sum_below(count));
}

int main(void)
{
    on_a_device();
    tasks_outlive_their_makers((int[4]){0}, 7);
    reductions_that_tasks_join();
    task_loops();
    events_and_objects();
    many_dependences(8);
}
