#include "formats/pack/value.h"

void pack_value(struct buffer *out, struct value value)
{
    pack_number(out, value.kind);
    uint64_t bits;
    switch (value.kind) {
    case VALUE_BOOLEAN:
        pack_number(out, value.truth);
        break;
    case VALUE_INTEGER:
        bits = (uint64_t)value.integer << 1;
        pack_number(out, value.integer < 0 ? ~bits : bits);
        break;
    case VALUE_NUMBER:
        memcpy(&bits, &value.number, sizeof bits);
        pack_hash(out, bits);
        break;
    default:
        pack_text(out, value.text);
    }
}

struct value unpack_value(struct unpacker *from)
{
    struct value value = {(enum value_kind)unpack_number(from)};
    uint64_t bits;
    switch (value.kind) {
    case VALUE_BOOLEAN:
        value.truth = unpack_number(from);
        break;
    case VALUE_INTEGER:
        bits = unpack_number(from);
        value.integer = (int64_t)(bits & 1 ? ~(bits >> 1) : bits >> 1);
        break;
    case VALUE_NUMBER:
        bits = unpack_hash(from);
        memcpy(&value.number, &bits, sizeof bits);
        break;
    case VALUE_TEXT:
        value.text = unpack_text(from);
        break;
    default:
        from->damaged = true;
    }
    return value;
}
