/* What the samples of a clip or a stream are. */
#pragma once

#include "protocol/base/limits.h"

#include <stdint.h>

/* A part's length is cut to this, so that multiplying it by a rate cannot overflow. */
#define MAX_FRAMES (INT64_C(1) << 42)

enum speaker {
    SPEAKER_LEFT,
    SPEAKER_RIGHT,
    SPEAKER_CENTRE, /* also the one channel of a mono sound */
    SPEAKER_LFE,
    SPEAKER_BACK_LEFT,
    SPEAKER_BACK_RIGHT,
    SPEAKER_SIDE_LEFT,
    SPEAKER_SIDE_RIGHT,
    SPEAKER_BACK_CENTRE,
    SPEAKER_COUNT
};

struct format {
    int rate;
    int channels;
    enum speaker speakers[MAX_SPEAKERS]; /* what each channel is for, in the order of the samples */
    int64_t frames;
    int64_t loop_start, loop_end; /* frames, end exclusive; both 0 when the sound names no loop */
};

/* Sets the speakers to WAV's usual order for the format's number of channels. */
void format_default_speakers(struct format *format);
