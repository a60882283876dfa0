#include "daemon/mixer/tier.h"

#include "daemon/mixer/sample_reader.h"

#include <string.h>
#include <sys/param.h>

/* The bed's outlets cost as much as a few dozen voices would. So a world starts to use the bed at the first
 * of these numbers of real voices, and stops below the second. */
enum { CROWD_BEGINS = 64, CROWD_ENDS = 48 };

/* A reverb has no direction and no detail, so what a voice sends to one counts for little. */
#define REVERB_WEIGHT 0.03f
/* A sound with this little spread is 11 degrees wide. The bed plays it as a point. */
#define POINT_SPREAD 0.03f

_Static_assert(BED_OUTPUTS == 1 + MAX_SOURCE_SENDS, "the bed needs an output for each send");

static bool is_reverb(const struct voice *voice, const struct sound_send *send)
{
    return voice->world->effects[send->effect].effect.args.type == EFFECT_REVERB;
}

/* The bed's sends are of the first order. On more than two speakers, newer versions of OpenAL give an effect
 * sharper directions than that, unless it is a reverb. */
static bool sends_suit_bed(const struct voice *voice, int speakers)
{
    for (int i = 0; speakers > 2 && i < voice->sound.send_count; i++)
        if (!is_reverb(voice, &voice->sound.sends[i]))
            return false;
    return true;
}

/* A new property that the bed cannot render must make this false. A stream does not keep the frames behind
 * its place, which the bed reads again for each block. */
static bool suits_bed(const struct voice *voice, int speakers, bool is_there)
{
    const struct sound *sound = &voice->sound;
    if (sound->spread > (is_there ? 1.2f : 1) * POINT_SPREAD || sound->is_wide || voice->source->has_twin)
        return false;
    return voice->media.pcm && !voice->media.progress &&
           voice->media.format->channels <= (sound->virtual_speakers ? 1 : BED_CHANNELS) &&
           voice->step <= (is_there ? INTERPOLATOR_CLEAN_STEP : 2) &&
           antialias_is_open(&voice->source->antialias) && sends_suit_bed(voice, speakers);
}

static float loudness_of(const struct voice *voice)
{
    const struct sound *sound = &voice->sound;
    float loudness = sound->dry;
    for (const struct sound_send *send = sound->sends; send < sound->sends + sound->send_count; send++)
        loudness = MAX(loudness, send->gain * (is_reverb(voice, send) ? REVERB_WEIGHT : 1));
    return loudness;
}

static bool is_bound_for_bed(const struct source *source)
{
    return source->tier.state == TIER_SINKING || source->tier.state == TIER_BED;
}

void tier_offer(struct tier_choice *choice, const struct voice *voice)
{
    struct source *source = voice->source;
    source->tier.wants_bed = false;
    if (choice->voices < CROWD_ENDS)
        return;
    bool is_there = is_bound_for_bed(source);
    source->tier.wants_bed =
        (is_there || choice->voices >= CROWD_BEGINS) && suits_bed(voice, choice->speakers, is_there);
    /* Of two voices that are equally loud, the one in the full tier stays there. */
    float loudness = loudness_of(voice) * (is_there ? 0.9999f : 1);
    int rank = choice->count;
    if (rank == TIER_SINK_RANK && loudness <= choice->loudest[--rank].loudness)
        return;
    choice->count = rank + 1;
    for (; rank > 0 && loudness > choice->loudest[rank - 1].loudness; rank--)
        choice->loudest[rank] = choice->loudest[rank - 1];
    choice->loudest[rank] = (struct tier_candidate){loudness, source};
}

void tier_settle(const struct tier_choice *choice)
{
    for (int rank = 0; rank < choice->count; rank++) {
        struct source *source = choice->loudest[rank].source;
        source->tier.wants_bed &=
            rank >= TIER_RISE_RANK && (is_bound_for_bed(source) || source->path == SOURCE_IDLE);
    }
}

static void set_pan(struct tier *tier, const struct format *format, float pan)
{
    struct mix_matrix matrix;
    mix_matrix_init(&matrix, format, 2, pan);
    tier->pan = pan;
    for (int side = 0; side < 2; side++)
        memcpy(tier->matrix[side], matrix.gains[side], sizeof tier->matrix[side]);
}

/* Both tiers play the same sound in phase, so the crossfade can be short. */
static double crossfade_span(const struct voice *voice, const struct mixer_config *config)
{
    return MAX(0.5 * config->fade_blocks * config->block_frames * voice->step, 1);
}

static bool has_direction(const struct source *source)
{
    return source->positioned || source->virtual_speakers;
}

void tier_enter_bed(struct source *source, const struct voice *voice, const struct mixer_config *config,
                    double lead, bool is_playing)
{
    struct tier *tier = &source->tier;
    tier->state = is_playing ? TIER_SINKING : TIER_BED;
    tier->lead = lead;
    /* The samples that are queued already can no longer be faded. */
    tier->fade_start = (double)source->queue.end;
    tier->fade_frames = is_playing ? -crossfade_span(voice, config) : 0;
    tier->read_end = tier->filter_start = source->queue.end;
    tier->has_cutoffs = source->has_cutoffs;
    source->bed_cutoffs.filters = source->cutoffs;
    if (!has_direction(source))
        set_pan(tier, voice->media.format, source->pan);
    bed_voice_init(&source->bed, voice->media.format->channels, has_direction(source),
                   source->matrix.gains[0]);
}

/* OpenAL ramps the first block of a source that starts between two frames, so that block is left silent. The
 * cut-offs, which the bed has run a little ahead, settle meanwhile. */
double tier_rise(struct source *source, const struct voice *voice, const struct mixer_config *config,
                 double place)
{
    struct tier *tier = &source->tier;
    tier->state = TIER_RISING;
    tier->fade_start = place + tier->lead + config->block_frames * voice->step;
    tier->fade_frames = crossfade_span(voice, config);
    source->has_cutoffs = tier->has_cutoffs;
    source->cutoffs = source->bed_cutoffs.filters;
    if (!has_direction(source)) {
        source->pan = tier->pan;
        mix_matrix_init(&source->matrix, voice->media.format, source->matrix.outputs, source->pan);
    }
    return round((place + tier->lead) / STEP_UNIT) * STEP_UNIT;
}

/* The resampler and the HRTF of the tier that is left ring on for up to a quarter of a fade. */
bool tier_end_crossfade(struct source *source, const struct voice *voice, const struct mixer_config *config,
                        double place)
{
    struct tier *tier = &source->tier;
    if (tier->fade_frames == 0 || place + tier->lead < tier->fade_start + fabs(tier->fade_frames) +
                                                           INTERPOLATOR_REACH +
                                                           crossfade_span(voice, config) / 2)
        return false;
    tier->state = tier->state == TIER_SINKING ? TIER_BED : TIER_FULL;
    tier->fade_frames = 0;
    return tier->state == TIER_BED;
}

static struct bed_input read_input(struct bed *bed, const struct voice *voice, int frames)
{
    const struct tier *tier = &voice->source->tier;
    struct bed_input input = bed_input(bed, tier->place, tier->step, frames);
    sample_reader_for_bed(voice, input.first, input.count, input.samples);
    return input;
}

static void describe(const struct source *source, const struct voice *voice, struct bed_sound *sound)
{
    const struct filter *direct = &source->direct;
    sound->direction = voice->sound.direction;
    memcpy(sound->matrix, source->tier.matrix, sizeof sound->matrix);
    sound->used = (uint8_t)(1 | source->used_sends << 1);
    sound->outputs[0] = (struct bed_output){0, direct->gain, direct->gain_hf, direct->gain_lf};
    for (uint64_t used = source->used_sends; used;) {
        int number = mask_take(&used);
        const struct source_send *send = &source->sends[number];
        sound->outputs[1 + number] = (struct bed_output){send->slot, send->level.gain * send->weight,
                                                         send->level.gain_hf, send->level.gain_lf};
    }
}

void tier_play(struct bed *bed, const struct voice *voice, const struct mixer_config *config, double place,
               double played, double step)
{
    struct source *source = voice->source;
    struct tier *tier = &source->tier;
    int frames = config->block_frames;
    /* OpenAL drifts a little in each block. The bed makes that up by its speed, because a jump would click.
     */
    tier->place = place + tier->lead;
    double behind = fabs(played - tier->place) > STEP_UNIT ? played - tier->place : 0;
    tier->step = MIN(MAX(step + behind / frames, STEP_UNIT), MAX_STEP);
    float most = 2 / (float)config->fade_blocks;
    if (!has_direction(source) && tier->pan != voice->sound.pan)
        set_pan(tier, voice->media.format, MIN(MAX(voice->sound.pan, tier->pan - most), tier->pan + most));
    struct bed_sound sound;
    describe(source, voice, &sound);
    struct bed_input input = read_input(bed, voice, frames);
    bed_play(bed, &source->bed, &input, &sound);
    tier->place += tier->step * frames;
    tier->lead += (tier->step - voice->step) * frames;
    if (!tier_has_openal(source)) {
        source->lead = source->measured_lead = tier->lead;
        source->queue.end = tier->read_end;
    }
}

/* A sound that has finished gets one more block, for its resampler and shelves to ring out. A low cut-off
 * takes longer. */
void tier_release(struct bed *bed, const struct voice *voice, const struct mixer_config *config,
                  enum release_mode mode)
{
    bool fades = mode != RELEASE_FINISHED;
    struct bed_input input = read_input(
        bed, voice,
        config->block_frames * (fades || voice->source->tier.has_cutoffs ? config->fade_blocks : 1));
    bed_play_out(bed, &voice->source->bed, &input, fades);
}
