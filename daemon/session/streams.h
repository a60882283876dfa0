/* Streams: files that the daemon reads as they play, and PCM that a client feeds. Loop thread. */
#pragma once

#include "daemon/session/loads.h"
#include "daemon/session/voices.h"

struct stream {
    name_text name;
    int64_t memory_bytes;
    bool has_descriptor;
    struct format format;

    struct load *load; /* while the file is being opened */
    struct voice_args args;
    struct file_stream *file_stream;
    struct fault failure;

    struct ring ring;
    enum sample_format sample_format;
    int64_t asked_frames; /* the ring is longer if so few would not work */
    int64_t written, played;
    bool ended;
};

void streams_tell_played(struct held_voice *held);
/* At the news of its voice's end; and once no command can name that voice. The second takes NULL. */
void streams_ended(struct client *client, struct stream *stream);
void streams_free(struct client *client, struct stream *stream);
