#include "daemon/control/status_log.h"

enum { BAND = 25 };

static bool enters_band(int *band, int high_water)
{
    if (high_water / BAND <= *band)
        return false;
    *band = high_water / BAND;
    return true;
}

void journal_note_gauges(struct journal *journal, const struct gauges *gauges, const struct options *options)
{
    int sources = gauges->sources_high_water, audible = gauges->audible_high_water;
    int limit = gauges->source_limit, shed_cap = gauges->shed_cap;
    if (enters_band(&journal->source_band, sources))
        log_line("high-water mark: %d sources in use", sources);
    if (enters_band(&journal->audible_band, audible))
        log_line("high-water mark: %d audible voices wanted, with --voices %d", audible, options->voices);
    if (limit != journal->source_limit)
        log_line(
            "OpenAL gives only %d sources, so fewer voices are heard at once; see \"sources\" in alsoft.conf",
            limit);
    if (shed_cap && (!journal->shed_cap || shed_cap < journal->shed_cap))
        log_limited(&journal->overload, "the mixer is overloaded, and lowers its cap to %d voices", shed_cap);
    if (gauges->skips != journal->skips)
        log_limited(&journal->stalls,
                    "the audio thread was held up for over 0.1 s, and skips what it missed");
    journal->source_limit = limit;
    journal->shed_cap = shed_cap;
    journal->skips = gauges->skips;
}

void journal_note_output(struct journal *journal, const struct output_status *status)
{
    const struct output_status *last = &journal->output;
    bool worked = last->state == OUTPUT_PLAYING || last->state == OUTPUT_SUSPENDED;
    bool works = status->state == OUTPUT_PLAYING || status->state == OUTPUT_SUSPENDED;
    if (*status->problem && strcmp(status->problem, last->problem) != 0)
        log_line("%s", status->problem);
    if (works && *status->device && (!worked || strcmp(status->device, last->device) != 0))
        log_line("playing on %s", status->device);
    if (status->underruns > last->underruns)
        log_limited(&journal->underruns, "the output ran dry; its queue is now %d blocks",
                    status->queue_blocks);
    journal->output = *status;
}
