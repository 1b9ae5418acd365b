#include "handlers/render/bars/arms.h"

#include "base/crypto/secret.h"
#include "base/random.h"

/* Gules, azure, vert, purpure, sable, tenné and teal; or and argent. */
static const uint32_t colours[] = {0xa8262fff, 0x24529bff, 0x27704aff, 0x66358aff,
                                   0x272a33ff, 0xb0561cff, 0x166b78ff};
static const uint32_t metals[] = {0xe9bd4fff, 0xeceae2ff};

static const char *const designs[] = {
    /* a chevron between three lozenges */
    "M0 84L50 36L100 84L100 106L50 60L0 106ZM22 16L31 29L22 42L13 29ZM78 16L87 29L78 42L69 29Z"
    "M50 80L59 93L50 106L41 93Z",
    /* a bend, cotised */
    "M-6 14L10 -4L112 90L94 106ZM22 0L29 0L100 66L100 72ZM0 31L0 38L80 112L84 108Z",
    /* a cross */
    "M39 0L61 0L61 40L100 40L100 62L61 62L61 120L39 120L39 62L0 62L0 40L39 40Z",
    /* a saltire */
    "M-6 12L8 -2L50 40L92 -2L106 12L64 54L106 96L92 110L50 68L8 110L-6 96L36 54Z",
    /* three bars wavy */
    "M0 26C17 14 33 38 50 26C67 14 83 38 100 26L100 39C83 51 67 27 50 39C33 51 17 27 0 39Z"
    "M0 53C17 41 33 65 50 53C67 41 83 65 100 53L100 66C83 78 67 54 50 66C33 78 17 54 0 66Z"
    "M0 80C17 68 33 92 50 80C67 68 83 92 100 80L100 93C83 105 67 81 50 93C33 105 17 81 0 93Z",
    /* a mullet under a chief */
    "M0 0L100 0L100 28L0 28ZM50 38L57 59L79 59L61 72L68 93L50 80L32 93L39 72L21 59L43 59Z",
    /* a tower */
    "M26 24L36 24L36 32L45 32L45 24L55 24L55 32L64 32L64 24L74 24L74 42L67 48L70 90L58 90L58 76"
    "C58 65 42 65 42 76L42 90L30 90L33 48L26 42Z",
    /* a crescent under a star */
    "M30 34C12 52 22 88 50 88C78 88 88 52 70 34C76 56 66 71 50 71C34 71 24 56 30 34Z"
    "M50 24L54 38L64 42L54 46L50 60L46 46L36 42L46 38Z",
    /* gyronny */
    "M50 54L50 0L104 0ZM50 54L104 54L104 108ZM50 54L50 120L-16 120ZM50 54L-4 54L-4 0Z",
    /* a sword */
    "M50 14L57 26L56 72L72 72L72 79L54 79L54 94L58 99L50 106L42 99L46 94L46 79L28 79L28 72L44 72"
    "L43 26Z",
    /* a fir */
    "M50 14L67 40L59 40L75 62L64 62L81 85L55 85L55 101L45 101L45 85L19 85L36 62L25 62L41 40L33 40Z",
    /* a crown over a base indented */
    "M22 28L37 44L50 20L63 44L78 28L72 62L28 62ZM0 76L17 90L33 76L50 90L67 76L83 90L100 76L100 120"
    "L0 120Z",
};

struct arms arms_of(const char *name)
{
    struct random random = {secret_hash_text(&(struct secret){{0}}, name)};
    const uint32_t colour = colours[random_below(&random, COUNT_OF(colours))];
    const uint32_t metal = metals[random_below(&random, COUNT_OF(metals))];
    const char *design = designs[random_below(&random, COUNT_OF(designs))];
    /* Heraldry never puts a colour on a colour, or a metal on a metal. */
    return random_below(&random, 4) ? (struct arms){colour, metal, design}
                                    : (struct arms){metal, colour, design};
}
