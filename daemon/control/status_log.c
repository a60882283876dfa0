#include "daemon/control/status_log.h"

#include "daemon/base/log.h"

#include <stdlib.h>

/* A high-water mark is logged each time that it passes a multiple of this. */
enum { MARK_STEP = 25 };

struct status_log {
    int voice_cap;
    struct log_limit underrun_log, overload_log, stall_log;

    /* What was seen last time. */
    struct output_status output;
    int source_steps, audible_steps, source_limit, shed_cap;
    uint64_t skips;
};

struct status_log *status_log_open(int voice_cap)
{
    struct status_log *log = malloc(sizeof *log);
    if (log)
        *log = (struct status_log){.voice_cap = voice_cap};
    return log;
}

void status_log_free(struct status_log *log)
{
    free(log);
}

static bool passes_step(int *steps, int high_water)
{
    if (high_water / MARK_STEP <= *steps)
        return false;
    *steps = high_water / MARK_STEP;
    return true;
}

void status_log_gauges(struct status_log *log, const struct gauges *gauges)
{
    int sources = gauges->sources_high_water, audible = gauges->audible_high_water;
    int limit = gauges->source_limit, shed_cap = gauges->shed_cap;
    uint64_t skips = gauges->skips;
    if (passes_step(&log->source_steps, sources))
        log_line("high-water mark: %d sources in use", sources);
    if (passes_step(&log->audible_steps, audible))
        log_line("high-water mark: %d audible voices wanted, with --voices %d", audible, log->voice_cap);
    if (limit != log->source_limit)
        log_line(
            "OpenAL gives only %d sources, so fewer voices are heard at once; see \"sources\" in alsoft.conf",
            limit);
    if (shed_cap && (!log->shed_cap || shed_cap < log->shed_cap))
        log_limited(&log->overload_log, "the mixer is overloaded, and lowers its cap to %d voices", shed_cap);
    if (skips != log->skips)
        log_limited(&log->stall_log, "the audio thread was held up for over 0.1 s, and skips what it missed");
    log->source_limit = limit;
    log->shed_cap = shed_cap;
    log->skips = skips;
}

static bool is_working(const struct output_status *status)
{
    return status->state == OUTPUT_PLAYING || status->state == OUTPUT_SUSPENDED;
}

void status_log_output(struct status_log *log, const struct output_status *status)
{
    const struct output_status *last = &log->output;
    if (*status->problem && strcmp(status->problem, last->problem) != 0)
        log_line("%s", status->problem);
    if (is_working(status) && *status->device &&
        (!is_working(last) || strcmp(status->device, last->device) != 0))
        log_line("playing on %s", status->device);
    if (status->xruns > last->xruns)
        log_limited(&log->underrun_log, "the sound device or its server had a gap");
    if (status->underruns - status->xruns > last->underruns - last->xruns)
        log_limited(&log->underrun_log, "the output ran dry; its queue is now %d blocks",
                    status->queue_blocks);
    log->output = *status;
}
