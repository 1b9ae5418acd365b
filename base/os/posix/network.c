#include "base/os/network.h"

#include "base/os/file.h"

const char *network_ca_bundle(void)
{
    static const char *const paths[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Ubuntu, Arch, SteamOS */
        "/etc/pki/tls/certs/ca-bundle.crt",                  /* Red Hat */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Fedora */
        "/etc/ssl/ca-bundle.pem",                            /* openSUSE */
        "/etc/ssl/cert.pem",                                 /* Alpine, Void */
    };
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (file_exists(paths[i]))
            return paths[i];
    return NULL;
}

const char *network_proxy(struct arena *arena, const char *url, const char *host)
{
    (void)arena;
    (void)url;
    (void)host;
    return NULL;
}
