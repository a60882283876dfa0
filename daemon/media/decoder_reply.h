/* Checks what comes back from a decoder process. A file may have taken that process over, so its replies get
 * no more trust than a client's messages. These are pure functions, for any thread. */
#pragma once

#include "daemon/decode/format.h"
#include "daemon/sandbox/messages.h"

#include <stddef.h>

struct decoder_reply {
    enum reply_kind kind;
    uint32_t file;
    /* For REPLY_FAILED, this is the fault. Otherwise only its message is set: to a warning, or to "". */
    struct fault note;

    /* The rest is for REPLY_OPENED, REPLY_WHOLE_CLIP and REPLY_PIECE. A piece can have a lower length than
     * the file had when it opened, if the decoder has met damage. */
    struct format format;
    int sample_bytes;
    int64_t piece_frames;
    const void *samples; /* These are in the packet. Their number has been checked, but not their values. */
    size_t bytes;
};

/* Returns false unless the packet is a well-formed reply, with every field in its range. */
bool decoder_reply_read(const void *packet, size_t size, struct decoder_reply *reply);

/* Returns whether a reply that describes a sound is a possible answer to a request. */
bool decoder_reply_answers(const struct decoder_reply *reply, const struct decoder_request *request);

/* Returns whether two formats can be those of one sound, which means that only lengths and loops differ. */
bool formats_are_alike(const struct format *one, const struct format *other);
