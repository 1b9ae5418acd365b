/* A call without a connection, from a request as it is typed: a method and a target, headers, an
 * empty line and a body. The linker sends request_header() and request_query() here, and
 * rules_admit() too, since there is no data folder. */
#pragma once

#include "handlers/core/operation.h"
#include "tests/fuzz/support/fuzz.h"

/* Looks up the request's operation, which may be none, and lends the call to `check`. */
void fuzz_call(struct span input, void (*check)(struct call *call));

/* Has the protocol word a problem, and gives the reply's body. */
struct span fuzz_refusal(struct call *call, const struct protocol *protocol,
                         const struct problem *problem);

/* Whether the value is written like the call's decoded input, if its type can be written. */
bool fuzz_is_input(struct call *call, const void *value);

/* The call's decoded input can be written in each syntax of its protocol, and is written the same
 * after being read again. Does nothing for a type that cannot be written as it is read. */
void fuzz_check_input(struct call *call);
