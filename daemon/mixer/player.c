#include "daemon/mixer/player.h"

#include "daemon/mixer/reverb_slots.h"

#include <stdlib.h>
#include <sys/param.h>

/* OpenAL Soft 1.19 rounds a source's step to this, and so drifts by as much as 13 ms a minute. A source that
 * is a frame out runs one such unit faster or slower until it is right, which keeps stems in phase. */
#define STEP_UNIT (1.0 / 4096)

enum { END_BLOCKS = 6 };

bool player_init(struct player *player, const struct mixer_config *config, const struct source_setup *setup)
{
    *player = (struct player){.config = *config};
    list_init(&player->tails);
    if (!pool_init(&player->pool, config->voices, setup))
        return false;
    player->starting = calloc((size_t)player->pool.counts.limit, sizeof *player->starting);
    return player->starting && bypass_init(&player->bypass, config) &&
           feeder_init(&player->feeder, config->fade_blocks * config->block_frames);
}

void player_finish(struct player *player)
{
    pool_finish(&player->pool);
    feeder_finish(&player->feeder);
    bypass_finish(&player->bypass);
    free(player->starting);
}

static void begin(struct player *player, struct source *source, const struct voice *voice, double place)
{
    const struct mixer_config *config = &player->config;
    const struct format *format = voice->media.format;
    double block_span = config->block_frames * voice->step;
    bool silent_block = place + block_span <= voice->first_place;
    double start = silent_block && voice->step != 1 ? floor(place) : round(place);
    source->queue.start = source->queue.end = (int64_t)start;
    source->positioned = voice->args.position.set;
    source->pan = voice->sound.pan;
    source->repeat = voice->timeline.repeat;
    fold_init(&source->fold, format, source->positioned ? 1 : fold_outputs(format, config->channels),
              source->positioned ? 0 : source->pan);
    if (source->positioned)
        alSourcei(source->id, AL_DIRECT_CHANNELS_SOFT, AL_FALSE);
    /* OpenAL starts a source at full gain, so a fade in must begin in the samples. */
    bool whole = voice->whole && place < voice->first_place + 1;
    source->ramp_start = MAX(start, voice->first_place);
    source->ramp_frames = !whole ? block_span * config->fade_blocks : voice->args.fade > 0 ? block_span : 0;
    source->bypassed = bypass_suits(voice);
    if (source->bypassed)
        return;
    feeder_fill(&player->feeder, source, voice, place + block_span + LOOKAHEAD_FRAMES);
    if (silent_block && voice->step != 1)
        alSourcef(source->id, AL_SAMPLE_OFFSET, (float)(place - start));
    player->starting[player->starting_count++] = source->id;
}

/* What is queued can no longer be used when the voice has left or entered its loop, or moved between 2D and
 * 3D. */
static bool is_stale(struct source *source, const struct voice *voice)
{
    if (source->repeat != voice->timeline.repeat) {
        struct timeline before = voice->timeline;
        before.repeat = source->repeat;
        if (MIN(timeline_exit(&before), timeline_exit(&voice->timeline)) < source->queue.end)
            return true;
        source->repeat = voice->timeline.repeat;
    }
    return source->positioned != voice->args.position.set;
}

static void top_up(struct player *player, struct source *source, struct voice *voice, double place)
{
    double block_span = player->config.block_frames * voice->step;
    double until = place + MAX(voice->lead, 0) + block_span + LOOKAHEAD_FRAMES;
    if (until <= (double)source->queue.end && list_is_empty(&voice->followers) &&
        (!source->nudge || voice->args.position.set))
        return;
    double played = source_place(source);
    double lead = played - place, drift = lead - source->lead;
    source->lead = lead;
    /* A follower is cued in the next block, by where this source will be then, and both must run alike until
     * the join. */
    voice->lead = lead + (list_is_empty(&voice->followers) || source->nudge || fabs(drift) > 0.5 ? 0 : drift);
    bool near_end = voice->kind != KIND_FED_STREAM &&
                    (double)timeline_length(&voice->timeline) - place < END_BLOCKS * block_span;
    if (near_end || lead * source->nudge > 0)
        source->nudge = 0;
    else if (fabs(lead) > 1)
        source->nudge = lead > 0 ? -1 : 1;
    source_unqueue(source, played);
    feeder_fill(&player->feeder, source, voice, MIN(until, played + block_span + 2 * LOOKAHEAD_FRAMES));
}

/* A jump in gain takes as long as a fade, since one block's ramp can be heard under HRTF. */
static void slew(const struct player *player, struct source *source, const struct sound *sound)
{
    if (source->dry == sound->dry && source->wet == sound->wet) {
        source->slew = 0;
        return;
    }
    float peak = MAX(MAX(source->dry, sound->dry), MAX(source->wet, sound->wet));
    source->slew = MAX(source->slew, peak / (float)player->config.fade_blocks);
    source->dry = MIN(MAX(sound->dry, source->dry - source->slew), source->dry + source->slew);
    source->wet = MIN(MAX(sound->wet, source->wet - source->slew), source->wet + source->slew);
}

static void apply(struct player *player, struct source *source, const struct voice *voice,
                  const struct sound *sound)
{
    const struct sends *sends = &voice->world->sends;
    const struct source_setup *setup = &player->pool.setup;
    double step = MAX(voice->step + source->nudge * STEP_UNIT, STEP_UNIT);
    /* A filter's gain may not pass 1, so the source has the larger gain and the filters have fractions. */
    float gain = setup->sends ? MAX(source->dry, source->wet) : source->dry;
    struct source_state state = {
        .direction = sound->direction,
        .pitch = (float)(step * player->config.rate / voice->media.format->rate),
        .gain = gain,
        .resampler = resamplers_pick(&setup->resamplers, voice->step, source->state.resampler),
        .direct = {0, gain > 0 ? source->dry / gain : 1, sound->dry_hf}};
    for (int i = 0; i < setup->sends && source->positioned; i++)
        if (sends->rooms[i])
            state.sends[i] = (struct send){
                sends->rooms[i]->slot, gain > 0 ? source->wet / gain * sends->weights[i] : 0, sound->wet_hf};
    source_apply(source, setup, &state);
}

static void fade_bypassed(struct player *player, struct source *source, const struct voice *voice,
                          enum parting parting)
{
    int64_t left = parting == PARTING_STARVED ? voice->supplied - source->queue.end
                   : parting == PARTING_FADE  ? INT32_MAX
                                              : 0;
    if (left > 0)
        bypass_add(&player->bypass, &player->feeder, source, voice,
                   (int)MIN(left, player->bypass.fade_frames), source->dry, 0);
}

/* Crossfades to a source that has not begun, if the one that plays can no longer do what the voice asks. */
static void renew(struct player *player, struct voice *voice)
{
    struct source *source = voice->source, *other;
    if (source->bypassed && !bypass_suits(voice)) {
        fade_bypassed(player, source, voice, PARTING_FADE);
        source_reset(source, &player->pool.setup);
    } else if (!source->bypassed && is_stale(source, voice) && (other = pool_take(&player->pool))) {
        player_release(player, voice, PARTING_FADE);
        voice->source = other;
        voice->lead = 0;
    }
}

void player_play(struct player *player, struct voice *voice, int64_t now)
{
    double place = voice_place(voice, now);
    if (voice->source->playing)
        renew(player, voice);
    struct source *source = voice->source;
    const struct source_setup *setup = &player->pool.setup;
    struct sound sound = voice->sound;
    if (sound.wet > 0)
        reverb_law_apply(setup->reverb_law, voice, &sound);
    if (setup->resamplers.band_limited)
        antialias_aim(&source->antialias, voice->step, source->playing);
    if (!source->playing) {
        source->dry = sound.dry;
        source->wet = sound.wet;
        begin(player, source, voice, place);
    } else if (!source->bypassed) {
        top_up(player, source, voice, place);
    }
    source->playing = true;
    float dry = source->dry;
    slew(player, source, &sound);
    if (source->bypassed)
        bypass_add(&player->bypass, &player->feeder, source, voice, player->config.block_frames, dry,
                   source->dry);
    else
        apply(player, source, voice, &sound);
}

void player_release(struct player *player, const struct voice *voice, enum parting parting)
{
    struct source *source = voice->source;
    if (source->bypassed)
        fade_bypassed(player, source, voice, parting);
    if (!source->playing || source->bypassed) {
        pool_give(&player->pool, source);
        return;
    }
    const struct mixer_config *config = &player->config;
    double step = (double)source->state.pitch * voice->media.format->rate / config->rate;
    double played = source_place(source), block_span = config->block_frames * step;
    source->tail_blocks = config->fade_blocks;
    if (parting == PARTING_FADE) {
        source->tail_fade = source->state.gain / (float)config->fade_blocks;
    } else if (parting == PARTING_FINISHED) {
        /* The longest head-related impulse response, with its delay, is about 4 ms. */
        source->tail_blocks = (config->fade_blocks + 3) / 4;
    } else {
        source->ramp_start = (double)source->queue.end;
        source->ramp_frames = -MAX((double)(voice->supplied - source->queue.end), 1);
        double blocks = ((double)voice->supplied - played) / block_span + 2;
        source->tail_blocks = (int)MIN(MAX(blocks, 1), 2 * config->fade_blocks);
    }
    source_unqueue(source, played);
    feeder_fill(&player->feeder, source, voice, played + source->tail_blocks * block_span + LOOKAHEAD_FRAMES);
    list_append(&player->tails, &source->link);
}

void player_before_render(struct player *player)
{
    LIST_EACH (link, &player->tails) {
        struct source *source = CONTAINER(link, struct source, link);
        struct source_state state = source->state;
        if (source->tail_fade > 0)
            state.gain = source->tail_fade * (float)(source->tail_blocks - 1);
        source_apply(source, &player->pool.setup, &state);
    }
    if (player->starting_count)
        alSourcePlayv(player->starting_count, player->starting);
    player->starting_count = 0;
}

void player_after_render(struct player *player, float *block)
{
    bypass_deliver(&player->bypass, block);
    LIST_EACH (link, &player->tails) {
        struct source *source = CONTAINER(link, struct source, link);
        if (--source->tail_blocks == 0)
            pool_give(&player->pool, source);
    }
}
