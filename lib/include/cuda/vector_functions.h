/* The make_ functions are beside their types. */
#include "vector_types.h"
