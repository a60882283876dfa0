#include "daemon/media/clip_progress.h"

#include "daemon/sandbox/messages.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>

enum { PIECE_BYTES = MAX_REPLY_SAMPLE_BYTES, WINDOW_S = 2 };

/* A piece only ever moves down this list. The audio thread makes it wanted, and the loop thread done. */
enum piece_state { PIECE_MISSING, PIECE_WANTED, PIECE_DONE };

struct clip_progress {
    struct format format;
    int64_t piece_frames;
    atomic_bool any_wanted;

    /* Only the loop thread uses these. Pieces from `count` on lie past the end of the sound. */
    int64_t current, count;

    atomic_uchar states[];
};

struct clip_progress *clip_progress_open(const struct format *format, int sample_bytes)
{
    int64_t piece_frames = PIECE_BYTES / (format->channels * sample_bytes);
    int64_t count = howmany(format->frames, piece_frames);
    struct clip_progress *progress = calloc(1, sizeof *progress + (size_t)count * sizeof *progress->states);
    if (progress) {
        progress->format = *format;
        progress->piece_frames = piece_frames;
        progress->count = count;
    }
    return progress;
}

void clip_progress_free(struct clip_progress *progress)
{
    free(progress);
}

const struct format *clip_progress_format(const struct clip_progress *progress)
{
    return &progress->format;
}

int64_t clip_progress_window_frames(const struct clip_progress *progress)
{
    return WINDOW_S * (int64_t)progress->format.rate;
}

/* The search goes forward from the current piece and wraps around, so that the decoder seldom has to seek. */
static bool move_to(struct clip_progress *progress, enum piece_state least)
{
    for (int64_t i = 0; i < progress->count; i++) {
        int64_t index = (progress->current + i) % progress->count;
        enum piece_state state = progress->states[index];
        if (state >= least && state != PIECE_DONE) {
            progress->current = index;
            return true;
        }
    }
    return false;
}

bool clip_progress_next(struct clip_progress *progress, struct piece *piece)
{
    if (atomic_exchange(&progress->any_wanted, false) && move_to(progress, PIECE_WANTED))
        progress->any_wanted = true;
    else if (!move_to(progress, PIECE_MISSING))
        return false;
    piece->first_frame = progress->current * progress->piece_frames;
    piece->frames = MIN(progress->piece_frames, progress->format.frames - piece->first_frame);
    return true;
}

void clip_progress_finish_piece(struct clip_progress *progress, int64_t length_frames)
{
    progress->states[progress->current] = PIECE_DONE;
    progress->count = MIN(progress->count, howmany(length_frames, progress->piece_frames));
}

/* Returns how many of the frames from `first` on are done without a gap, and asks for the piece after them.
 */
static int64_t count_done(struct clip_progress *progress, int64_t first, int64_t frames)
{
    for (int64_t index = first / progress->piece_frames; index * progress->piece_frames < first + frames;
         index++) {
        unsigned char state = PIECE_MISSING;
        if (progress->states[index] == PIECE_DONE)
            continue;
        if (atomic_compare_exchange_strong(&progress->states[index], &state, PIECE_WANTED))
            progress->any_wanted = true;
        return MAX(index * progress->piece_frames - first, 0);
    }
    return frames;
}

int64_t clip_progress_follow(struct clip_progress *progress, const struct timeline *timeline, int64_t place)
{
    int64_t until = place + clip_progress_window_frames(progress), exit = timeline_exit(timeline);
    while (place < until) {
        int64_t run, frame = timeline_frame(timeline, place, &run);
        run = MIN(run, until - place);
        int64_t done = count_done(progress, frame, run);
        place += done;
        if (done < run || run == 0)
            break;
        /* Once a whole round of the loop is there, so are all the others. */
        if (frame == timeline->loop_start && place < exit)
            place = MIN(exit, until);
    }
    return place;
}
