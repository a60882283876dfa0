/* Connects the sends of an OpenAL source to the slots that its voice feeds. The voice has one send for each
 * effect, but the source needs a second while that effect crossfades, and keeps one for a moment after the
 * voice has dropped it, to fade it out. What does not fit waits for a free send. It makes no OpenAL call. The
 * thread that renders the source's device calls it. */
#pragma once

#include "daemon/mixer/effect_slots.h"
#include "daemon/mixer/source.h"

/* Moves the source's sends one block's way toward the sound's. A source that `begins` in this block starts
 * with them at once. Returns the largest of their gains. */
float source_sends_follow(struct source *source, const struct source_setup *setup, const struct sound *sound,
                          const struct effect_route *routes, int fade_blocks, bool begins);
