/* Cursors: counters that move on only in some iterations, which then write or read the element that they point at.
 *
 *     if (x[i] > 0) kept[count++] = x[i];        if (wanted[i]) y[i] = *next++;
 *
 * The elements of a step lie side by side from the cursor on. So the cursor counts as uniform, and its accesses pack
 * the lanes that run them together, or spread them out.
 *
 * Method: the cursor must move in one block, and only give addresses to the accesses of that block.
 * Cost:   linear for each cursor. */
#include "parallel/lanes/lane_loop.h"

#include "ir/cfg.h"

typedef struct Cursor {
    LaneLoop *loop;
    Function *fn;
    Carried *carried;
    Value param;
    Value move;  /* the sum that moves it */
    Block block; /* which runs just if it moves */
    Map joins;   /* the phis on the way to its next value */
} Cursor;

/* Gives a flag that says whether `value`, on the way from a block, is the cursor after its move; or none. */
static Value build_move_flag(Cursor *c, Value value, Block from)
{
    Function *fn = c->fn;
    if (value == c->param)
        return const_bits(fn, TYPE_I1, 0);
    if (op_of(fn, value) != OP_PHI) {
        bool is_move = IS_AMONG(op_of(fn, value), OP_ADD, OP_PTR_ADD) && left_of(fn, value) == c->param &&
                       is_const(fn, right_of(fn, value));
        if (!is_move || c->move || !from || successors_of(fn, from).count != 1)
            return NO_VALUE;
        c->move = value;
        c->block = from;
        return const_bits(fn, TYPE_I1, 1);
    }
    /* Lanes that have moved it must not be able to take another value in its place. */
    Block join = block_of(fn, value);
    if (map_get(&c->joins, value).number || (from && (from != join || successors_of(fn, from).count != 1)))
        return NO_VALUE;
    map_slot(c->loop->arena, &c->joins, value)->number = true;
    Value flag = add_phi(fn, join, TYPE_I1);
    for (uint32_t i = 0; i < operand_count(fn, value); i++) {
        Value input = build_move_flag(c, operand(fn, value, i), predecessors_of(fn, join).at[i]);
        if (!input)
            return NO_VALUE;
        append_operand(fn, flag, input);
    }
    return flag;
}

static bool is_same_in_all_iterations(const LaneLoop *loop, Value value)
{
    return is_floating(loop->iteration, value) && op_of(loop->iteration, value) != OP_SLOT && !carried_as(loop, value);
}

/* Whether each move takes the access on by its own size. */
static bool follows_cursor(const Cursor *c, Value access)
{
    const Function *fn = c->fn;
    Affine form;
    read_affine(fn, operand(fn, access, 0), &(AffineRules){0}, &form);
    int64_t stride = 0;
    for (const AffineTerm *term = form.terms; term < form.terms + form.count; term++) {
        AffineFactor factor = term->factors[0];
        if (factor.value == c->param && !stride && fits_signed(term->scale, 16) &&
            commutes_with_extension(fn, c->move, factor.extension))
            stride = term->scale * c->carried->pace;
        else if (!is_same_in_all_iterations(c->loop, factor.value))
            return false;
    }
    return stride == type_size(accessed_type(fn, access)) && accessed_type(fn, access) != TYPE_I1;
}

static bool check_use(Cursor *c, Value user, uint32_t i, BitSet moving)
{
    const Function *fn = c->fn;
    Opcode op = op_of(fn, user);
    if (op == OP_RETURN)
        return i == c->carried->result;
    if (op == OP_LOAD || op == OP_STORE) {
        map_slot(c->loop->arena, &c->loop->packed_accesses, user)->number = true;
        return i == 0 && block_of(fn, user) == c->block && follows_cursor(c, user);
    }
    bitset_add(moving, user);
    return map_get(&c->joins, user).number || IS_AMONG(op, OP_ADD, OP_PTR_ADD, OP_SHL, OP_MUL, OP_SEXT, OP_ZEXT);
}

static bool prepare_cursor(Cursor *c, BlockArray order)
{
    LaneLoop *loop = c->loop;
    Function *fn = c->fn;
    Value flag = build_move_flag(c, iteration_result(loop, c->carried->result), NO_BLOCK);
    if (!flag || !c->move || !fits_signed(signed_const(fn, right_of(fn, c->move)), 16))
        return false;
    c->carried->pace = (int32_t)signed_const(fn, right_of(fn, c->move));
    c->carried->helper = add_result(loop, flag);
    BitSet moving = bitset_make(loop->arena, fn->value_count);
    bitset_add(moving, c->param);
    for (uint32_t b = 0; b < order.count; b++) {
        for_each_value (fn, order.at[b], user) {
            for (uint32_t i = 0; i < operand_count(fn, user); i++) {
                if (bitset_has(moving, operand(fn, user, i)) && !check_use(c, user, i, moving))
                    return false;
            }
        }
    }
    return true;
}

bool prepare_cursors(LaneLoop *loop)
{
    if (!carries(loop, CARRY_CURSOR))
        return true;
    Function *fn = loop->iteration;
    Dominators dominators = compute_dominators(fn, loop->arena);
    for (uint32_t i = 0; i < loop->carried.count; i++) {
        Cursor cursor = {.loop = loop, .fn = fn, .carried = &loop->carried.at[i], .param = fn->params.at[i]};
        if (cursor.carried->kind == CARRY_CURSOR &&
            (dominators.has_cycles || !prepare_cursor(&cursor, dominators.order)))
            return refuse(loop, "an iteration uses a value from the one before");
    }
    return true;
}
