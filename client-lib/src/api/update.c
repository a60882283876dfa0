#include "client-lib/src/api/update.h"

#include "client-lib/src/api/call.h"
#include "client-lib/src/api/callbacks.h"
#include "client-lib/src/api/instance.h"
#include "client-lib/src/model/loops.h"
#include "protocol/base/rounding.h"

#include <poll.h>
#include <sys/param.h>

/* A generator that had nothing to give is asked again after this time. */
#define PULL_AGAIN_S 0.01
#define LONGEST_SLEEP_S 3600

void update_receive(foley *audio)
{
    double now_s = monotonic_s();
    replicas_receive(&audio->replicas, now_s);
    model_pass_time(&audio->model, now_s);
    if (meters_lapse(&audio->model.meters, &audio->model.mix) && audio->changed_s == 0)
        audio->changed_s = now_s;
}

void update_send(foley *audio, bool frame_is_over)
{
    /* Waiting loops are not resumed in the middle of a frame, when the game may be about to use their room.
     */
    bool is_between_frames = frame_is_over || audio->changed_s == 0;
    bool has_resumed =
        is_between_frames && replica_is_up(audio->replicas.heard) && loops_resume(audio->model.loops);
    /* A reload ends between two frames as well, and must not wait for the game's next change. */
    bool may_reload =
        is_between_frames && !list_is_empty(&audio->model.clips.reloads) && !audio->replicas.standby;
    if (replicas_send(&audio->replicas, frame_is_over || has_resumed || may_reload) || frame_is_over)
        audio->changed_s = 0;
}

void foley_update(foley *audio)
{
    struct model *model = call_enter(audio);
    if (!model)
        return;
    audio->marks_frames = true;
    audio->frames++;
    update_receive(audio);
    if (audio->thread_state == THREAD_NONE)
        callbacks_run(audio, model);
    update_send(audio, true);
    /* This call may have read the news that the thread was waiting for, such as room in a stream. */
    if (audio->thread_state != THREAD_NONE && callbacks_have_work(model))
        call_wake_thread(audio);
    call_leave(audio, true);
}

static double next_turn_s(const foley *audio, double now_s)
{
    double turn_s = MIN(replicas_deadline_s(&audio->replicas), model_deadline_s(&audio->model));
    if (replica_is_up(audio->replicas.heard))
        turn_s = MIN(turn_s, now_s + loops_timeout_s(audio->model.loops));
    return callbacks_have_work(&audio->model) ? MIN(turn_s, now_s + PULL_AGAIN_S) : turn_s;
}

void update_sleep(foley *audio, double until_s, enum sleeper sleeper)
{
    int listeners = sleeper != THREAD_BEHIND_FRAMES;
    replicas_count_sleepers(&audio->replicas, listeners);
    double now_s = monotonic_s(), turn_s = next_turn_s(audio, now_s);
    int64_t wait_ns = (int64_t)(MIN(MAX(MIN(until_s, turn_s) - now_s, 0), LONGEST_SLEEP_S) * 1e9);
    struct timespec timeout = {(time_t)(wait_ns / 1000000000), (long)(wait_ns % 1000000000)};
    struct pollfd ready[] = {{audio->epoll, POLLIN, 0}, {audio->wake_fd, POLLIN, 0}};
    call_unlock(audio);
    ppoll(ready, sleeper == GAME_THREAD ? 1 : 2, &timeout, NULL);
    call_relock(audio);
    replicas_count_sleepers(&audio->replicas, -listeners);
}

int foley_fd(foley *audio)
{
    if (!call_enter(audio))
        return -1;
    int fd = audio->epoll;
    replicas_count_sleepers(&audio->replicas, !audio->is_polled);
    audio->is_polled = true;
    call_leave(audio, true);
    return fd;
}

int foley_timeout_ms(foley *audio)
{
    if (!call_enter(audio))
        return -1;
    double now_s = monotonic_s(), until_s = audio->changed_s > 0 ? now_s : next_turn_s(audio, now_s);
    call_leave(audio, true);
    return isinf(until_s) ? -1 : (int)round_up(MAX(until_s - now_s, 0) * 1000);
}
