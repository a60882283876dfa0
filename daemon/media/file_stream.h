/* A sound file that is decoded while it plays. The audio thread says which place it needs next. The loop
 * thread asks a decoder for the frames from there on, checks them, and puts them in a ring. Neither thread
 * waits for the other. Each function names its thread.
 *
 * A place is a frame's number on the voice's timeline, where the repeats of a loop lie one after another. So
 * the ring holds the frames in the order in which they will be heard. */
#pragma once

#include "daemon/media/remote_file.h"
#include "daemon/media/ring.h"
#include "protocol/rules/timeline.h"

/* The most memory that a file stream's ring takes. */
enum { FILE_STREAM_BYTES = 512 * 1024 };

struct file_stream;

struct file_stream_config {
    struct list *all; /* The file stream joins this list, which is for file_streams_refill. */
    struct remote_file *file;
    const struct format *format;
    struct timeline timeline;
    struct fault *failure; /* If the file stream breaks, the cause is put here first. */
};

/* Loop thread. Takes a file that has opened, unless memory has run out, in which case it returns NULL. */
struct file_stream *file_stream_open(const struct file_stream_config *config);
void file_stream_close(struct file_stream *file_stream);
/* Loop thread, before the audio thread has the file stream. Asks for a refill from the place that is likely
 * to be needed first, which saves the wait for a block. */
void file_stream_read_ahead(struct file_stream *file_stream, int64_t place);

/* Loop thread. Starts the refills that the audio thread has asked for. Returns whether any has finished since
 * the last call. */
bool file_streams_refill(struct list *all);

/* Any thread. */
const struct ring *file_stream_ring(const struct file_stream *file_stream);
/* Any thread. Whether no more frames will come, because the file has failed. */
bool file_stream_is_broken(const struct file_stream *file_stream);

/* Audio thread. Says which place is needed next. Returns true if that calls for a refill, and the caller must
 * then have the loop thread call file_streams_refill. */
bool file_stream_follow(struct file_stream *file_stream, const struct timeline *timeline, int64_t place);
/* Audio thread. Whether a refill that it has asked for is unfinished. The manual clock waits for each, so
 * that its output does not depend on the speed of the decoder. */
bool file_stream_is_refilling(const struct file_stream *file_stream);
/* Audio thread. The ring holds every place from the one last followed up to the one that this returns. */
int64_t file_stream_supplied(struct file_stream *file_stream);
