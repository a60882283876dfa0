#include "daemon/output/openal/source_timer.h"

#include "protocol/base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ASK_EVERY_S 0.003
/* The device's clock drifts, so old readings are thrown away. */
#define STALE_S 0.5

static int compare(const void *one, const void *other)
{
    double difference = *(const double *)one - *(const double *)other;
    return (difference > 0) - (difference < 0);
}

static double median_s(const struct source_timer *timer)
{
    double sorted[TIMER_READINGS];
    memcpy(sorted, timer->origins_s, sizeof sorted);
    qsort(sorted, TIMER_READINGS, sizeof *sorted, compare);
    return sorted[TIMER_READINGS / 2];
}

/* An answer counts only if nothing has been mixed since the question, or it could be about another frame. */
static void consult_server(struct source_timer *timer, struct pulse_watch *watch, double mixed_s,
                           double now_s)
{
    double heard_s = pulse_watch_take_timing(watch, timer->asked_s);
    if (!isnan(heard_s) && mixed_s == timer->asked_mixed_s) {
        timer->origins_s[timer->count++ % TIMER_READINGS] = heard_s - mixed_s;
        timer->read_s = now_s;
    }
    if (now_s < timer->asked_s + ASK_EVERY_S)
        return;
    timer->asked_s = now_s;
    timer->asked_mixed_s = mixed_s;
    pulse_watch_ask_timing(watch);
}

double source_timer_origin_s(struct source_timer *timer, const struct playback *playback,
                             struct pulse_watch *watch)
{
    struct playback_progress progress = playback_progress(playback);
    double now_s = monotonic_s();
    if (now_s > timer->read_s + STALE_S || progress.mixed_s < timer->asked_mixed_s)
        timer->count = 0;
    if (watch)
        consult_server(timer, watch, progress.mixed_s, now_s);
    return timer->count >= TIMER_READINGS ? median_s(timer) : now_s + progress.latency_s - progress.mixed_s;
}
