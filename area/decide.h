/* Decides one command: first every test, and only if all pass, every effect. What is built in comes
 * first in each round. The behaviours follow: the actor's, those of each object that the command
 * names, of the place under the actor, and of the place that a move leads to. */
#pragma once

#include "area/scene.h"

/* Runs behaviours. Only the worker has one. */
struct behaviour_runner {
    /* Returns what the player is told, or NULL if the test passes or does not exist. */
    const char *(*test)(struct scene *scene, struct thing *self, size_t module);
    /* Returns whether the module has an effect for the command. */
    bool (*effect)(struct scene *scene, struct thing *self, size_t module);
};

/* Fills the scene's verdict. Without a runner, it returns false if a behaviour is needed. */
bool decide(struct scene *scene, const struct behaviour_runner *runner);
