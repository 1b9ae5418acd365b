/* Why a stranger's code was stopped. */
#pragma once

#include <stdint.h>

enum failure_kind {
    FAILURE_NONE,
    FAILURE_ERROR,     /* a mistake, or too much memory */
    FAILURE_TIMEOUT,   /* too many instructions, or too much CPU time */
    FAILURE_VIOLATION, /* it reached for what it may not have */
    FAILURE_KINDS,
};

struct failure {
    uint8_t kind;
    uint8_t took_cpu; /* 1 if only the CPU time stopped it, which costs far more than a slice */
    uint16_t line;    /* or 0 if that is not known */
    char reason[236];
};
