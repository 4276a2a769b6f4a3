/* One block of 1,024 steps, as a generator of kernels writes it. */
#define STEP(i) sum = sum * x[at + 32 * (i)] + (i); out[at + 32 * (i)] = sum;
#define STEPS_4(i) STEP(4 * (i)) STEP(4 * (i) + 1) STEP(4 * (i) + 2) STEP(4 * (i) + 3)
#define STEPS_16(i) STEPS_4(4 * (i)) STEPS_4(4 * (i) + 1) STEPS_4(4 * (i) + 2) STEPS_4(4 * (i) + 3)
#define STEPS_64(i) STEPS_16(4 * (i)) STEPS_16(4 * (i) + 1) STEPS_16(4 * (i) + 2) STEPS_16(4 * (i) + 3)
#define STEPS_256(i) STEPS_64(4 * (i)) STEPS_64(4 * (i) + 1) STEPS_64(4 * (i) + 2) STEPS_64(4 * (i) + 3)

extern "C" __global__ void recur(float *__restrict__ out, const float *__restrict__ x)
{
    int at = threadIdx.x;
    float sum = 0;
    STEPS_256(0) STEPS_256(1) STEPS_256(2) STEPS_256(3)
}
