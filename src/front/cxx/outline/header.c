#include "front/cxx/outline/header.h"

static TemplateParameter read_parameter(const CxxTokens *tokens, TokenIndex first, TokenIndex end)
{
    TemplateParameter parameter = {ARGUMENT_VALUE, .start = first};
    TokenIndex at = first;
    while (at < end && kind_at(tokens, at) != TOKEN_ASSIGN) {
        parameter.is_pack |= kind_at(tokens, at) == TOKEN_ELLIPSIS;
        bool is_inner = kind_at(tokens, at) == TOKEN_LEFT_PAREN && opens_declarator(tokens, at);
        at = after_group_or_angles(tokens, at);
        if (is_inner && kind_at(tokens, at - 2) == TOKEN_IDENTIFIER)
            parameter.name = token_at(tokens, at - 2)->identifier;
    }
    parameter.default_at = at < end ? at + 1 : 0;
    if (at > first + 1 && kind_at(tokens, at - 1) == TOKEN_IDENTIFIER && kind_at(tokens, at - 2) != TOKEN_SCOPE)
        parameter.name = token_at(tokens, at - 1)->identifier;
    if (kind_at(tokens, first) == KEYWORD_TEMPLATE)
        parameter.kind = ARGUMENT_TEMPLATE;
    else if (IS_AMONG(kind_at(tokens, first), KEYWORD_TYPENAME, KEYWORD_STRUCT) && at <= first + 2 + parameter.is_pack)
        parameter.kind = ARGUMENT_TYPE;
    return parameter;
}

TokenIndex read_template_header(const CxxTokens *tokens, TokenIndex keyword, TemplateParameters *parameters)
{
    TokenIndex after = after_angles(tokens, keyword + 1);
    for (TokenIndex at = keyword + 2, end; at + 1 < after; at = end + 1) {
        end = end_of_element(tokens, at, true);
        array_push(tokens->arena, parameters, read_parameter(tokens, at, end));
    }
    return after;
}
