/* Takes each line of any bytes as a Vorbis comment, and checks that the loop always lies within the sound. */
#include "daemon/decode/tags.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct tags tags = {0};
    for (size_t at = 0; at < size;) {
        const uint8_t *end = memchr(data + at, '\n', size - at);
        size_t bytes = end ? (size_t)(end - data) - at : size - at;
        tags_add_comment(&tags, (const char *)data + at, bytes);
        at += bytes + 1;
    }
    struct format format = {.rate = MAX_RATE, .channels = 1, .frames = 1000000};
    struct loop loop = tags_loop(&tags, format.rate);
    char warning[128];
    loop_fit(&loop, &format, warning, sizeof warning);
    if (format.loop_start < 0 || format.loop_start > format.loop_end || format.loop_end > format.frames)
        abort();
    return 0;
}
