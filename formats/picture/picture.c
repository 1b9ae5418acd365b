#include "formats/picture/picture.h"

static bool has_at(struct span bytes, size_t offset, const char *text)
{
    return bytes.length >= offset + strlen(text) &&
           memcmp(bytes.data + offset, text, strlen(text)) == 0;
}

/* These read `size` bytes, and give 0 past the end. */
static uint32_t big_at(struct span bytes, size_t offset, size_t size)
{
    uint32_t number = 0;
    for (size_t i = 0; i < size && offset + size <= bytes.length; i++)
        number = number << 8 | span_bytes(bytes)[offset + i];
    return number;
}

static uint32_t little_at(struct span bytes, size_t offset, size_t size)
{
    return __builtin_bswap32(big_at(bytes, offset, size)) >> (32 - 8 * size);
}

/* The size is in the first "start of frame" segment. Three markers of that range mean other things.
 */
static struct picture_facts identify_jpeg(struct span bytes)
{
    for (size_t at = 2; big_at(bytes, at, 1) == 0xff;) {
        const uint32_t marker = big_at(bytes, at + 1, 1);
        if (marker >= 0xc0 && marker <= 0xcf && marker != 0xc4 && marker != 0xc8 && marker != 0xcc)
            return (struct picture_facts){"image/jpeg", big_at(bytes, at + 7, 2),
                                          big_at(bytes, at + 5, 2)};
        at += marker == 0xff ? 1 : 2 + big_at(bytes, at + 2, 2);
    }
    return (struct picture_facts){0};
}

static struct picture_facts identify_webp(struct span bytes)
{
    enum {
        SIZE_BITS = 0x3fff
    };
    const char *type = "image/webp";
    if (has_at(bytes, 12, "VP8X"))
        return (struct picture_facts){type, little_at(bytes, 24, 3) + 1,
                                      little_at(bytes, 27, 3) + 1};
    const uint32_t bits = little_at(bytes, 21, 4);
    if (has_at(bytes, 12, "VP8L"))
        return (struct picture_facts){type, (bits & SIZE_BITS) + 1, (bits >> 14 & SIZE_BITS) + 1};
    return (struct picture_facts){has_at(bytes, 12, "VP8 ") ? type : NULL,
                                  little_at(bytes, 26, 2) & SIZE_BITS,
                                  little_at(bytes, 28, 2) & SIZE_BITS};
}

struct picture_facts picture_identify(struct span bytes)
{
    struct picture_facts facts = {0};
    if (has_at(bytes, 0, "\x89PNG\r\n\x1a\n") && has_at(bytes, 12, "IHDR"))
        facts = (struct picture_facts){"image/png", big_at(bytes, 16, 4), big_at(bytes, 20, 4)};
    else if (has_at(bytes, 0, "\xff\xd8"))
        facts = identify_jpeg(bytes);
    else if (has_at(bytes, 0, "RIFF") && has_at(bytes, 8, "WEBP") && bytes.length >= 30)
        facts = identify_webp(bytes);
    return facts.width && facts.height ? facts : (struct picture_facts){0};
}
