/* The boolean type (C17 7.18). C23 makes these names keywords. */
#ifndef __bool_true_false_are_defined
#define __bool_true_false_are_defined 1

#if __STDC_VERSION__ < 202311L
#define bool _Bool
#define true 1
#define false 0
#endif

#endif
