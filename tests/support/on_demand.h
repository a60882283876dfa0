/* For tests in which "foleyctl run" starts the daemon, which is then no child of the test. Test thread. */
#pragma once

#include "tests/support/rig.h"

/* Opens the sandbox, with a foley.conf that sends the mix to the file that rig_output reads. */
int on_demand_setup(void **state);
/* Ends the daemon on the sandbox's socket, if there is one. */
int on_demand_teardown(void **state);
#define ON_DEMAND(name) cmocka_unit_test_setup_teardown(name, on_demand_setup, on_demand_teardown)

/* Returns the process that listens on the sandbox's socket, or 0. */
pid_t listening_daemon(void);
/* A process that has ended counts as gone, even if nobody has collected its status. */
bool process_is_gone(pid_t pid);
