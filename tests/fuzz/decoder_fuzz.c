/* Opens, reads and seeks in any bytes. This covers our code around the codec libraries; the libraries
 * themselves are the system's, and are not instrumented. */
#include "daemon/decode/decoder.h"

#include <math.h>
#include <stdlib.h>

static void read_and_check(struct decoder *decoder)
{
    enum { FRAMES = 3000 };
    static float samples[FRAMES * MAX_SPEAKERS];
    int64_t got = decoder_read(decoder, samples, FRAMES);
    const struct format *format = decoder_format(decoder);
    if (got < 0 || got > FRAMES || got > format->frames || format->loop_end > format->frames)
        abort();
    for (int64_t i = 0; i < got * format->channels; i++)
        if (!(fabsf(samples[i]) <= 1))
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fault fault = {0};
    struct media_input input = {.name = "fuzz", .fd = -1, .data = data, .length = (int64_t)size};
    struct decoder *decoder = decoder_open(&input, &fault);
    if (!decoder) {
        if (fault.code == FAULT_NONE)
            abort();
        return 0;
    }
    read_and_check(decoder);
    for (int thirds = 3; thirds >= 0; thirds--)
        if (decoder_seek(decoder, decoder_format(decoder)->frames % 100000 * thirds / 3))
            read_and_check(decoder);
    decoder_warning(decoder);
    decoder_close(decoder);
    return 0;
}
