/* The preprocessor hands out one token at a time. Nothing is buffered but the macros being expanded. */
#ifndef HEDDLE_FRONT_PREPROCESSOR_PREPROCESSOR_H
#define HEDDLE_FRONT_PREPROCESSOR_PREPROCESSOR_H

#include "base/map.h"
#include "front/frontend.h"
#include "front/preprocessor/lexer.h"
#include "front/references.h"

typedef struct Preprocessor Preprocessor;

typedef struct Macro {
    const Name *name;
    SourceLoc loc;
    /* `#` and `##` are folded into flags on their neighbours. */
    Token *body;
    uint32_t length, body_span; /* in tokens; in bytes */
    Identifier **parameters;
    uint32_t parameter_count;
    bool is_function_like, is_variadic, pastes;
    bool is_active; /* being expanded, and so not replaced again */
    /* For the likes of __LINE__. Replaces the token, or returns false to have the next one read. */
    bool (*compute)(Preprocessor *pp, Token *token);
} Macro;

/* Tokens that are read before whatever lies below them. */
typedef struct TokenRun {
    const Token *at, *end;
    Macro *macro;       /* active until the run is left; or null */
    uint32_t loc_shift; /* added to each location */
    bool is_sealed;     /* its end reads as TOKEN_END */
    TokenArray storage; /* to be reused afterwards */
} TokenRun;

typedef struct SourceFile {
    const Name *path;
    Bytes text;
    uint64_t identity; /* the same for every path to one file */
    Identifier *guard; /* while this is a macro, including the file has no effect */
    bool is_own;       /* one of Heddle's headers */
    bool is_on_disk, is_loaded, is_listed;
} SourceFile;

typedef struct SearchFolder {
    const char *path; /* null for headers in memory: Heddle's if `is_system`, else the given ones */
    bool is_system;
} SearchFolder;

typedef struct OpenFile {
    SourceFile *file;
    Lexer includer;
    uint32_t next_folder; /* where #include_next starts; 0 if the file was not found by a search */
    uint32_t conditional_count;
    SourceLoc first_token;
    bool is_system;
} OpenFile;

typedef struct Conditional {
    SourceLoc loc;
    Identifier *guard; /* set if it opens the file by testing that this is undefined */
    bool was_taken, has_else;
} Conditional;

typedef struct PushedMacro {
    Identifier *identifier;
    Macro *macro;
} PushedMacro;

typedef struct Printer Printer;

struct Preprocessor {
    Lexer lexer;
    Array(TokenRun) runs;
    uint8_t carried_flags; /* of a macro's name, for the first token of its expansion */

    uint32_t argument_depth;
    bool is_collecting; /* the arguments of a macro, which may not leave the file */
    SourceLoc outermost_use;
    uint64_t expansion_work;
    uint32_t expansion_tokens, counter;
    int64_t start_time;
    bool is_testing_header;
    Array(TokenArray) spare_arrays;
    Array(struct Argument) arguments;
    Buffer spelling;

    Array(OpenFile) files;
    Array(Conditional) conditionals;
    Array(SearchFolder) folders;
    uint32_t first_angled_folder, include_count;
    Map files_by_path, included_once;
    Map given_headers; /* by simplified path */
    Array(PushedMacro) pushed_macros;
    Array(WarningState) pushed_warnings;

    IdentifierTable identifiers;
    Identifier *defined, *va_args, *va_opt;
    Context *context;
    Diagnostics *diagnostics;
    Arena *arena;
    const COptions *options;
    CStandard standard;
    CSource *source;
    References *references; /* or null */
    Printer *printer;       /* under -E */
};

static inline void note_macro_use(Preprocessor *pp, const Token *name, Action action)
{
    if (pp->references)
        note_reference(pp->references, name->identifier->name, (Reference){name->loc, action, .entity = ENTITY_MACRO},
                       NULL);
}

/* ---- For the parser and the printer ---- */

Preprocessor *preprocessor_create(Context *context, Arena *arena, const COptions *options, CSource *source);
void next_token(Preprocessor *pp, Token *token);

/* ---- expand.c ---- */

void next_unexpanded(Preprocessor *pp, Token *token);
TokenArray take_token_array(Preprocessor *pp);
void return_token_array(Preprocessor *pp, TokenArray tokens);
/* Has the tokens read next, and then takes the array back. */
void push_tokens(Preprocessor *pp, TokenArray tokens);
/* Makes `token`, which keeps its place, from the text in `pp->spelling`. False unless that is exactly one token. */
bool token_from_spelling(Preprocessor *pp, Token *token);
void append_spelling(Buffer *out, const Token *token);

/* ---- macro.c ---- */

void define_macro(Preprocessor *pp, const Token *name);
void write_macro_definition(const Macro *macro, Buffer *out);

/* ---- directive.c ---- */

void register_directives(Preprocessor *pp);
void run_directive(Preprocessor *pp, const Token *hash);
void finish_directive(Preprocessor *pp, const char *name);
/* The tokens up to the `)` that matches one already read. */
bool read_parenthesized(Preprocessor *pp, TokenArray *tokens);

/* ---- condition.c ---- */

/* Evaluates the rest of the line. */
bool evaluate_if(Preprocessor *pp);
/* Evaluates up to and including a `)`. */
int64_t evaluate_parenthesized(Preprocessor *pp);

/* ---- pragma.c ---- */

void run_pragma(Preprocessor *pp, SourceLoc loc);
bool compute_pragma_operator(Preprocessor *pp, Token *token);

/* ---- include.c ---- */

typedef struct HeaderName {
    const char *text; /* null after an error */
    bool is_angled;
    SourceLoc loc;
} HeaderName;

void set_up_search(Preprocessor *pp);
void enter_main_file(Preprocessor *pp);
void enter_text(Preprocessor *pp, const char *name, Bytes text);
/* False at the end of the main file. */
bool leave_file(Preprocessor *pp);
HeaderName read_header_name(Preprocessor *pp);
bool header_exists(Preprocessor *pp, HeaderName name, bool is_next);
bool has_included(const Preprocessor *pp, const MemoryHeader *header);
void include_header(Preprocessor *pp, HeaderName name, bool is_next, bool only_once);
void include_only_once(Preprocessor *pp, const SourceFile *file);
/* At most `limit` bytes of a file, as they are. `at` is null if there is no such file. */
Bytes read_resource(Preprocessor *pp, HeaderName name, uint64_t limit);

/* ---- embed.c ---- */

void run_embed(Preprocessor *pp);
bool compute_has_embed(Preprocessor *pp, Token *token);

/* ---- predefined.c, computed.c ---- */

/* The predefined macros, as directives. */
void write_predefined_macros(const Preprocessor *pp, Buffer *out);
/* Those of them that describe the arithmetic types, which are most. */
void write_type_facts(Buffer *out);
void define_computed_macros(Preprocessor *pp);
bool become_number(Preprocessor *pp, Token *token, uint64_t value);

/* ---- printer.c: each does nothing unless there is a printer ---- */

typedef enum { FILE_STARTED, FILE_ENTERED, FILE_RESUMED } FileChange;
void print_file_change(Preprocessor *pp, FileChange change);
void print_macro_change(Preprocessor *pp, const Token *name);

#endif
