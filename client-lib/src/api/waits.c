/* The calls that wait for the daemon. */
#include "client-lib/src/api/callbacks.h"
#include "client-lib/src/api/update.h"
#include "client-lib/src/model/voices.h"
#include "client-lib/src/replica/inbox.h"
#include "client-lib/src/replica/replica.h"
#include "protocol/base/clock.h"

#include <sys/param.h>

/* Another thread may read what this one waits for, so it looks again this often. */
#define LOOK_AGAIN_S 0.005

/* A fed stream's shortest queue outlasts a step of this length. */
enum { ADVANCE_STEPS_A_SECOND = 100 };

struct wait {
    foley *audio;
    double until_s;
    uint64_t voice;
};

static bool wait_until(const struct wait *wait, bool (*is_done)(const struct wait *wait))
{
    foley *audio = wait->audio;
    for (;;) {
        link_receive(audio);
        callbacks_run(audio);
        link_send(audio, true);
        if (is_done(wait))
            return true;
        double now_s = monotonic_s();
        const struct fault *cause = audio->link.problem.code ? &audio->link.problem : &audio->load_problem;
        if (now_s >= wait->until_s)
            return FAIL(TIMEOUT, "timed out%s%s", cause->code ? ": " : "", cause->message);
        update_sleep(audio, MIN(wait->until_s, now_s + LOOK_AGAIN_S));
    }
}

static bool is_connected(const struct wait *wait)
{
    return wait->audio->link.state == LINK_UP;
}

static bool has_sent_all(const struct wait *wait)
{
    const foley *audio = wait->audio;
    return is_connected(wait) && !audio->owes && !audio->calling && !buffer_size(&audio->link.outbox) &&
           list_is_empty(&audio->unsent_clips);
}

static bool is_answered(const struct wait *wait)
{
    return wait->audio->link.answered;
}

static bool has_ended(const struct wait *wait)
{
    return !voice_find(wait->audio, wait->voice);
}

/* The answer is the link's: an error of the daemon's, or the reason that the connection was lost. */
static bool ask(const struct wait *wait, enum method method, const struct table *table, const void *args)
{
    struct link *link = &wait->audio->link;
    if (!wait_until(wait, has_sent_all))
        return false;
    link->request = MAX(link->request + 1, FIRST_WAIT_REQUEST);
    link->answered = false;
    link_request(wait->audio, link->request, method, table, args);
    return wait_until(wait, is_answered);
}

static bool begin(struct wait *wait, foley *audio, double timeout_s)
{
    *wait = (struct wait){audio, timeout_s >= 0 ? monotonic_s() + timeout_s : (double)INFINITY, 0};
    return (!isnan(timeout_s) || FAIL(INVALID, "timeout: it is not a number")) && api_enter(audio);
}

/* Requests go one at a time. */
static bool begin_asking(struct wait *wait, foley *audio, double timeout_s)
{
    if (!begin(wait, audio, timeout_s))
        return false;
    while (audio->link.is_asking) {
        if (monotonic_s() >= wait->until_s) {
            api_leave(audio);
            return FAIL(TIMEOUT, "timed out behind another thread's wait");
        }
        update_sleep(audio, MIN(wait->until_s, monotonic_s() + LOOK_AGAIN_S));
    }
    audio->link.is_asking = true;
    return true;
}

static foley_result finish(foley *audio, bool done)
{
    api_leave(audio);
    return done ? FOLEY_OK : foley_last_result();
}

foley_result foley_wait_connected(foley *audio, double timeout)
{
    struct wait wait;
    return begin(&wait, audio, timeout) ? finish(audio, wait_until(&wait, is_connected))
                                        : foley_last_result();
}

foley_result foley_wait_voice(foley *audio, foley_voice voice, double timeout)
{
    struct wait wait;
    if (!begin(&wait, audio, timeout))
        return foley_last_result();
    wait.voice = voice.id;
    return finish(audio, wait_until(&wait, has_ended));
}

foley_result foley_wait_loaded(foley *audio, double timeout)
{
    struct wait wait;
    if (!begin_asking(&wait, audio, timeout))
        return foley_last_result();
    bool done;
    do
        done = ask(&wait, METHOD_sync, NULL, NULL);
    while (done && audio->link.answer.code);
    audio->link.is_asking = false;
    return finish(audio, done);
}

foley_result foley_wait_advance(foley *audio, uint64_t frames, double timeout)
{
    struct wait wait;
    if (!begin_asking(&wait, audio, timeout))
        return foley_last_result();
    struct link *link = &audio->link;
    bool done = wait_until(&wait, is_connected);
    do {
        uint64_t most = list_is_empty(&audio->callbacks)
                            ? INT32_MAX
                            : (uint64_t)link->daemon.rate / ADVANCE_STEPS_A_SECOND;
        struct advance_args step = {BIT(ADVANCE_frames), (int64_t)MIN(frames, most)};
        done = done && ask(&wait, METHOD_advance, &advance_table, &step);
        if (done && link->answer.code)
            done = fault_set(api_fault(), link->answer.code, "%s", link->answer.message);
        frames -= (uint64_t)step.frames;
    } while (done && frames);
    link->is_asking = false;
    return finish(audio, done);
}
