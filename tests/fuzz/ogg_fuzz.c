/* Feeds any bytes to the code that splits an Ogg file into links, and to the code that moves its timestamps.
 */
#include "daemon/decode/ogg.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct byte_range range;
    struct fault fault;
    struct media_input input = {.name = "fuzz", .fd = -1, .data = data, .length = (int64_t)size};
    struct ogg_link link;
    if (!byte_range_init(&range, &input, &fault))
        return 0;
    while (ogg_find_link(&range, &link, &fault)) {
        if (link.sound_end < 0 || link.sound_end > link.end || link.end <= 0 || link.end > range.length)
            abort();
        uint8_t bytes[700];
        while (ogg_read_with_later_timestamps(&range, link.serial, bytes, sizeof bytes) > 0)
            continue;
        byte_range_narrow(&range, link.end, range.length - link.end);
    }
    return 0;
}
