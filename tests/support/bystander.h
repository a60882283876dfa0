/* For tests in which one client, the offender, misbehaves. Another client, the bystander, plays a tone that
 * must stay undisturbed. Test thread. */
#pragma once

#include "tests/support/rig.h"

extern struct session offender;

/* Starts the daemon with these flags, starts the tone and connects the offender. Returns the bystander. */
foley *start_bystander(const char *flags);
/* The manual clock waits for a block however long it takes, so a stall cannot be heard on it. This fails the
 * test instead if any block so far has had more work than so many times its budget. */
void check_work(double budgets);
/* Renders a little more, and fails the test unless the tone is at its full level and no block has had more
 * than twice its budget of work. */
void check_bystander(void);
/* Disconnects the offender, and checks the tone before and after. */
void close_offender(void);
