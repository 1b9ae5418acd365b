/* The messages between a server and an area server. Each is one binary WebSocket message.
 *
 * The server sends a *task*: one command of one player, with the *scene*, which is every object
 * that the command may read or change, and the sources of their behaviours. The area server answers
 * with a *verdict*: what it read, what is to be written, and what players are told. So an area
 * server keeps no state, and any other can take over at any moment.
 *
 * A message is its protocol number, and then the members below in order, as formats/pack/ writes
 * them. A list starts with its count. What is unpacked points into the bytes and the arena. */
#pragma once

#include "formats/properties/properties.h"

enum {
    AREA_PROTOCOL = 1,
    AREA_MAX_MESSAGE_BYTES = 3 * 1024 * 1024,
    AREA_MAX_TEXT_BYTES = 1000, /* of a message to players */
};

struct scene_object {
    const char *id;
    const char *kind; /* such as "item" */
    const char *name;
    const char *template; /* or "" */
    bool hidden;
    int64_t revision;
    struct properties properties; /* with those that it inherits */
    ARRAY_OF(size_t) modules;     /* its behaviours in order, as indexes */
};

struct task_argument {
    struct value value;
    size_t object; /* the index of the object that it names, plus 1, or 0 */
};

struct task_module {
    const char *name;
    const char *source;
};

struct area_task {
    uint64_t command; /* an id that is used once */
    int64_t epoch;
    uint64_t seed;
    const char *verb; /* in small letters. If it is empty, the modules are only loaded */
    ARRAY_OF(struct task_argument) arguments;
    ARRAY_OF(struct scene_object) objects; /* the first is the actor */
    ARRAY_OF(struct task_module) modules;
    ARRAY_OF(struct cell) crowded; /* cells with more objects than the scene has of them */
};

/* Where in a behaviour something happened. */
struct code_place {
    size_t module; /* its index plus 1, or 0 for what is built in */
    int64_t line;  /* or 0 */
};

struct verdict_read {
    const char *id;
    int64_t revision;
};

enum write_action {
    WRITE_PATCH,
    WRITE_CREATE,
    WRITE_DELETE,
    WRITE_ACTIONS,
};

struct verdict_write {
    enum write_action action;
    const char *id;
    const char *kind;
    const char *name;     /* or "" to keep it */
    const char *template; /* of a new object, or "" */
    bool hidden;
    struct properties changes;
    struct code_place place;
};

enum message_kind {
    TELL_PLAYER,
    TELL_SIGHT,   /* everybody who sees the actor's cell */
    SAY_IN_SIGHT, /* the same, as the actor's chat */
    LOG_LINE,
    MESSAGE_KINDS,
};

struct verdict_message {
    enum message_kind kind;
    const char *to; /* the character's id for TELL_PLAYER, and otherwise "" */
    const char *text;
};

struct area_verdict {
    uint64_t command;
    int64_t epoch;
    const char *failure; /* why a behaviour was stopped, or "" */
    struct code_place failed_at;
    ARRAY_OF(struct verdict_read) reads;
    ARRAY_OF(struct verdict_write) writes;
    ARRAY_OF(struct verdict_message) messages;
};

void area_pack_task(struct buffer *out, const struct area_task *task);
void area_pack_verdict(struct buffer *out, const struct area_verdict *verdict);

/* These return false for bytes that are damaged, or of another protocol. Every text of what they
 * accept is valid UTF-8, every number is finite, and every index is in range, but for those of a
 * code_place. */
bool area_unpack_task(struct arena *arena, struct span bytes, struct area_task *task);
bool area_unpack_verdict(struct arena *arena, struct span bytes, struct area_verdict *verdict);
