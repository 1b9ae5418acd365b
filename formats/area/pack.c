#include "formats/area/area.h"
#include "formats/pack/value.h"

static void pack_properties(struct buffer *out, const struct properties *properties)
{
    pack_number(out, properties->count);
    for (size_t i = 0; i < properties->count; i++) {
        const struct property *property = &properties->items[i];
        pack_text(out, property->name);
        pack_number(out, property->value.kind != VALUE_NONE);
        if (property->value.kind)
            pack_value(out, property->value);
    }
}

static void pack_head(struct buffer *out, uint64_t command, int64_t epoch)
{
    pack_number(out, AREA_PROTOCOL);
    pack_number(out, command);
    pack_number(out, (uint64_t)epoch);
}

static void pack_identity(struct buffer *out, const char *const texts[4], bool hidden)
{
    for (size_t i = 0; i < 4; i++)
        pack_text(out, texts[i]);
    pack_number(out, hidden);
}

void area_pack_task(struct buffer *out, const struct area_task *task)
{
    pack_head(out, task->command, task->epoch);
    pack_number(out, task->seed);
    pack_text(out, task->verb);
    pack_number(out, task->arguments.count);
    for (size_t i = 0; i < task->arguments.count; i++) {
        pack_value(out, task->arguments.items[i].value);
        pack_number(out, task->arguments.items[i].object);
    }
    pack_number(out, task->objects.count);
    for (size_t i = 0; i < task->objects.count; i++) {
        const struct scene_object *object = &task->objects.items[i];
        pack_identity(out,
                      (const char *[]){object->id, object->kind, object->name, object->template},
                      object->hidden);
        pack_number(out, (uint64_t)object->revision);
        pack_properties(out, &object->properties);
        pack_number(out, object->modules.count);
        for (size_t each = 0; each < object->modules.count; each++)
            pack_number(out, object->modules.items[each]);
    }
    pack_number(out, task->modules.count);
    for (size_t i = 0; i < task->modules.count; i++) {
        pack_text(out, task->modules.items[i].name);
        pack_text(out, task->modules.items[i].source);
    }
    pack_number(out, task->crowded.count);
    for (size_t i = 0; i < task->crowded.count; i++)
        for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++)
            pack_number(out, (uint32_t)*cell_axis(&task->crowded.items[i], axis));
}

static void pack_place(struct buffer *out, struct code_place place)
{
    pack_number(out, place.module);
    pack_number(out, (uint64_t)place.line);
}

void area_pack_verdict(struct buffer *out, const struct area_verdict *verdict)
{
    pack_head(out, verdict->command, verdict->epoch);
    pack_text(out, verdict->failure);
    pack_place(out, verdict->failed_at);
    pack_number(out, verdict->reads.count);
    for (size_t i = 0; i < verdict->reads.count; i++) {
        pack_text(out, verdict->reads.items[i].id);
        pack_number(out, (uint64_t)verdict->reads.items[i].revision);
    }
    pack_number(out, verdict->writes.count);
    for (size_t i = 0; i < verdict->writes.count; i++) {
        const struct verdict_write *write = &verdict->writes.items[i];
        pack_number(out, write->action);
        pack_identity(out, (const char *[]){write->id, write->kind, write->name, write->template},
                      write->hidden);
        pack_properties(out, &write->changes);
        pack_place(out, write->place);
    }
    pack_number(out, verdict->messages.count);
    for (size_t i = 0; i < verdict->messages.count; i++) {
        pack_number(out, verdict->messages.items[i].kind);
        pack_text(out, verdict->messages.items[i].to);
        pack_text(out, verdict->messages.items[i].text);
    }
}
