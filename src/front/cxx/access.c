/* `private` and `protected`. The host's compiler reports a program that breaks them, so they are checked only where
 * that is no error: in a substitution, and for the special members that a class gets from its parts. */
#include "front/cxx/cxx.h"

/* ---- Who uses a member ---- */

typedef struct User {
    Parser *parser;
    const NameScope *scope;
    const Template *generic; /* whose declaration it is; or null */
} User;

static User present_user(Parser *parser)
{
    return (User){parser, parser->cxx->context.scope, parser->cxx->context.substituted};
}

/* A friend that is a function or a template is known only by its name. */
typedef struct Friend {
    const Identifier *name;
    const Class *record; /* or null */
    bool is_function;
} Friend;

static Friend read_friend(Parser *parser, Class *record, const Outline *outline)
{
    if (outline->kind == OUTLINE_FUNCTION)
        return (Friend){declared_name(parser, outline, outline->name), .is_function = true};
    const CxxTokens *tokens = &parser->cxx->tokens;
    TokenIndex first = 0, last = 0;
    for (TokenIndex at = outline->start; at < outline->end; at = after_group_or_angles(tokens, at)) {
        if (!first && IS_AMONG(kind_at(tokens, at), TOKEN_IDENTIFIER, TOKEN_SCOPE))
            first = at;
        if (kind_at(tokens, at) == TOKEN_IDENTIFIER)
            last = at;
    }
    if (outline->header || !first)
        return (Friend){.name = identifier_at(parser, last)};
    Detour detour = begin_apart(parser, record->scope, first, record->request);
    NameUse name = parse_cxx_name(parser, NAME_OF_TAG, NULL);
    take_errors(parser, detour.mark);
    end_detour(parser, &detour);
    /* A class that is not found is declared later. */
    return name.is_type ? (Friend){.record = class_of(name.type)} : (Friend){.name = identifier_at(parser, last)};
}

static bool is_that_friend(const User *user, Friend friend)
{
    if (friend.name && user->generic && user->generic->name == friend.name)
        return true;
    for (const NameScope *scope = user->scope; scope; scope = scope->parent) {
        const Class *around = scope->record;
        if (around && (around == friend.record || (friend.name && around->name == friend.name)))
            return true;
        /* A lambda does not know its function. */
        if (around && around->is_closure && friend.is_function)
            return true;
    }
    return false;
}

static bool is_member_or_friend(const User *user, Class *record)
{
    if (is_that_friend(user, (Friend){.record = record}))
        return true;
    for (uint32_t i = 0; i < record->befriended.count; i++) {
        if (is_that_friend(user, read_friend(user->parser, record, &record->befriended.at[i]->outline)))
            return true;
    }
    return false;
}

static bool is_in_derived(const User *user, const Class *base)
{
    for (const NameScope *scope = user->scope; scope; scope = scope->parent) {
        if (scope->record && base_distance(user->parser, scope->record, base) > 0)
            return true;
    }
    return false;
}

/* ---- What it may use ---- */

/* `is_heir` says that the user is a member or friend of a class between this one and the one that it names. */
static bool is_granted(const User *user, Class *record, MemberAccess access, bool is_heir)
{
    return access == MEMBER_PUBLIC || (access == MEMBER_PROTECTED && is_heir) || is_member_or_friend(user, record);
}

/* Whether a member of `owner` can be named in `named`, which is that class or derives from it. */
static bool can_reach(const User *user, Class *named, Class *owner, MemberAccess access, bool is_heir)
{
    if (named == owner)
        return is_granted(user, named, access, is_heir);
    is_heir = is_heir || is_member_or_friend(user, named);
    for (uint32_t i = 0; i < named->bases.count; i++) {
        if (base_distance(user->parser, named->bases.at[i], owner) >= 0 &&
            is_granted(user, named, named->base_access.at[i], is_heir) &&
            can_reach(user, named->bases.at[i], owner, access, is_heir))
            return true;
    }
    return false;
}

static bool is_accessible(Parser *parser, Class *named, Class *owner, MemberAccess access)
{
    User user = present_user(parser);
    return base_distance(parser, named, owner) < 0 ||
           can_reach(&user, named, owner, access, is_in_derived(&user, named));
}

static bool is_accessible_member(Parser *parser, Class *named, const Entity *member)
{
    Class *owner = member->member_of;
    while (owner && owner->holder)
        owner = owner->holder;
    return !owner || is_accessible(parser, named, owner, member->access);
}

bool checks_access(const Parser *parser, const Class *record)
{
    return parser->cxx->context.substituted && record && record->restricts_access;
}

void check_name_access(Parser *parser, Class *named, const NameUse *name)
{
    if (!checks_access(parser, named) || !name->found.count)
        return;
    /* A specialization may name anything that does not depend on its parameters. */
    if (parser->cxx->context.substituted->arguments_at && name->qualifier &&
        !names_template_parameter(parser, name->first, position(parser)))
        return;
    for (uint32_t i = 0; i < name->found.count; i++) {
        if (is_accessible_member(parser, named, name->found.at[i]))
            return;
    }
    error_at(parser, name->loc, "'%s' is not accessible here", name->identifier->name->text);
}

/* A `using` in a derived class gives a function another access, so the nearest declaration counts. */
static const Entity *nearest_declaration(Parser *parser, const Class *record, const Callable *callable)
{
    EntityList known = declared_in(parser, record->scope, callable->name);
    for (uint32_t i = 0; i < known.count; i++) {
        const Entity *entity = known.at[i];
        if ((entity->kind == ENTITY_FUNCTION && entity->callable == callable) ||
            (entity->kind == ENTITY_TEMPLATE && entity->generic == callable->generic))
            return entity;
    }
    const Entity *inherited = NULL;
    for (uint32_t i = 0; i < record->bases.count && !inherited; i++)
        inherited = nearest_declaration(parser, record->bases.at[i], callable);
    return inherited;
}

void check_call_access(Parser *parser, const Callable *callable, const Expr *object, SourceLoc loc)
{
    bool names_class = object && class_of(object->type) && callable->role != ROLE_CONSTRUCTOR;
    Class *named = names_class ? class_of(object->type) : callable->owner;
    const Entity *member = checks_access(parser, named) ? nearest_declaration(parser, named, callable) : NULL;
    /* A protected static function may have been named through a class that makes it public. */
    if (!member || (!names_class && !callable->has_object && member->access == MEMBER_PROTECTED))
        return;
    if (!is_accessible_member(parser, named, member))
        error_at(parser, loc, "'%s' is not accessible here", callable_text(parser, callable));
}

void check_base_access(Parser *parser, const CType *derived, const CType *base, SourceLoc loc)
{
    if (checks_access(parser, class_of(derived)) && class_of(base) &&
        !is_accessible(parser, class_of(derived), class_of(base), MEMBER_PUBLIC))
        error_at(parser, loc, "%s is no accessible base of %s", quoted(parser, base), quoted(parser, derived));
}

bool withholds_special(Parser *parser, const Class *record, const Member *part, EntityList functions, Special special)
{
    User user = {.parser = parser, .scope = record->scope};
    bool is_declared = false;
    for (uint32_t i = 0; i < functions.count; i++) {
        const Entity *entity = functions.at[i];
        if (entity->kind != ENTITY_FUNCTION || entity->callable->special != special)
            continue;
        if (is_granted(&user, entity->member_of, entity->access, part->is_base))
            return false;
        is_declared = true;
    }
    return is_declared;
}
