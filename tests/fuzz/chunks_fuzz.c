/* Feeds any bytes to the code that skips tags, tells the container and walks its chunks. */
#include "daemon/decode/chunks.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct byte_range range;
    struct fault fault;
    struct media_input input = {.name = "fuzz", .fd = -1, .data = data, .length = (int64_t)size};
    enum container container;
    int64_t offset;
    if (!byte_range_init(&range, &input, &fault) || !sniff(&range, &container, &offset, &fault))
        return 0;
    if (container == CONTAINER_MPEG)
        return refuse_unknown(&range, &fault);
    byte_range_narrow(&range, offset, range.length - offset);
    struct chunks chunks = chunks_inspect(&range, container);
    if (range.length <= 0 || chunks.data_offset < 0 || chunks.data_bytes < 0 ||
        chunks.data_bytes > range.length - chunks.data_offset)
        abort();
    return 0;
}
