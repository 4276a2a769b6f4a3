/* The twin of ../hash.c. */
#include "twin.cuh"

constexpr int WORDS = 8;

__device__ uint32_t rotate(uint32_t x, int k) { return __funnelshift_l(x, x, k); }

__global__ void hash_records(int n, const uint32_t *__restrict__ record, uint32_t *__restrict__ hash)
{
    int i = thread_x();
    if (i >= n) return;
    uint32_t a = hash[i], b = 0x243f6a88u;
    for (int k = 0; k < WORDS; k++) {
        a = rotate(a + record[(long)i * WORDS + k] * 0x9e3779b1u, 13) * 0x85ebca6bu;
        b = rotate(b, 7) ^ a;
    }
    for (int round = 0; round < 8; round++) {
        a += b;
        b = rotate(b, 5 + 3 * round) ^ a;
    }
    hash[i] = a ^ b;
}

int main(int argc, char **argv)
{
    int n = lround(250000 * scale_of(argc, argv)) + 3;
    long words = (long)n * WORDS;
    Mirrored<uint32_t> record(words), hash(n);
    for (long i = 0; i < words; i++) record[i] = (uint32_t)(i * i >> 3);
    upload(record, hash);
    double seconds = time_steps(300, [&](int) { hash_records<<<blocks_for(n), BLOCK>>>(n, record.device, hash.device); });
    download(hash);
    report(exact_checksum(hash), seconds);
}
