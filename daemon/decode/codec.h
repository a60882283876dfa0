/* What the decoder asks of each codec library. Only the decoder's thread. */
#pragma once

#include "daemon/decode/chunks.h"
#include "daemon/decode/loop.h"

/* One opening of an input. */
struct track {
    struct byte_range range;
    enum container container;
    struct chunks chunks;

    /* The rest is the codec's to set. */
    void *state;
    struct format format; /* `frames` is the header's claim, or 0 for none; the loop points are unused */
    struct loop loop;
    int sample_bytes;       /* the narrowest storage that loses nothing audible */
    int64_t preroll_frames; /* to decode and drop after a seek, before the samples are right */
    const char *flaw;       /* one of the texts below, or NULL */
};

#define FLAW_TRUNCATED "it is truncated, and plays as far as it goes"
#define FLAW_DAMAGED "it is truncated or damaged, and a part is missing"
#define FLAW_CHAINED "it holds several Opus streams, and only the first plays"
#define FLAW_FORMAT_CHANGES "its rate or channels change part-way, and it plays only that far"

struct codec {
    /* `close` is called whenever this has set `state`, even if it then fails. */
    bool (*open)(struct track *track, struct fault *fault);
    void (*close)(struct track *track);

    /* Returns at most `frames`, and 0 only at the end. The samples may be out of range or NaN. */
    int64_t (*read)(struct track *track, float *samples, int64_t frames);

    /* After a failure the track is fit only to be closed. */
    bool (*seek)(struct track *track, int64_t frame);
};

extern const struct codec codec_raw, codec_sndfile, codec_vorbis;

/* Sets the rate and channels, with the speakers in WAV's order, or refuses those that Foley cannot play. */
bool track_set_format(struct track *track, int64_t rate, int channels, struct fault *fault);

/* Chooses the codec and opens it. Returns NULL with nothing left to close. */
const struct codec *track_open(struct track *track, const struct media_input *input, struct fault *fault);
