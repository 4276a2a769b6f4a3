/* The twin of ../nbody.c. */
#include "twin.cuh"

__global__ void accelerate(int n, float dt, const float *m, const float *x, const float *y, const float *z, float *vx,
                           float *vy, float *vz)
{
    int i = thread_x();
    if (i >= n) return;
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
        float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        float inv = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
        float s = m[j] * inv * inv * inv;
        ax += s * dx;
        ay += s * dy;
        az += s * dz;
    }
    vx[i] += dt * ax;
    vy[i] += dt * ay;
    vz[i] += dt * az;
}

__global__ void move(int n, float dt, float *x, float *y, float *z, const float *vx, const float *vy, const float *vz)
{
    int i = thread_x();
    if (i >= n) return;
    x[i] += dt * vx[i];
    y[i] += dt * vy[i];
    z[i] += dt * vz[i];
}

int main(int argc, char **argv)
{
    int n = lround(12500 * sqrt(scale_of(argc, argv)));
    Mirrored<float> m(n), x(n), y(n), z(n), vx(n), vy(n), vz(n);
    for (int i = 0; i < n; i++) {
        m[i] = (0.5f + noise(i, 1)) / n;
        x[i] = noise(i, 2);
        y[i] = noise(i, 3);
        z[i] = noise(i, 4);
    }
    upload(m, x, y, z, vx, vy, vz);
    double seconds = time_steps(4, [&](int) {
        accelerate<<<blocks_for(n), BLOCK>>>(n, 0.05f, m.device, x.device, y.device, z.device, vx.device, vy.device,
                                             vz.device);
        move<<<blocks_for(n), BLOCK>>>(n, 0.05f, x.device, y.device, z.device, vx.device, vy.device, vz.device);
    });
    download(vx, vy, vz);
    report(weighted_checksum(n, [&](long i) { return vx[i] + 2 * vy[i] + 3 * vz[i]; }), seconds);
}
