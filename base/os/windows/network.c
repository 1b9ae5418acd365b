#include "base/os/network.h"

#include "base/os/windows/wide.h"
#include "base/text/span.h"

#include <shlwapi.h>
#include <string.h>
#include <winhttp.h>

enum {
    SCRIPT_TIMEOUT_MILLISECONDS = 5000,
};

const char *network_ca_bundle(void)
{
    return NULL;
}

/* Frees a list that WinHTTP returned, and returns it in the arena with ";" between its entries. */
static struct span take_list(struct arena *arena, wchar_t *list)
{
    char *text = wide_to_utf8(arena, list ? list : L"");
    GlobalFree(list);
    for (char *space = text; (space = strchr(space, ' '));)
        *space = ';';
    return span_of(text);
}

/* The entries are patterns such as *.example, and <local> for every name without a dot. */
static bool is_exempt(struct arena *arena, struct span exempt, const char *host)
{
    for (struct span entry; span_split(&exempt, ';', &entry);)
        if (span_is(entry, "<local>")
                ? !strpbrk(host, ".:")
                : entry.length && PathMatchSpecW(wide_from_utf8(arena, host),
                                                 wide_from_utf8(arena, arena_copy(arena, entry.data,
                                                                                  entry.length))))
            return true;
    return false;
}

/* The entries are "host:port", for any scheme, or "scheme=host:port". */
static const char *choose(struct arena *arena, struct span proxies, const char *url)
{
    const char *scheme = strncmp(url, "https:", strlen("https:")) == 0 ? "https=" : "http=";
    for (struct span entry; span_split(&proxies, ';', &entry);)
        if (entry.length && (span_skip(&entry, scheme) || !memchr(entry.data, '=', entry.length)))
            return arena_copy(arena, entry.data, entry.length);
    return NULL;
}

/* Returns false if the script cannot be fetched or run. */
static bool ask_script(struct arena *arena, const wchar_t *script, const char *url,
                       struct span *proxies)
{
    HINTERNET session = WinHttpOpen(NULL, WINHTTP_ACCESS_TYPE_NO_PROXY, NULL, NULL, 0);
    WINHTTP_AUTOPROXY_OPTIONS options = {.dwFlags = WINHTTP_AUTOPROXY_CONFIG_URL,
                                         .lpszAutoConfigUrl = script};
    WINHTTP_PROXY_INFO answer = {0};
    const int timeout = SCRIPT_TIMEOUT_MILLISECONDS;
    WinHttpSetTimeouts(session, timeout, timeout, timeout, timeout);
    const bool answered =
        WinHttpGetProxyForUrl(session, wide_from_utf8(arena, url), &options, &answer);
    WinHttpCloseHandle(session);
    GlobalFree(answer.lpszProxyBypass);
    *proxies = take_list(arena, answer.lpszProxy);
    return answered;
}

/* "Automatically detect settings" is ignored: it is on by default, and its search of the network
 * would delay every home player's first request. */
const char *network_proxy(struct arena *arena, const char *url, const char *host)
{
    WINHTTP_CURRENT_USER_IE_PROXY_CONFIG settings = {0};
    if (!WinHttpGetIEProxyConfigForCurrentUser(&settings))
        return NULL;
    const struct span proxies = take_list(arena, settings.lpszProxy);
    const struct span exempt = take_list(arena, settings.lpszProxyBypass);
    struct span scripted;
    const bool has_script = settings.lpszAutoConfigUrl && settings.lpszAutoConfigUrl[0] &&
                            ask_script(arena, settings.lpszAutoConfigUrl, url, &scripted);
    GlobalFree(settings.lpszAutoConfigUrl);
    if (has_script)
        return choose(arena, scripted, url);
    return is_exempt(arena, exempt, host) ? NULL : choose(arena, proxies, url);
}
