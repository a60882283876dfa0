/* Gathers what is wrong with flags and files, so that one reading names all of it. Any thread. */
#pragma once

#include "protocol/base/fault.h"

struct mistakes {
    const char *log_prefix; /* each is logged after this; with NULL they are only counted */
    int count;
    struct fault first;
};

void mistakes_add(struct mistakes *mistakes, const struct fault *fault);
