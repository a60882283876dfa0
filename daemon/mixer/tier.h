/* Spends the mixer's time by audibility. A client's loudest voices are in the full tier, where each has an
 * OpenAL source. When it has many more, those play in the bed (bed/bed.h).
 *
 * A voice changes tier by playing in both for a moment. The bed then follows the OpenAL source's own place,
 * and the crossfade is written into the samples that each of them reads. So the two always add up to the
 * whole sound, however OpenAL ramps its gains. Audio thread, or the thread that renders the source's device.
 */
#pragma once

#include "daemon/mixer/source.h"
#include "daemon/scene/records/world.h"

/* A voice rises to the full tier when it is among this many of the loudest, and sinks when it is no longer
 * among the second number. The gap keeps similar voices from swapping all the time. */
enum { TIER_RISE_RANK = 32, TIER_SINK_RANK = 40 };

/* Finds the loudest voices of one world in one block. */
struct tier_choice {
    int voices; /* The world has this many that are real, or 0 if none may play in the bed. */
    int speakers;
    int count;
    struct tier_candidate {
        float loudness;
        struct source *source;
    } loudest[TIER_SINK_RANK];
};

/* Offer each voice that plays on a device, and then settle. That sets `tier.wants_bed` in their sources. */
void tier_offer(struct tier_choice *choice, const struct voice *voice);
void tier_settle(const struct tier_choice *choice);

static inline bool tier_has_openal(const struct source *source)
{
    return source->tier.state != TIER_BED;
}

static inline bool tier_has_bed(const struct source *source)
{
    return source->tier.state != TIER_FULL;
}

/* Puts a voice in the bed, `lead` frames ahead of its place. If it plays on OpenAL, it starts to sink.
 * Otherwise its source must just have begun. */
void tier_enter_bed(struct source *source, const struct voice *voice, const struct mixer_config *config,
                    double lead, bool is_playing);
/* Starts the crossfade out of the bed. Returns the place at which its OpenAL source must start. */
double tier_rise(struct source *source, const struct voice *voice, const struct mixer_config *config,
                 double place);
/* Ends a crossfade that is over, and returns whether the OpenAL source must now be given back. */
bool tier_end_crossfade(struct source *source, const struct voice *voice, const struct mixer_config *config,
                        double place);

/* Adds the voice's block to the bed. It starts from `place`, and its OpenAL source from `played`. */
void tier_play(struct bed *bed, const struct voice *voice, const struct mixer_config *config, double place,
               double played, double step);
/* Adds all that the voice has left to play in the bed, as `mode` says. */
void tier_release(struct bed *bed, const struct voice *voice, const struct mixer_config *config,
                  enum release_mode mode);
