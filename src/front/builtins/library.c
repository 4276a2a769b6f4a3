/* What the front end knows of the C library: the types behind __builtin_NAME, and a few attributes. */
#include "base/bits.h"
#include "front/check.h"
#include "front/declaration.h"
#include "front/preprocessor/preprocessor.h"

#include <string.h>

typedef enum {
    NOTHING,
    VOID,
    INT,
    LONG,
    LLONG,
    SIZE,
    POINTER,
    CONST_POINTER,
    STRING,
    CONST_STRING,
    INT_POINTER,
    VA_LIST,
    MORE, /* `...` */
    /* In a family with float, double and long double members. */
    REAL,
    REAL_POINTER,
    COMPLEX,
} Slot;

typedef struct LibraryFunction {
    const char *name;
    Slot result, parameters[6];
    uint32_t attributes;
    uint8_t format; /* the position of a format parameter, from 1 */
    bool scans;     /* the format is scanf's */
    bool is_folded; /* in constant expressions, even without the __builtin_ prefix */
} LibraryFunction;

static const LibraryFunction functions[] = {
    {"abort", VOID, .attributes = CATTR_NORETURN},
    {"exit", VOID, {INT}, .attributes = CATTR_NORETURN},
    {"_exit", VOID, {INT}, .attributes = CATTR_NORETURN},
    {"_Exit", VOID, {INT}, .attributes = CATTR_NORETURN},
    {"setjmp", INT, {POINTER}, .attributes = CATTR_RETURNS_TWICE},
    {"_setjmp", INT, {POINTER}, .attributes = CATTR_RETURNS_TWICE},
    {"sigsetjmp", INT, {POINTER, INT}, .attributes = CATTR_RETURNS_TWICE},
    {"__sigsetjmp", INT, {POINTER, INT}, .attributes = CATTR_RETURNS_TWICE},
    {"getcontext", INT, {POINTER}, .attributes = CATTR_RETURNS_TWICE},
    {"vfork", INT, .attributes = CATTR_RETURNS_TWICE},
    {"malloc", POINTER, {SIZE}, .attributes = CATTR_MALLOC},
    {"calloc", POINTER, {SIZE, SIZE}, .attributes = CATTR_MALLOC},
    {"printf", INT, {CONST_STRING, MORE}, .format = 1},
    {"fprintf", INT, {POINTER, CONST_STRING, MORE}, .format = 2},
    {"sprintf", INT, {STRING, CONST_STRING, MORE}, .format = 2},
    {"snprintf", INT, {STRING, SIZE, CONST_STRING, MORE}, .format = 3},
    {"scanf", INT, {CONST_STRING, MORE}, .format = 1, .scans = true},
    {"fscanf", INT, {POINTER, CONST_STRING, MORE}, .format = 2, .scans = true},
    {"sscanf", INT, {CONST_STRING, CONST_STRING, MORE}, .format = 2, .scans = true},
    {"vprintf", INT, {CONST_STRING, VA_LIST}, .format = 1},
    {"vfprintf", INT, {POINTER, CONST_STRING, VA_LIST}, .format = 2},
    {"vsprintf", INT, {STRING, CONST_STRING, VA_LIST}, .format = 2},
    {"vsnprintf", INT, {STRING, SIZE, CONST_STRING, VA_LIST}, .format = 3},
    {"puts", INT, .parameters = {CONST_STRING}},
    {"putchar", INT, .parameters = {INT}},
    {"fputs", INT, .parameters = {CONST_STRING, POINTER}},
    {"fputc", INT, .parameters = {INT, POINTER}},
    {"putc", INT, .parameters = {INT, POINTER}},
    {"fwrite", SIZE, .parameters = {CONST_POINTER, SIZE, SIZE, POINTER}},
    {"realloc", POINTER, .parameters = {POINTER, SIZE}},
    {"aligned_alloc", POINTER, .parameters = {SIZE, SIZE}},
    {"free", VOID, .parameters = {POINTER}},
    {"abs", INT, .parameters = {INT}},
    {"labs", LONG, .parameters = {LONG}},
    {"llabs", LLONG, .parameters = {LLONG}},
    {"imaxabs", LONG, .parameters = {LONG}},
    {"memcpy", POINTER, .parameters = {POINTER, CONST_POINTER, SIZE}},
    {"mempcpy", POINTER, .parameters = {POINTER, CONST_POINTER, SIZE}},
    {"memmove", POINTER, .parameters = {POINTER, CONST_POINTER, SIZE}},
    {"memset", POINTER, .parameters = {POINTER, INT, SIZE}},
    {"memcmp", INT, .parameters = {CONST_POINTER, CONST_POINTER, SIZE}},
    {"memchr", POINTER, .parameters = {CONST_POINTER, INT, SIZE}},
    {"bcmp", INT, .parameters = {CONST_POINTER, CONST_POINTER, SIZE}},
    {"bcopy", VOID, .parameters = {CONST_POINTER, POINTER, SIZE}},
    {"bzero", VOID, .parameters = {POINTER, SIZE}},
    {"strlen", SIZE, {CONST_STRING}, .is_folded = true},
    {"strnlen", SIZE, .parameters = {CONST_STRING, SIZE}},
    {"strcpy", STRING, .parameters = {STRING, CONST_STRING}},
    {"stpcpy", STRING, .parameters = {STRING, CONST_STRING}},
    {"strcat", STRING, .parameters = {STRING, CONST_STRING}},
    {"strncpy", STRING, .parameters = {STRING, CONST_STRING, SIZE}},
    {"stpncpy", STRING, .parameters = {STRING, CONST_STRING, SIZE}},
    {"strncat", STRING, .parameters = {STRING, CONST_STRING, SIZE}},
    {"strcmp", INT, .parameters = {CONST_STRING, CONST_STRING}},
    {"strcasecmp", INT, .parameters = {CONST_STRING, CONST_STRING}},
    {"strncmp", INT, .parameters = {CONST_STRING, CONST_STRING, SIZE}},
    {"strncasecmp", INT, .parameters = {CONST_STRING, CONST_STRING, SIZE}},
    {"strchr", STRING, .parameters = {CONST_STRING, INT}},
    {"strrchr", STRING, .parameters = {CONST_STRING, INT}},
    {"index", STRING, .parameters = {CONST_STRING, INT}},
    {"rindex", STRING, .parameters = {CONST_STRING, INT}},
    {"strstr", STRING, .parameters = {CONST_STRING, CONST_STRING}},
    {"strpbrk", STRING, .parameters = {CONST_STRING, CONST_STRING}},
    {"strspn", SIZE, .parameters = {CONST_STRING, CONST_STRING}},
    {"strcspn", SIZE, .parameters = {CONST_STRING, CONST_STRING}},
    {"strdup", STRING, .parameters = {CONST_STRING}},
    {"strndup", STRING, .parameters = {CONST_STRING, SIZE}},
    {"isdigit", INT, .parameters = {INT}},
    {"isalnum", INT, .parameters = {INT}},
    {"isalpha", INT, .parameters = {INT}},
    {"isblank", INT, .parameters = {INT}},
    {"iscntrl", INT, .parameters = {INT}},
    {"isgraph", INT, .parameters = {INT}},
    {"islower", INT, .parameters = {INT}},
    {"isprint", INT, .parameters = {INT}},
    {"ispunct", INT, .parameters = {INT}},
    {"isspace", INT, .parameters = {INT}},
    {"isupper", INT, .parameters = {INT}},
    {"isxdigit", INT, .parameters = {INT}},
    {"tolower", INT, .parameters = {INT}},
    {"toupper", INT, .parameters = {INT}},
    /* What glibc's headers call under _FORTIFY_SOURCE. */
    {"__memcpy_chk", POINTER, .parameters = {POINTER, CONST_POINTER, SIZE, SIZE}},
    {"__mempcpy_chk", POINTER, .parameters = {POINTER, CONST_POINTER, SIZE, SIZE}},
    {"__memmove_chk", POINTER, .parameters = {POINTER, CONST_POINTER, SIZE, SIZE}},
    {"__memset_chk", POINTER, .parameters = {POINTER, INT, SIZE, SIZE}},
    {"__strcpy_chk", STRING, .parameters = {STRING, CONST_STRING, SIZE}},
    {"__stpcpy_chk", STRING, .parameters = {STRING, CONST_STRING, SIZE}},
    {"__strcat_chk", STRING, .parameters = {STRING, CONST_STRING, SIZE}},
    {"__strncpy_chk", STRING, .parameters = {STRING, CONST_STRING, SIZE, SIZE}},
    {"__stpncpy_chk", STRING, .parameters = {STRING, CONST_STRING, SIZE, SIZE}},
    {"__strncat_chk", STRING, .parameters = {STRING, CONST_STRING, SIZE, SIZE}},
    {"__printf_chk", INT, .parameters = {INT, CONST_STRING, MORE}},
    {"__fprintf_chk", INT, .parameters = {POINTER, INT, CONST_STRING, MORE}},
    {"__vprintf_chk", INT, .parameters = {INT, CONST_STRING, VA_LIST}},
    {"__vfprintf_chk", INT, .parameters = {POINTER, INT, CONST_STRING, VA_LIST}},
    {"__sprintf_chk", INT, .parameters = {STRING, INT, SIZE, CONST_STRING, MORE}},
    {"__snprintf_chk", INT, .parameters = {STRING, SIZE, INT, SIZE, CONST_STRING, MORE}},
    {"__vsprintf_chk", INT, .parameters = {STRING, INT, SIZE, CONST_STRING, VA_LIST}},
    {"__vsnprintf_chk", INT, .parameters = {STRING, SIZE, INT, SIZE, CONST_STRING, VA_LIST}},
};

/* Here `name` lists the families of one shape. Each has NAME, NAMEf and NAMEl. */
static const LibraryFunction families[] = {
    {" acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor lgamma log log10"
     " log1p log2 logb nearbyint rint round roundeven sin sinh sqrt tan tanh tgamma trunc ",
     REAL, .parameters = {REAL}},
    {" atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder ", REAL, .parameters = {REAL, REAL}},
    {" fma ", REAL, .parameters = {REAL, REAL, REAL}},
    {" ldexp scalbn ", REAL, .parameters = {REAL, INT}},
    {" scalbln ", REAL, .parameters = {REAL, LONG}},
    {" frexp ", REAL, .parameters = {REAL, INT_POINTER}},
    {" modf ", REAL, .parameters = {REAL, REAL_POINTER}},
    {" remquo ", REAL, .parameters = {REAL, REAL, INT_POINTER}},
    {" sincos ", VOID, .parameters = {REAL, REAL_POINTER, REAL_POINTER}},
    {" ilogb ", INT, .parameters = {REAL}},
    {" lrint lround ", LONG, .parameters = {REAL}},
    {" llrint llround ", LLONG, .parameters = {REAL}},
    {" cabs carg cimag creal ", REAL, .parameters = {COMPLEX}},
    {" cacos cacosh casin casinh catan catanh ccos ccosh cexp clog conj cproj csin csinh csqrt ctan ctanh ", COMPLEX,
     .parameters = {COMPLEX}},
    {" cpow ", COMPLEX, .parameters = {COMPLEX, COMPLEX}},
};

static const LibraryFunction *find_family(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(families) && length; i++) {
        for (const char *word = families[i].name; word[1]; word = strchr(word + 1, ' ')) {
            if (strncmp(word + 1, name, length) == 0 && word[length + 1] == ' ')
                return &families[i];
        }
    }
    return NULL;
}

static const LibraryFunction *find_function(const char *name, CTypeKind *real)
{
    *real = CTYPE_DOUBLE;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (*functions[i].name == *name && strcmp(functions[i].name, name) == 0)
            return &functions[i];
    }
    size_t length = strlen(name);
    const LibraryFunction *family = find_family(name, length);
    if (family || !length || (name[length - 1] != 'f' && name[length - 1] != 'l'))
        return family;
    *real = name[length - 1] == 'f' ? CTYPE_FLOAT : CTYPE_LDOUBLE;
    return find_family(name, length - 1);
}

bool is_library_function(const char *name)
{
    CTypeKind real;
    return find_function(name, &real) != NULL;
}

static const CType *slot_type(Parser *parser, Slot slot, CTypeKind real)
{
    static const CTypeKind kinds[] = {
        [VOID] = CTYPE_VOID,         [INT] = CTYPE_INT,         [LONG] = CTYPE_LONG,          [LLONG] = CTYPE_LLONG,
        [SIZE] = CTYPE_ULONG,        [POINTER] = CTYPE_VOID,    [CONST_POINTER] = CTYPE_VOID, [STRING] = CTYPE_CHAR,
        [CONST_STRING] = CTYPE_CHAR, [INT_POINTER] = CTYPE_INT,
    };
    CTypes *types = parser->types;
    if (slot == VA_LIST)
        return ctype_pointer(types, types->va_list->element);
    if (slot == COMPLEX)
        return types->complex[real];
    const CType *type = types->basic[slot >= REAL ? real : kinds[slot]];
    if (slot == CONST_POINTER || slot == CONST_STRING)
        type = ctype_qualified(types, type, QUALIFIER_CONST);
    return slot >= POINTER && slot != REAL ? ctype_pointer(types, type) : type;
}

static void add_attributes(Parser *parser, const LibraryFunction *known, Decl *function)
{
    function->attributes |= known->attributes;
    bool is_variadic = function->type->is_variadic;
    if (!known->format || function->type->parameter_count != known->format + (uint32_t)!is_variadic)
        return;
    DeclDetails *details = change_details(parser, &function->details);
    details->format_parameter = known->format;
    details->format_first_argument = is_variadic ? known->format + 1U : 0;
    details->is_scanf_format = known->scans;
}

Decl *new_library_function(Parser *parser, const char *name, SourceLoc loc)
{
    CTypeKind real;
    const LibraryFunction *known = find_function(name, &real);
    if (!known)
        return NULL;
    const CType **parameters = arena_uninitialized(parser->arena, const CType *, COUNT_OF(known->parameters));
    uint32_t count = 0;
    for (; count < COUNT_OF(known->parameters) && known->parameters[count] && known->parameters[count] != MORE; count++)
        parameters[count] = slot_type(parser, known->parameters[count], real);
    CType *type = ctype_function(parser->types, slot_type(parser, known->result, real), parameters, count);
    type->is_variadic = count < COUNT_OF(known->parameters) && known->parameters[count] == MORE;
    Decl *decl = new_decl(parser, DECL_FUNCTION, intern_string(&parser->context->names, name), type, loc);
    decl->symbol = decl->name;
    decl->linkage = CLINKAGE_EXTERNAL;
    decl->function = NULL;
    decl->is_file_scope = true;
    add_attributes(parser, known, decl);
    return decl;
}

void register_library_functions(Parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        const LibraryFunction *known = &functions[i];
        if (parser->options->is_freestanding ? known->attributes == CATTR_RETURNS_TWICE
                                             : known->attributes || known->format || known->is_folded)
            find_identifier_string(&parser->preprocessor->identifiers, known->name)->library_function =
                (uint16_t)(i + 1);
    }
}

void add_library_attributes(Parser *parser, const Identifier *identifier, Decl *function)
{
    const LibraryFunction *known = &functions[identifier->library_function - 1];
    add_attributes(parser, known, function);
    function->is_library =
        known->is_folded && !parser->options->no_builtins && ctype_is_integer(function->type->element);
}
