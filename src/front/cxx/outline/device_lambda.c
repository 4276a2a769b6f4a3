#include "front/cxx/outline/device_lambda.h"

#include "base/bits.h"

uint64_t key_of_text(Bytes text)
{
    uint64_t key = text.size;
    for (size_t i = 0; i < text.size; i++)
        key = hash_mix(key, text.at[i]);
    return key | 1;
}

static uint64_t key_of(const Name *name)
{
    return key_of_text((Bytes){(const uint8_t *)name->text, name->length});
}

uint64_t key_of_name(const Identifier *name)
{
    return key_of(name->name);
}

/* The words of the lambda that starts at this `[`, up to its body. 0 if none starts there. */
static uint32_t words_of_lambda(const CxxTokens *tokens, TokenIndex first)
{
    if (IS_AMONG(kind_at(tokens, first - 1), TOKEN_IDENTIFIER, KEYWORD_OPERATOR, TOKEN_RIGHT_BRACKET, KEYWORD_NEW,
                 KEYWORD_DELETE) ||
        kind_at(tokens, first + 1) == TOKEN_LEFT_BRACKET)
        return 0;
    uint32_t words = 0;
    for (TokenIndex at = after_group(tokens, first);; at = after_group(tokens, at)) {
        at = after_attributes(tokens, at);
        if (!IS_AMONG(kind_at(tokens, at), TOKEN_LEFT_PAREN, KEYWORD_CUDA_SPECIFIER, KEYWORD_MEMBER_SPECIFIER))
            return words;
        words |= keyword_bit(token_at(tokens, at));
    }
}

DeviceLambdas find_device_lambdas(const CxxTokens *tokens, Sources *sources)
{
    DeviceLambdas lambdas = {0};
    Map counts = {0}; /* by line */
    for (TokenIndex at = tokens->first; at < tokens->list.count; at++) {
        uint32_t words = kind_at(tokens, at) == TOKEN_LEFT_BRACKET ? words_of_lambda(tokens, at) : 0;
        TokenIndex body = words & WORD_DEVICE ? body_of_lambda(tokens, after_group(tokens, at)) : 0;
        if (!body)
            continue;
        SourcePosition place = source_position(sources, token_at(tokens, at)->loc);
        uint64_t line = hash_mix(place.file ? key_of(place.file) : 0, place.line) >> 1;
        uint64_t key = hash_mix(line, map_slot(tokens->arena, &counts, line)->number++);
        array_push(tokens->arena, &lambdas,
                   (DeviceLambda){at, body, after_group(tokens, body), words & WORD_HOST, key});
    }
    return lambdas;
}

OutlineList outlines_around(const CxxTokens *tokens, TokenIndex at)
{
    OutlineList around = {0};
    for (TokenIndex next = tokens->first; next <= at;) {
        Outline outline = outline_declaration(tokens, next);
        bool is_block = IS_AMONG(outline.kind, OUTLINE_NAMESPACE, OUTLINE_LINKAGE);
        TokenIndex inner = is_block ? outline.body : outline.tag_body;
        next = is_block ? after_group(tokens, inner) : outline.end;
        if (next > at)
            array_push(tokens->arena, &around, outline);
        if (inner && inner < at && at < tokens->partners.at[inner])
            next = inner + 1;
    }
    return around;
}
