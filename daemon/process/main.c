/* The entry point of foleyd. It reads the options, runs the service, and executes the program again if the
 * service ends with a restart. The same executable is also the decoder process. */
#include "daemon/base/log.h"
#include "daemon/base/process_limits.h"
#include "daemon/base/realtime.h"
#include "daemon/config/check.h"
#include "daemon/config/option_parser.h"
#include "daemon/process/degraded_mode.h"
#include "daemon/process/own_sound.h"
#include "daemon/process/service.h"
#include "daemon/process/systemd.h"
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
    if (own_sound_clean_environment()) {
        program_execute(&(struct program){argc, argv, environ});
        return 1;
    }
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
    if (systemd_socket() >= 0)
        check_output(&options, &errors);
    if (errors.count && !degraded_mode_run(&options, argc, argv))
        return EXIT_BAD_CONFIG;
    struct program program;
    if (!program_init(&program, argc, argv, &fault)) {
        log_line("%s", fault.message);
        return 1;
    }
    /* If SIGCHLD were inherited as ignored, the exit status of the check before a restart would be lost. */
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    process_limits_prepare();
    if (!options.manual_clock)
        realtime_start();
    enum service_end end = service_run(&options, &program);
    if (end == SERVICE_RESTART)
        program_execute(&program);
    program_finish(&program);
    return end == SERVICE_DONE ? 0 : 1;
}
