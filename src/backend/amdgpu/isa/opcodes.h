/* One name for each operation, on all processors: its gfx9 mnemonic, or its own if it is newer. */
#ifndef HEDDLE_BACKEND_AMDGPU_ISA_OPCODES_H
#define HEDDLE_BACKEND_AMDGPU_ISA_OPCODES_H

typedef enum {
    AMD_NO_OPCODE,
#define ROW(opcode, ...) opcode,
#include "backend/amdgpu/isa/rows.def"
#undef ROW
    AMD_OPCODE_COUNT
} AmdOpcode;

#endif
