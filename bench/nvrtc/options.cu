/* Prices options, with several functions of the math library. */
__device__ double normal(double x)
{
    return 0.5 * erfc(-x / sqrt(2.0));
}

extern "C" __global__ void price(double *calls, const double *spots, const double *strikes, const double *years,
                                 double rate, double volatility, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    double spread = volatility * sqrt(years[i]);
    double above = (log(spots[i] / strikes[i]) + (rate + volatility * volatility / 2) * years[i]) / spread;
    calls[i] = spots[i] * normal(above) - strikes[i] * exp(-rate * years[i]) * normal(above - spread);
}
