#include "daemon/server/check.h"
#include "daemon/server/log.h"
#include "daemon/server/service.h"
#include "daemon/server/standby.h"
#include "daemon/server/systemd.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

/* The units name this status in RestartPreventExitStatus. */
enum { EXIT_MISTAKE = 2 };

/* Every stream holds a descriptor. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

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
    raise_descriptor_limit();
    /* One client's bulk loads take two at most. */
    setenv("UV_THREADPOOL_SIZE", "8", 0);
    enum service_end end = service_run(&options);
    if (end == SERVICE_RESTART)
        program_execute(&options.program);
    program_finish(&options.program);
    return end == SERVICE_DONE ? 0 : 1;
}
