/* Heddle's CUDA headers and the prelude, as the build has packed them into the compiler.
 *
 * They are preprocessed once, and cut into their declarations. Of a header, the preprocessor later sees only the
 * directives. A declaration is read when its name is first looked up, if its header was included. So a compilation pays
 * only for what it uses. cmake/bundles/pack_headers.c writes this form. */
#ifndef HEDDLE_FRONT_CXX_PACKED_H
#define HEDDLE_FRONT_CXX_PACKED_H

#include "base/name.h"

#include <ctype.h>
#include <string.h>

/* The headers are preprocessed for each combination of these. */
enum { VARIANT_HIP = 1 << 0, VARIANT_COUNT = 1 << 1 };

static inline bool variant_has_header(uint32_t variant, const char *name)
{
    return variant & VARIANT_HIP || strncmp(name, "hip/", strlen("hip/")) != 0;
}

/* Each `name`, `directives` and `text` is the offset of a string from the start of the PackedHeaders. */
typedef struct PackedFile {
    uint32_t name, directives, size;
    bool is_in_prelude;
} PackedFile;

/* Its text starts with a line that opens its namespaces. A loop's pragma stands between `#` and `##`. */
typedef struct PackedDeclaration {
    uint32_t text;
    uint32_t position; /* among the tokens of a source, which start with room for all the declarations */
    uint16_t file, line;
    uint16_t header;   /* the file that must be included */
    uint16_t variants; /* a bit for each */
} PackedDeclaration;

/* Sorted. Two names may share a key, which only has more read than is needed. */
typedef struct PackedName {
    uint32_t key, declaration;
} PackedName;

/* The key of declarations that have an effect without being named, such as `using namespace`. */
enum { KEY_OF_UNNAMED = 0 };

/* The three arrays follow, and then the strings. */
typedef struct PackedHeaders {
    uint32_t file_count, declaration_count, name_count;
    uint32_t prelude_end, token_count; /* positions */
} PackedHeaders;

static inline const PackedFile *packed_files(const PackedHeaders *packed)
{
    return (const PackedFile *)(packed + 1);
}
static inline const PackedDeclaration *packed_declarations(const PackedHeaders *packed)
{
    return (const PackedDeclaration *)(packed_files(packed) + packed->file_count);
}
static inline const PackedName *packed_names(const PackedHeaders *packed)
{
    return (const PackedName *)(packed_declarations(packed) + packed->declaration_count);
}
static inline const char *packed_string(const PackedHeaders *packed, uint32_t offset)
{
    return (const char *)packed + offset;
}

/* Operators that start with the same character share a key. */
static inline uint32_t packed_key(const Name *name)
{
    const size_t length = strlen("operator");
    bool is_operator = name->length > length && memcmp(name->text, "operator", length) == 0 &&
                       !isalnum((unsigned char)name->text[length]) && name->text[length] != '_';
    return is_operator ? (uint8_t)name->text[length] : name->hash;
}

#endif
