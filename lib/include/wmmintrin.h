/* AES and PCLMUL. */
#include <immintrin.h>
