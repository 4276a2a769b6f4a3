/* The twin of ../raysphere.c. */
#include "twin.cuh"

constexpr int SPHERES = 32;
struct Sphere {
    float3 centre;
    float radius, shade;
};

__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 along(float3 p, float t, float3 d) { return {p.x + t * d.x, p.y + t * d.y, p.z + t * d.z}; }
__device__ float3 unit(float3 a) { return along({0, 0, 0}, 1.0f / sqrtf(dot(a, a)), a); }

__device__ float distance(const Sphere &s, float3 from, float3 dir) /* negative for a miss */
{
    float3 to = along(s.centre, -1, from);
    float b = dot(to, dir), disc = b * b - dot(to, to) + s.radius * s.radius;
    return disc > 0 ? b - sqrtf(disc) : -1;
}

__global__ void render(int n, const Sphere *scene, int count, float3 eye, float3 sun, float *image)
{
    int px = thread_x(), py = thread_y();
    if (px >= n || py >= n) return;
    float3 p = eye, dir = unit({(px + 0.5f) / n - 0.5f, (py + 0.5f) / n - 0.5f, 1});
    float light = 0, weight = 1;
    for (int bounce = 0; bounce < 4; bounce++, weight *= 0.5f) {
        float nearest = 1e9f;
        int hit = -1, lit = 1;
        for (int s = 0; s < count; s++) {
            float t = distance(scene[s], p, dir);
            if (t > 1e-3f && t < nearest) nearest = t, hit = s;
        }
        if (hit < 0) break;
        p = along(p, nearest, dir);
        float3 normal = unit(along(p, -1, scene[hit].centre));
        for (int s = 0; s < count && lit; s++)
            if (s != hit && distance(scene[s], p, sun) > 0) lit = 0;
        light += weight * scene[hit].shade * (0.2f + lit * fmaxf(dot(normal, sun), 0));
        dir = along(dir, -2 * dot(dir, normal), normal);
    }
    image[py * n + px] += light;
}

int main(int argc, char **argv)
{
    int n = lround(700 * sqrt(scale_of(argc, argv)));
    Mirrored<float> image((long)n * n);
    Mirrored<Sphere> scene(SPHERES);
    for (int s = 0; s < SPHERES; s++)
        scene[s] = {{8 * noise(s, 1) - 4, 8 * noise(s, 2) - 4, 7 + 5 * noise(s, 3)}, 0.5f + noise(s, 4) / 2, noise(s, 5)};
    upload(scene, image);
    double seconds = time_steps(3, [&](int frame) {
        render<<<tiles_for(n, n), TILE>>>(n, scene.device, SPHERES, {0.2f * frame, 0, 0}, {0.48f, 0.6f, -0.64f},
                                          image.device);
    });
    download(image);
    report(image_checksum((long)n * n, [&](long i) { return image[i]; }), seconds);
}
