#include "base/text/passwords.h"

#include <string.h>

#define ENDS_OF_URL " \"\n"

static void hide(char *start, const char *end)
{
    if (end == start || strncmp(start, "PASSWORD", strlen("PASSWORD")) == 0)
        return;
    *start = '*';
    memmove(start + 1, end, strlen(end) + 1);
}

void passwords_hide(char *text)
{
    for (char *url = text; (url = strstr(url, "://"));) {
        url += strlen("://");
        char *colon = url + strcspn(url, ":/" ENDS_OF_URL);
        const char *at = url + strcspn(url, ENDS_OF_URL);
        while (at > colon && *at != '@')
            at--;
        if (*colon == ':' && at > colon)
            hide(colon + 1, at);
    }
    for (char *value = text; (value = strstr(value, "password="));) {
        value += strlen("password=");
        hide(value, value + strcspn(value, "&" ENDS_OF_URL));
    }
}
