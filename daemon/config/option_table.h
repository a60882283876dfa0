/* The list of foleyd's options. Each row is both a flag and a key of foley.conf. To add an option, add a row,
 * raise OPTION_COUNT, and add a field to struct options. Main thread only. */
#pragma once

#include "daemon/config/options.h"

struct option_row {
    const char *name;
    const char *argument; /* As --help shows it. */
    const char *initial; /* The default, parsed like any other value. NULL if `help` describes the default. */
    const char *help;
    /* The fault says what is wrong and how to mend it. The caller adds where the value came from. */
    bool (*parse)(struct options *options, const char *value, struct fault *fault);
};

enum { OPTION_COUNT = 22 };

extern const struct option_row option_table[OPTION_COUNT];

/* Returns NULL if there is no such option. Letter case is ignored, and "_" or a space may stand for "-". */
const struct option_row *option_find(const char *name);
