/* The page's requests below /api/. They run on the game's thread. docs/vivarium.md lists them. */
#pragma once

#include "base/list.h"
#include "http/request.h"
#include "vivarium/game/game.h"

#include <jansson.h>

/* A suspended request. It lies in the request's arena. */
struct view_call {
    struct link in_view;
    struct request *request;
    struct game *game;
    const struct node *query;
    int64_t since;   /* on the steady clock */
    bool is_started; /* it waits for the server */
    bool is_done;    /* the reply is filled */
};

/* Fills the reply, or leaves the call waiting. It is called again until that is done. */
void api_answer(struct view_call *call);

/* Fills the reply with the problem. Any thread that holds the request may call it. */
void api_refuse(struct request *request, const struct problem *problem);

/* snapshot.c. `chosen` is a creature's id, or 0. */
json_t *snapshot_of_map(const struct world *world);
void snapshot_write(struct buffer *out, struct game *game, uint32_t chosen);
