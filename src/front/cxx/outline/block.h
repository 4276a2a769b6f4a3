/* The outline of a function's body: where its statements end and what they declare, found from the tokens alone. */
#ifndef HEDDLE_FRONT_CXX_OUTLINE_BLOCK_H
#define HEDDLE_FRONT_CXX_OUTLINE_BLOCK_H

#include "front/cxx/outline/outline.h"

TokenIndex after_statement(const CxxTokens *tokens, TokenIndex at);
/* From a lambda's `[`, the token after its captures and any of CUDA's specifiers there. */
TokenIndex head_of_lambda(const CxxTokens *tokens, TokenIndex at);
/* From past a lambda's captures, the `{` of its body; or 0. */
TokenIndex body_of_lambda(const CxxTokens *tokens, TokenIndex at);

typedef enum { LOCAL_NONE, LOCAL_VALUE, LOCAL_TYPE, LOCAL_USING } LocalKind;

typedef struct Local {
    LocalKind kind;
    TokenIndex at; /* its name; or the start of a `using` or of a namespace's alias */
} Local;

typedef Array(Local) LocalList;

/* What is in scope at `use`, outermost first. `first` is the `(` of the function's parameters, or the `{` of its body.
 */
LocalList locals_in_scope(const CxxTokens *tokens, TokenIndex first, TokenIndex use);
/* The last one that has the name which stands at `use`. */
Local find_local(const CxxTokens *tokens, LocalList locals, TokenIndex use);
/* Whether this token is a name that is looked up in the scopes around it. */
bool is_unqualified_name(const CxxTokens *tokens, TokenIndex at);

#endif
