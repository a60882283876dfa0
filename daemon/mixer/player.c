#include "daemon/mixer/player.h"

#include "daemon/mixer/direct_sum.h"
#include "daemon/mixer/sample_reader.h"

#include <stdlib.h>
#include <sys/param.h>

/* OpenAL Soft 1.19 rounds a source's step to this unit, and so drifts by as much as 13 ms a minute. A source
 * that is a frame out runs one unit faster or slower until it is right again. That keeps the parts of a piece
 * of music in phase. */
#define STEP_UNIT (1.0 / 4096)

/* Drift is not corrected in a voice's last blocks, so that its end can be predicted for its followers. */
enum { END_BLOCKS = 6 };

struct player {
    struct mixer_config config;
    struct source_setup setup;
    struct pool *pool;
    struct sample_reader *reader;
    struct direct_sum *direct_sum;
    struct list tails; /* These sources have been released, and are still fading out. */
    int starting_count;
    ALuint starting[]; /* These sources start in this block. */
};

struct player *player_open(const struct mixer_config *config, const struct source_setup *setup)
{
    int sources = config->voices + pool_spares(config->voices);
    struct player *player = calloc(1, sizeof *player + (size_t)sources * sizeof *player->starting);
    if (!player)
        return NULL;
    *player = (struct player){.config = *config,
                              .setup = *setup,
                              .pool = pool_open(config->voices, setup),
                              .reader = sample_reader_open(config->fade_blocks * config->block_frames),
                              .direct_sum = direct_sum_open(config)};
    list_init(&player->tails);
    if (player->pool && player->reader && player->direct_sum)
        return player;
    player_close(player);
    return NULL;
}

void player_close(struct player *player)
{
    if (!player)
        return;
    pool_close(player->pool);
    sample_reader_close(player->reader);
    direct_sum_close(player->direct_sum);
    free(player);
}

struct pool *player_pool(const struct player *player)
{
    return player->pool;
}

bool player_is_silent(const struct player *player)
{
    return !pool_counts(player->pool)->in_use && direct_sum_is_silent(player->direct_sum);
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
    mix_matrix_init(&source->matrix, format,
                    source->positioned ? 1 : mix_matrix_outputs(format, config->channels),
                    source->positioned ? 0 : source->pan);
    if (source->positioned)
        alSourcei(source->id, AL_DIRECT_CHANNELS_SOFT, AL_FALSE);
    /* OpenAL starts a source at full gain, so the start of a fade in must be written into the samples. */
    bool from_start = voice->from_start && place < voice->first_place + 1;
    source->ramp_start = MAX(start, voice->first_place);
    source->ramp_frames = !from_start            ? block_span * config->fade_blocks
                          : voice->args.fade > 0 ? block_span
                                                 : 0;
    source->path = direct_sum_suits(voice) ? SOURCE_DIRECT_SUM : SOURCE_OPENAL;
    if (source->path == SOURCE_DIRECT_SUM)
        return;
    sample_reader_fill(player->reader, source, voice, place + block_span + LOOKAHEAD_FRAMES);
    if (silent_block && voice->step != 1)
        alSourcef(source->id, AL_SAMPLE_OFFSET, (float)(place - start));
    player->starting[player->starting_count++] = source->id;
}

/* The queued samples are wrong once the voice has left or entered its loop, or has changed between 2D and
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

/* Queues the samples for this block. It also measures how far the source has drifted, and corrects that. */
static void refill_queue(struct player *player, struct source *source, const struct voice *voice,
                         double place)
{
    double block_span = player->config.block_frames * voice->step;
    double until = place + MAX(source->lead, 0) + block_span + LOOKAHEAD_FRAMES;
    if (until <= (double)source->queue.end && list_is_empty(&voice->followers) &&
        (!source->correction || voice->args.position.set))
        return;
    double played = source_place(source);
    double lead = played - place, drift = lead - source->measured_lead;
    source->measured_lead = lead;
    /* A follower is scheduled in the next block, from where this source will be by then. So the lead includes
     * one more block of drift, and the source must keep its speed until the two join. */
    source->lead =
        lead + (list_is_empty(&voice->followers) || source->correction || fabs(drift) > 0.5 ? 0 : drift);
    bool near_end = voice->kind != KIND_FED_STREAM &&
                    (double)timeline_length(&voice->timeline) - place < END_BLOCKS * block_span;
    if (near_end || lead * source->correction > 0)
        source->correction = 0;
    else if (fabs(lead) > 1)
        source->correction = lead > 0 ? -1 : 1;
    source_unqueue(source, played);
    sample_reader_fill(player->reader, source, voice, MIN(until, played + block_span + 2 * LOOKAHEAD_FRAMES));
}

/* A jump in gain is spread over the length of a fade, because a ramp of one block can be heard under HRTF. */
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
                  const struct sound *sound, const struct reverb_route *route)
{
    const struct source_setup *setup = &player->setup;
    double step = MAX(voice->step + source->correction * STEP_UNIT, STEP_UNIT);
    /* A filter's gain cannot be above 1. So the source gets the larger of the dry and wet gains, and each
     * filter gets a fraction of that. */
    float gain = setup->sends ? MAX(source->dry, source->wet) : source->dry;
    struct source_state state = {
        .direction = sound->direction,
        .pitch = (float)(step * player->config.rate / voice->media.format->rate),
        .gain = gain,
        .resampler = resamplers_pick(&setup->resamplers, voice->step, source->state.resampler),
        .direct = {0, gain > 0 ? source->dry / gain : 1, sound->dry_hf}};
    for (int i = 0; i < setup->sends && source->positioned; i++)
        if (route->slots[i])
            state.sends[i] = (struct send){
                route->slots[i], gain > 0 ? source->wet / gain * route->weights[i] : 0, sound->wet_hf};
    source_apply(source, setup, &state);
}

static void fade_direct_sum(struct player *player, struct source *source, const struct voice *voice,
                            enum release_mode mode)
{
    int64_t left = mode == RELEASE_STARVED ? voice->supplied - source->queue.end
                   : mode == RELEASE_FADE  ? INT32_MAX
                                           : 0;
    if (left > 0)
        direct_sum_add(player->direct_sum, player->reader, source, voice,
                       (int)MIN(left, player->config.fade_blocks * player->config.block_frames), source->dry,
                       0);
}

/* If the source can no longer do what the voice asks, this fades it out and leaves the voice with an idle
 * source, which then fades in. */
static void replace_stale_source(struct player *player, struct voice *voice)
{
    struct source *source = voice->source, *other;
    if (source->path == SOURCE_DIRECT_SUM && !direct_sum_suits(voice)) {
        fade_direct_sum(player, source, voice, RELEASE_FADE);
        source_reset(source, &player->setup);
    } else if (source->path == SOURCE_OPENAL && is_stale(source, voice) &&
               (other = pool_acquire(player->pool))) {
        player_release(player, voice, RELEASE_FADE);
        voice->source = other;
    }
}

static void play_voice(struct player *player, struct voice *voice, const struct reverb_route *route,
                       int64_t now)
{
    double place = voice_place(voice, now);
    replace_stale_source(player, voice);
    struct source *source = voice->source;
    const struct source_setup *setup = &player->setup;
    struct sound sound = voice->sound;
    if (sound.wet > 0)
        reverb_law_apply(setup->reverb_law, voice, &sound);
    if (setup->resamplers.band_limited)
        antialias_set_step(&source->antialias, voice->step, source->path != SOURCE_IDLE);
    if (source->path == SOURCE_IDLE) {
        source->dry = sound.dry;
        source->wet = sound.wet;
        begin(player, source, voice, place);
    } else if (source->path == SOURCE_OPENAL) {
        refill_queue(player, source, voice, place);
    }
    float dry = source->dry;
    slew(player, source, &sound);
    if (source->path == SOURCE_DIRECT_SUM)
        direct_sum_add(player->direct_sum, player->reader, source, voice, player->config.block_frames, dry,
                       source->dry);
    else
        apply(player, source, voice, &sound, route);
}

/* gcc drops a call to a function that only prefetches, unless it is inlined first. */
__attribute__((always_inline)) static inline void prefetch_voice(const struct voice *voice)
{
    __builtin_prefetch(&voice->args.position);
    for (size_t at = offsetof(struct voice, kind); at < offsetof(struct voice, fades); at += 64)
        __builtin_prefetch((const char *)voice + at);
}

__attribute__((always_inline)) static inline void prefetch_source(const struct voice *voice)
{
    for (size_t at = offsetof(struct source, queue); at < offsetof(struct source, antialias.memory); at += 64)
        __builtin_prefetch((const char *)voice->source + at);
}

void player_play_world(struct player *player, struct world *world, const struct reverb_route *route,
                       int64_t now)
{
    LIST_EACH (link, &world->real) {
        /* Rendering has pushed every voice out of the cache since the last block. Each voice is prefetched
         * two turns ahead, so that the address of its source is known one turn ahead. */
        struct list *next = link->next;
        if (next != &world->real) {
            prefetch_source(CONTAINER(next, struct voice, ranking_link));
            if (next->next != &world->real)
                prefetch_voice(CONTAINER(next->next, struct voice, ranking_link));
        }
        play_voice(player, CONTAINER(link, struct voice, ranking_link), route, now);
    }
}

void player_release(struct player *player, const struct voice *voice, enum release_mode mode)
{
    struct source *source = voice->source;
    if (source->path == SOURCE_DIRECT_SUM)
        fade_direct_sum(player, source, voice, mode);
    if (source->path != SOURCE_OPENAL) {
        pool_release(player->pool, source);
        return;
    }
    const struct mixer_config *config = &player->config;
    double step = (double)source->state.pitch * voice->media.format->rate / config->rate;
    double played = source_place(source), block_span = config->block_frames * step;
    source->tail_blocks = config->fade_blocks;
    if (mode == RELEASE_FADE) {
        source->tail_fade = source->state.gain / (float)config->fade_blocks;
    } else if (mode == RELEASE_FINISHED) {
        /* The longest head-related impulse response, with its delay, is about 4 ms. */
        source->tail_blocks = (config->fade_blocks + 3) / 4;
    } else {
        source->ramp_start = (double)source->queue.end;
        source->ramp_frames = -MAX((double)(voice->supplied - source->queue.end), 1);
        double blocks = ((double)voice->supplied - played) / block_span + 2;
        source->tail_blocks = (int)MIN(MAX(blocks, 1), 2 * config->fade_blocks);
    }
    source_unqueue(source, played);
    sample_reader_fill(player->reader, source, voice,
                       played + source->tail_blocks * block_span + LOOKAHEAD_FRAMES);
    list_append(&player->tails, &source->link);
}

void player_before_render(struct player *player)
{
    LIST_EACH (link, &player->tails) {
        struct source *source = CONTAINER(link, struct source, link);
        struct source_state state = source->state;
        if (source->tail_fade > 0)
            state.gain = source->tail_fade * (float)(source->tail_blocks - 1);
        source_apply(source, &player->setup, &state);
    }
    if (player->starting_count)
        alSourcePlayv(player->starting_count, player->starting);
    player->starting_count = 0;
}

void player_after_render(struct player *player, float *block)
{
    direct_sum_deliver(player->direct_sum, block);
    LIST_EACH (link, &player->tails) {
        struct source *source = CONTAINER(link, struct source, link);
        if (--source->tail_blocks == 0)
            pool_release(player->pool, source);
    }
}
