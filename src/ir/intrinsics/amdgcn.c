#include "ir/intrinsics/amdgcn.h"

#include <stddef.h>

// clang-format off
#define VOID {TYPE_VOID, 0}
#define BOOL {TYPE_I1, 0}
#define U8 {TYPE_I8, 0}
#define U16 {TYPE_I16, 0}
#define U32 {TYPE_I32, 0}
#define U64 {TYPE_I64, 0}
#define I16 {TYPE_I16, OPERAND_SIGNED}
#define I32 {TYPE_I32, OPERAND_SIGNED}
#define I64 {TYPE_I64, OPERAND_SIGNED}
#define F16 {TYPE_F16, 0}
#define F32 {TYPE_F32, 0}
#define F64 {TYPE_F64, 0}
#define SHORTS(lanes) {TYPE_I16 | (lanes) << 8, OPERAND_SIGNED}
#define USHORTS(lanes) {TYPE_I16 | (lanes) << 8, 0}
#define INTS(lanes) {TYPE_I32 | (lanes) << 8, OPERAND_SIGNED}
#define WORDS(lanes) {TYPE_I32 | (lanes) << 8, 0}
#define LONGS(lanes) {TYPE_I64 | (lanes) << 8, 0}
#define HALVES(lanes) {TYPE_F16 | (lanes) << 8, 0}
#define BFLOATS(lanes) {TYPE_F16 | (lanes) << 8, OPERAND_BFLOAT}
#define FLOATS(lanes) {TYPE_F32 | (lanes) << 8, 0}
#define DOUBLES(lanes) {TYPE_F64 | (lanes) << 8, 0}
#define FLAT_POINTER {TYPE_PTR, 0}
#define GLOBAL_POINTER {TYPE_PTR | SPACE_GLOBAL << 4, 0}
#define CONSTANT_POINTER {TYPE_PTR | SPACE_CONSTANT << 4, 0}
#define SHARED_POINTER {TYPE_PTR32 | SPACE_SHARED << 4, 0}
#define ANY {TYPE_VOID, OPERAND_ANY_TYPE}
#define CONSTANT {TYPE_I32, OPERAND_CONSTANT}
#define FLAG {TYPE_I1, OPERAND_CONSTANT}
#define NAME {TYPE_I32, OPERAND_WORD}
#define OPTIONAL_NAME {TYPE_I32, OPERAND_WORD | OPERAND_OPTIONAL}
#define OUTPUT(type) {type, OPERAND_OUTPUT}
#define RAY_OUTPUT {TYPE_F32 | 3 << 8, OPERAND_OUTPUT}
// clang-format on

#define WITH_32(feature) (ON_AMD_WAVE32 | AMD_FEATURE_##feature)
#define WITH_64(feature) (ON_AMD_WAVE64 | AMD_FEATURE_##feature)
#define WITH(feature) (ON_AMDGPU | AMD_FEATURE_##feature)

enum {
    PURE = 0,
    ROUNDS = INTRINSIC_ROUNDS,
    PER_LANE = INTRINSIC_VARIES,
    KEPT = INTRINSIC_KEPT,
    ENVIRONMENT = INTRINSIC_KEPT | INTRINSIC_MAKES_STRICT,
    CROSSES_LANES = INTRINSIC_CONVERGENT | INTRINSIC_VARIES,
    WHOLE_WAVE = INTRINSIC_CONVERGENT | INTRINSIC_UNIFORM | INTRINSIC_KEPT,
    READS = INTRINSIC_READS | INTRINSIC_VARIES,
    WRITES = INTRINSIC_READS | INTRINSIC_WRITES | INTRINSIC_VARIES,
    SYNCHRONIZES = WRITES | INTRINSIC_CONVERGENT,
};

#define LLVM(name) "llvm.amdgcn." name
#define BUILTIN(id, name, llvm, targets, traits, selection, result, ...) \
    {"__builtin_amdgcn_" name, llvm, result, {__VA_ARGS__}, traits, targets},

const IntrinsicInfo amdgcn_intrinsics[INTRINSIC_COUNT - FIRST_AMDGCN_INTRINSIC] = {
#include "ir/intrinsics/amdgcn.def"
};
