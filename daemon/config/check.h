/* What "foleyd --check" looks at beyond the options' syntax. It opens no socket or device, and changes no
 * file. Main thread. */
#pragma once

#include "daemon/config/options.h"

/* Whether the file that the mix is to go to, if any, could be written. */
void check_output(const struct options *options, struct mistakes *mistakes);

/* The same, and the socket's place, and the saved settings. */
void check_all(const struct options *options, struct mistakes *mistakes);
