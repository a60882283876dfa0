#include "client-lib/foleyctl/on_demand.h"

#include "client-lib/foleyctl/command.h"
#include "client-lib/foleyctl/keeper.h"
#include "client-lib/foleyctl/user_folder.h"
#include "protocol/base/clock.h"
#include "protocol/wire/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_S = 20, RETRY_MS = 5 };

/* Shell scripts use the low descriptors as they please, so the lock is moved out of their way. */
enum { HOLD_FD = 100 };

static bool fail(struct fault *fault, const char *path)
{
    return fault_set(fault, FAULT_SYSTEM, "cannot start foleyd: %s: %s", path, strerror(errno));
}

/* EAGAIN means that a daemon is there, but that its backlog is full. */
static bool is_listening(const struct sockaddr_un *address)
{
    int fd = socket_connect(address);
    if (fd < 0)
        return errno == EAGAIN;
    close(fd);
    return true;
}

/* The command may change its folder before it connects, so a relative path would not do. */
static bool make_absolute(struct socket_places *places, struct fault *fault)
{
    char folder[PATH_MAX], path[2 * PATH_MAX];
    if (places->addresses[0].sun_path[0] == '/')
        return true;
    if (!getcwd(folder, sizeof folder))
        return fail(fault, ".");
    snprintf(path, sizeof path, "%s/%s", folder, places->addresses[0].sun_path);
    return socket_find(places, path, fault);
}

/* An ordinary user with no XDG_RUNTIME_DIR cannot make the system's socket, and gets one in /tmp instead. */
static bool choose_temporary(struct socket_places *places, struct fault *fault)
{
    char folder[USER_FOLDER_BYTES], path[2 * USER_FOLDER_BYTES];
    if (!user_folder_make(folder, fault))
        return false;
    snprintf(path, sizeof path, "%s/socket", folder);
    report_error("XDG_RUNTIME_DIR is not set, so other commands need --socket %s", path);
    return socket_find(places, path, fault);
}

/* Chooses the first place where a daemon listens, or else the place for a new one. */
static bool choose_place(const char *given, struct sockaddr_un *address, struct fault *fault)
{
    struct socket_places places;
    if (!socket_find(&places, given, fault) || !make_absolute(&places, fault))
        return false;
    for (int i = 0; i < places.count; i++) {
        *address = places.addresses[i];
        if (is_listening(address))
            return true;
    }
    if (geteuid() != 0 && strcmp(places.addresses[0].sun_path, SYSTEM_SOCKET) == 0 &&
        !choose_temporary(&places, fault))
        return false;
    *address = places.addresses[0];
    return true;
}

/* Opens and locks the file whose name is the socket's with an ending. Returns -1 with errno. */
static int lock_beside(const char *socket, const char *ending, int flags, int lock)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", socket, ending);
    int fd = open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
    while (fd >= 0 && flock(fd, lock) != 0 && errno == EINTR)
        continue;
    return fd;
}

/* The last line of the log says why the daemon did not start. */
static bool fail_with_log(int log, const char *socket, struct fault *fault)
{
    char text[4096] = "";
    ssize_t size = pread(log, text, sizeof text - 1, 0);
    if (size > 0 && text[size - 1] == '\n')
        text[size - 1] = '\0';
    const char *last = strrchr(text, '\n');
    return fault_set(fault, FAULT_SYSTEM, "cannot start foleyd: %.300s (its log is %s.log)",
                     *text ? last ? last + 1 : text : "it did not answer", socket);
}

/* Waits until the daemon answers, or its keeper has ended. The socket alone proves nothing, because the
 * daemon makes it before it opens its output. */
static bool await_daemon(const char *socket, int lifeline)
{
    bool answered = false, ended = false;
    for (double until_s = monotonic_s() + START_S; !answered && !ended && monotonic_s() < until_s;) {
        ended = poll(&(struct pollfd){lifeline, POLLIN, 0}, 1, RETRY_MS) > 0;
        struct session session;
        answered = session_open(&session, socket, "foleyctl");
        session_close(&session);
    }
    return answered;
}

static bool start_with_log(char *foleyd, char *socket, int log, struct fault *fault)
{
    int lifeline[2];
    if (ftruncate(log, 0) != 0 || pipe2(lifeline, O_CLOEXEC) != 0)
        return fail(fault, socket);
    bool started = keeper_start_daemon(foleyd, socket, log, lifeline[1]) || fail(fault, foleyd);
    close(lifeline[1]);
    started = started && (await_daemon(socket, lifeline[0]) || fail_with_log(log, socket, fault));
    close(lifeline[0]);
    return started;
}

/* Of several commands that start at once, the first to lock the log starts the daemon for them all. The
 * daemon gets the log through a second opening, so that the lock ends with this process even if that is
 * killed. */
static bool start_daemon(char *foleyd, struct sockaddr_un *address, struct fault *fault)
{
    char *socket = address->sun_path;
    int turn = lock_beside(socket, ".log", O_RDONLY | O_CREAT, LOCK_EX);
    if (turn < 0)
        return fail(fault, socket);
    int log = lock_beside(socket, ".log", O_RDWR | O_APPEND, LOCK_UN);
    bool started =
        is_listening(address) || (log < 0 ? fail(fault, socket) : start_with_log(foleyd, socket, log, fault));
    if (log >= 0)
        close(log);
    close(turn);
    return started;
}

bool on_demand_daemon(const char *given, char *foleyd, char socket[PATH_MAX], struct fault *fault)
{
    struct sockaddr_un address;
    if (!choose_place(given, &address, fault))
        return false;
    stpcpy(socket, address.sun_path);
    /* A daemon with no hold file was not started here, and needs no holding. */
    bool listening = is_listening(&address);
    if (!listening) {
        struct sockaddr_un copy = address;
        mkdir(dirname(copy.sun_path), 0700);
    }
    int hold = lock_beside(socket, HOLD_FILE_ENDING, O_RDONLY | (listening ? 0 : O_CREAT), LOCK_SH);
    if (hold < 0)
        return listening || fail(fault, socket);
    /* The daemon may have been on its way out until the lock was granted, so it is looked for again. */
    bool ready = is_listening(&address) || start_daemon(foleyd, &address, fault);
    if (ready) {
        keeper_start_holder(hold);
        fcntl(hold, F_DUPFD, HOLD_FD);
    }
    close(hold);
    return ready;
}
