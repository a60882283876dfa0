/* A track is the frames that a program has written since it last prepared its device, and the live stream
 * that plays them. Frames go into the stream as soon as they are written, so they play on even if the program
 * stalls. The track keeps a copy as well, because they may come before the start, and may be taken back.
 * Every count is of frames since the track was cleared. One thread at a time. */
#pragma once

#include "client-lib/alsa/formats.h"
#include "client-lib/alsa/speakers.h"
#include "foley.h"

/* A program may write this much more than its buffer holds, ahead of the track's position. */
#define MAX_LEAD_S 0.2

struct track {
    foley *audio;
    struct sample_format format;
    int rate, channels;
    struct routing routing; /* It may change only while the track is stopped. */
    int64_t buffer_frames;

    uint8_t *copy; /* This is a ring of interleaved frames in the program's format. */
    int64_t copy_frames;
    int64_t written, position;

    foley_voice voice;     /* This is 0 while the track is stopped. */
    int64_t first, pushed; /* The stream began at the one frame, and has been given those before the other. */
    bool is_paused;
    bool is_complete; /* The program will write no more. */
};

/* Gives the track the shape that the program has chosen, and clears it. Returns false without memory. */
bool track_configure(struct track *track, const snd_pcm_ioplug_t *io);
/* Stops the track, and forgets its frames. */
void track_clear(struct track *track);
/* Stops the track, and frees its copy. */
void track_finish(struct track *track);

/* Adds frames, or silence if `areas` is NULL. */
void track_write(struct track *track, const snd_pcm_channel_area_t *areas, snd_pcm_uframes_t offset,
                 int64_t frames);
/* Takes back the last frames, which must not have been played. */
void track_rewind(struct track *track, int64_t frames);

/* Returns false if the library cannot make a stream. */
bool track_start(struct track *track);
void track_pause(struct track *track, bool is_paused);
void track_complete(struct track *track);
void track_stop(struct track *track);

/* Brings `position` up to date. Returns false if the stream has ended before its time. */
bool track_follow(struct track *track);

static inline int64_t track_frames(const struct track *track, double seconds)
{
    return (int64_t)(seconds * track->rate + 0.5);
}
