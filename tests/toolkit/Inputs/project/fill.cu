__global__ void squares(int *out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; }

extern "C" void fill(int *out, int count) { squares<<<1, count>>>(out); }
