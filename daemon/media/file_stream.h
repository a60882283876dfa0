/* A sound file that is decoded while it plays. The audio thread says which place it needs next, and the
 * refill thread decodes ahead of that into a ring. Neither waits for the other. Each function names its
 * thread.
 *
 * A place is a frame's number on the voice's timeline, where the repeats of a loop lie one after another. So
 * the ring holds the frames in the order in which they will be heard. */
#pragma once

#include "daemon/decode/decoder.h"
#include "daemon/media/ring.h"
#include "protocol/base/list.h"
#include "protocol/rules/timeline.h"

/* The most memory that a file stream's ring takes. Together with its decoder, it stays under 1 MiB. */
enum { FILE_STREAM_BYTES = 512 * 1024 };

/* The state only ever moves down this list. */
enum file_stream_state {
    FILE_STREAM_OPEN,
    FILE_STREAM_BROKEN,  /* The file has fewer frames than it had, so nothing more is decoded. */
    FILE_STREAM_RETIRED, /* No voice reads it any longer, and the refill thread is to close it. */
};

struct file_stream;

/* Load thread. On success the file stream owns the input's descriptor or memory. */
struct file_stream *file_stream_open(const struct media_input *input, struct fault *fault);
void file_stream_close(struct file_stream *file_stream);

/* Any thread. */
const struct format *file_stream_format(const struct file_stream *file_stream);
const struct ring *file_stream_ring(const struct file_stream *file_stream);
enum file_stream_state file_stream_state(const struct file_stream *file_stream);

/* These two may be called only before the file stream is given to the refiller or to a voice. */
struct decoder *file_stream_decoder(const struct file_stream *file_stream);
void file_stream_set_timeline(struct file_stream *file_stream, const struct timeline *timeline);

/* Audio thread. Says which place is needed next, and returns whether the refill thread has work to do. */
bool file_stream_follow(struct file_stream *file_stream, const struct timeline *timeline, int64_t place);
/* Audio thread. The ring holds every place from the one last followed up to the one that this returns. */
int64_t file_stream_supplied(struct file_stream *file_stream);

/* The rest is for refiller.c. */

/* Decodes one short run of frames. Returns false when there was nothing to do. */
bool file_stream_refill(struct file_stream *file_stream);
void file_stream_retire(struct file_stream *file_stream);
/* Each file stream has a link for the refiller's lists, so that adding one cannot fail. */
struct list *file_stream_link(struct file_stream *file_stream);
struct file_stream *file_stream_of_link(struct list *link);
