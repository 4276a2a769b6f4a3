/* The external definition of an inline function, in a file with no device code. */
int successor(int x) { return x + 1; }
