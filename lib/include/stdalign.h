/* Alignment (C17 7.15). C23 makes these names keywords. */
#if !defined(__alignas_is_defined) && __STDC_VERSION__ < 202311L
#define alignas _Alignas
#define alignof _Alignof
#define __alignas_is_defined 1
#define __alignof_is_defined 1
#endif
