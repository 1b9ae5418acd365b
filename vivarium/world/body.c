#include "vivarium/world/body.h"

#include <sodium.h>
#include <stdlib.h>

json_t *body_write_bytes(struct span bytes)
{
    const size_t size = sodium_base64_encoded_len(bytes.length, sodium_base64_VARIANT_ORIGINAL);
    char *text = memory_alloc(size, 1);
    json_t *value = json_string_nocheck(sodium_bin2base64(
        text, size, span_bytes(bytes), bytes.length, sodium_base64_VARIANT_ORIGINAL));
    free(text);
    return value;
}

bool body_read_bytes(const json_t *text, size_t max, struct arena *arena, struct span *bytes)
{
    const size_t size = MIN(json_string_length(text), max);
    uint8_t *decoded = arena_alloc(arena, size + 1, 1);
    bytes->data = (const char *)decoded;
    return json_is_string(text) &&
           sodium_base642bin(decoded, size, json_string_value(text), json_string_length(text), NULL,
                             &bytes->length, NULL, sodium_base64_VARIANT_ORIGINAL) == 0;
}

bool body_read_number(const json_t *object, const char *name, int64_t low, int64_t high,
                      int64_t *number)
{
    const json_t *value = json_object_get(object, name);
    *number = json_integer_value(value);
    return json_is_integer(value) && *number >= low && *number <= high;
}

json_t *body_write(const struct creature *creature)
{
    const struct body *body = &creature->body;
    return json_pack("{si si si si si si si sI so}", "energy", body->energy, "health", body->health,
                     "growth", body->growth, "age", body->age, "rest", body->rest, "generation",
                     body->generation, "heading", body->heading, "seed", (json_int_t)body->seed,
                     "memory", body_write_bytes(creature_memory(creature)));
}

const char *body_read(const json_t *object, const struct abilities *abilities, struct arena *arena,
                      struct body *body, struct span *memory)
{
    const struct {
        const char *name;
        int *member;
        int low;
        int high;
    } fields[] = {
        {"energy", &body->energy, 1, abilities->max_energy},
        {"health", &body->health, 1, abilities->max_health},
        {"growth", &body->growth, 0, GROWN},
        {"age", &body->age, 0, abilities->lifespan + OLDEST},
        {"rest", &body->rest, 0, abilities->birth_gap},
        {"generation", &body->generation, 0, INT32_MAX},
        {"heading", &body->heading, 0, HEADINGS - 1},
    };
    int64_t number;
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (!body_read_number(object, fields[i].name, fields[i].low, fields[i].high, &number))
            return fields[i].name;
        *fields[i].member = (int)number;
    }
    if (body->growth > body->age)
        return "growth";
    if (!body_read_number(object, "seed", 0, UINT32_MAX, &number))
        return "seed";
    body->seed = (uint32_t)number;
    return body_read_bytes(json_object_get(object, "memory"), MAX_MEMORY_BYTES, arena, memory) &&
                   plain_is_table(*memory)
               ? NULL
               : "memory";
}
