#include "client-lib/openal/records/context.h"

#include "protocol/base/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/timerfd.h>

/* Changes are sent this long after the first of them, so that a frame's calls go out together. */
enum { GATHER_NS = 1000000 };
/* Starts and stops wait for the end of a deferral, but no longer than this. OpenAL Soft does not defer them,
 * so a game may suspend its context, stop its sources and expect silence. */
#define LONGEST_HOLD_S 0.05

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
void context_schedule_send(struct context *context)
{
    if (!context->is_send_scheduled)
        timerfd_settime(context->timer, 0, &(struct itimerspec){.it_value.tv_nsec = GATHER_NS}, NULL);
    context->is_send_scheduled = true;
}

void context_note_change(struct context *context, enum context_change change)
{
    context->changes |= change;
    if (!context->is_deferring)
        context_schedule_send(context);
}

void context_schedule_state(struct context *context)
{
    if (context->is_deferring && context->hold_ends_s == 0)
        context->hold_ends_s = monotonic_s() + LONGEST_HOLD_S;
    context_schedule_send(context);
}

void context_log(const char *message)
{
    if (*message && getenv("FOLEY_OPENAL_LOG"))
        fprintf(stderr, "Foley's OpenAL: %s\n", message);
}
