/* The one list of foleyd's options. Each is a flag and a key of the configuration file. Main thread. */
#pragma once

#include "daemon/config/options.h"

struct option_row {
    const char *name;
    const char *argument; /* as the help shows it */
    const char *initial;  /* parsed like any other value; NULL when the help describes the default */
    const char *help;
    /* The fault gives cause and cure; the caller adds where the value came from. */
    bool (*parse)(struct options *options, const char *value, struct fault *fault);
};

enum { OPTION_COUNT = 18 };

extern const struct option_row option_table[OPTION_COUNT];

/* Letter case makes no difference, nor does _ or a space for -. NULL when there is no such option. */
const struct option_row *option_find(const char *name);
