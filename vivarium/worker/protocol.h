/* What the engine and a species' worker send each other (sandbox/message.h).
 *
 * The first message is the species' code. Its answer is ANSWER_DEFINITION and plain data. Each
 * later message is a tick:
 *
 *     tick_head, the species' names, the sightings' index, the sightings, the ids that are gone,
 *     and for each creature its senses, followed by its memory if the worker lacks that
 *
 * Its answer has, for each creature that had a turn, ANSWER_WISH, a wish, and the memory, the
 * young's memory and the log. Any answer may end with ANSWER_FAILURE and a struct failure, which is
 * about the next creature. The worker has then ended. */
#pragma once

#include "vivarium/world/measures.h"

enum {
    MAX_MEMORY_BYTES = 4096,
    MAX_DEFINITION_BYTES = 2048,
    MAX_LOG_LINE_BYTES = 160,
    MAX_LOG_LINES = 4, /* in one turn */
    /* The worker starts no further turn after this many milliseconds of CPU time in one tick. */
    TICK_CPU = 100,
};

enum answer_kind {
    ANSWER_DEFINITION = 1,
    ANSWER_WISH,
    ANSWER_FAILURE,
};

struct tick_head {
    int64_t share;         /* the instructions after which no further turn starts */
    uint32_t names_length; /* MAX_SPECIES zero-terminated names, or 0 if they are as before */
    uint32_t sighting_count;
    uint32_t gone_count;
    uint8_t species;
};

/* A creature as others see it. */
struct sighting {
    uint32_t id;
    int16_t x;
    int16_t y;
    uint16_t food;
    uint8_t species;
    uint8_t growth; /* in percent, as the next two are */
    uint8_t health;
    uint8_t visibility; /* of the distance from which it could otherwise be seen */
};

/* Sightings are sorted by kind and block. These are where each group starts, and the last ends. */
struct sighting_index {
    uint16_t starts[SEEN_KINDS * BLOCKS + 1];
};

/* Why a wish was not carried out. */
#define EACH_REFUSAL(X) \
    X(REFUSED_NOTHING, NULL) \
    X(REFUSED_GONE, "gone") \
    X(REFUSED_TOO_FAR, "too far") \
    X(REFUSED_NOT_FOOD, "not food") \
    X(REFUSED_FULL, "full") \
    X(REFUSED_CANNOT, "cannot") \
    X(REFUSED_NOT_READY, "not ready") \
    X(REFUSED_CROWDED, "crowded")

#define REFUSAL_CONSTANT(constant, text) constant,
#define REFUSAL_TEXT(constant, text) text,
enum wish_refusal {
    EACH_REFUSAL(REFUSAL_CONSTANT)
};

struct senses {
    uint64_t seed;
    uint32_t id;
    uint32_t attacker; /* in the last tick, or 0 */
    uint32_t age;
    uint32_t generation;
    int16_t x;
    int16_t y;
    uint16_t energy;
    uint16_t max_energy;
    uint16_t speed;
    uint16_t sight;
    uint16_t memory_length; /* 0 if the worker has it */
    uint8_t health;         /* in percent, as the next is */
    uint8_t growth;
    uint8_t terrain;
    uint8_t refusal;
    bool can_reproduce;
    bool is_sick;
};

enum wish_move {
    MOVE_NONE,
    MOVE_TOWARD,
    MOVE_AWAY,
    MOVE_WANDER,
};

enum wish_action {
    ACTION_NONE,
    ACTION_EAT,
    ACTION_ATTACK,
    ACTION_DEFEND,
    ACTION_REPRODUCE,
    ACTIONS,
};

/* What a creature asks for. Any bytes are safe to test against the rules. */
struct wish {
    uint32_t target;
    int16_t x;
    int16_t y;
    uint8_t move;
    uint8_t pace; /* in percent of its speed */
    uint8_t action;
    uint16_t memory_length;
    uint16_t young_memory_length; /* 0 for an empty one */
    uint16_t log_length;          /* each line ends with a zero byte */
};
