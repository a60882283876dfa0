/* The rules by which a source plays, pauses, stops and seeks, and by which its queue changes. They change the
 * source's record at once, and its voice follows when the changes are sent. Under the library's lock. */
#pragma once

#include "client-lib/openal/records/source.h"

void transport_play(struct context *context, struct source *source);
/* The source will start on the same frame as the others that are played in this way. */
void transport_play_in_group(struct context *context, struct source *source);
void transport_pause(struct context *context, struct source *source);
void transport_stop(struct context *context, struct source *source);
void transport_rewind(struct context *context, struct source *source);

void transport_set_looping(struct context *context, struct source *source, bool is_looping);

/* `unit` is AL_SEC_OFFSET, AL_SAMPLE_OFFSET or AL_BYTE_OFFSET. */
void transport_seek(struct context *context, struct source *source, ALenum unit, double offset);
double transport_offset(struct context *context, struct source *source, ALenum unit);
double transport_length(const struct source *source, ALenum unit);
/* The seconds until what is at the source's offset will be heard. */
double transport_latency_s(const struct context *context, const struct source *source);

ALenum transport_state(struct context *context, struct source *source);
/* Returns the index in the queue of the buffer that is playing, or the count of buffers if it has stopped. */
int transport_current_index(struct context *context, struct source *source);
int transport_processed(struct context *context, struct source *source);

/* Makes the source a static one, or with NULL empties its queue. */
void transport_attach(struct context *context, struct source *source, struct buffer *buffer);
/* The names must be 0 or those of buffers that match the queue's format. */
void transport_queue(struct context *context, struct source *source, int count, const ALuint *names);
/* That many buffers must have been processed. */
void transport_unqueue(struct source *source, int count, ALuint *names);
