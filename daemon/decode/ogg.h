/* Finds where one link of an Ogg file ends, and which of its streams is the sound. A link is a whole Ogg file
 * of its own, and a chained file is several links end to end. The codec libraries follow a chain only when
 * all links have the same codec and different serial numbers, so each is given one link at a time. Any
 * thread. */
#pragma once

#include "daemon/decode/sniff.h"

struct ogg_link {
    enum container container; /* of the first stream that Foley can play */
    uint32_t serial;          /* of that stream */
    int64_t sound_end;        /* the end of that stream's last whole page */
    int64_t end;              /* where the next link would start */
    bool truncated;
};

/* Looks at the link that the range starts with, and refuses one that has no sound in a known codec. */
bool ogg_find_link(struct byte_range *range, struct ogg_link *link, struct fault *fault);

/* Reads as byte_range_read does, but adds a large constant to the timestamps of one stream.
 *
 * A file that was cut with "ffmpeg -ss ... -c copy" starts with up to a second or two of sound whose time is
 * negative. libopusfile refuses such a file, and libvorbisfile gives it the wrong length. Both libraries
 * accept a stream that starts late, and then play all of it, as ffmpeg does. */
size_t ogg_read_with_later_timestamps(struct byte_range *range, uint32_t serial, uint8_t *bytes,
                                      size_t count);
