#include "daemon/server/log.h"
#include "daemon/server/service.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

/* Every stream holds a descriptor. */
static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

/* By the path that it was started with, so that an upgrade takes effect, and with the environment that it was
 * given, which has none of the settings made for OpenAL. */
static void execute_afresh(char **argv, char **environment)
{
    execve((const char *)getauxval(AT_EXECFN), argv, environment); /* NOLINT(performance-no-int-to-ptr) */
    execve("/proc/self/exe", argv, environment);
    log_line("cannot restart: %s", strerror(errno));
}

static char **copy_environment(void)
{
    size_t count = 1;
    while (environ[count - 1])
        count++;
    char **copy = calloc(count, sizeof(char *));
    return copy ? memcpy(copy, environ, count * sizeof(char *)) : NULL;
}

int main(int argc, char **argv)
{
    struct options options;
    options_init(&options);
    int status = options_parse(&options, argc, argv);
    if (status >= 0)
        return status;
    char **environment = copy_environment();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    raise_descriptor_limit();
    /* One client's bulk loads take two at most. */
    setenv("UV_THREADPOOL_SIZE", "8", 0);
    enum service_end end = service_run(&options);
    if (end == SERVICE_RESTART)
        execute_afresh(argv, environment ? environment : environ);
    free(environment);
    return end == SERVICE_DONE ? 0 : 1;
}
