/* The thread that keeps every file stream full. It is not one of the load threads, so no bulk load can starve
 * it. */
#pragma once

#include "daemon/media/file_stream.h"

struct refiller;

/* Loop thread. With `in_step`, for the manual clock, refiller_ring does the work before it returns. */
struct refiller *refiller_open(bool in_step);
void refiller_close(struct refiller *refiller);

/* Loop thread; neither waits for the disk. A retired file stream is closed soon after, on the refill thread.
 */
void refiller_add(struct refiller *refiller, struct file_stream *file_stream);
void refiller_retire(struct refiller *refiller, struct file_stream *file_stream);

/* Audio thread: a file stream has work. */
void refiller_ring(struct refiller *refiller);
