// A program that prints the same as a kernel and, built by g++, as host code. It defines run().
#include <stdio.h>

#ifdef __CUDACC__
#define D __device__
D void run();
__global__ void kernel() { run(); }
int main() { kernel<<<1, 1>>>(); return cudaDeviceSynchronize(); }
#else
#define D
void run();
int main() { run(); }
#endif

#define SHOW(...) printf("%s = %lld\n", #__VA_ARGS__, (long long)(__VA_ARGS__))
