/* The refill thread, which keeps the ring of every file stream full. It is separate from the load threads, so
 * that loading many clips cannot starve a stream. Each function names the thread that calls it. */
#pragma once

#include "daemon/media/file_stream.h"

struct refiller;

/* Loop thread. With `synchronous`, refiller_wake does the decoding itself before it returns. The manual clock
 * uses that to make its output independent of the disk's speed. */
struct refiller *refiller_open(bool synchronous);
void refiller_close(struct refiller *refiller);

/* Loop thread. Neither call waits for the disk. The refill thread closes a retired file stream soon after. */
void refiller_add(struct refiller *refiller, struct file_stream *file_stream);
void refiller_retire(struct refiller *refiller, struct file_stream *file_stream);

/* Audio thread. Says that a file stream has room for more frames. */
void refiller_wake(struct refiller *refiller);
