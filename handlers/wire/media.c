#include "handlers/wire/media.h"

#include <string.h>

enum {
    MAX_ENTRIES = 100,
};

static struct span before_parameters(struct span entry)
{
    struct span type;
    span_split(&entry, ';', &type);
    return span_trim(type);
}

struct span media_type(const char *header)
{
    return before_parameters(span_of(header ? header : ""));
}

struct span media_parameter(struct span header, const char *name)
{
    for (struct span parameter; span_split(&header, ';', &parameter);) {
        parameter = span_trim(parameter);
        if (!span_skip(&parameter, name) || !span_skip(&parameter, "="))
            continue;
        if (parameter.length >= 2 && span_skip(&parameter, "\""))
            parameter.length--;
        return parameter;
    }
    return span_of("");
}

bool media_is(struct span type, const char *subtype)
{
    size_t start = type.length;
    while (start && type.data[start - 1] != '/' && type.data[start - 1] != '+')
        start--;
    return start && span_is((struct span){type.data + start, type.length - start}, subtype);
}

/* Returns an entry's q in thousandths. A missing or invalid q counts as 1. */
static int quality_of(struct span entry)
{
    double quality;
    const bool given = span_to_number(media_parameter(entry, "q"), &quality);
    return given && quality >= 0 && quality <= 1 ? (int)(quality * 1000) : 1000;
}

enum specificity {
    MATCHES_NOT,
    MATCHES_ANY_TYPE,
    MATCHES_ANY_SUBTYPE,
    MATCHES_SUBTYPE,
};

static enum specificity specificity_of(struct span range, const char *type)
{
    const char *subtype = strchr(type, '/') + 1;
    const size_t prefix = (size_t)(subtype - type);
    /* Browsers ask for XHTML, which is a page and not data. */
    if (media_is(range, subtype) && !span_is(range, "application/xhtml+xml"))
        return MATCHES_SUBTYPE;
    if (range.length == prefix + 1 && range.data[prefix] == '*' &&
        strncasecmp(range.data, type, prefix) == 0)
        return MATCHES_ANY_SUBTYPE;
    return span_is(range, "*/*") ? MATCHES_ANY_TYPE : MATCHES_NOT;
}

int media_score(const char *accept, const char *type)
{
    enum specificity best = MATCHES_NOT;
    int score = 0;
    struct span rest = accept ? span_of(accept) : (struct span){0};
    struct span entry;
    for (int left = MAX_ENTRIES - 1; left > 0 && span_split(&rest, ',', &entry); left--) {
        const enum specificity specificity = specificity_of(before_parameters(entry), type);
        if (specificity == MATCHES_NOT || specificity < best)
            continue;
        const int quality = quality_of(entry);
        const int own =
            quality ? quality * MAX_ENTRIES + (specificity == MATCHES_SUBTYPE ? left : 0) : -1;
        score = specificity > best ? own : MAX(score, own);
        best = specificity;
    }
    return score;
}

bool media_prefers_to_data(const char *accept, const char *type)
{
    const int score = media_score(accept, type);
    return score > 0 && score > media_score(accept, "application/json") &&
           score > media_score(accept, "application/xml");
}

bool media_lists(const char *header, const char *token)
{
    struct span rest = header ? span_of(header) : (struct span){0};
    for (struct span entry; span_split(&rest, ',', &entry);)
        if (span_is(before_parameters(entry), token))
            return quality_of(entry) > 0;
    return false;
}
