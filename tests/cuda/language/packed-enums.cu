// A packed enumeration has the size that the host gives it, wherever the attribute stands.
// RUN: %heddle -fsyntax-only %s
enum __attribute__((packed)) Before { LAST = 255 };
enum After { LEAST = -1, MOST = 128 } __attribute__((packed));
typedef enum __attribute__((packed)) { WIDE = 65536 } Unnamed;
enum Plain { ONE };

__global__ void sizes()
{
    static_assert(sizeof(Before) == 1 && sizeof(After) == 2 && sizeof(Unnamed) == 4 && sizeof(Plain) == 4, "");
}
