#include "client-lib/openal/records/context.h"

#include <sys/timerfd.h>

/* Changes are sent this long after the first of them, so that a frame's calls go out in one write. */
#define GATHER_S 0.001
/* Starts and stops wait for the end of a deferral, but no longer than this. OpenAL Soft does not defer them,
 * so a game may suspend its context, stop its sources and expect silence. */
#define DEFERRED_GATHER_S 0.05

bool context_fail(struct context *context, ALenum error)
{
    if (context->error == AL_NO_ERROR)
        context->error = error;
    return false;
}

bool context_check_array(struct context *context, ALsizei count, const void *array)
{
    return count == 0 || (count > 0 && array) || context_fail(context, AL_INVALID_VALUE);
}

/* Setting a timer costs the game's thread less than waking another thread does, and the context's thread
 * then wakes once instead of twice. */
void context_send_after(struct context *context, double delay_s)
{
    /* A time of zero would stop the timer. */
    struct itimerspec time = {.it_value.tv_nsec = (long)(delay_s * 1e9) + 1};
    context->is_send_scheduled = true;
    timerfd_settime(context->timer, 0, &time, NULL);
}

void context_schedule_send(struct context *context)
{
    if (!context->is_send_scheduled)
        context_send_after(context, context->is_deferring ? DEFERRED_GATHER_S : GATHER_S);
}

void context_note_change(struct context *context, enum context_change change)
{
    context->changes |= change;
    if (!context->is_deferring)
        context_schedule_send(context);
}

void context_set_deferring(struct context *context, bool is_deferring)
{
    if (context->is_deferring == is_deferring)
        return;
    context->is_deferring = is_deferring;
    bool has_changes = context->changes || !list_is_empty(&context->changed_sources);
    if (is_deferring && context->is_send_scheduled)
        context_send_after(context, DEFERRED_GATHER_S);
    else if (!is_deferring && (has_changes || context->is_send_scheduled))
        context_send_after(context, GATHER_S);
}
