#include "handlers/wire/scalars.h"

#include "base/clock.h"
#include "base/crypto/secret.h"
#include "base/text/timestamp.h"
#include "base/text/utf8.h"
#include "base/types/address.h"
#include "base/types/name.h"
#include "base/types/place.h"
#include "base/types/uuid.h"
#include "base/types/version.h"
#include "base/types/version_example.h"
#include "handlers/wire/decode.h"
#include "handlers/wire/encode.h"

#include <math.h>

enum {
    DECIMALS = 3,
};

bool scalar_text(const struct node *node, struct span *text)
{
    const bool is_text = node->kind == NODE_TEXT || (node->kind == NODE_ELEMENT && !node->first);
    *text = is_text ? node->text : span_of("");
    return is_text;
}

bool scalar_word(const struct node *node, struct span *word)
{
    const bool is_text = scalar_text(node, word);
    *word = span_trim(*word);
    return is_text;
}

static SCALAR_READER(read_boolean)
{
    struct span word;
    *(bool *)value = node->kind == NODE_BOOLEAN && node->truth;
    return node->kind == NODE_BOOLEAN || (scalar_word(node, &word) && span_to_boolean(word, value));
}

static SCALAR_WRITER(write_boolean)
{
    buffer_add_text(encoder->out, *(const bool *)value ? "true" : "false");
}

const struct type type_boolean = {.size = sizeof(bool),
                                  .read = read_boolean,
                                  .write = write_boolean,
                                  .json_type = "boolean",
                                  .expected = "true or false"};

SCALAR_READER(scalar_read_integer)
{
    int64_t *integer = value;
    struct span word;
    if (node->kind == NODE_INTEGER)
        *integer = node->integer;
    else if (node->kind == NODE_NUMBER
                 ? !text_whole_number(node->number, integer)
                 : !scalar_word(node, &word) || !span_to_integer(word, integer))
        return false;
    return *integer >= type->min && *integer <= type->max;
}

SCALAR_WRITER(scalar_write_integer)
{
    buffer_add_integer(encoder->out, *(const int64_t *)value);
}

const struct type type_count = {INTEGER_FROM(0, INT64_MAX)};

SCALAR_READER(scalar_read_number)
{
    double *number = value;
    struct span word;
    if (node->kind == NODE_INTEGER || node->kind == NODE_NUMBER)
        *number = node->kind == NODE_NUMBER ? node->number : (double)node->integer;
    else if (!scalar_word(node, &word) || !span_to_number(word, number))
        return false;
    return *number >= (double)type->min && *number <= (double)type->max;
}

SCALAR_WRITER(scalar_write_number)
{
    if (isnan(*(const double *)value))
        encoder_null(encoder);
    else
        buffer_add_decimal(encoder->out, *(const double *)value, DECIMALS);
}

const struct type type_number = {NUMBER_FROM(INT64_MIN, INT64_MAX)};

static SCALAR_READER(read_port)
{
    int64_t port = 0;
    const bool valid = scalar_read_integer(decoder, type, node, &port);
    *(uint16_t *)value = (uint16_t)port;
    return valid;
}

static SCALAR_WRITER(write_port)
{
    buffer_add_integer(encoder->out, *(const uint16_t *)value);
}

#define PORT_FROM(low) \
    .size = sizeof(uint16_t), .read = read_port, .write = write_port, .json_type = "integer", \
    .min = (low), .max = UINT16_MAX

const struct type type_port = {PORT_FROM(1)};
const struct type type_port_or_zero = {PORT_FROM(0)};

SCALAR_READER(scalar_read_text)
{
    struct span text;
    if (!scalar_text(node, &text))
        return false;
    if (utf8_valid_length(text) != text.length || strlen(text.data) != text.length)
        return decoder_refuse(decoder, "is not valid UTF-8, or holds a zero byte");
    if (type->max && text.length > (size_t)type->max)
        return decoder_refuse(
            decoder, arena_format(decoder->arena, "is longer than %zu bytes", (size_t)type->max));
    *(const char **)value = text.data;
    return true;
}

SCALAR_WRITER(scalar_write_text)
{
    encoder_text(encoder, *(const char *const *)value);
}

const struct type type_text = {TEXT_UP_TO(0)};

SCALAR_READER(scalar_read_choice)
{
    struct span word;
    for (int64_t i = 0; scalar_word(node, &word) && type->choices[i]; i++)
        if (span_is(word, type->choices[i])) {
            *(int64_t *)value = i;
            return true;
        }
    return false;
}

SCALAR_WRITER(scalar_write_choice)
{
    encoder_text(encoder, type->choices[*(const int64_t *)value]);
}

static SCALAR_READER(read_name)
{
    struct span text;
    if (!scalar_text(node, &text))
        return false;
    /* A name in a URL looks something up, which may have been stored with a blank name. */
    const char *error = decoder->in_url ? name_parse(decoder->arena, text, value)
                                        : name_parse_new(decoder->arena, text, value);
    return !error || decoder_refuse(decoder, error);
}

static SCALAR_WRITER(write_name)
{
    encoder_text(encoder, ((const struct name *)value)->shown);
}

#define STRING_OF(c_type, reader, writer) \
    .size = sizeof(c_type), .read = (reader), .write = (writer), .json_type = "string"

const struct type type_name = {STRING_OF(struct name, read_name, write_name),
                               .expected = "a text of 1 to 100 characters"};

static SCALAR_READER(read_uuid)
{
    struct span word;
    /* The message does not quote the value. It may be a peer's secret id with one wrong digit, and
     * refusals are logged. */
    return (scalar_word(node, &word) && uuid_parse(word, value)) ||
           decoder_refuse(decoder, "must be a UUID such as 6f1c0e0a-5b1d-4c57-9d0e-3a1f6b7c8d90");
}

static SCALAR_WRITER(write_uuid)
{
    char text[UUID_TEXT_SIZE];
    encoder_text(encoder, uuid_format(value, text));
}

const struct type type_uuid = {STRING_OF(struct uuid, read_uuid, write_uuid), .format = "uuid",
                               .expected = "a UUID"};

bool scalar_refuse_version(struct decoder *decoder, struct span word)
{
    const int shown = (int)utf8_valid_length((struct span){word.data, MIN(word.length, 60)});
    return decoder_refuse(
        decoder, arena_format(decoder->arena, "must be a version such as \"%s\", not \"%.*s\"",
                              version_example(decoder->arena, word), shown, word.data));
}

static SCALAR_READER(read_version)
{
    struct span word;
    return scalar_word(node, &word) &&
           (version_parse(word, value) || scalar_refuse_version(decoder, word));
}

static SCALAR_WRITER(write_version)
{
    const struct version *version = value;
    char text[VERSION_TEXT_SIZE];
    encoder_text(encoder, version->count ? version_format(version, text) : NULL);
}

const struct type type_version = {STRING_OF(struct version, read_version, write_version),
                                  .expected = "a version such as \"1.4.0\""};

static SCALAR_READER(read_time)
{
    struct span word;
    return scalar_word(node, &word) && timestamp_parse(word, value);
}

static SCALAR_WRITER(write_time)
{
    char text[TIMESTAMP_SIZE];
    encoder_plain_text(encoder, span_of(timestamp_format(*(const int64_t *)value, text)));
}

const struct type type_time = {
    STRING_OF(int64_t, read_time, write_time), .format = "date-time",
    .expected = "a time such as 2026-01-05T12:00:00Z, or a date such as 2026-01-05"};

static SCALAR_READER(read_end_time)
{
    struct span word;
    if (!scalar_word(node, &word) || !timestamp_parse(word, value))
        return false;
    if (word.length == strlen("2026-01-05"))
        *(int64_t *)value += DAY;
    return true;
}

const struct type type_end_time = {
    STRING_OF(int64_t, read_end_time, write_time), .format = "date-time",
    .expected = "a date such as 2026-01-05, or a time such as 2026-01-05T12:00:00Z"};

static SCALAR_READER(read_address)
{
    struct span word;
    return scalar_word(node, &word) && address_parse(word, value);
}

static SCALAR_WRITER(write_address)
{
    const bool quoted = encoder->syntax == SYNTAX_JSON;
    char *bytes = buffer_reserve(encoder->out, ADDRESS_TEXT_SIZE + 2);
    bytes[0] = '"';
    const size_t end = quoted + address_format(value, bytes + quoted);
    bytes[end] = '"';
    encoder->out->length += end + quoted;
}

const struct type type_address = {STRING_OF(struct address, read_address, write_address),
                                  .expected = "an IPv4 or IPv6 address"};

static SCALAR_READER(read_handle)
{
    struct span word;
    return scalar_word(node, &word) && secret_parse_handle(word, value);
}

static SCALAR_WRITER(write_handle)
{
    char text[HANDLE_DIGITS];
    uint64_t rest = *(const uint64_t *)value;
    for (size_t i = HANDLE_DIGITS; i-- > 0; rest >>= 4)
        text[i] = "0123456789abcdef"[rest & 15];
    encoder_plain_text(encoder, (struct span){text, sizeof text});
}

const struct type type_handle = {STRING_OF(uint64_t, read_handle, write_handle),
                                 .expected = "a peer's handle of 16 hexadecimal digits"};

static SCALAR_READER(read_country)
{
    struct span word;
    *(uint16_t *)value = scalar_word(node, &word) ? place_country(word) : 0;
    return *(uint16_t *)value != 0;
}

static SCALAR_WRITER(write_country)
{
    const uint16_t country = *(const uint16_t *)value;
    char code[PLACE_COUNTRY_SIZE];
    encoder_text(encoder, country ? place_country_code(country, code) : NULL);
}

const struct type type_country = {STRING_OF(uint16_t, read_country, write_country),
                                  .expected = "a country's two letters, such as JP"};
