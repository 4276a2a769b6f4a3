/* What the parts of the PTX writer share.
 *
 * An i1 lives in a predicate, a 64-bit value in a 64-bit register, and anything else in a 32-bit one, whose bits above
 * a narrow value are unspecified. A vector is a run of registers. */
#ifndef HEDDLE_BACKEND_PTX_EMITTER_H
#define HEDDLE_BACKEND_PTX_EMITTER_H

#include "ir/fold/builder.h"

typedef enum { BANK_PREDICATE, BANK_HALF, BANK_WORD, BANK_DOUBLE, BANK_COUNT } Bank;

/* The bank in the low two bits, and a number from 1 above them. */
typedef uint32_t PtxRegister;

typedef struct Emitter {
    Module *module;
    Buffer *out;
    bool has_line_tables;
    uint32_t version; /* of PTX, times ten: the lowest that has what was written */
    Array(const Name *) files;

    const Function *fn;
    Buffer prologue; /* computes the floating values that instructions need in registers */
    PtxRegister *registers, *phi_inputs;
    uint32_t register_counts[BANK_COUNT];
    Map tuples; /* the registers of the several results of a call or of inline PTX */
    SourcePosition position;
} Emitter;

/* Writes text, with these directives:
 *     %s  a string      %u  a uint32_t     %D  an int64_t    %g  a Global's name    %b  a Block's label
 *     %r  a PtxRegister     %v  a Value as a register or an immediate     %a  a Value as an address, in brackets
 *     %t  the suffix that moves a Type: pred, b32, f64... */
void ptx_write(Emitter *e, const char *format, ...);
/* The same, as one statement. */
void ptx_statement(Emitter *e, const char *format, ...);

PtxRegister new_register(Emitter *e, Type type);
/* Of 16 bits, for an instruction that takes no wider one. */
PtxRegister new_half_register(Emitter *e);
PtxRegister register_of(Emitter *e, Value value);
static inline PtxRegister lane_register(PtxRegister first, uint32_t lane)
{
    return first + (lane << 2);
}
void write_lane(Emitter *e, Value vector, uint32_t lane);
/* ".global" and so on; empty for a generic address. */
const char *space_suffix(AddressSpace space);

typedef struct PtxAddress {
    Value base; /* a register's value; or a slot, global or by-value parameter, by name */
    int64_t offset;
    bool is_named;
} PtxAddress;

PtxAddress address_of(const Function *fn, Value pointer);
void write_address(Emitter *e, PtxAddress address);

/* Rewrites what PTX lacks: narrow arithmetic, misaligned accesses and some atomics. */

void emit_arithmetic(Emitter *e, Value value);
void emit_conversion(Emitter *e, Value value);
void emit_access(Emitter *e, Value value);
void emit_intrinsic(Emitter *e, Value value);
void emit_assembly(Emitter *e, Value value);
void emit_call(Emitter *e, Value call);
void emit_return(Emitter *e, Value exit);
void emit_parameter_loads(Emitter *e);
void write_function_header(Emitter *e, const Global *global);
void write_function(Emitter *e, Function *fn);

void refuse_on_ptx(Emitter *e, Value value, const char *what);

#endif
