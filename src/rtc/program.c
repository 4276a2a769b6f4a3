#include "rtc/program.h"

#include "heddle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct RtcProgram {
    const RtcDialect *dialect;
    Words names, texts; /* the source, and then the headers */
    Words expressions;
    Words option_errors;
    hd_program *compiled; /* of the latest compilation, or null */
};

static bool has_null(int count, const char *const *strings)
{
    for (int i = 0; i < count; i++) {
        if (!strings || !strings[i])
            return true;
    }
    return count < 0;
}

RtcResult rtc_create(RtcProgram **result, const RtcDialect *dialect, const char *source, const char *name,
                     int header_count, const char *const *headers, const char *const *header_names)
{
    if (!result)
        return RTC_INVALID_PROGRAM;
    if (!source || has_null(header_count, headers) || has_null(header_count, header_names))
        return RTC_INVALID_INPUT;
    RtcProgram *program = *result = calloc(1, sizeof *program);
    if (!program)
        return RTC_OUT_OF_MEMORY;
    program->dialect = dialect;
    add_word(&program->names, "%s", name && *name ? name : dialect->default_name);
    add_word(&program->texts, "%s", source);
    for (int i = 0; i < header_count; i++) {
        add_word(&program->names, "%s", header_names[i]);
        add_word(&program->texts, "%s", headers[i]);
    }
    if (!program->names.is_short && !program->texts.is_short)
        return RTC_SUCCESS;
    rtc_destroy(result);
    return RTC_OUT_OF_MEMORY;
}

static void forget_compilation(RtcProgram *program)
{
    release_words(&program->option_errors);
    hd_program_free(program->compiled);
    program->compiled = NULL;
}

RtcResult rtc_destroy(RtcProgram **program)
{
    if (!program || !*program)
        return RTC_INVALID_PROGRAM;
    forget_compilation(*program);
    release_words(&(*program)->names);
    release_words(&(*program)->texts);
    release_words(&(*program)->expressions);
    free(*program);
    *program = NULL;
    return RTC_SUCCESS;
}

static bool has_code(const RtcProgram *program)
{
    return program->compiled && hd_program_code(program->compiled, NULL);
}

RtcResult rtc_add_expression(RtcProgram *program, const char *expression)
{
    if (!program)
        return RTC_INVALID_PROGRAM;
    if (!expression)
        return RTC_INVALID_INPUT;
    if (has_code(program))
        return RTC_EXPRESSION_TOO_LATE;
    program->expressions.is_short = false;
    add_word(&program->expressions, "%s", expression);
    return program->expressions.is_short ? RTC_OUT_OF_MEMORY : RTC_SUCCESS;
}

static RtcResult compile_with_flags(RtcProgram *program, const Words *flags)
{
    size_t count = program->names.count;
    hd_file *files = malloc(count * sizeof *files);
    if (!files)
        return RTC_OUT_OF_MEMORY;
    for (size_t i = 0; i < count; i++)
        files[i] = (hd_file){.name = program->names.at[i], .text = program->texts.at[i]};
    hd_status status = hd_compile_named(files, count, (const char *const *)program->expressions.at, "any",
                                        (const char *const *)flags->at, &program->compiled);
    free(files);
    if (status == HD_OUT_OF_MEMORY)
        return RTC_OUT_OF_MEMORY;
    return status == HD_OK ? RTC_SUCCESS : RTC_COMPILATION;
}

RtcResult rtc_compile(RtcProgram *program, int count, const char *const *options)
{
    if (!program)
        return RTC_INVALID_PROGRAM;
    if (has_null(count, options))
        return RTC_INVALID_INPUT;
    forget_compilation(program);
    Words flags = {0};
    for (const char *const *flag = program->dialect->flags; *flag; flag++)
        add_word(&flags, "%s", *flag);
    translate_options(program->dialect, count, options, &flags, &program->option_errors);
    RtcResult result = RTC_INVALID_OPTION;
    if (flags.is_short || program->option_errors.is_short)
        result = RTC_OUT_OF_MEMORY;
    else if (!program->option_errors.count)
        result = compile_with_flags(program, &flags);
    release_words(&flags);
    return result;
}

RtcResult rtc_lowered_name(const RtcProgram *program, const char *expression, const char **name)
{
    if (!program)
        return RTC_INVALID_PROGRAM;
    if (!expression || !name)
        return RTC_INVALID_INPUT;
    if (!has_code(program))
        return RTC_NAME_TOO_EARLY;
    for (size_t i = 0; i < program->expressions.count; i++) {
        if (strcmp(program->expressions.at[i], expression) == 0) {
            *name = hd_program_symbol(program->compiled, i);
            return RTC_SUCCESS;
        }
    }
    return RTC_UNKNOWN_EXPRESSION;
}

static const char *find_output(const RtcProgram *program, RtcOutput output, size_t *size)
{
    if (output == RTC_CODE && has_code(program))
        return hd_program_code(program->compiled, size);
    const char *text = "";
    if (output == RTC_LOG && program->option_errors.count)
        text = program->option_errors.at[0];
    else if (output == RTC_LOG && program->compiled)
        text = hd_program_log(program->compiled);
    *size = strlen(text);
    return text;
}

RtcResult rtc_output_size(const RtcProgram *program, RtcOutput output, size_t *size)
{
    if (!program)
        return RTC_INVALID_PROGRAM;
    if (!size)
        return RTC_INVALID_INPUT;
    find_output(program, output, size);
    ++*size;
    return RTC_SUCCESS;
}

RtcResult rtc_copy_output(const RtcProgram *program, RtcOutput output, char *to)
{
    if (!program)
        return RTC_INVALID_PROGRAM;
    if (!to)
        return RTC_INVALID_INPUT;
    size_t size;
    const char *from = find_output(program, output, &size);
    memcpy(to, from, size + 1);
    return RTC_SUCCESS;
}

RtcResult rtc_refuse(const char *call)
{
    fprintf(stderr, "heddle: error: %s is not supported\n", call);
    return RTC_INTERNAL_ERROR;
}
