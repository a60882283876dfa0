/* Fills in the options. The defaults come first, foley.conf overrides them, and flags override both. Main
 * thread only. */
#pragma once

#include "daemon/config/config_errors.h"
#include "daemon/config/options.h"

/* Sets the defaults. */
void options_init(struct options *options);

/* Reads foley.conf and the flags. The options are fit for use only if this adds no error. It returns false if
 * it has printed the help or the version, and then the program should exit. */
bool options_parse(struct options *options, int argc, char **argv, struct config_errors *errors);
