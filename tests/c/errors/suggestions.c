// RUN: %diagnoses
typedef unsigned long Length;
struct Node { int weight; struct { int inner_depth; }; };
enum { MAX_DEPTH = 9 };
int compute_total(int);

Lenght size; // error: unknown type name 'Lenght'; did you mean 'Length'?
Node *root; // error: struct
unsinged int count; // error: did you mean 'unsigned'?
size_t from_header; // error: unknown type name 'size_t'

int f(struct Node *node, int counter)
{
    { int out_of_scope; }
    countre++; // error: did you mean 'counter'?
    counter += MAX_DETPH; // error: did you mean 'MAX_DEPTH'?
    counter += node->wieght; // error: did you mean 'weight'?
    counter += node->inner_dept; // error: did you mean 'inner_depth'?
    counter += compute_totl(1); // error: did you mean 'compute_total'?
    retrun counter; // error: did you mean 'return'?
    return out_of_scop + q; // error: 'out_of_scop' & error: 'q'
}
BitInt number; // error: 'BitInt'

// Nothing is suggested that is far off, out of scope or unsupported.
// RUN: not %heddle -fsyntax-only %s 2>&1 | not grep -E "error: [^;]*'(q|out_of_scop|BitInt)'; did you mean"
