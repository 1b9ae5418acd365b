/* The input is an uploaded background. More bytes behind it must not change what it is taken for.
 */
#include "formats/picture/picture.h"
#include "tests/fuzz/support/fuzz.h"

void fuzz(struct arena *arena UNUSED, struct span input)
{
    const struct picture_facts whole = picture_identify(input);
    const struct picture_facts half = picture_identify((struct span){input.data, input.length / 2});
    EXPECT(!half.media_type || (half.media_type == whole.media_type && half.width == whole.width &&
                                half.height == whole.height));
}
