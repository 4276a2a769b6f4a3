// RUN: %check_on_every_device
// RUN: %check_with_gcc
#include "check.h"

#include <complex.h>
#include <string.h>

typedef struct Bytes {
    unsigned char at[7];
} Bytes;

static Bytes add_bytes(Bytes a, Bytes b)
{
    for (int i = 0; i < 7; i++)
        a.at[i] += b.at[i];
    return a;
}

typedef struct Least {
    float value;
    int position, padding;
} Least;

#pragma omp declare reduction(+ : Bytes : omp_out = add_bytes(omp_out, omp_in))
#pragma omp declare reduction(least : Least : omp_out = omp_in.value < omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = omp_orig)

static void with_shape(int teams, int threads)
{
    int n = teams * threads + 3;
    signed char small = 5;
    double sum = 0.5;
    float complex both = I;
    Bytes bytes = {{[6] = 1}};
    Least least = {1e9f, -1, 0};
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads) \
    reduction(+ : small, sum, both, bytes) reduction(least : least)
    for (int i = 0; i < n; i++) {
        small += 1;
        sum += i;
        both += 1 + 2 * I;
        bytes.at[6] += 3;
        if ((float)-i < least.value)
            least = (Least){-i, i, 0};
    }
    CHECK_EQUAL(small, (signed char)(5 + n));
    CHECK_EQUAL(sum, sum_below(n) + 0.5);
    CHECK(both == n + (2 * n + 1) * I);
    CHECK_EQUAL(bytes.at[6], (1 + 3 * n) % 256);
    CHECK_EQUAL(least.position, n - 1);
}

static void every_operator(void)
{
    long product = 3;
    unsigned short all = 0xfff0, any = 1, odd = 2;
    int each = 1, some = 0;
    float low = 5, high = -50;
    unsigned long largest = 0;
#pragma omp target parallel for num_threads(33) reduction(* : product) reduction(& : all) reduction(| : any) \
    reduction(^ : odd) reduction(&& : each) reduction(|| : some) reduction(min : low) reduction(max : high, largest)
    for (int i = 1; i <= 40; i++) {
        product *= i % 10 ? 1 : 2;
        all &= ~(1 << i % 8);
        any |= 1 << i % 5;
        odd ^= i;
        each = each && i;
        some = some || i == 40;
        low = i < low ? i : low;
        high = -i > high ? -i : high;
        largest = -(unsigned long)i > largest ? -(unsigned long)i : largest;
    }
    CHECK_EQUAL(product, 48);
    CHECK_EQUAL(all, 0xff00);
    CHECK_EQUAL(any, 31);
    CHECK_EQUAL(odd, 42);
    CHECK(each && some && largest == -1UL);
    CHECK_EQUAL(low, 1);
    CHECK_EQUAL(high, -1);
}

static void section_of_run_time_length(int start, int length)
{
    short *bins = calloc(12, sizeof *bins);
    bins[start] = 100;
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(5) map(bins[start : length]) \
    reduction(+ : bins[start : length])
    for (int i = 0; i < 10 * length; i++)
        bins[start + i % length]++;
    for (int i = 0; i < 12; i++)
        CHECK_EQUAL(bins[i], i == start ? 110 : i > start && i < start + length ? 10 : 0);
    free(bins);
}

static long in_a_callee(int n)
{
    long sum = 0;
#pragma omp parallel for reduction(+ : sum) num_threads(7)
    for (int i = 0; i < n; i++)
        sum += i;
    return sum;
}

static void at_every_level(void)
{
    long total = 1, by_teams = 2, rows[6];
#pragma omp target teams distribute num_teams(3) reduction(+ : total)
    for (int row = 0; row < 5; row++) {
        total += in_a_callee(10);
#pragma omp parallel for reduction(+ : total) num_threads(9)
        for (int i = 0; i < 9; i++)
            total += i % 2 ? in_a_callee(3) : 0;
    }
#pragma omp target teams distribute reduction(+ : by_teams)
    for (int i = 0; i < 300; i++)
        by_teams += i;
    #pragma omp target teams distribute
    for (int row = 0; row < 6; row++) {
        long sum = row;
#pragma omp parallel for reduction(+ : sum)
        for (int i = 0; i < 50; i++)
            sum += i;
        rows[row] = sum;
    }
    for (int row = 0; row < 6; row++)
        CHECK_EQUAL(rows[row], row + sum_below(50));
    CHECK_EQUAL(total, 1 + 5 * (45 + 4 * 3));
    CHECK_EQUAL(by_teams, 2 + sum_below(300));
}

static float rounded_sum(void)
{
    float sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 1; i < 1500; i++)
        sum += 1.0f / i;
    return sum;
}

static void scans(void)
{
    int inclusive[50], exclusive[50], up_to = 0, before = 0;
#pragma omp target map(inclusive, exclusive, up_to, before)
    {
#pragma omp parallel for reduction(inscan, + : up_to) num_threads(4)
        for (int i = 0; i < 50; i++) {
            up_to += i;
#pragma omp scan inclusive(up_to)
            inclusive[i] = up_to;
        }
#pragma omp simd reduction(inscan, + : before)
        for (int i = 0; i < 50; i++) {
            exclusive[i] = before;
#pragma omp scan exclusive(before)
            before += i;
        }
    }
    for (int i = 0; i < 50; i++)
        CHECK(inclusive[i] == sum_below(i + 1) && exclusive[i] == sum_below(i));
    CHECK(up_to == sum_below(50) && before == up_to);
}

int main(void)
{
    with_shape(1, 1);
    with_shape(2, 31);
    with_shape(3, 33);
    with_shape(1, 65);
    with_shape(1, 1000);
    with_shape(70, 2);
    every_operator();
    section_of_run_time_length(2, 7);
    at_every_level();
    scans();
#ifdef __heddle__
    float first = rounded_sum();
    for (int run = 0; run < 5; run++)
        CHECK_EQUAL(rounded_sum(), first);
#endif
}
