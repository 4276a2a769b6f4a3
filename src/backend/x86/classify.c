/* Which registers carry an aggregate: section 3.2.3 of the System V ABI for x86-64. */
#include "backend/x86/convention.h"

enum { MAX_WORDS = LARGEST_LAYOUT_WITH_FIELDS / 8 };

typedef enum { CLASS_NONE, CLASS_SSE_UP, CLASS_SSE, CLASS_X87, CLASS_X87_UP, CLASS_INTEGER, CLASS_MEMORY } WordClass;

static WordClass merge(WordClass a, WordClass b)
{
    WordClass weaker = min_u32(a, b), stronger = max_u32(a, b);
    bool mixes_x87 = (stronger == CLASS_X87 || stronger == CLASS_X87_UP) && weaker != stronger && weaker != CLASS_NONE;
    return mixes_x87 ? CLASS_MEMORY : stronger;
}

static uint32_t padded_size(Type type)
{
    return 1U << log2_ceil(type_size(type));
}

static WordClass class_of(Type type, bool is_first_word)
{
    if (type == TYPE_F80)
        return is_first_word ? CLASS_X87 : CLASS_X87_UP;
    if (x86_is_general_type(type) || (is_vector(type) && padded_size(type) < 8 && !is_float(type)))
        return CLASS_INTEGER;
    return is_first_word ? CLASS_SSE : CLASS_SSE_UP;
}

/* False if the aggregate goes in memory. */
static bool classify_words(Layout layout, uint32_t word_count, WordClass *words)
{
    for (uint32_t i = 0; i < layout.field_count; i++) {
        LayoutField field = layout.fields[i];
        uint32_t size = padded_size(field.type);
        if (field.offset % size)
            return false;
        for (uint32_t word = field.offset / 8; word * 8 < field.offset + size && word < word_count; word++)
            words[word] = merge(words[word], class_of(field.type, word == field.offset / 8));
    }
    for (uint32_t word = 0; word < word_count; word++) {
        WordClass before = word ? words[word - 1] : CLASS_NONE;
        if (words[word] == CLASS_MEMORY || (words[word] == CLASS_X87_UP && before != CLASS_X87) ||
            (word_count > 2 && words[word] != (word ? CLASS_SSE_UP : CLASS_SSE)))
            return false;
        if (words[word] == CLASS_SSE_UP && before != CLASS_SSE && before != CLASS_SSE_UP)
            words[word] = CLASS_SSE;
    }
    return true;
}

/* A member's own type where one fills the piece, so that the copies around a call fold away. */
static Type piece_type(Layout layout, uint32_t offset, uint32_t size, bool is_general)
{
    Type first = TYPE_VOID;
    for (uint32_t i = 0; i < layout.field_count; i++) {
        Type type = layout.fields[i].type;
        if (layout.fields[i].offset != offset || x86_is_general_type(type) != is_general || type == TYPE_F80)
            continue;
        if (type_size(type) == size)
            return type;
        first = type;
    }
    if (is_general)
        return integer_type(8 * size);
    if (size > 8 || (size == 8 && first == TYPE_F32))
        return vector_type(TYPE_F32, size / 4);
    return size == 8 ? TYPE_F64 : TYPE_F32;
}

/* The bytes of a word up to the end of its last member, rounded up to a power of two. */
static uint32_t used_size(Layout layout, uint32_t offset)
{
    uint32_t end = offset + 1;
    for (uint32_t i = 0; i < layout.field_count; i++) {
        if (layout.fields[i].offset < offset + 8)
            end = max_u32(end, layout.fields[i].offset + type_size(layout.fields[i].type));
    }
    return min_u32(1U << log2_ceil(end - offset), 8);
}

Pieces x86_classify(Layout layout, uint32_t widest_vector, bool is_result)
{
    const Pieces in_memory = {.in_memory = true};
    if (layout.is_complex && layout.field_count && layout.fields[0].type == TYPE_F80)
        return is_result ? (Pieces){.count = 2, .at = {{0, TYPE_F80}, {16, TYPE_F80}}} : in_memory;
    uint32_t word_count = (uint32_t)(layout.size + 7) / 8;
    WordClass words[MAX_WORDS + 1] = {0};
    if (layout.size > widest_vector || !classify_words(layout, word_count, words))
        return in_memory;
    if (words[0] == CLASS_X87)
        return is_result ? (Pieces){.count = 1, .at = {{0, TYPE_F80}}} : in_memory;

    Pieces pieces = {0};
    for (uint32_t word = 0; word < word_count; word++) {
        bool is_general = words[word] == CLASS_INTEGER;
        if (!is_general && words[word] != CLASS_SSE)
            continue;
        uint32_t size = words[word + 1] == CLASS_SSE_UP ? 8 * word_count : used_size(layout, 8 * word);
        pieces.at[pieces.count++] = (LayoutField){8 * word, piece_type(layout, 8 * word, size, is_general)};
        *(is_general ? &pieces.general : &pieces.vector) += 1;
    }
    return pieces;
}

Layout x86_layout_of(const Param *param, LayoutField *storage)
{
    if (param->passing != PASS_DIRECT)
        return param->layout;
    *storage = (LayoutField){0, param->type};
    uint32_t size = padded_size(param->type);
    return (Layout){.size = size, .align = min_u32(size, 64), .field_count = 1, .fields = storage};
}
