/* Collects the errors in flags and files. Reading goes on after an error, so that one run names them all. Any
 * thread. */
#pragma once

#include "protocol/base/fault.h"

struct config_errors {
    const char *log_prefix; /* Each error is logged after this text. With NULL, errors are not logged. */
    int count;
    struct fault first;
};

void config_errors_add(struct config_errors *errors, const struct fault *fault);
