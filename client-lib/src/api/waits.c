/* The public functions that wait for the daemon. Each takes turns until it is done or its time is up. */
#include "client-lib/src/api/call.h"
#include "client-lib/src/api/callbacks.h"
#include "client-lib/src/api/instance.h"
#include "client-lib/src/api/update.h"

#include <sys/param.h>

/* Another thread may read the message that this one waits for, so it looks again this often. */
#define LOOK_AGAIN_S 0.005

/* Generators must refill their streams as the manual clock advances, so with them it goes in steps. The
 * shortest queue of a stream outlasts one step. */
enum { ADVANCE_STEPS_A_SECOND = 100 };

struct wait {
    foley *audio;
    double until_s;
    uint64_t voice;
};

static void sleep_briefly(const struct wait *wait)
{
    update_sleep(wait->audio, MIN(wait->until_s, monotonic_s() + LOOK_AGAIN_S), GAME_THREAD);
}

static bool wait_until(const struct wait *wait, bool (*is_done)(const struct wait *wait))
{
    foley *audio = wait->audio;
    for (;;) {
        update_receive(audio);
        callbacks_run(audio, &audio->model);
        update_send(audio, true);
        if (is_done(wait))
            return true;
        if (monotonic_s() >= wait->until_s) {
            const char *cause = replica_obstacle(audio->replicas.heard);
            return FAIL(TIMEOUT, "timed out%s%s", *cause ? ": " : "", cause);
        }
        sleep_briefly(wait);
    }
}

static bool is_connected(const struct wait *wait)
{
    return replica_is_up(wait->audio->replicas.heard);
}

static bool has_sent_all(const struct wait *wait)
{
    return replica_has_sent_all(wait->audio->replicas.heard) &&
           !wait->audio->model.context.generators.are_running;
}

static bool is_answered(const struct wait *wait)
{
    return replica_answer(wait->audio->replicas.heard);
}

static bool has_ended(const struct wait *wait)
{
    return !voices_find(&wait->audio->model.voices, wait->voice);
}

/* Sends a request after everything else, and returns its answer, or NULL when the time is up. */
static const struct fault *ask(const struct wait *wait, enum method method, const struct table *table,
                               const void *args)
{
    if (!wait_until(wait, has_sent_all))
        return NULL;
    replica_ask(wait->audio->replicas.heard, method, table, args);
    return wait_until(wait, is_answered) ? replica_answer(wait->audio->replicas.heard) : NULL;
}

static bool begin(struct wait *wait, foley *audio, double timeout_s)
{
    *wait = (struct wait){audio, timeout_s >= 0 ? monotonic_s() + timeout_s : (double)INFINITY, 0};
    if (isnan(timeout_s))
        return FAIL(INVALID, "timeout: it is not a number");
    return call_enter(audio);
}

/* Only one wait at a time may make requests. */
static bool begin_asking(struct wait *wait, foley *audio, double timeout_s)
{
    if (!begin(wait, audio, timeout_s))
        return false;
    while (audio->is_asking) {
        if (monotonic_s() >= wait->until_s) {
            call_leave(audio, true);
            return FAIL(TIMEOUT, "timed out behind another thread's wait");
        }
        sleep_briefly(wait);
    }
    audio->is_asking = true;
    return true;
}

static foley_result finish_asking(foley *audio, bool succeeded)
{
    audio->is_asking = false;
    return call_leave(audio, succeeded);
}

foley_result foley_wait_connected(foley *audio, double timeout)
{
    struct wait wait;
    if (!begin(&wait, audio, timeout))
        return foley_last_result();
    return call_leave(audio, wait_until(&wait, is_connected));
}

foley_result foley_wait_voice(foley *audio, foley_voice voice, double timeout)
{
    struct wait wait;
    if (!begin(&wait, audio, timeout))
        return foley_last_result();
    wait.voice = voice.id;
    return call_leave(audio, wait_until(&wait, has_ended));
}

foley_result foley_wait_loaded(foley *audio, double timeout)
{
    struct wait wait;
    if (!begin_asking(&wait, audio, timeout))
        return foley_last_result();
    /* If the daemon is lost meanwhile, the next one is asked. */
    const struct fault *answer;
    do
        answer = ask(&wait, METHOD_sync, NULL, NULL);
    while (answer && answer->code);
    return finish_asking(audio, answer);
}

static bool advance(const struct wait *wait, uint64_t frames)
{
    const struct context *context = &wait->audio->model.context;
    for (;;) {
        uint64_t most = list_is_empty(&context->generators.queue)
                            ? INT32_MAX
                            : (uint64_t)context->daemon.rate / ADVANCE_STEPS_A_SECOND;
        struct advance_args step = {0};
        PUT(&step, ADVANCE, frames, (int64_t)MIN(frames, most));
        const struct fault *answer = ask(wait, METHOD_advance, &advance_table, &step);
        /* The manual clock stands still during a handover, and goes on when that is over. */
        if (answer && answer->code == FAULT_STATE && context->clock.is_manual &&
            monotonic_s() < wait->until_s) {
            sleep_briefly(wait);
            continue;
        }
        if (!answer || answer->code)
            return answer && fault_set(last_fault(), answer->code, "%s", answer->message);
        frames -= (uint64_t)step.frames;
        if (!frames)
            return true;
    }
}

foley_result foley_wait_advance(foley *audio, uint64_t frames, double timeout)
{
    struct wait wait;
    if (!begin_asking(&wait, audio, timeout))
        return foley_last_result();
    return finish_asking(audio, wait_until(&wait, is_connected) && advance(&wait, frames));
}
