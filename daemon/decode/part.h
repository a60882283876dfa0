/* One part of a file, opened with the library for its codec. Most files have one part. A chained Ogg file has
 * one for each link, and so do files that were joined end to end. Only the decoder's thread may call this. */
#pragma once

#include "daemon/decode/chunks.h"
#include "daemon/decode/tags.h"

#define FLAW_TRUNCATED "it is truncated, and plays as far as it goes"
#define FLAW_DAMAGED "it is truncated or damaged, and a part is missing"

struct part {
    /* These are set before the codec opens the part. */
    struct byte_range range;
    enum container container;
    const char *format_name; /* for messages */
    bool first;              /* of its file */
    int64_t tag_bytes;       /* MPEG: the size of the tags that the range starts with */
    uint32_t ogg_serial;     /* Ogg: which stream holds the sound */
    struct chunks chunks;
    const struct codec *codec;

    /* The codec sets the rest. If another part may follow, it narrows the range to where this one ends. */
    void *state;
    struct format format; /* the loop points are unused */
    bool length_is_exact; /* the frames were counted, and not taken from a header or a timestamp */
    struct tags tags;
    struct loop loop;       /* if the codec names none, it comes from the tags */
    int sample_bytes;       /* the narrowest storage that loses nothing audible; 2 unless it is set */
    int64_t preroll_frames; /* how many to decode and drop after a seek, before the samples are right */
    const char *flaw;       /* one of the texts above, or NULL */

    int64_t next_offset; /* where in the input the next part would start; 0 at the end of the input */
};

struct codec {
    size_t state_bytes; /* `state` starts as this many zeroes */

    /* `close` is called even if `open` fails. */
    bool (*open)(struct part *part, struct fault *fault);
    void (*close)(struct part *part);

    /* Returns at most `frames`, and 0 only at the end. The samples may be out of range or NaN. */
    int64_t (*read)(struct part *part, float *samples, int64_t frames);

    /* After a failure the part is only fit to be closed. */
    bool (*seek)(struct part *part, int64_t frame);
};

extern const struct codec codec_flac, codec_mpeg, codec_opus, codec_sndfile, codec_vorbis;

/* Closes what is open, and opens the part at this offset of the input. The range must be initialised. */
bool part_open(struct part *part, int64_t offset, struct fault *fault);
void part_close(struct part *part);

/* For codecs. Sets the rate and channels, with speakers in WAV's order, or refuses what Foley cannot play. */
bool part_set_format(struct part *part, int64_t rate, int channels, struct fault *fault);
/* For codecs. Says that the library cannot make sense of the headers, and returns false. */
bool part_refuse_headers(const struct part *part, struct fault *fault);
