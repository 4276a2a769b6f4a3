/* The pragmas of gcc and clang that Heddle does not carry out: those that are safe to ignore, with the reason, and
 * those that are refused. C says to ignore any other. */
#include "base/bits.h"
#include "front/check.h"
#include "front/declaration.h"
#include "front/features.h"

enum { MOST_IN_GROUP = 8 };

typedef struct PragmaName {
    const char *first, *second; /* `second` may be null */
} PragmaName;

static const struct {
    const char *reason;
    PragmaName names[MOST_IN_GROUP];
} ignored_pragmas[] = {
    {"They promise or ask something of a loop, which gives the same results without.",
     {{"GCC", "ivdep"}, {.first = "unroll_and_jam"}, {.first = "nounroll_and_jam"}}},
    {"They are for editors, or only add or drop a message of the compiler.",
     {{.first = "mark"},
      {.first = "region"},
      {.first = "endregion"},
      {"GCC", "dependency"},
      {"clang", "assume_nonnull"},
      {"clang", "deprecated"},
      {"clang", "final"},
      {"clang", "restrict_expansion"}}},
    {"It is a note for the linker, which reports any library that is then missing.", {{.first = "comment"}}},
};

static const PragmaName refused_pragmas[] = {
    {.first = "align"},
    {"options", "align"},
    {.first = "ms_struct"},
    {.first = "redefine_extname"},
    {.first = "scalar_storage_order"},
    {"clang", "section"},
};

static bool is_named(const Token *words, PragmaName name)
{
    return name.first && token_is(words, name.first) && (!name.second || token_is(&words[1], name.second));
}

static const char *text_of(Arena *arena, PragmaName name)
{
    return name.second ? arena_printf(arena, "%s %s", name.first, name.second) : name.first;
}

void pass_over_pragma(Parser *parser, const Token *words)
{
    for (size_t i = 0; i < COUNT_OF(refused_pragmas); i++) {
        if (is_named(words, refused_pragmas[i])) {
            error_at(parser, words->loc, "'#pragma %s' is not supported",
                     text_of(&parser->scratch, refused_pragmas[i]));
            return;
        }
    }
    for (size_t group = 0; group < COUNT_OF(ignored_pragmas); group++) {
        for (size_t i = 0; i < MOST_IN_GROUP; i++) {
            if (is_named(words, ignored_pragmas[group].names[i]))
                return;
        }
    }
    warn_at(parser, WARNING_UNKNOWN_PRAGMAS, words->loc, "unknown pragma ignored");
}

void list_ignored_pragmas(Buffer *out)
{
    for (size_t group = 0; group < COUNT_OF(ignored_pragmas); group++) {
        const PragmaName *names = ignored_pragmas[group].names;
        buffer_printf(out, "%s\n", ignored_pragmas[group].reason);
        for (size_t i = 0; i < MOST_IN_GROUP && names[i].first; i++)
            buffer_printf(out, "  #pragma %s\n", text_of(out->arena, names[i]));
    }
}
