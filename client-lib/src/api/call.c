#include "client-lib/src/api/call.h"

#include "client-lib/src/api/instance.h"

#include <sys/eventfd.h>

struct model *call_enter(foley *audio)
{
    if (!audio) {
        FAIL(INVALID, "audio: it is NULL");
        return NULL;
    }
    if (!*audio->is_own_process) {
        FAIL(STATE, "audio: it belongs to the parent of this fork; open another");
        return NULL;
    }
    pthread_mutex_lock(&audio->lock);
    return &audio->model;
}

void call_unlock(foley *audio)
{
    pthread_mutex_unlock(&audio->lock);
}

void call_relock(foley *audio)
{
    pthread_mutex_lock(&audio->lock);
}

void call_wake_thread(foley *audio)
{
    audio->model.context.generators.has_news = false;
    if (audio->thread_state != THREAD_NONE)
        eventfd_write(audio->wake_fd, 1);
}

foley_result call_leave(foley *audio, bool succeeded)
{
    if (audio->model.context.generators.has_news)
        call_wake_thread(audio);
    pthread_mutex_unlock(&audio->lock);
    return succeeded ? FOLEY_OK : (foley_result)last_fault()->code;
}

foley_result call_leave_changed(foley *audio, bool succeeded)
{
    if (audio->changed_s == 0) {
        audio->changed_s = monotonic_s();
        if (!audio->marks_frames)
            call_wake_thread(audio);
    }
    return call_leave(audio, succeeded);
}
