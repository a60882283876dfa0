#include "daemon/base/log.h"
#include "daemon/base/process_limits.h"
#include "daemon/config/check.h"
#include "daemon/process/degraded_mode.h"
#include "daemon/process/service.h"
#include "daemon/process/systemd.h"

#include <signal.h>
#include <stdio.h>

/* The units name this status in RestartPreventExitStatus. */
enum { EXIT_MISTAKE = 2 };

int main(int argc, char **argv)
{
    struct options options;
    struct mistakes mistakes = {.log_prefix = ""};
    options_init(&options);
    if (!options_parse(&options, argc, argv, &mistakes))
        return 0;
    if (options.only_check) {
        check_all(&options, &mistakes);
        return mistakes.count ? 1 : puts("foleyd: no mistakes found") < 0;
    }
    if (systemd_socket() >= 0)
        check_output(&options, &mistakes);
    if (mistakes.count && !standby_until_mended(&options, argc, argv))
        return EXIT_MISTAKE;
    struct fault fault;
    if (!program_init(&options.program, argc, argv, &fault)) {
        log_line("%s", fault.message);
        return 1;
    }
    signal(SIGCHLD, SIG_DFL); /* if it were inherited as ignored, the check's exit status would be lost */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    process_limits_prepare();
    enum service_end end = service_run(&options);
    if (end == SERVICE_RESTART)
        program_execute(&options.program);
    program_finish(&options.program);
    return end == SERVICE_DONE ? 0 : 1;
}
