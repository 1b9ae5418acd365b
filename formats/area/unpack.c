/* The order of evaluation within an initialiser is not defined, so each member has its own
 * statement. */
#include "base/text/utf8.h"
#include "formats/area/area.h"
#include "formats/pack/value.h"

#include <math.h>

enum {
    MAX_COUNT = 4096,
};

/* Allocates an ARRAY_OF for the count that comes next, and loops over its items. */
#define READ_EACH(item, from, arena, array) \
    (array).count = read_below(from, MIN((from)->left, MAX_COUNT) + 1); \
    (array).items = arena_alloc(arena, (array).count, sizeof *(array).items); \
    for (__typeof__((array).items) item = (array).items; item < (array).items + (array).count; \
         item++)

static size_t read_below(struct unpacker *from, size_t end)
{
    const uint64_t number = unpack_number(from);
    from->damaged |= number >= end;
    return from->damaged ? 0 : number;
}

static const char *check_text(struct unpacker *from, const char *text)
{
    const struct span span = span_of(text);
    from->damaged |= utf8_valid_length(span) != span.length;
    return text;
}

static const char *read_text(struct unpacker *from)
{
    return check_text(from, unpack_text(from));
}

static struct value read_value(struct unpacker *from)
{
    const struct value value = unpack_value(from);
    if (value.kind == VALUE_TEXT)
        check_text(from, value.text);
    from->damaged |= value.kind == VALUE_NUMBER && !isfinite(value.number);
    return value;
}

static void read_properties(struct unpacker *from, struct arena *arena,
                            struct properties *properties)
{
    READ_EACH (property, from, arena, *properties) {
        property->name = read_text(from);
        if (unpack_number(from))
            property->value = read_value(from);
    }
}

static struct unpacker read_head(struct span bytes, uint64_t *command, int64_t *epoch)
{
    struct unpacker from = {span_bytes(bytes), bytes.length, false};
    if (unpack_number(&from) != AREA_PROTOCOL)
        return (struct unpacker){.damaged = true};
    *command = unpack_number(&from);
    *epoch = (int64_t)unpack_number(&from);
    return from;
}

static bool read_identity(struct unpacker *from, const char **const texts[4])
{
    for (size_t i = 0; i < 4; i++)
        *texts[i] = read_text(from);
    return unpack_number(from);
}

static bool has_valid_indexes(const struct area_task *task)
{
    bool is_valid = task->objects.count || !task->verb[0];
    for (size_t i = 0; i < task->arguments.count; i++)
        is_valid &= task->arguments.items[i].object <= task->objects.count;
    for (size_t i = 0; i < task->objects.count; i++)
        for (size_t each = 0; each < task->objects.items[i].modules.count; each++)
            is_valid &= task->objects.items[i].modules.items[each] < task->modules.count;
    return is_valid;
}

bool area_unpack_task(struct arena *arena, struct span bytes, struct area_task *task)
{
    *task = (struct area_task){0};
    struct unpacker from = read_head(bytes, &task->command, &task->epoch);
    task->seed = unpack_number(&from);
    task->verb = read_text(&from);
    READ_EACH (argument, &from, arena, task->arguments) {
        argument->value = read_value(&from);
        argument->object = unpack_number(&from);
    }
    READ_EACH (object, &from, arena, task->objects) {
        object->hidden = read_identity(
            &from, (const char **[]){&object->id, &object->kind, &object->name, &object->template});
        object->revision = (int64_t)unpack_number(&from);
        read_properties(&from, arena, &object->properties);
        READ_EACH (index, &from, arena, object->modules)
            *index = unpack_number(&from);
    }
    READ_EACH (module, &from, arena, task->modules) {
        module->name = read_text(&from);
        module->source = read_text(&from);
    }
    READ_EACH (cell, &from, arena, task->crowded)
        for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++)
            *cell_axis(cell, axis) = (int32_t)unpack_number(&from);
    return !from.damaged && !from.left && has_valid_indexes(task);
}

static void read_place(struct unpacker *from, struct code_place *place)
{
    place->module = unpack_number(from);
    place->line = (int64_t)read_below(from, INT32_MAX);
}

bool area_unpack_verdict(struct arena *arena, struct span bytes, struct area_verdict *verdict)
{
    *verdict = (struct area_verdict){0};
    struct unpacker from = read_head(bytes, &verdict->command, &verdict->epoch);
    verdict->failure = read_text(&from);
    read_place(&from, &verdict->failed_at);
    READ_EACH (read, &from, arena, verdict->reads) {
        read->id = read_text(&from);
        read->revision = (int64_t)unpack_number(&from);
    }
    READ_EACH (write, &from, arena, verdict->writes) {
        write->action = (enum write_action)read_below(&from, WRITE_ACTIONS);
        write->hidden = read_identity(
            &from, (const char **[]){&write->id, &write->kind, &write->name, &write->template});
        read_properties(&from, arena, &write->changes);
        read_place(&from, &write->place);
    }
    READ_EACH (message, &from, arena, verdict->messages) {
        message->kind = (enum message_kind)read_below(&from, MESSAGE_KINDS);
        message->to = read_text(&from);
        message->text = read_text(&from);
    }
    return !from.damaged && !from.left;
}
