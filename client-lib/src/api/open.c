/* Opens and closes a connection, and says how it is. */
#include "client-lib/src/api/callbacks.h"
#include "client-lib/src/api/update.h"
#include "client-lib/src/model/clips.h"
#include "client-lib/src/model/events.h"
#include "client-lib/src/model/loops.h"
#include "client-lib/src/model/mix.h"
#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/voices.h"
#include "client-lib/src/replica/replica.h"
#include "protocol/base/text.h"
#include "protocol/wire/trace.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static bool mark_as_mine(foley *audio)
{
    void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return fault_no_memory(api_fault());
    madvise(page, 1, MADV_WIPEONFORK);
    audio->mine = page;
    *audio->mine = true;
    return true;
}

static void release_clips(foley *audio)
{
    HASH_CLEAR(hh, audio->keyed_clips);
    /* A set is newer than its clips, and it is freed first. */
    while (!list_is_empty(&audio->clips)) {
        struct clip *clip = CONTAINER(audio->clips.previous, struct clip, link);
        clip->holders = 1;
        clip_release(audio, clip);
    }
    LIST_EACH (link, &audio->curves)
        curve_release(audio, CONTAINER(link, struct curve, link));
}

static void destroy(foley *audio)
{
    pthread_mutex_lock(&audio->lock);
    link_finish(&audio->link);
    voices_finish(audio);
    release_clips(audio);
    loops_finish(&audio->loops);
    audio->loops = (struct loops){0};
    list_init(&audio->loops.waiting);
    callbacks_run(audio);
    pthread_mutex_unlock(&audio->lock);
    handles_finish(&audio->handles);
    events_finish(&audio->events);
    buffer_finish(&audio->farewells);
    if (audio->store >= 0)
        close(audio->store);
    if (audio->mine)
        munmap((void *)audio->mine, 1);
    free(audio);
}

foley *foley_open(const char *name, const foley_options *theirs)
{
    foley_options options = FOLEY_OPTIONS_INIT;
    if (theirs && !api_read(&options, sizeof options, theirs, "options"))
        return NULL;
    foley *audio = calloc(1, sizeof *audio);
    if (!audio) {
        fault_no_memory(api_fault());
        return NULL;
    }
    pthread_mutex_init(&audio->lock, NULL);
    name = name ? name : program_invocation_short_name;
    text_copy(audio->name, sizeof audio->name, name, strlen(name));
    audio->tracing = trace_wanted();
    audio->store = -1;
    struct list *lists[] = {&audio->voices,       &audio->dirty_voices,  &audio->spare_voices,
                            &audio->fed_voices,   &audio->clips,         &audio->unsent_clips,
                            &audio->dirty_limits, &audio->curves,        &audio->flights,
                            &audio->just_opened,  &audio->loops.waiting, &audio->callbacks,
                            &audio->crossfades};
    for (size_t i = 0; i < sizeof lists / sizeof(struct list *); i++)
        list_init(lists[i]);
    mix_init(&audio->mix);
    table_init(&voice_table, &audio->default_voice);
    if (link_init(&audio->link, options.socket) && mark_as_mine(audio) &&
        (events_init(&audio->events) || fault_no_memory(api_fault()))) {
        link_receive(audio);
        if (!options.thread || update_start_thread(audio))
            return audio;
    }
    destroy(audio);
    return NULL;
}

void foley_close(foley *audio)
{
    if (audio && *audio->mine) {
        update_stop_thread(audio);
        destroy(audio);
    } else if (audio) {
        /* In a child of fork the state may be half changed, and the socket and the store are the parent's. */
        const int fds[] = {audio->link.socket, audio->link.epoll, audio->link.bell, audio->store};
        for (size_t i = 0; i < sizeof fds / sizeof *fds; i++)
            if (fds[i] >= 0)
                close(fds[i]);
    }
}

double foley_clock(foley *audio)
{
    if (!api_enter(audio))
        return 0;
    double now_s = clock_now(audio) - audio->clock.origin_s;
    audio->clock.is_fixed = true;
    api_leave(audio);
    return now_s;
}

foley_result foley_get_status(foley *audio, foley_status *theirs)
{
    if (!api_enter(audio))
        return foley_last_result();
    const struct link *link = &audio->link;
    foley_status status = {0,
                           link->state == LINK_UP,
                           link->daemon.rate,
                           audio->voice_count,
                           audio->loading,
                           audio->loaded,
                           link->latency_s,
                           audio->events.dropped,
                           ""};
    const char *problem = !status.connected       ? link->problem.message
                          : *link->output_problem ? link->output_problem
                                                  : audio->load_problem.message;
    memcpy(status.problem, problem, sizeof status.problem);
    api_leave(audio);
    return api_write(theirs, &status, sizeof status, "status") ? FOLEY_OK : foley_last_result();
}
