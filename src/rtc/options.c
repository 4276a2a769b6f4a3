/* From the options of NVRTC or hipRTC to Heddle's flags, by a table. */
#include "base/text.h"
#include "rtc/program.h"

#include <string.h>

/* What follows the name, less the mark between; or null if the text is not that option. */
static const char *after_name(const char *text, const char *name, OptionForm form)
{
    size_t length = name ? strlen(name) : 0;
    if (!name || strncmp(text, name, length) != 0)
        return NULL;
    const char *rest = text + length;
    if (!*rest)
        return rest;
    if (form == OPTION_FLAG)
        return NULL;
    if (*rest == '=' || *rest == ' ')
        return rest + 1 + strspn(rest + 1, " ");
    return length == strlen("-D") ? rest : NULL;
}

static const RtcOption *find_option(const RtcDialect *dialect, const char *text, const char **value)
{
    for (const RtcOption *option = dialect->options; option->name; option++) {
        if ((*value = after_name(text, option->name, option->form)) ||
            (*value = after_name(text, option->short_name, option->form)))
            return option;
    }
    return NULL;
}

static void apply_boolean(const RtcOption *option, const char *value, Words *flags, Words *errors)
{
    bool is_true = strcmp(value, "true") == 0;
    if (!is_true && strcmp(value, "false") != 0)
        add_word(errors, "error: the option '%s' takes true or false, and not '%s'\n", option->name, value);
    else if (option->flag)
        add_word(flags, "%s", is_true ? option->flag : option->flag_if_false);
}

static void apply_option(const RtcOption *option, const char *value, Words *flags, Words *errors)
{
    if (option->is_refused)
        add_word(errors, "error: the option '%s' is not supported\n", option->name);
    else if (option->form != OPTION_FLAG && !*value)
        add_word(errors, "error: the option '%s' needs a value\n", option->name);
    else if (option->form == OPTION_BOOLEAN)
        apply_boolean(option, value, flags, errors);
    else if (option->form == OPTION_PROCESSOR && starts_with(value, "gfx"))
        add_word(flags, "%s%.*s", option->flag, (int)strcspn(value, ":"), value);
    else if (option->form != OPTION_PROCESSOR && option->flag)
        add_word(flags, "%s%s", option->flag, value);
}

void translate_options(const RtcDialect *dialect, int count, const char *const *options, Words *flags, Words *errors)
{
    for (int i = 0; i < count && !errors->count; i++) {
        const char *text = options[i] + strspn(options[i], " "), *value;
        const RtcOption *option = find_option(dialect, text, &value);
        if (option && option->form != OPTION_FLAG && !*value && i + 1 < count)
            value = options[++i];
        if (option)
            apply_option(option, value, flags, errors);
        else if (*text && dialect->forwards_unknown)
            add_word(flags, "%s", text);
        else if (*text)
            add_word(errors, "error: unknown option '%s'\n", text);
    }
}
