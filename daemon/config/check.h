/* The checks of "foleyd --check" that go beyond the syntax of the options. They open no socket or device, and
 * change no file, so they are safe beside a running daemon. Main thread only. */
#pragma once

#include "daemon/config/config_errors.h"
#include "daemon/config/options.h"

/* If the mix is to go to a file, checks that the file could be written. */
void check_output(const struct options *options, struct config_errors *errors);

/* Checks the output, the socket's path and the saved settings. */
void check_all(const struct options *options, struct config_errors *errors);
