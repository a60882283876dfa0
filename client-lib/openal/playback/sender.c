#include "client-lib/openal/playback/sender.h"

#include "client-lib/openal/efx/efx.h"
#include "client-lib/openal/playback/sound_mapping.h"
#include "client-lib/openal/playback/stream.h"
#include "client-lib/openal/playback/voice.h"
#include "client-lib/openal/records/lock.h"
#include "protocol/base/clock.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/timerfd.h>
#include <unistd.h>

/* A new context waits this long for the daemon's answer, which tells it the rate of the mix. */
#define CONNECT_S 0.1

static void send_context_changes(struct context *context)
{
    if (context->changes & CHANGED_LISTENER)
        sound_mapping_send_listener(context);
    if (context->changes & CHANGED_EFX)
        efx_send(context);
    if (context->changes & CHANGED_ALL_SOURCES)
        for (struct source *source = context->sources_by_voice; source; source = source->hh.next)
            source_note_change(context, source, CHANGED_SOUND);
    context->changes = 0;
}

/* A voice waits for its own clip, so those of a group would start apart if any clip were still loading. With
 * no daemon none can load, and time must pass all the same. */
static bool group_must_wait(struct context *context)
{
    LIST_EACH (link, &context->changed_sources) {
        const struct source *source = CONTAINER(link, struct source, changed_link);
        if (!source->starts_in_group || source->type != AL_STATIC)
            continue;
        foley_clip_info clip = FOLEY_CLIP_INFO_INIT;
        foley_status status = FOLEY_STATUS_INIT;
        if (foley_get_clip(context->audio, buffer_clip(source->queue.buffers[0], context), &clip) ==
                FOLEY_OK &&
            clip.state == FOLEY_CLIP_LOADING)
            return foley_get_status(context->audio, &status) == FOLEY_OK && status.connected;
    }
    return false;
}

static void send_changes(struct context *context)
{
    if (!context->is_deferring)
        send_context_changes(context);
    bool group_waits = group_must_wait(context);
    LIST_EACH (link, &context->changed_sources) {
        struct source *source = CONTAINER(link, struct source, changed_link);
        if (!group_waits || !source->starts_in_group)
            voice_send(context, source);
    }
    context->hold_ends_s = 0;
    if (group_waits)
        context_schedule_state(context);
}

/* Some games start a new deferral as soon as they have ended one. What they have changed before it must not
 * be held back with the rest, so libfoley gets it now. */
void sender_set_deferring(struct context *context, bool is_deferring)
{
    bool has_changes = context->changes || !list_is_empty(&context->changed_sources);
    if (has_changes && is_deferring && !context->is_deferring)
        send_changes(context);
    if (has_changes && is_deferring != context->is_deferring)
        context_schedule_send(context);
    context->is_deferring = is_deferring;
}

static void feed_streams(struct context *context)
{
    LIST_EACH (link, &context->streaming_sources) {
        struct source *source = CONTAINER(link, struct source, streaming_link);
        voice_follow(context, source);
        if (source_has_live_voice(source))
            stream_top_up(context, source);
    }
}

static void take_events(struct context *context)
{
    foley_event event;
    event.size = sizeof event;
    while (foley_poll_event(context->audio, &event)) {
        context_log(event.message);
        if (event.type == FOLEY_EVENT_ENDED)
            voice_take_end(context, event.voice);
    }
}

void sender_take_turn(struct context *context, bool sends_changes)
{
    if (sends_changes)
        send_changes(context);
    feed_streams(context);
    foley_update(context->audio);
    take_events(context);
}

static int timeout_ms(const struct context *context)
{
    int library_ms = foley_timeout_ms(context->audio);
    double soonest_s = library_ms < 0 ? (double)INFINITY : library_ms / 1000.0;
    if (context->hold_ends_s > 0)
        soonest_s = MIN(soonest_s, MAX(context->hold_ends_s - monotonic_s(), 0));
    LIST_EACH (link, &context->streaming_sources) {
        const struct source *source = CONTAINER(link, struct source, streaming_link);
        if (source->state == AL_PLAYING && !source->voice_is_stale && !context->device->is_paused)
            soonest_s = MIN(soonest_s, stream_turn_s(source));
    }
    return isinf(soonest_s) ? -1 : (int)ceil(soonest_s * 1000);
}

static bool take_time_to_send(struct context *context, bool timer_is_ready)
{
    uint64_t expiries;
    bool is_due = timer_is_ready && read(context->timer, &expiries, sizeof expiries) > 0;
    if (is_due)
        context->is_send_scheduled = false;
    return (is_due && !context->is_deferring) ||
           (context->hold_ends_s > 0 && monotonic_s() >= context->hold_ends_s);
}

static void *run(void *argument)
{
    struct context *context = argument;
    struct pollfd ready[] = {{context->timer, POLLIN, 0}, {foley_fd(context->audio), POLLIN, 0}};
    pthread_setname_np(pthread_self(), "foley-openal");
    library_lock();
    while (!context->is_closing) {
        int sleep_ms = timeout_ms(context);
        library_unlock();
        poll(ready, 2, sleep_ms);
        library_lock();
        sender_take_turn(context, take_time_to_send(context, ready[0].revents));
    }
    library_unlock();
    return NULL;
}

/* The thread runs none of the game's code, so it leaves every signal to the game's own threads. */
static bool start_thread(struct context *context)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int error = pthread_create(&context->thread, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !error;
}

bool sender_start(struct context *context)
{
    const char *name = getenv("FOLEY_NAME");
    context->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    context->audio = foley_open(name && *name ? name : NULL, NULL);
    if (context->timer >= 0 && context->audio) {
        foley_wait_connected(context->audio, CONNECT_S);
        if (start_thread(context))
            return true;
    }
    sender_abandon(context);
    return false;
}

void sender_stop(struct context *context)
{
    library_lock();
    context->is_closing = true;
    context_schedule_send(context);
    library_unlock();
    if (context->audio)
        pthread_join(context->thread, NULL);
    sender_abandon(context);
}

void sender_abandon(struct context *context)
{
    foley_close(context->audio);
    context->audio = NULL;
    if (context->timer >= 0)
        close(context->timer);
    context->timer = -1;
}
