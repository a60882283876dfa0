/* A file that is streamed: a decoder, and a ring that holds the next stretch of its timeline, with the
 * repeats laid out. The audio thread says where it is, and the refill thread keeps ahead. Neither waits. */
#pragma once

#include "daemon/decode/decoder.h"
#include "daemon/media/ring.h"
#include "protocol/base/list.h"
#include "protocol/rules/timeline.h"

#include <stdatomic.h>

/* The most that a file stream's ring takes. A decoder takes less than the rest of 1 MiB. */
enum { FILE_STREAM_BYTES = 512 * 1024 };

struct file_stream {
    struct ring ring;
    struct format format;
    char name[NAME_SIZE];

    /* Written by the audio thread. A new epoch drops what the ring holds from `keep` on. */
    _Atomic int64_t from, keep;
    _Atomic int32_t repeat;
    atomic_uint epoch;
    int64_t valid_until;

    /* Written by the refill thread. */
    _Atomic int64_t until;
    atomic_uint filled_epoch;
    atomic_bool broken; /* the file has fewer frames than it had */
    struct decoder *decoder;
    struct timeline timeline;
    int64_t since, decoder_frame;

    int fd;
    void *data;
    struct list link;
    atomic_bool retired;
};

/* Load thread. On success the file stream owns the input's descriptor or memory. */
struct file_stream *file_stream_open(const struct media_input *input, struct fault *fault);
void file_stream_close(struct file_stream *file_stream);

/* Loop thread, before the other two know of it. */
void file_stream_set_timeline(struct file_stream *file_stream, const struct timeline *timeline);

/* Audio thread. Says which place is needed next, and returns whether the refill thread has work. */
bool file_stream_follow(struct file_stream *file_stream, const struct timeline *timeline, int64_t place);
/* The ring holds every place from the last one followed up to this one. */
int64_t file_stream_supplied(struct file_stream *file_stream);

/* Refill thread. Decodes one short run, and returns false when there was nothing to do. */
bool file_stream_refill(struct file_stream *file_stream);
