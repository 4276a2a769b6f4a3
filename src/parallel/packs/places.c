/* The loads and stores that packs are made of, each at a constant offset from a base that its neighbours share. */
#include "parallel/packs/packer.h"

#include "ir/affine/neighbours.h"

void add_place(Packer *p, Place place)
{
    p->place_of[place.access] = p->places.count;
    array_push(p->arena, &p->places, place);
}

bool have_same_terms(const Affine *x, const Affine *y)
{
    if (x->count != y->count)
        return false;
    Affine difference = *x;
    return add_affine(&difference, y, -1) && !difference.count;
}

bool places_may_meet(const Packer *p, const Place *x, const Place *y)
{
    if (x->base == y->base)
        return x->offset < y->offset + y->size && y->offset < x->offset + x->size;
    Location first = location_of(&p->aliasing, x->access), second = location_of(&p->aliasing, y->access);
    return may_alias(&p->aliasing, &first, &second);
}

Access access_for_all(const Function *fn, const Place *const *places, uint32_t count)
{
    Access access = aligned_access(1);
    access.alias_type = inst_of(fn, places[0]->access)->access.alias_type;
    for (uint32_t i = 1; i < count; i++) {
        if (inst_of(fn, places[i]->access)->access.alias_type != access.alias_type)
            access.alias_type = ALIAS_ANY;
    }
    return access;
}

/* ---- In straight-line code ---- */

static bool ends_stretch(const Function *fn, Value value)
{
    Opcode op = op_of(fn, value);
    return !opcode_has(op, TRAIT_PURE) && op != OP_PHI && (has_effects(fn, value) || may_read_memory(fn, value));
}

/* Addresses whose forms differ only in their constants share a base. */
typedef struct Base {
    Value name;
    int64_t distance;   /* from that value */
    const Affine *form; /* if it is the one that gives the name */
} Base;

typedef struct Bases {
    Map by_value, by_terms;
} Bases;

static uint64_t hash_of_terms(const Affine *form)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < form->count; i++)
        hash += hash_mix(form->terms[i].factors[0].value, (uint64_t)form->terms[i].scale);
    return hash >> 1;
}

static void name_base(Packer *p, Bases *bases, Place *place)
{
    const Base *known = map_get(&bases->by_value, place->base).pointer;
    if (!known) {
        Affine form;
        read_affine(p->fn, place->base, &(AffineRules){0}, &form);
        Base *base = arena_new(p->arena, Base);
        MapValue *slot = map_slot(p->arena, &bases->by_terms, hash_of_terms(&form));
        const Base *like = slot->pointer;
        int64_t distance = like ? (int64_t)((uint64_t)form.constant - (uint64_t)like->form->constant) : 0;
        if (like && fits_signed(distance, 32) && have_same_terms(like->form, &form)) {
            *base = (Base){like->name, distance, NULL};
        } else {
            *base = (Base){place->base, 0, arena_copy(p->arena, &form, sizeof form)};
            slot->pointer = base;
        }
        known = map_slot(p->arena, &bases->by_value, place->base)->pointer = base;
    }
    place->base = known->name;
    place->offset += known->distance;
}

void find_block_places(Packer *p)
{
    Bases bases = {0};
    uint32_t stretch = 0;
    for (uint32_t i = 0; i < p->analysis.forest.order.count; i++, stretch++) {
        for_each_value (p->fn, p->analysis.forest.order.at[i], value) {
            if (is_plain_access(p->fn, value)) {
                Place place = {.access = value, .stretch = stretch};
                Neighbour located = locate_access(p->fn, value, &place.base);
                place.offset = located.offset;
                place.size = located.size;
                if (is_packable_type(accessed_type(p->fn, value)))
                    name_base(p, &bases, &place);
                add_place(p, place);
            } else {
                stretch += ends_stretch(p->fn, value);
            }
        }
    }
}
