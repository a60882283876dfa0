/* Starts and ends voices. */
#pragma once

#include "client-lib/src/api/call.h"

/* The properties that a foley_sound shares with the wire and that can change later. */
#define SOUND_LIVE_FIELDS (FIELDS_WITH(SOUND_FIELDS, VOICE, LIVE) | BIT(VOICE_position) | BIT(VOICE_curve))
#define MOTION (BIT(VOICE_position) | BIT(VOICE_velocity))

static inline struct voice *voice_find(foley *audio, uint64_t id)
{
    return handles_find(&audio->handles, id, OBJECT_VOICE);
}

static inline void voice_dirty(foley *audio, struct voice *voice, uint64_t dirt)
{
    voice->dirty |= dirt;
    list_join(&audio->dirty_voices, &voice->dirty_link);
}

/* Checks a sound and turns it into properties. Those that are not the default are present. */
bool voice_read_sound(foley *audio, const foley_sound *sound, struct voice_args *args);

/* For a stream, the caller then gives it its asset or feed. Returns NULL when it fails. */
struct voice *voice_make(foley *audio, enum voice_kind kind, const struct voice_args *args);
/* Returns the handle, or 0. The voice may have ended already. */
uint64_t voice_play(foley *audio, enum voice_kind kind, struct voice_args *args);

/* Tells the game, and forgets the voice. `time_s` is when its followers start. */
void voice_conclude(foley *audio, struct voice *voice, enum end_reason reason, const char *message,
                    double time_s);
/* The same, for one that the daemon still has. */
void voice_cut(foley *audio, struct voice *voice, enum end_reason reason, const char *message);
void voice_stop(foley *audio, struct voice *voice, double fade_s);
/* The voice ends when the fade is over. Of two fades, the one that ends first holds. */
void voice_stop_at(foley *audio, struct voice *voice, double start_s, double length_s);

/* Changes properties that have been checked. */
void voice_change(foley *audio, struct voice *voice, const struct voice_args *args, uint64_t mask,
                  double fade_s);

void voices_finish(foley *audio);
