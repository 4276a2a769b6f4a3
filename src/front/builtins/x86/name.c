/* Takes an intrinsic's name apart, and finds its row. */
#include "base/bits.h"
#include "front/builtins/x86/table.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

static const X86Lane lanes[] = {
    {"si", "q", 'i', 64, false},     {"ps", "ps", 'f', 32, false},   {"pd", "pd", 'f', 64, false},
    {"ss", "ss", 'f', 32, true},     {"sd", "sd", 'f', 64, true},    {"epi8", "b", 'i', 8, false},
    {"epi16", "w", 'i', 16, false},  {"epi32", "d", 'i', 32, false}, {"epi64", "q", 'i', 64, false},
    {"epi64x", "q", 'i', 64, false}, {"epu8", "b", 'u', 8, false},   {"epu16", "w", 'u', 16, false},
    {"epu32", "d", 'u', 32, false},  {"epu64", "q", 'u', 64, false},
};

typedef struct Word {
    const char *at;
    size_t length;
} Word;

/* Of words that spaces separate. The one after the last is empty. */
static Word word_at(const char *text)
{
    text += *text == ' ';
    return (Word){text, strcspn(text, " ")};
}

#define for_each_word(text, word) \
    for (Word word = word_at(text); (word).length; (word) = word_at((word).at + (word).length))

static bool take(const char **text, Word word)
{
    bool starts = strncmp(*text, word.at, word.length) == 0;
    *text += starts ? word.length : 0;
    return starts;
}

static const X86Lane *lane_named(Word name)
{
    for (const X86Lane *lane = lanes; lane < lanes + COUNT_OF(lanes); lane++) {
        const char *rest = lane->name;
        if (take(&rest, name) && !*rest)
            return lane;
    }
    return lanes;
}

static bool take_lane(const char **text, Word lane, uint32_t width)
{
    if (!take(text, lane))
        return false;
    static const char *const widths[] = {"128", "256", "512"};
    bool is_whole_register = lane_named(lane) == lanes;
    return !is_whole_register || take(text, word_at(widths[width / 256]));
}

/* Sets the form's lane. */
static bool matches(const char *stem, Word pattern, X86Form *form)
{
    size_t before = strcspn(pattern.at, "# ");
    if (!take(&stem, (Word){pattern.at, before}))
        return false;
    form->lane = lane_named(word_at(form->row->lanes));
    if (before == pattern.length)
        return !*stem;
    Word after = {pattern.at + before + 1, pattern.length - before - 1};
    for_each_word(form->row->lanes, lane)
    {
        const char *rest = stem;
        form->lane = lane_named(lane);
        if (take_lane(&rest, lane, form->width) && take(&rest, after) && !*rest)
            return true;
    }
    return false;
}

static bool has_form(const X86Form *form)
{
    uint32_t forms = form->row->forms;
    if (!(forms & form->width / 128) || (form->lane->is_scalar && form->width != 128))
        return false;
    if (form->is_rounded && !(forms & ROUNDING && (form->width == 512 || form->lane->is_scalar)))
        return false;
    if (form->masking == UNMASKED)
        return (forms & ONLY_MASKED) != ONLY_MASKED;
    bool gives_vector = *form->row->signature != 'K' && strncmp(form->row->signature, "void", 4) != 0;
    return forms & MASKS && (form->masking == MERGE_MASKED || gives_vector);
}

static FeatureSet needs_of(const X86Form *form, Feature family)
{
    FeatureSet needs = feature_bit(family);
    if (form->width == 512 || form->masking || form->is_rounded || family >= FEATURE_AVX512F)
        return needs | AVX512_CORE;
    if (form->width == 256)
        needs |= form->lane->kind == 'f' || form->row->forms & IN_FIRST_AVX ? FEATURE(AVX) : FEATURE(AVX2);
    return needs;
}

static bool find_row(const char *stem, X86Form *form)
{
    for (const X86Family *family = x86_families; family->rows; family++) {
        for (form->row = family->rows; form->row < family->rows + family->count; form->row++) {
            for_each_word(form->row->names, pattern)
            {
                if (*pattern.at != *stem || !matches(stem, pattern, form) || !has_form(form))
                    continue;
                form->needs = needs_of(form, family->feature);
                return true;
            }
        }
    }
    return false;
}

static bool find_rounded_or_not(const char *stem, X86Form *form)
{
    form->is_rounded = false;
    if (find_row(stem, form))
        return true;
    const char *round = strstr(stem, "_round");
    if (!round || strlen(stem) >= LONGEST_NAME)
        return false;
    char plain[LONGEST_NAME];
    snprintf(plain, sizeof plain, "%.*s%s", (int)(round - stem), stem, round + strlen("_round"));
    form->is_rounded = true;
    return find_row(plain, form);
}

bool find_x86_intrinsic(const char *name, X86Form *form)
{
    *form = (X86Form){.width = 128};
    if (take(&name, word_at("_mm256_")))
        form->width = 256;
    else if (take(&name, word_at("_mm512_")))
        form->width = 512;
    else if (!take(&name, word_at("_mm_")))
        return find_row(name, form);
    if (*name == '_')
        return false;
    /* A masked form that follows no rule has a row of its own. */
    if (find_rounded_or_not(name, form))
        return true;
    if (take(&name, word_at("mask_")))
        form->masking = MERGE_MASKED;
    else if (take(&name, word_at("maskz_")))
        form->masking = ZERO_MASKED;
    return form->masking && find_rounded_or_not(name, form);
}

const char *explain_missing_intrinsic(const char *name)
{
    const char *rest = name;
    if (take(&rest, word_at("_m_")))
        return "it belongs to MMX";
    if (!take(&rest, word_at("_mm_")) && !take(&rest, word_at("_mm256_")) && !take(&rest, word_at("_mm512_")))
        return NULL;
    for_each_word("_pi _pu cvtpi cvtpu 2pi _si64 _su32 m64 _empty", mark)
    {
        for (const char *at = name; *at; at++) {
            if (strncmp(at, mark.at, mark.length) == 0)
                return "it belongs to MMX";
        }
    }
    return "it is not in SSE to AVX2, FMA, F16C, AES, PCLMUL, SHA, or AVX-512 F, VL, BW, DQ, CD or VNNI";
}
