/* One client's files that are open in decoder processes. Loop thread only.
 *
 * A client's encoded files share one process, and its raw PCM shares one thread of the daemon. Each starts
 * when it is first needed, and ends when it has been idle for a while.
 *
 * When the process dies or hangs, its files are opened again in another, and their owners notice only the
 * delay. A file that may have been the cause gets a process to itself, and fails if that one is lost too. So
 * a fatal file takes no other with it. */
#pragma once

#include "daemon/media/decoder_pool.h"

struct remote_files;
struct remote_file;

struct remote_files_config {
    struct decoder_pool *pool;
    /* Is told how many more descriptors, or fewer, are taken up by the sockets to the client's decoders. */
    void (*count_descriptors)(void *owner, int change);
    void *owner;
};

/* Gets the checked answer to each request: REPLY_OPENED, REPLY_WHOLE_CLIP, REPLY_PIECE or REPLY_FAILED. It is
 * called only from decoder_pool_work, and may make the next request or close any file. After REPLY_WHOLE_CLIP
 * or REPLY_FAILED, the file can only be closed. */
typedef void remote_file_callback(void *owner, const struct decoder_reply *reply);

/* Returns NULL if memory has run out. */
struct remote_files *remote_files_open(const struct remote_files_config *config);
/* Kills the client's decoders. Call this after every file has been closed. */
void remote_files_close(struct remote_files *files);
/* For a moment, the clips are opened only a few at a time, so that the first are ready soonest. */
void remote_files_give_head_start(struct remote_files *files);

/* Makes a file, which takes the input's descriptor or its memory from malloc. Returns NULL, having taken
 * nothing, if memory has run out. */
struct remote_file *remote_file_make(struct remote_files *files, const struct media_input *input);
void remote_file_set_callback(struct remote_file *file, remote_file_callback *callback, void *owner);
const char *remote_file_name(const struct remote_file *file);
bool remote_file_is_encoded(const struct remote_file *file);

/* A file has one request at a time, and messages.h says what each does. The memfd is borrowed until the
 * answer. If it is -1, the answer carries the packed samples instead. */
void remote_file_open(struct remote_file *file, bool as_clip);
void remote_file_read(struct remote_file *file, int64_t first_frame, int64_t frames);
void remote_file_write(struct remote_file *file, int64_t first_frame, int64_t frames, int memfd);

/* Cancels the request, if there is one, and frees the file. If the decoder does not give it up within half a
 * second, its process is killed. The file may be NULL. */
void remote_file_close(struct remote_file *file);
