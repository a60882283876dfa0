/* What the daemon and a decoder process say to each other. Both run the same executable, so each message is a
 * plain struct in one packet of a SOCK_SEQPACKET socket. Any thread.
 *
 * The daemon opens a file under a number of its choice, and then asks for one piece of it at a time. Requests
 * for different files run side by side. A file ends with exactly one REPLY_WHOLE_CLIP or REPLY_FAILED. */
#pragma once

#include "daemon/decode/input.h"
#include "protocol/base/fault.h"
#include "protocol/base/limits.h"

/* The most sample bytes that follow a reply in its packet. A clip up to this size is a short clip. */
enum { MAX_REPLY_SAMPLE_BYTES = 128 * 1024 };

/* A long clip's first pieces are decoded at once and at full priority, so that a sound effect of a few
 * seconds never waits behind a piece of music. */
enum { URGENT_WRITES = 16 };

enum request_kind {
    /* Each of these two comes with the file's descriptor, and gets REPLY_OPENED. The second gets
     * REPLY_WHOLE_CLIP instead if the sound is a short clip. */
    REQUEST_OPEN,
    REQUEST_OPEN_CLIP,
    /* Each gets REPLY_PIECE, followed by the frames: as floats, or packed as in a clip. */
    REQUEST_READ,
    REQUEST_READ_PACKED,
    /* Comes with a long clip's memfd. Gets REPLY_PIECE once the packed frames are at their place in that. */
    REQUEST_WRITE,
    /* May come while another request runs, and cuts that one short. Gets REPLY_FAILED. */
    REQUEST_CLOSE,
};

struct decoder_request {
    enum request_kind kind;
    uint32_t file;
    int64_t first_frame, frames; /* These say which piece to read or write. */

    /* These say what to open, as in `struct media_input`. */
    int64_t start, length;
    enum encoding encoding;
    int rate, channels;
    char name[NAME_SIZE];
};

enum reply_kind {
    /* A process sends this once, before it reads any request. The text is empty, or says why the process is
     * not confined. */
    REPLY_STARTED,
    REPLY_OPENED,
    REPLY_WHOLE_CLIP, /* The packed samples follow. */
    REPLY_PIECE,
    REPLY_WORKING, /* A slow request is still getting through its file. */
    REPLY_FAILED,
};

/* The daemon trusts none of this, so the fields are plain integers until decoder_reply.c has checked them. */
struct raw_reply {
    uint32_t kind, file;
    int32_t fault_code, sample_bytes;
    int32_t rate, channels, speakers[MAX_SPEAKERS];
    int64_t length_frames, loop_start, loop_end;
    int64_t piece_frames;
    char text[FAULT_MESSAGE_BYTES]; /* The fault's message, or else the warning about the file. */
};
