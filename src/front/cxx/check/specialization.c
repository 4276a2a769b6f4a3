/* Chooses among the partial and explicit specializations of a class or variable template. */
#include "front/cxx/cxx.h"

static ArgumentList parse_specialized_arguments(Parser *parser, Template *specialization, NameScope *bindings)
{
    Detour detour = begin_apart(parser, bindings, specialization->arguments_at, parser->cxx->context.request);
    if (specialization->parameters.count && !bindings->has_placeholders)
        parser->cxx->context.substituted = specialization;
    ArgumentList arguments = parse_template_arguments(parser);
    end_detour(parser, &detour);
    return arguments;
}

/* Deduction passes over what it cannot match, so the arguments are then worked out again and compared. */
static NameScope *try_specialization(Parser *parser, Template *primary, Template *specialization,
                                     ArgumentList arguments, SourceLoc loc)
{
    if (specialization->pattern_progress == NOT_BEGUN) {
        specialization->pattern_progress = UNDER_WAY;
        specialization->pattern_arguments = parse_specialized_arguments(
            parser, specialization, bind_placeholders(parser, specialization, specialization->scope));
        specialization->pattern_progress = FINISHED;
    }
    ArgumentList deduced, again;
    if (specialization->pattern_progress != FINISHED ||
        !deduce_arguments(parser, specialization, specialization->pattern_arguments, flattened(parser, arguments),
                          &deduced) ||
        !complete_arguments(parser, specialization, &deduced, loc))
        return NULL;
    NameScope *bindings = bind_arguments(parser, specialization, specialization->scope, deduced);
    Mark start = mark(parser);
    ArgumentList written = parse_specialized_arguments(parser, specialization, bindings);
    bool is_same = !has_failed_since(parser, start) && match_arguments(parser, primary, written, loc, &again) &&
                   complete_arguments(parser, primary, &again, loc) && same_arguments(again, arguments);
    return is_same ? bindings : NULL;
}

static bool is_more_specialized(Parser *parser, Template *a, Template *b)
{
    ArgumentList deduced;
    return deduce_arguments(parser, b, b->pattern_arguments, a->pattern_arguments, &deduced) &&
           !deduce_arguments(parser, a, a->pattern_arguments, b->pattern_arguments, &deduced);
}

void add_specialization(Parser *parser, Template *primary, Template *specialization, TokenIndex name)
{
    specialization->arguments_at = name + 1;
    array_push(&parser->scratch, &primary->specializations, specialization);
}

/* As `template <> struct std::hash<Key>`. */
static void add_qualified_specializations(Parser *parser, Template *primary)
{
    PendingList outside = qualified_declarations(parser, primary->name);
    for (uint32_t i = 0; i < outside.count; i++) {
        Pending *pending = outside.at[i];
        const Outline *outline = &pending->outline;
        if (pending->progress != NOT_BEGUN || !outline->tag_body || outline->header_count != 1 ||
            kind_at(&parser->cxx->tokens, outline->tag_name + 1) != TOKEN_LESS ||
            qualifier_of_class(parser, pending) != primary->scope)
            continue;
        pending->progress = FINISHED;
        Detour detour = begin_apart(parser, pending->scope, outline->header, NULL);
        Template *specialization = new_template(parser, primary->kind, primary->name, primary->scope);
        specialization->source = pending;
        specialization->parameters = parse_template_header(parser);
        add_specialization(parser, primary, specialization, outline->tag_name);
        end_detour(parser, &detour);
    }
}

NameScope *choose_specialization(Parser *parser, Template *generic, ArgumentList arguments, SourceLoc loc)
{
    look_up_everywhere(parser, generic->scope, generic->name);
    add_qualified_specializations(parser, generic);
    Array(NameScope *) suitable = {0};
    NameScope *best = NULL;
    for (uint32_t i = 0; i < generic->specializations.count; i++) {
        Mark start = mark(parser);
        NameScope *bindings = try_specialization(parser, generic, generic->specializations.at[i], arguments, loc);
        take_errors(parser, start);
        if (!bindings)
            continue;
        array_push(&parser->scratch, &suitable, bindings);
        if (!best || !bindings->bound->parameters.count ||
            (best->bound->parameters.count && is_more_specialized(parser, bindings->bound, best->bound)))
            best = bindings;
    }
    for (uint32_t i = 0; i < suitable.count && best->bound->parameters.count; i++) {
        if (suitable.at[i] != best && !is_more_specialized(parser, best->bound, suitable.at[i]->bound))
            error_at(parser, loc, "more than one specialization suits '%s'",
                     instance_text(parser, generic->name, arguments));
    }
    if (best || !generic->definition)
        return best;
    return bind_arguments(parser, generic->definition, generic->definition->scope, arguments);
}
