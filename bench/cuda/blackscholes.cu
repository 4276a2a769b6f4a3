/* The twin of ../blackscholes.c. */
#include "twin.cuh"

__device__ float normal_cdf(float d)
{
    float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    float poly = k * (0.31938153f + k * (-0.35656378f + k * (1.78147794f + k * (-1.82125598f + k * 1.33027443f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * poly;
    return d > 0 ? 1.0f - tail : tail;
}

__global__ void price(int n, float rate, float vol, const float *spot, const float *strike, const float *years,
                      float *call, float *put)
{
    int i = thread_x();
    if (i >= n) return;
    float now = spot[i], spread = vol * sqrtf(years[i]);
    float d1 = (logf(now / strike[i]) + (rate + 0.5f * vol * vol) * years[i]) / spread;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), discounted = strike[i] * expf(-rate * years[i]);
    call[i] += now * n1 - discounted * n2;
    put[i] += discounted * (1.0f - n2) - now * (1.0f - n1);
}

int main(int argc, char **argv)
{
    int n = lround(1000000 * scale_of(argc, argv)) + 3;
    Mirrored<float> spot(n), strike(n), years(n), call(n), put(n);
    for (int i = 0; i < n; i++) {
        spot[i] = 50 + 100 * noise(i, 1);
        strike[i] = 50 + 100 * noise(i, 2);
        years[i] = 0.25f + 5 * noise(i, 3);
    }
    upload(spot, strike, years, call, put);
    double seconds = time_steps(18, [&](int rep) {
        price<<<blocks_for(n), BLOCK>>>(n, 0.02f + 0.002f * rep, 0.3f, spot.device, strike.device, years.device,
                                        call.device, put.device);
    });
    download(call, put);
    report(weighted_checksum(n, [&](long i) { return call[i] + 2 * put[i]; }), seconds);
}
