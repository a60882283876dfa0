/* Keeps a source's voice in step with the source's record, in both directions. Under the library's lock. */
#pragma once

#include "client-lib/openal/records/source.h"

/* Starts, stops or changes the voice, so that it does what the record says. */
void voice_send(struct context *context, struct source *source);

/* Stops the source's voice, if it has one. */
void voice_stop(struct context *context, struct source *source);

/* Reads the voice's position into the source's cursor, and stops the source if it has reached its end. */
void voice_follow(struct context *context, struct source *source);

/* Takes libfoley's news that a voice has ended. */
void voice_take_end(struct context *context, foley_voice voice);
