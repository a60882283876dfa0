#include "daemon/decode/converter.h"

#include "daemon/decode/speakers.h"

#include <samplerate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { STEP_FRAMES = 256 };

struct converter {
    struct part *part;
    int channels;
    float gains[MAX_SPEAKERS][MAX_SPEAKERS];
    SRC_STATE *resampler; /* NULL when the rates agree */
    double ratio;
    bool ended;
    float mixed[STEP_FRAMES * MAX_SPEAKERS];
};

bool converter_is_needed(const struct format *from, const struct format *to)
{
    return from->rate != to->rate || memcmp(from->speakers, to->speakers, sizeof to->speakers) != 0 ||
           from->channels != to->channels;
}

static int64_t read_mixed(struct converter *converter, float *samples, int64_t frames)
{
    struct part *part = converter->part;
    float decoded[STEP_FRAMES * MAX_SPEAKERS];
    int64_t got = part->codec->read(part, decoded, MIN(frames, STEP_FRAMES));
    for (int64_t frame = 0; frame < got; frame++) {
        for (int to = 0; to < converter->channels; to++, samples++) {
            *samples = 0;
            for (int from = 0; from < part->format.channels; from++)
                *samples += converter->gains[to][from] * decoded[frame * part->format.channels + from];
        }
    }
    return got;
}

/* One step of silence follows the part, so that rounding cannot leave the resampler a frame short. */
static long on_input(void *context, float **samples)
{
    struct converter *converter = context;
    *samples = converter->mixed;
    int64_t got = read_mixed(converter, converter->mixed, STEP_FRAMES);
    if (got > 0 || converter->ended)
        return (long)got;
    converter->ended = true;
    memset(converter->mixed, 0, sizeof converter->mixed);
    return STEP_FRAMES;
}

struct converter *converter_open(struct part *part, const struct format *to)
{
    struct converter *converter = malloc(sizeof *converter);
    if (!converter)
        return NULL;
    *converter = (struct converter){
        .part = part, .channels = to->channels, .ratio = (double)to->rate / part->format.rate};
    speakers_mix(&part->format, to, converter->gains);
    int error;
    if (to->rate == part->format.rate || (converter->resampler = src_callback_new(
                                              on_input, SRC_SINC_FASTEST, to->channels, &error, converter)))
        return converter;
    free(converter);
    return NULL;
}

void converter_close(struct converter *converter)
{
    if (converter)
        src_delete(converter->resampler);
    free(converter);
}

int64_t converter_read(struct converter *converter, float *samples, int64_t frames)
{
    return converter->resampler
               ? src_callback_read(converter->resampler, converter->ratio, (long)frames, samples)
               : read_mixed(converter, samples, frames);
}
