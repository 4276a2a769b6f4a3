// RUN: %same_as_gcc
// RUN: not %heddle -DREFUSED -fsyntax-only %s 2>&1 | FileCheck %s
#include "Inputs/show.h"

typedef struct __attribute__((packed, scalar_storage_order("big-endian"))) Header {
    unsigned char kind;
    unsigned short ports[2];
    int small : 5, medium : 19;
    unsigned long wide : 61, flags : 3;
    float scale;
    double _Complex point;
    struct {
        int native;
    } inner;
} Header;

static void show(const Header *header)
{
    for (unsigned i = 0; i < sizeof *header; i++)
        SHOW(((const unsigned char *)header)[i]);
    SHOW(header->ports[1]), SHOW(header->small), SHOW(header->medium), SHOW(header->wide), SHOW(header->flags);
    SHOW_REAL(header->scale), SHOW_COMPLEX(header->point);
}

#define VALUES(port) {1, {80, port}, -3, 70000, 0x123456789abcdef, 5, 1.5, 2 + 3i, {9}}

static const Header constant = VALUES(443);

int main(void)
{
    Header header = VALUES(OPAQUE(8080));
    show(&constant);
    SHOW(constant.ports[1]);
    show(&header);
    header.ports[OPAQUE(0)] += 300;
    SHOW(header.medium -= 70001);
    header.wide <<= 3;
    header.scale *= 3;
    header.point *= 2;
    show(&header);
#ifdef REFUSED
    return *&header.scale; // CHECK: :[[#@LINE]]:{{.*}} error: cannot take the address of a big-endian member
#endif
}
