/* The shipped units, as systemd-analyze sees them. guest.sh runs them under a real systemd. */
#include "tests/support/rig.h"

#include <unistd.h>

TEST(units_pass_verification)
{
    const char *kinds[] = {"user", "system"};
    for (int i = 0; i < 2; i++) {
        /* For a system unit, systemd-analyze needs this folder, and only root can make it. */
        if (i == 1 && geteuid() != 0 && access("/run/systemd", F_OK) != 0)
            skip();
        struct outcome outcome =
            process_run("to=%s; mkdir $to && cp systemd/%s/foley.socket $to &&"
                        " sed \"s|@BINDIR@|$PWD/" BUILD_DIR
                        "|; /^Documentation/d\" systemd/%s/foley.service.in >$to/foley.service &&"
                        " systemd-analyze verify --%s --man=no --recursive-errors=no $to/foley.*",
                        sandbox_path(kinds[i]), kinds[i], kinds[i], kinds[i]);
        assert_null(strstr(outcome.text, "foley."));
        assert_int_equal(outcome.status, 0);
    }
}

RUN_TESTS(RIGGED(units_pass_verification))
