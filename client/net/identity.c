#include "client/net/identity.h"

#include <sodium.h>

struct uuid identity_random_uuid(void)
{
    struct uuid id;
    randombytes_buf(id.bytes, sizeof id.bytes);
    id.bytes[6] = (id.bytes[6] & 0x0f) | 0x40; /* version 4 */
    id.bytes[8] = (id.bytes[8] & 0x3f) | 0x80; /* RFC 9562's variant */
    return id;
}
