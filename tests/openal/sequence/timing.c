#include "tests/openal/sequence/timing.h"

/* The drop-in reports a short queue's place up to 40 ms ahead, which at the highest pitch here is this much
 * sound. A queue that has always had this much behind its first buffer gets no such allowance. */
#define LEAD_S 0.08

/* The daemon corrects the library's idea of a moving voice's place only when that is wrong by 4 ms. A queue
 * that has looped starts afresh from that place when its ending changes, so there the errors add up. */
#define ESTIMATE_S 0.0045

/* The daemon decides a block in advance that a stream has run dry. Buffers that are queued after that follow
 * a block late. */
#define BLOCK_AT_TOP_SPEED_S (2.5 * BLOCK_S)

/* OpenAL Soft 1.19 keeps a source's speed in steps of 1/4096 frame, so it drifts by up to that much in each
 * frame of output. */
enum { ROUNDING_FRAMES = 2, SPEED_STEPS = 4096 };

struct progress {
    ALint state, type, queued, processed, offset;
};

static double units_a_frame(const struct run *run, int source, ALenum unit)
{
    const struct buffer_list *list = &run->lists[source];
    for (int i = 0; unit != AL_SAMPLE_OFFSET && i < list->count; i++)
        if (buffer_frames(run, list->buffers[i]))
            return unit == AL_BYTE_OFFSET ? buffer_frame_bytes(run, list->buffers[i])
                                          : 1.0 / real_buffer_value(run, list->buffers[i], AL_FREQUENCY);
    return unit == AL_SEC_OFFSET ? 1.0 / RATE : 1;
}

static double drift_frames(const struct run *run, int source)
{
    const struct buffer_list *list = &run->lists[source];
    if (!list->frames_played)
        return ROUNDING_FRAMES;
    double estimates_s = (list->has_looped ? 3 : 1) * ESTIMATE_S;
    return ROUNDING_FRAMES + (double)list->frames_played / SPEED_STEPS +
           estimates_s / units_a_frame(run, source, AL_SEC_OFFSET);
}

static double lead_frames(const struct run *run, int source)
{
    return run->lists[source].was_short ? LEAD_S / units_a_frame(run, source, AL_SEC_OFFSET) : 0;
}

static bool has_place(ALint state)
{
    return state == AL_PLAYING || state == AL_PAUSED;
}

double offset_tolerance(const struct run *run, int source, ALenum unit)
{
    if (!has_place(real_source_value(run, source, AL_SOURCE_STATE)))
        return 0;
    return (drift_frames(run, source) + lead_frames(run, source)) * units_a_frame(run, source, unit);
}

/* The frames in a source's first `count` buffers. */
static int frames_before(const struct run *run, int source, int count)
{
    const struct buffer_list *list = &run->lists[source];
    int frames = 0;
    for (int i = 0; i < count && i < list->count; i++)
        frames += buffer_frames(run, list->buffers[i]);
    return frames;
}

double source_length(const struct run *run, int source, ALenum unit)
{
    return frames_before(run, source, MOST_QUEUED) * units_a_frame(run, source, unit);
}

static struct progress progress_of(const struct side *side, int source)
{
    ALuint name = side->sources[source];
    return (struct progress){openal_source_int(side->al, name, AL_SOURCE_STATE),
                             openal_source_int(side->al, name, AL_SOURCE_TYPE),
                             openal_source_int(side->al, name, AL_BUFFERS_QUEUED),
                             openal_source_int(side->al, name, AL_BUFFERS_PROCESSED),
                             openal_source_int(side->al, name, AL_SAMPLE_OFFSET)};
}

static int loop_frames(const struct run *run, int source, const struct progress *progress)
{
    const struct side *real = &run->sides[REAL];
    ALint points[2] = {0, frames_before(run, source, MOST_QUEUED)};
    if (progress->type == AL_STATIC)
        real->al->alGetBufferiv(real->buffers[run->lists[source].buffers[0]], AL_LOOP_POINTS_SOFT, points);
    return points[1] - points[0];
}

/* Whether the two are at nearly one place, although an end of a buffer or of a loop may lie between them. */
static bool are_close(const struct run *run, int source, const struct progress *real,
                      const struct progress *ours)
{
    int end = frames_before(run, source, MOST_QUEUED);
    int real_place = real->state == AL_STOPPED ? end : real->offset;
    int our_place = ours->state == AL_STOPPED ? end : ours->offset;
    double behind = drift_frames(run, source), ahead = behind + lead_frames(run, source),
           gap = our_place - real_place;
    behind +=
        run->lists[source].ran_low ? BLOCK_AT_TOP_SPEED_S / units_a_frame(run, source, AL_SEC_OFFSET) : 0;
    bool loops = real_source_value(run, source, AL_LOOPING);
    if (loops && (gap < -behind || gap > ahead))
        gap -= copysign(loop_frames(run, source, real), gap);
    bool count_fits = loops || real->type == AL_STATIC
                          ? ours->processed == real->processed
                          : frames_before(run, source, ours->processed) <= real_place + ahead &&
                                frames_before(run, source, ours->processed + 1) >= real_place - behind;
    return gap >= -behind && gap <= ahead && count_fits;
}

static void trace_progress(FILE *trace, const char *name, const struct progress *progress)
{
    static const char *const states[] = {"initial", "playing", "paused", "stopped"};
    fprintf(trace, " %s: %s, type %#x, %d of %d processed, at frame %d;", name,
            states[(progress->state - AL_INITIAL) & 3], (unsigned)progress->type, progress->processed,
            progress->queued, progress->offset);
}

static void note_queue_history(struct run *run, int source, const struct progress *real)
{
    struct buffer_list *list = &run->lists[source];
    double frame_s = units_a_frame(run, source, AL_SEC_OFFSET),
           length_s = source_length(run, source, AL_SEC_OFFSET);
    bool streams = real->type == AL_STREAMING && has_place(real->state);
    list->was_short =
        streams && (list->was_short || length_s - frames_before(run, source, 1) * frame_s < LEAD_S);
    list->has_looped = streams && (list->has_looped || real_source_value(run, source, AL_LOOPING));
    list->ran_low = streams && (list->ran_low || length_s - real->offset * frame_s < BLOCK_AT_TOP_SPEED_S);
}

void compare_progress(struct run *run, int source)
{
    if (run->failed || !source_exists(run, source))
        return;
    struct progress real = progress_of(&run->sides[REAL], source),
                    ours = progress_of(&run->sides[DROP_IN], source);
    note_queue_history(run, source, &real);
    if (!has_place(real.state) && !has_place(ours.state))
        run->lists[source].frames_played = 0;
    bool same_list = real.type == ours.type && real.queued == ours.queued;
    double tolerance = offset_tolerance(run, source, AL_SAMPLE_OFFSET);
    if (same_list && real.state == ours.state && real.processed == ours.processed &&
        ours.offset >= real.offset - drift_frames(run, source) && ours.offset <= real.offset + tolerance)
        return;
    fprintf(run->trace, "s%d on", source);
    trace_progress(run->trace, "the drop-in", &ours);
    trace_progress(run->trace, "OpenAL Soft", &real);
    bool one_ended = (real.state == AL_PLAYING && ours.state == AL_STOPPED) ||
                     (real.state == AL_STOPPED && ours.state == AL_PLAYING);
    bool under_way = one_ended || (real.state == ours.state && has_place(real.state));
    if (same_list && under_way && are_close(run, source, &real, &ours))
        ALIKE(run, al->alSourceRewind(side->sources[source]), " close enough\nalSourceRewind(s%d)", source);
    else
        run_fail(run, "   <== DIFFERENT");
}
