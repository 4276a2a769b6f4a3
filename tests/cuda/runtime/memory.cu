// Memory of each kind, copies in up to three dimensions, variables and textures.
// RUN: %openmp %s -o %t && %everywhere %t
#include "Inputs/expect.h"

__global__ void add(int *values, int amount) { values[threadIdx.x] += amount; }

static void kinds()
{
    int *device, *pinned, *managed, *mapped, plain[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    OK(cudaMalloc(&device, sizeof plain));
    OK(cudaMallocHost(&pinned, sizeof plain));
    OK(cudaMallocManaged(&managed, sizeof plain));
    OK(cudaMemcpy(device, plain, sizeof plain, cudaMemcpyDefault));
    OK(cudaMemcpy(managed, device, sizeof plain, cudaMemcpyDefault));
    OK(cudaMemPrefetchAsync(managed, sizeof plain, 0));
    add<<<1, 8>>>(managed, 10);
    OK(cudaMemcpy(pinned, managed, sizeof plain, cudaMemcpyDefault));
    OK(cudaHostGetDevicePointer(&mapped, pinned + 4, 0));
    add<<<1, 4>>>(mapped, 100);
    OK(cudaMemcpy(plain, pinned, sizeof plain, cudaMemcpyHostToHost));
    EXPECT(plain[3] == 13 && plain[7] == 117);

    cudaPointerAttributes about;
    OK(cudaPointerGetAttributes(&about, device + 7));
    EXPECT(about.type == cudaMemoryTypeDevice && about.devicePointer == device + 7 && !about.hostPointer);
    OK(cudaPointerGetAttributes(&about, plain));
    EXPECT(about.type == cudaMemoryTypeUnregistered);
    OK(cudaHostRegister(plain, sizeof plain, 0));
    FAILS(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(plain + 1, 4, 0));
    OK(cudaHostGetDevicePointer(&mapped, plain, 0));
    add<<<1, 8>>>(mapped, 1);
    OK(cudaHostUnregister(plain));
    EXPECT(plain[0] == 11);

    FAILS(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(plain));
    FAILS(cudaErrorInvalidValue, cudaFree(device + 1));
    FAILS(cudaErrorInvalidValue, cudaFree(pinned));
    FAILS(cudaErrorInvalidValue, cudaMemPrefetchAsync(device, 4, 0));
    FAILS(cudaErrorInvalidMemcpyDirection, cudaMemcpy(device, plain, 4, (cudaMemcpyKind)5));
    OK(cudaFree(device));
    FAILS(cudaErrorInvalidValue, cudaFree(device));
    OK(cudaFreeHost(pinned));
    OK(cudaFree(managed));

    cudaError_t (*allocate)(void **, size_t) = cudaMalloc;
    FAILS(cudaErrorMemoryAllocation, allocate((void **)&device, (size_t)1 << 60));
    OK(cudaMalloc((void **)&device, 0));
    EXPECT(!device);
    OK(cudaFree(device));
}

static void boxes()
{
    char in[3][4][5], out[2][2][3];
    for (int i = 0; i < 60; i++)
        in[i / 20][i / 5 % 4][i % 5] = i;
    cudaPitchedPtr box;
    OK(cudaMalloc3D(&box, make_cudaExtent(5, 4, 3)));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(in, 5, 5, 4);
    copy.dstPtr = box;
    copy.extent = make_cudaExtent(5, 4, 3);
    copy.kind = cudaMemcpyDefault;
    OK(cudaMemcpy3D(&copy));
    OK(cudaMemset3D(box, 99, make_cudaExtent(2, 2, 2)));
    copy.srcPtr = box;
    copy.srcPos = make_cudaPos(1, 1, 1);
    copy.dstPtr = make_cudaPitchedPtr(out, 3, 3, 2);
    copy.extent = make_cudaExtent(3, 2, 2);
    OK(cudaMemcpy3D(&copy));
    EXPECT(out[0][0][0] == 99 && out[0][0][1] == 27 && out[0][1][0] == 31 && out[1][1][2] == 53);
    FAILS(cudaErrorInvalidPitchValue, cudaMemcpy2D(out, 3, box.ptr, box.pitch, 4, 2, cudaMemcpyDeviceToHost));
    OK(cudaFree(box.ptr));
}

__constant__ int weights[3] = {1, 2, 3};
static __device__ int total = 1000;
__device__ int unused[2] = {8, 9};
__managed__ int shared[2] = {5, 6};

__global__ void weigh()
{
    total += weights[0] * 100 + weights[1] * 10 + weights[2];
    shared[1] += shared[0];
}

static void variables()
{
    int value = 7, *address;
    OK(cudaMemcpyToSymbol(weights, &value, sizeof value, sizeof value));
    shared[0] = 50;
    weigh<<<1, 1>>>();
    OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
    EXPECT(value == 1173 && shared[1] == 56);
    cudaPointerAttributes about;
    OK(cudaPointerGetAttributes(&about, shared + 1));
    EXPECT(about.type == cudaMemoryTypeManaged && about.devicePointer == shared + 1);
    OK(cudaMemPrefetchAsync(shared, sizeof shared, 0));
    OK(cudaStreamAttachMemAsync(0, shared, 0, cudaMemAttachHost));
    FAILS(cudaErrorInvalidValue, cudaMemPrefetchAsync(shared + 1, sizeof shared, 0));
    OK(cudaGetSymbolAddress((void **)&address, unused));
    OK(cudaMemcpy(&value, address + 1, sizeof value, cudaMemcpyDefault));
    EXPECT(value == 9);
    FAILS(cudaErrorInvalidValue, cudaMemcpyToSymbol(weights, &value, sizeof value, 9));
    FAILS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(value, &value, sizeof value));

    OK(cudaDeviceReset());
    OK(cudaMemcpyFromSymbol(&value, total, sizeof value));
    EXPECT(value == 1000);
}

__global__ void sample(cudaTextureObject_t texture, float *out)
{
    out[0] = tex2D<float>(texture, 0.5f, 0.25f);
    out[1] = tex2D<float>(texture, 1.25f, 0.75f);
}

static void textures()
{
    float texels[2][2] = {{1, 2}, {3, 4}}, *out;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaResourceDesc resource = {};
    OK(cudaMallocArray(&resource.res.array.array, &format, 2, 2));
    OK(cudaMemcpyToArray(resource.res.array.array, 0, 0, texels, 4, cudaMemcpyHostToDevice));
    OK(cudaMemcpyToArray(resource.res.array.array, 4, 0, &texels[0][1], 12, cudaMemcpyHostToDevice));
    FAILS(cudaErrorInvalidValue, cudaMemcpy2DToArray(resource.res.array.array, 4, 0, texels, 8, 8, 1, cudaMemcpyDefault));
    cudaTextureDesc sampling = {};
    sampling.filterMode = cudaFilterModeLinear;
    sampling.normalizedCoords = 1;
    cudaTextureObject_t texture;
    OK(cudaCreateTextureObject(&texture, &resource, &sampling, NULL));
    OK(cudaMallocManaged(&out, 2 * sizeof *out));
    sample<<<1, 1>>>(texture, out);
    OK(cudaDeviceSynchronize());
    EXPECT(out[0] == 1.5f && out[1] == 3);
    OK(cudaDestroyTextureObject(texture));
    OK(cudaFreeArray(resource.res.array.array));
    OK(cudaFree(out));
}

int main()
{
    kinds();
    boxes();
    variables();
    textures();
}
