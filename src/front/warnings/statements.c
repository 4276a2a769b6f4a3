/* Statements that do nothing or do not do what they seem to, and declarations that nothing uses. */
#include "front/check.h"
#include "front/tree/constant.h"

#include <string.h>

void warn_if_result_unused(Parser *parser, const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_ASSIGN:
    case EXPR_UPDATE:
        if (expr->left->kind == EXPR_DECL && (expr->kind == EXPR_ASSIGN || !expr->left->type->qualifiers))
            expr->left->decl->read_count--;
        return;
    case EXPR_CALL: {
        const Decl *callee = named_callee(expr);
        if (callee && callee->attributes & CATTR_NODISCARD && expr->type->kind != CTYPE_VOID)
            warn_at(parser, WARNING_UNUSED_RESULT, expr->loc,
                    "ignoring the result of '%s', which is declared to need checking", callee->name->text);
        else if (callee && callee->attributes & (CATTR_CONST | CATTR_PURE) && expr->type->kind != CTYPE_VOID &&
                 is_written_out(expr) && !is_beside_macro(parser))
            warn_at(parser, WARNING_UNUSED_VALUE, expr->loc, "ignoring the result of '%s', which has no other effect",
                    callee->name->text);
        return;
    }
    case EXPR_INTEGER:
    case EXPR_FLOAT:
    case EXPR_STRING:
    case EXPR_DECL:
    case EXPR_DEREF:
    case EXPRS_PART:
    case EXPR_ADDRESS:
    case EXPR_NEGATE:
    case EXPR_COMPLEMENT:
    case EXPR_NOT:
    case EXPRS_EAGER_BINARY:
        if (!is_written_out(expr) || IS_AMONG(expr->type->kind, CTYPES_WITHOUT_VALUE) || !is_live(parser) ||
            is_beside_macro(parser))
            return;
        if (IS_AMONG(expr->kind, EXPRS_COMPARISON))
            warn_at(parser, WARNING_UNUSED_COMPARISON, expr->loc, "comparison result unused%s",
                    expr->kind == EXPR_EQUAL ? "; did you mean '='?" : "");
        else
            warn_at(parser, WARNING_UNUSED_VALUE, expr->loc, "expression result unused");
        return;
    case EXPR_COMMA:
        if (!is_written_out(expr))
            return;
        warn_if_result_unused(parser, expr->right);
        warn_if_result_unused(parser, expr->left);
        return;
    default: return;
    }
}

void warn_about_condition(Parser *parser, const Expr *condition)
{
    if (condition->kind != EXPR_ASSIGN || condition->is_parenthesized)
        return;
    warn_at(parser, WARNING_PARENTHESES, condition->loc,
            "using the result of an assignment as a condition without parentheses");
    note_at(parser, condition->loc, "use '==' to compare");
}

static Bytes indentation_at(Sources *sources, SourceLoc loc)
{
    Bytes line = source_line_text(sources, loc);
    size_t size = 0;
    while (size < line.size && (line.at[size] == ' ' || line.at[size] == '\t'))
        size++;
    return (Bytes){line.at, size};
}

/* Whether the next statement starts the very next line, further in than the line of `outer`. */
static bool next_looks_nested(Parser *parser, SourceLoc outer)
{
    Sources *sources = parser->context->sources;
    if (!(parser->token.flags & TOKEN_STARTS_LINE) ||
        source_position(sources, parser->token.loc).line != source_position(sources, parser->previous_loc).line + 1)
        return false;
    Bytes less = indentation_at(sources, outer), more = indentation_at(sources, parser->token.loc);
    return more.size > less.size && memcmp(less.at, more.at, less.size) == 0;
}

void warn_about_body(Parser *parser, const Stmt *stmt, const Token *start)
{
    Sources *sources = parser->context->sources;
    if (start->kind == TOKEN_LEFT_BRACE || source_is_from_macro(stmt->loc) || source_is_from_macro(start->loc) ||
        parser->is_stalled)
        return;
    const char *word = stmt->kind == STMT_IF ? "if" : stmt->kind == STMT_FOR ? "for" : "while";
    if (stmt->kind == STMT_IF && start->kind == KEYWORD_IF && stmt->body->otherwise)
        warn_at(parser, WARNING_DANGLING_ELSE, start->loc, "the 'else' belongs to this inner 'if'; add braces");
    bool is_followed = !is_beside_macro(parser) && !at(parser, TOKEN_RIGHT_BRACE) && !at(parser, KEYWORD_ELSE) &&
                       !at(parser, TOKEN_SEMICOLON) && !at(parser, KEYWORD_WHILE) && !at(parser, TOKEN_END);
    if (start->kind == TOKEN_SEMICOLON && !start->flags) {
        if (stmt->kind == STMT_IF ||
            (is_followed && (at(parser, TOKEN_LEFT_BRACE) || next_looks_nested(parser, stmt->loc))))
            warn_at(parser, WARNING_EMPTY_BODY, start->loc, "'%s' has an empty body", word);
    } else if (is_followed && start->flags & TOKEN_STARTS_LINE && warns(parser, WARNING_MISLEADING_INDENTATION) &&
               next_looks_nested(parser, stmt->loc) &&
               source_position(sources, start->loc).column == source_position(sources, parser->token.loc).column) {
        warn_at(parser, WARNING_MISLEADING_INDENTATION, parser->token.loc,
                "misleading indentation; this statement is not part of the '%s'", word);
        note_at(parser, stmt->loc, "the '%s' is here", word);
    }
}

void warn_about_return(Parser *parser, const Expr *value)
{
    if (value->type->kind != CTYPE_POINTER)
        return;
    bool is_object = false;
    for (;; value = value->kind == EXPR_POINTER_ADD ? value->left : value->operand) {
        if (value->kind == EXPR_ADDRESS || value->kind == EXPR_DEREF)
            is_object = value->kind == EXPR_ADDRESS;
        else if (value->kind != EXPR_MEMBER && value->kind != EXPR_POINTER_ADD && value->kind != EXPR_CONVERT)
            break;
    }
    if (is_object && value->kind == EXPR_DECL && value->decl->storage == STORAGE_AUTOMATIC && value->decl->name)
        warn_at(parser, WARNING_RETURN_STACK_ADDRESS, value->loc, "address of local variable '%s' is returned",
                value->decl->name->text);
    else if (is_object && value->kind == EXPR_COMPOUND_LITERAL)
        warn_at(parser, WARNING_RETURN_STACK_ADDRESS, value->loc, "address of a compound literal is returned");
}

static bool has_case(const SwitchCases *cases, Int128 value)
{
    uint32_t low = 0, high = cases->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (cases->at[middle].high < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < cases->count && cases->at[low].low <= value;
}

void warn_about_switch(Parser *parser, const Stmt *stmt)
{
    const CType *type = without_conversions(stmt->condition)->type;
    if (!ctype_is_enum(type) || stmt->cases->default_label)
        return;
    const Decl *first = NULL;
    uint32_t missing = 0;
    for (uint32_t i = 0; i < type->tag->enumerators.count; i++) {
        const Decl *enumerator = type->tag->enumerators.at[i];
        if (!has_case(stmt->cases, wrap_to_type(enumerator->value, stmt->condition->type)) && !missing++)
            first = enumerator;
    }
    stmt->cases->covers_enumeration = !missing;
    if (missing == 1)
        warn_at(parser, WARNING_SWITCH, start_of(stmt->condition), "enumeration value '%s' not handled in switch",
                first->name->text);
    else if (missing)
        warn_at(parser, WARNING_SWITCH, start_of(stmt->condition),
                "%u enumeration values not handled in switch, starting with '%s'", missing, first->name->text);
}

void warn_if_unused(Parser *parser, const Decl *decl)
{
    if (decl->read_count || decl->is_read || decl->kind == DECL_ENUMERATOR || !decl->name ||
        hard_error_count(parser->diagnostics) || (decl->linkage && parser->scope_depth) ||
        decl->attributes & (CATTR_UNUSED | CATTR_USED | CATTR_CONSTRUCTOR | CATTR_DESTRUCTOR))
        return;
    const char *name = decl->name->text;
    bool is_in_header = decl->is_file_scope && source_included_from(parser->context->sources, decl->loc);
    if (decl->is_mentioned) {
        if (decl->is_referenced && !decl->is_file_scope && !decl->is_parameter &&
            !(decl->type->qualifiers & QUALIFIER_VOLATILE))
            warn_at(parser, WARNING_UNUSED_BUT_SET_VARIABLE, decl->loc, "variable '%s' set but not used", name);
    } else if (decl->kind == DECL_TYPEDEF) {
        warn_at(parser, WARNING_UNUSED_LOCAL_TYPEDEF, decl->loc, "unused typedef '%s'", name);
    } else if (decl->kind == DECL_FUNCTION) {
        if (!decl->is_inline || !is_in_header)
            warn_at(parser, WARNING_UNUSED_FUNCTION, decl->loc, "unused function '%s'", name);
    } else if (decl->is_parameter) {
        warn_at(parser, WARNING_UNUSED_PARAMETER, decl->loc, "unused parameter '%s'", name);
    } else if (!is_in_header) {
        bool is_constant = decl->is_file_scope && decl->type->qualifiers & QUALIFIER_CONST;
        warn_at(parser, is_constant ? WARNING_UNUSED_CONST_VARIABLE : WARNING_UNUSED_VARIABLE, decl->loc,
                "unused variable '%s'", name);
    }
}
