/* The entry point of foleyd. It reads the options and runs the service. The same executable is also the
 * decoder process, the waiter and the spare. */
#include "daemon/base/log.h"
#include "daemon/base/process_limits.h"
#include "daemon/base/realtime.h"
#include "daemon/config/check.h"
#include "daemon/config/option_parser.h"
#include "daemon/process/degraded_mode.h"
#include "daemon/process/own_sound.h"
#include "daemon/process/service.h"
#include "daemon/process/successor.h"
#include "daemon/process/systemd.h"
#include "daemon/process/vigil.h"
#include "daemon/sandbox/decoder_main.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The systemd units list this status in RestartPreventExitStatus, because starting again would not help. */
enum { EXIT_BAD_CONFIG = 2 };

int main(int argc, char **argv)
{
    if (argc == 1 && strcmp(argv[0], DECODER_PROCESS_NAME) == 0)
        decoder_main();
    waiter_main();
    if (own_sound_clean_environment()) {
        program_execute(&(struct program){argc, argv, environ});
        return 1;
    }
    struct inheritance inheritance = inheritance_take();
    vigil_begin(&inheritance);
    struct fault fault;
    if (!own_sound_keep_out(&fault)) {
        log_line("%s", fault.message);
        return EXIT_BAD_CONFIG;
    }
    struct options options;
    struct config_errors errors = {.log_prefix = ""};
    options_init(&options);
    if (!options_parse(&options, argc, argv, &errors))
        return 0;
    if (options.only_check) {
        check_all(&options, &errors);
        return errors.count ? 1 : puts("foleyd: no mistakes found") < 0;
    }
    options.is_activated = systemd_socket() >= 0 ||
                           (inheritance.fds[INHERITED_LISTENER] >= 0 && inheritance.fds[INHERITED_LOCK] < 0);
    /* foley.conf may have changed since the daemon read it. */
    if (vigil_goes_on() && (errors.count || !vigil_suits(&options, &inheritance)))
        return EXIT_BAD_CONFIG;
    if (systemd_socket() >= 0)
        check_output(&options, &errors);
    if (errors.count && !degraded_mode_run(&options, argc, argv)) {
        successor_report_failure(inheritance.fds[INHERITED_REPORT], &errors.first);
        return EXIT_BAD_CONFIG;
    }
    struct program program;
    if (!program_init(&program, argc, argv, &fault)) {
        log_line("%s", fault.message);
        return 1;
    }
    /* If SIGCHLD were inherited as ignored, the exit status of a child would be lost. */
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    process_limits_prepare();
    if (!options.manual_clock)
        realtime_start();
    struct waiter waiter = {.fd = -1};
    bool succeeded = service_run(&options, &program, &inheritance, &waiter);
    program_finish(&program);
    if (waiter.daemon)
        waiter_become(&waiter, argv);
    return !succeeded;
}
