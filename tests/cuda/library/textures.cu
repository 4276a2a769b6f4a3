// Textures: each way to address, filter and convert.
// RUN: %openmp -O2 %s -o %t
// RUN: env HEDDLE_DEVICE=sim:sm_90 %t
// RUN: env HEDDLE_DEVICE=sim:gfx942 %t
// RUN: env HEDDLE_DEVICE=cpu %t
#include "Inputs/expect.h"


std::vector<std::pair<cudaTextureObject_t, cudaArray_t>> made;

template <class T> cudaTextureObject_t make_texture(std::vector<T> texels, int width, cudaTextureAddressMode edge, int filters, int is_unit, int converts = 0)
{
    cudaResourceDesc resource = {};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
    cudaMallocArray(&resource.res.array.array, &format, width, texels.size() / width);
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels.data(), width * sizeof(T), width * sizeof(T), texels.size() / width, cudaMemcpyHostToDevice);
    cudaTextureDesc how = {{edge, edge, edge}, (cudaTextureFilterMode)filters, (cudaTextureReadMode)converts};
    how.normalizedCoords = is_unit;
    cudaTextureObject_t texture = 0;
    cudaCreateTextureObject(&texture, &resource, &how, nullptr);
    made.push_back({texture, resource.res.array.array});
    return texture;
}

cudaTextureObject_t make_cube(float *corners)
{
    cudaResourceDesc resource = {};
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(2, 2, 2);
    copy.kind = cudaMemcpyHostToDevice;
    copy.srcPtr = make_cudaPitchedPtr(corners, 2 * sizeof(float), 2, 2);
    cudaMalloc3DArray(&copy.dstArray, &format, copy.extent);
    cudaMemcpy3D(&copy);
    resource.res.array.array = copy.dstArray;
    cudaTextureDesc how = {{}, cudaFilterModeLinear};
    made.push_back({0, copy.dstArray});
    cudaCreateTextureObject(&made.back().first, &resource, &how, nullptr);
    return made.back().first;
}

struct Textures {
    cudaTextureObject_t clamped, bordered, wrapped, mirrored, smooth, bytes, fractions, cube;
};

__global__ void sample(Textures t)
{
    EXPECT(tex2D<float>(t.clamped, 1.9f, 1) == 20 && tex2D<float>(t.clamped, 1e30f, -7) == 4);
    EXPECT(tex2D<float>(t.bordered, 3.5f, 1.5f) == 40 && tex2D<float>(t.bordered, 4, 0) == 0 && tex2D<float>(t.bordered, 0, -0.1f) == 0);
    EXPECT(tex2D<float>(t.wrapped, 2.375f, -0.25f) == 20);
    EXPECT(tex2D<float>(t.wrapped, 0, 0.25f) == 2.5f);
    EXPECT(tex2D<float>(t.mirrored, 1.1f, -0.1f) == 4 && tex2D<float>(t.mirrored, 2.1f, 1.4f) == 10);
    EXPECT(tex2D<float>(t.smooth, 1, 1) == 8.25f && tex2D<float>(t.smooth, 0, 0) == 1);
    EXPECT(tex2D<float>(t.smooth, 0.6f, 0.5f) == 1 + 26 / 256.0f);
    EXPECT(tex1D<float>(t.smooth, 2) == 2.5f);
    EXPECT(tex3D<float>(t.cube, 0.5f, 1.5f, 1) == 16.5f && tex3D<float>(t.cube, 1, 1, 1) == 13.75f);
    char4 bytes = tex2D<char4>(t.bytes, 0, 0);
    float4 fractions;
    tex2D(&fractions, t.fractions, 0, 0);
    EXPECT(bytes.x == -128 && bytes.w == 127);
    EXPECT(fractions.x == -1 && fractions.y == 0 && fractions.z == 5 / 127.0f && fractions.w == 1);
}

int main()
{
    std::vector<float> grid = {1, 2, 3, 4, 10, 20, 30, 40};
    std::vector<char4> bytes = {make_char4(-128, 0, 5, 127)};
    sample<<<1, 1>>>({make_texture(grid, 4, cudaAddressModeClamp, 0, 0), make_texture(grid, 4, cudaAddressModeBorder, 0, 0),
                      make_texture(grid, 4, cudaAddressModeWrap, 1, 1), make_texture(grid, 4, cudaAddressModeMirror, 0, 1),
                      make_texture(grid, 4, cudaAddressModeClamp, 1, 0), make_texture(bytes, 1, cudaAddressModeClamp, 0, 0),
                      make_texture(bytes, 1, cudaAddressModeClamp, 0, 0, 1), make_cube(grid.data())});
    finish();
    for (auto [texture, array] : made)
        cudaDestroyTextureObject(texture), cudaFreeArray(array);
    return verdict();
}
