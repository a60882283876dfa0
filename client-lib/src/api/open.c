/* The public functions that open and close a connection, and say how it is doing. */
#include "client-lib/src/api/call.h"
#include "client-lib/src/api/callbacks.h"
#include "client-lib/src/api/instance.h"
#include "client-lib/src/api/thread.h"
#include "client-lib/src/api/update.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

static bool mark_own_process(foley *audio)
{
    void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return fault_no_memory(last_fault());
    madvise(page, 1, MADV_WIPEONFORK);
    audio->is_own_process = page;
    *audio->is_own_process = true;
    return true;
}

static bool start(foley *audio, const char *name, const foley_options *options)
{
    pthread_mutex_init(&audio->lock, NULL);
    audio->epoll = epoll_create1(EPOLL_CLOEXEC);
    audio->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int error = errno;
    if (!model_init(&audio->model))
        return false;
    if (audio->epoll < 0 || audio->wake_fd < 0)
        return FAIL(SYSTEM, "cannot make a descriptor to wait on: %s", strerror(error));
    if (!replicas_init(&audio->replicas, &audio->model, options->socket, name, audio->epoll) ||
        !mark_own_process(audio))
        return false;
    update_receive(audio);
    return !options->thread || thread_start(audio);
}

static void close_descriptors(const foley *audio)
{
    if (audio->epoll >= 0)
        close(audio->epoll);
    if (audio->wake_fd >= 0)
        close(audio->wake_fd);
}

/* The replica outlives the release functions, because they may call the library. */
static void destroy(foley *audio)
{
    pthread_mutex_lock(&audio->lock);
    model_clear(&audio->model);
    callbacks_run(audio, &audio->model);
    pthread_mutex_unlock(&audio->lock);
    replicas_finish(&audio->replicas);
    model_finish(&audio->model);
    close_descriptors(audio);
    if (audio->is_own_process)
        munmap((void *)audio->is_own_process, 1);
    free(audio);
}

foley *foley_open(const char *name, const foley_options *theirs)
{
    foley_options options = FOLEY_OPTIONS_INIT;
    if (theirs && !sized_read(&options, sizeof options, theirs, "options"))
        return NULL;
    foley *audio = calloc(1, sizeof *audio);
    if (!audio) {
        fault_no_memory(last_fault());
        return NULL;
    }
    if (start(audio, name ? name : program_invocation_short_name, &options))
        return audio;
    destroy(audio);
    return NULL;
}

void foley_close(foley *audio)
{
    if (audio && *audio->is_own_process) {
        thread_stop(audio);
        destroy(audio);
    } else if (audio) {
        /* A child of fork may have caught the model half changed, so it closes only its descriptors. */
        replicas_abandon(&audio->replicas);
        store_finish(&audio->model.assets.store);
        close_descriptors(audio);
    }
}

double foley_clock(foley *audio)
{
    struct model *model = call_enter(audio);
    if (!model)
        return 0;
    struct game_clock *clock = &model->context.clock;
    double now_s = game_clock_now(clock) - clock->origin_s;
    clock->is_fixed = true;
    call_leave(audio, true);
    return now_s;
}

foley_result foley_get_status(foley *audio, foley_status *theirs)
{
    const struct model *model = call_enter(audio);
    if (!model)
        return foley_last_result();
    const struct daemon_traits *daemon = &model->context.daemon;
    foley_status status = {.connected = replica_is_up(audio->replicas.heard),
                           .rate = daemon->rate,
                           .block = daemon->rate ? (double)daemon->block_frames / daemon->rate : 0,
                           .voices = model->voices.count,
                           .loading = model->assets.loading,
                           .loaded = model->assets.settled,
                           .latency = replica_latency_s(audio->replicas.heard),
                           .dropped_events = events_dropped(model->context.events)};
    snprintf(status.problem, sizeof status.problem, "%s", replica_problem(audio->replicas.heard));
    return call_leave(audio, sized_write(theirs, &status, sizeof status, "status"));
}

int foley_poll_event(foley *audio, foley_event *event)
{
    const struct model *model = call_enter(audio);
    if (!model)
        return 0;
    bool is_taken = events_take(model->context.events, event);
    call_leave(audio, true);
    return is_taken;
}
