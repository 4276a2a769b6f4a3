/* What NVRTC and hipRTC share: a program that is compiled at run time, by libheddle. Nothing here is global, so threads
 * may work on different programs at once. */
#ifndef HEDDLE_RTC_PROGRAM_H
#define HEDDLE_RTC_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>

/* The two interfaces have the same numbers. */
typedef enum {
    RTC_SUCCESS,
    RTC_OUT_OF_MEMORY,
    RTC_INVALID_INPUT = 3,
    RTC_INVALID_PROGRAM,
    RTC_INVALID_OPTION,
    RTC_COMPILATION,
    RTC_EXPRESSION_TOO_LATE = 8,
    RTC_NAME_TOO_EARLY,
    RTC_UNKNOWN_EXPRESSION,
    RTC_INTERNAL_ERROR,
} RtcResult;

#define RTC_RESULT_NAMES(prefix)                                                                                  \
    prefix "SUCCESS", prefix "ERROR_OUT_OF_MEMORY", prefix "ERROR_PROGRAM_CREATION_FAILURE",                      \
        prefix "ERROR_INVALID_INPUT", prefix "ERROR_INVALID_PROGRAM", prefix "ERROR_INVALID_OPTION",              \
        prefix "ERROR_COMPILATION", prefix "ERROR_BUILTIN_OPERATION_FAILURE",                                     \
        prefix "ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION", prefix "ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION", \
        prefix "ERROR_NAME_EXPRESSION_NOT_VALID", prefix "ERROR_INTERNAL_ERROR"

/* ---- words.c ---- */

/* Strings that it owns, and then a null. It starts zeroed. */
typedef struct Words {
    char **at;
    size_t count;
    bool is_short; /* of memory: a word is missing */
} Words;

void add_word(Words *words, const char *format, ...) __attribute__((format(printf, 2, 3)));
void release_words(Words *words);

/* ---- options.c ---- */

typedef enum {
    OPTION_FLAG,
    OPTION_VALUE,     /* after `=` or a space, or the next word; after a name of one letter, also at once */
    OPTION_BOOLEAN,   /* a value, which chooses between two flags */
    OPTION_PROCESSOR, /* a value, which has an effect only if it names one of AMD's */
} OptionForm;

typedef struct RtcOption {
    const char *name, *short_name; /* the second may be null */
    OptionForm form;
    const char *flag; /* of Heddle's, which any other value is joined to; null if the option has no effect */
    const char *flag_if_false;
    bool is_refused;
} RtcOption;

typedef struct RtcDialect {
    const RtcOption *options; /* up to one with no name */
    bool forwards_unknown;
    const char *const *flags; /* that every compilation gets */
    const char *default_name;
} RtcDialect;

/* Adds Heddle's flags for the options; or else a message to `errors`. */
void translate_options(const RtcDialect *dialect, int count, const char *const *options, Words *flags, Words *errors);

/* ---- program.c ---- */

typedef struct RtcProgram RtcProgram;

RtcResult rtc_create(RtcProgram **result, const RtcDialect *dialect, const char *source, const char *name,
                     int header_count, const char *const *headers, const char *const *header_names);
RtcResult rtc_destroy(RtcProgram **program);
RtcResult rtc_add_expression(RtcProgram *program, const char *expression);
RtcResult rtc_compile(RtcProgram *program, int count, const char *const *options);
RtcResult rtc_lowered_name(const RtcProgram *program, const char *expression, const char **name);

typedef enum { RTC_LOG, RTC_CODE } RtcOutput;

/* An output ends with a NUL, which its size counts. It is only that until there is one. */
RtcResult rtc_output_size(const RtcProgram *program, RtcOutput output, size_t *size);
RtcResult rtc_copy_output(const RtcProgram *program, RtcOutput output, char *to);

/* Says on the standard error stream that the call is not supported. */
RtcResult rtc_refuse(const char *call);

#endif
