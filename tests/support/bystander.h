/* For tests in which one client, the offender, misbehaves. Another client, the bystander, plays a tone that
 * must stay undisturbed. Test thread. */
#pragma once

#include "tests/support/rig.h"

extern struct session offender;

/* Starts the daemon with these flags, starts the tone and connects the offender. Returns the bystander. */
foley *start_bystander(const char *flags);
/* Renders a little more, and fails the test unless the tone is at its full level. */
void check_bystander(void);
/* Disconnects the offender, and checks the tone before and after. */
void close_offender(void);
