/* What hipcc puts before every source. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
