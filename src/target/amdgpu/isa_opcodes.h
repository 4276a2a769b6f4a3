/* One name for each operation, on all processors: its gfx9 mnemonic, or its own if it is newer. */
#ifndef HEDDLE_TARGET_AMDGPU_ISA_OPCODES_H
#define HEDDLE_TARGET_AMDGPU_ISA_OPCODES_H

typedef enum {
    AMD_NO_OPCODE,
#define ROW(opcode, ...) opcode,
#include "target/amdgpu/isa_rows.def"
#undef ROW
    AMD_OPCODE_COUNT
} AmdOpcode;

#endif
