/* Errors for names that are not found, with what may have been meant. */
#include "base/bits.h"
#include "front/check.h"
#include "front/preprocessor/preprocessor.h"

#include <string.h>

enum { LONGEST_SUGGESTION = 64 };

/* Insertions, deletions, changes and swaps of neighbours. */
static uint32_t edit_distance(const Name *a, const Name *b)
{
    uint8_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (uint32_t i = 0; i <= a->length; i++) {
        for (uint32_t j = 0; j <= b->length; j++) {
            uint32_t best = i + j;
            if (i && j)
                best = min_u32(min_u32(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (a->text[i - 1] != b->text[j - 1]));
            if (i > 1 && j > 1 && a->text[i - 1] == b->text[j - 2] && a->text[i - 2] == b->text[j - 1])
                best = min_u32(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a->length][b->length];
}

Suggestion start_suggestion(const Name *typo)
{
    return (Suggestion){.typo = typo, .distance = typo->length > LONGEST_SUGGESTION ? 0 : typo->length / 3 + 1};
}

void consider_suggestion(Suggestion *suggestion, const Name *candidate)
{
    const Name *typo = suggestion->typo;
    uint32_t difference = max_u32(typo->length, candidate->length) - min_u32(typo->length, candidate->length);
    if (candidate == typo || difference >= suggestion->distance || candidate->length > LONGEST_SUGGESTION)
        return;
    uint32_t distance = edit_distance(typo, candidate);
    if (distance < suggestion->distance)
        *suggestion = (Suggestion){typo, candidate, distance};
}

const char *suggestion_text(Parser *parser, const Suggestion *suggestion)
{
    return suggestion->best ? arena_printf(&parser->scratch, "; did you mean '%s'?", suggestion->best->text) : "";
}

static const char *header_hint(Parser *parser, const Name *name)
{
    static const struct {
        const char *header, *names;
    } headers[] = {
        {"stdint.h", " int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t SIZE_MAX "},
        {"stddef.h", " size_t ptrdiff_t NULL offsetof wchar_t "},
        {"stdbool.h", " bool true false "},
        {"stdio.h",
         " FILE EOF stdin stdout stderr printf fprintf sprintf snprintf scanf sscanf puts putchar fopen fclose "},
        {"stdlib.h", " malloc calloc realloc free exit abort atoi atof rand srand qsort EXIT_SUCCESS EXIT_FAILURE "},
        {"string.h", " memcpy memmove memset memcmp strlen strcmp strncmp strcpy strncpy strcat strchr strstr strdup "},
        {"math.h", " sqrt sqrtf exp expf log logf pow powf sin sinf cos cosf fabs fabsf floor ceil M_PI INFINITY NAN "},
        {"limits.h", " INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN CHAR_BIT "},
        {"stdarg.h", " va_list va_start va_arg va_end "},
        {"assert.h", " assert "},
        {"errno.h", " errno "},
        {"omp.h", " omp_get_thread_num omp_get_num_threads omp_get_max_threads omp_get_wtime omp_lock_t "},
    };
    const char *word = arena_printf(&parser->scratch, " %s ", name->text);
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (strstr(headers[i].names, word))
            return arena_printf(&parser->scratch, "; did you forget to include <%s>?", headers[i].header);
    }
    return NULL;
}

typedef enum { WANTS_VALUE, WANTS_TYPE, WANTS_FUNCTION } Wanted;

static bool could_be_meant(const Identifier *candidate, Wanted wanted)
{
    const Decl *decl = look_up(candidate);
    if (candidate->kind == KEYWORD_UNSUPPORTED_TYPE)
        return false;
    if (wanted == WANTS_TYPE)
        return decl ? decl->kind == DECL_TYPEDEF
                    : IS_AMONG(candidate->kind, KEYWORDS_STARTING_DECLARATION, KEYWORDS_STATEMENT);
    if (candidate->macro)
        return candidate->macro->is_function_like == (wanted == WANTS_FUNCTION);
    return decl && decl->type->kind != CTYPE_ERROR && !decl->is_implicit &&
           (wanted == WANTS_VALUE ? decl->kind != DECL_TYPEDEF : decl->kind == DECL_FUNCTION);
}

static const char *suggest(Parser *parser, const Identifier *identifier, Wanted wanted)
{
    if (!parser->suggestions_left)
        return "";
    parser->suggestions_left--;
    const char *hint = header_hint(parser, identifier->name);
    if (hint)
        return hint;
    const IdentifierTable *table = &parser->preprocessor->identifiers;
    Suggestion suggestion = start_suggestion(identifier->name);
    /* Of names that are equally close, the latest is the likeliest. */
    for (uint32_t i = table->all.count; i-- > 0;) {
        if (could_be_meant(table->all.at[i], wanted))
            consider_suggestion(&suggestion, table->all.at[i]->name);
    }
    return suggestion_text(parser, &suggestion);
}

const char *suggest_function(Parser *parser, const Identifier *identifier)
{
    return suggest(parser, identifier, WANTS_FUNCTION);
}

void report_undeclared(Parser *parser, const Identifier *identifier, SourceLoc loc)
{
    error_at(parser, loc, "use of undeclared identifier '%s'%s", identifier->name->text,
             suggest(parser, identifier, WANTS_VALUE));
}

void report_unknown_type(Parser *parser, const Identifier *identifier, SourceLoc loc)
{
    const Tag *tag = look_up_tag(identifier);
    if (tag)
        error_at(parser, loc, "must use '%s' tag to refer to type '%s'", ctype_tag_word(tag), identifier->name->text);
    else
        error_at(parser, loc, "unknown type name '%s'%s", identifier->name->text,
                 suggest(parser, identifier, WANTS_TYPE));
}
