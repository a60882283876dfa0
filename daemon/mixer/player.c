#include "daemon/mixer/player.h"

#include "daemon/mixer/sample_reader.h"
#include "daemon/mixer/source_sends.h"
#include "daemon/mixer/tier.h"

#include <stdlib.h>
#include <sys/param.h>

/* Drift is not corrected in a voice's last blocks, so that its end can be predicted for its followers. */
enum { END_BLOCKS = 6 };

struct player {
    struct mixer_config config;
    struct source_setup setup;
    struct sample_reader *reader;
    struct bed *bed; /* This is NULL if every voice is to have an OpenAL source. */
    int counted_in_bed,
        bed_voices;       /* These count the voices in the bed alone, in this block and in the last. */
    struct list tails;    /* These sources have been released, and are still fading out. */
    struct list finished; /* These have faded out, and wait to go back to the pool. */
    int made, idle_count;
    struct openal_source *idle; /* This is a stack of the OpenAL sources that are not in use. */
    int starting_count;
    ALuint starting[]; /* These sources start in this block. */
};

/* Any source may have a twin. */
int player_most_sources(const struct mixer_config *config)
{
    return 2 * (config->voices + pool_spares(config->voices));
}

struct player *player_open(const struct mixer_config *config, const struct source_setup *setup,
                           struct bed *bed)
{
    size_t sources = (size_t)player_most_sources(config);
    struct player *player = calloc(1, sizeof *player + sources * sizeof *player->starting);
    if (!player)
        return NULL;
    *player = (struct player){.config = *config,
                              .setup = *setup,
                              .bed = bed,
                              .reader = sample_reader_open(config->fade_blocks * config->block_frames),
                              .idle = calloc(sources, sizeof *player->idle)};
    list_init(&player->tails);
    list_init(&player->finished);
    if (player->reader && player->idle)
        return player;
    player_close(player);
    return NULL;
}

void player_close(struct player *player)
{
    if (!player)
        return;
    sample_reader_close(player->reader);
    free(player->idle);
    free(player);
}

bool player_is_silent(const struct player *player)
{
    return player->idle_count == player->made && !player->bed_voices;
}

int player_bed_voices(const struct player *player)
{
    return player->bed_voices;
}

int player_sources_made(const struct player *player)
{
    return player->made;
}

/* OpenAL allocates a buffer again whenever its size changes, so a source that last played as many channels is
 * the best one. */
static struct openal_source take_idle(struct player *player, int channels)
{
    int last = --player->idle_count, best = last;
    while (best >= 0 && player->idle[best].channels != channels)
        best--;
    best = best < 0 ? last : best;
    struct openal_source taken = player->idle[best];
    player->idle[best] = player->idle[last];
    return taken;
}

/* Returns false if OpenAL has no memory for another source. */
static bool take_openal_source(struct player *player, const struct voice *voice)
{
    struct source *source = voice->source;
    if (player->idle_count)
        source->openal = take_idle(player, source_channels(voice, &player->config));
    else if (source_generate(source, &player->setup))
        player->made++;
    else
        return false;
    return true;
}

/* A source gets its twin only as it begins. A wide sound for which there is none is played in mono. */
static bool lend_openal_source(struct player *player, const struct voice *voice)
{
    struct source *source = voice->source;
    if (!take_openal_source(player, voice))
        return false;
    if (voice->sound.is_wide && source->path == SOURCE_IDLE) {
        source->twin = source->openal;
        source->has_twin = take_openal_source(player, voice);
        if (!source->has_twin)
            source->openal = source->twin;
    }
    source_attach(source, &player->setup);
    return true;
}

/* Makes a newly lent OpenAL source play from the place `from`, while its voice is at `place`. */
static void start_openal(struct player *player, struct source *source, const struct voice *voice,
                         double place, double from)
{
    double block_span = player->config.block_frames * voice->step, whole = floor(from);
    source->queue.start = source->queue.end = (int64_t)whole;
    if (player->setup.resamplers.band_limited)
        antialias_set_step(&source->antialias, voice->step, false);
    if (source->positioned || source->virtual_speakers)
        alSourcei(source->openal.id, AL_DIRECT_CHANNELS_SOFT, AL_FALSE);
    sample_reader_fill(player->reader, source, voice, place + block_span + LOOKAHEAD_FRAMES);
    for (int side = 0; side < source_sides(source); side++) {
        if (from > whole)
            alSourcef(source_id(source, side), AL_SAMPLE_OFFSET, (float)(from - whole));
        player->starting[player->starting_count++] = source_id(source, side);
    }
}

static void give_back_openal_source(struct player *player, struct source *source)
{
    source_detach(source, &player->setup);
    player->idle[player->idle_count++] = source->openal;
    if (source->has_twin)
        player->idle[player->idle_count++] = source->twin;
    source->correction = 0;
}

static bool wants_bed(const struct player *player, const struct source *source)
{
    return source->tier.wants_bed && player->bed;
}

/* Returns false if OpenAL has no memory for another source. */
static bool begin(struct player *player, struct source *source, const struct voice *voice, double place)
{
    if (!wants_bed(player, source) && !lend_openal_source(player, voice))
        return false;
    double block_span = player->config.block_frames * voice->step;
    bool between_frames = place + block_span <= voice->first_place && voice->step != 1;
    double from = between_frames ? place : round(place);
    source_begin(source, SOURCE_OPENAL, voice, &player->config, place, floor(from));
    if (wants_bed(player, source))
        tier_enter_bed(source, voice, &player->config, from - place, false);
    else
        start_openal(player, source, voice, place, from);
    return true;
}

bool player_source_is_stale(struct source *source, const struct voice *voice)
{
    if (source->repeat != voice->timeline.repeat) {
        struct timeline before = voice->timeline;
        before.repeat = source->repeat;
        if (MIN(timeline_exit(&before), timeline_exit(&voice->timeline)) < source->queue.end)
            return true;
        source->repeat = voice->timeline.repeat;
    }
    return source->positioned != voice->sound.positioned || source->is_wide != voice->sound.is_wide ||
           source->virtual_speakers != voice->sound.virtual_speakers;
}

/* Queues the samples for this block. It also measures how far the source has drifted, and corrects that. */
static void refill_queue(struct player *player, struct source *source, const struct voice *voice,
                         double place)
{
    double block_span = player->config.block_frames * voice->step;
    double until = place + MAX(source->lead, 0) + block_span + LOOKAHEAD_FRAMES;
    if (until <= (double)source->queue.end && list_is_empty(&voice->followers) &&
        (!source->correction || voice->sound.positioned))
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

static double corrected_step(const struct source *source, const struct voice *voice)
{
    return MAX(voice->step + source->correction * STEP_UNIT, STEP_UNIT);
}

static void apply(struct player *player, struct source *source, const struct voice *voice, float gain)
{
    const struct source_setup *setup = &player->setup;
    struct source_state state = {
        .direction = voice->sound.direction,
        .pitch = (float)(corrected_step(source, voice) * player->config.rate / voice->media.format->rate),
        .gain = gain,
        .spread = voice->sound.spread,
        .width = voice->sound.width,
        .resampler = resamplers_pick(&setup->resamplers, voice->step, source->state.resampler)};
    source_apply(source, &state);
    source_apply_filters(source, setup, gain);
}

/* Keeps a source that has begun supplied with samples, and moves it toward the tier that it wants. Returns
 * whether it has only now got an OpenAL source. */
static bool carry_on(struct player *player, struct source *source, const struct voice *voice, double place)
{
    const struct mixer_config *config = &player->config;
    if (tier_has_bed(source) && tier_end_crossfade(source, voice, config, place))
        give_back_openal_source(player, source);
    if (!tier_has_openal(source)) {
        if (wants_bed(player, source) || !lend_openal_source(player, voice))
            return false;
        start_openal(player, source, voice, place, tier_rise(source, voice, config, place));
        return true;
    }
    if (!tier_has_bed(source) && wants_bed(player, source))
        tier_enter_bed(source, voice, config, source_place(source) - place, true);
    if (player->setup.resamplers.band_limited)
        antialias_set_step(&source->antialias, voice->step, true);
    refill_queue(player, source, voice, place);
    return false;
}

static void play_voice(struct player *player, struct voice *voice, const struct effect_route *routes,
                       int64_t now)
{
    struct source *source = voice->source;
    double place = voice_place(voice, now);
    bool begins = source->path == SOURCE_IDLE;
    if (begins && !begin(player, source, voice, place))
        return;
    bool rises = !begins && carry_on(player, source, voice, place);
    int fade_blocks = player->config.fade_blocks;
    source_slew(source, &voice->sound, fade_blocks);
    float wet = voice->sound.send_count || source->used_sends
                    ? source_sends_follow(source, &player->setup, &voice->sound, routes, fade_blocks, begins)
                    : 0;
    if (tier_has_openal(source))
        apply(player, source, voice, MAX(source->direct.gain, wet));
    if (!tier_has_bed(source))
        return;
    double played = tier_has_openal(source) && !rises ? source_place(source) : place + source->tier.lead;
    tier_play(player->bed, voice, &player->config, place, played, corrected_step(source, voice));
    player->counted_in_bed += !tier_has_openal(source);
}

static void prefetch_for_bed(const struct player *player, const struct voice *voice, int64_t now)
{
    const char *record = (const char *)&voice->source->bed;
    for (size_t at = 0; at < offsetof(struct bed_voice, routes[2]); at += 64)
        __builtin_prefetch(record + at);
    sample_reader_prefetch(voice, now, player->config.block_frames);
}

void player_play_world(struct player *player, const struct loopback *loopback, struct world *world,
                       const struct effect_route *routes, int64_t now)
{
    LIST_EACH (link, &world->real) {
        struct voice *voice = CONTAINER(link, struct voice, ranking_link);
        player_prefetch(world, link);
        if (player->bed_voices && link->next != &world->real)
            prefetch_for_bed(player, CONTAINER(link->next, struct voice, ranking_link), now);
        if (voice->source->loopback == loopback)
            play_voice(player, voice, routes, now);
    }
}

void player_release(struct player *player, const struct voice *voice, enum release_mode mode)
{
    struct source *source = voice->source;
    const struct mixer_config *config = &player->config;
    if (tier_has_bed(source))
        tier_release(player->bed, voice, config, mode);
    if (!tier_has_openal(source)) {
        list_append(&player->finished, &source->link);
        return;
    }
    double step = (double)source->state.pitch * voice->media.format->rate / config->rate;
    double played = source_place(source), block_span = config->block_frames * step;
    source->tail_blocks = config->fade_blocks;
    if (mode == RELEASE_FADE) {
        source->tail_fade = source->state.gain / (float)config->fade_blocks;
    } else if (mode == RELEASE_FINISHED) {
        /* The longest head-related impulse response, with its delay, is about 4 ms. A low cut-off rings
         * for longer. */
        source->tail_blocks = source->has_cutoffs ? config->fade_blocks : (config->fade_blocks + 3) / 4;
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

void player_abandon(struct player *player, const struct voice *voice)
{
    voice->source->tail_blocks = 1;
    voice->source->tail_fade = 1;
    list_append(tier_has_openal(voice->source) ? &player->tails : &player->finished, &voice->source->link);
}

void player_before_render(struct player *player)
{
    LIST_EACH (link, &player->tails) {
        struct source *source = CONTAINER(link, struct source, link);
        struct source_state state = source->state;
        if (source->tail_fade > 0)
            state.gain = source->tail_fade * (float)(source->tail_blocks - 1);
        source_apply(source, &state);
    }
    if (player->starting_count)
        alSourcePlayv(player->starting_count, player->starting);
    player->starting_count = 0;
    player->bed_voices = player->counted_in_bed;
    player->counted_in_bed = 0;
}

void player_after_render(struct player *player)
{
    LIST_EACH (link, &player->tails) {
        struct source *source = CONTAINER(link, struct source, link);
        if (--source->tail_blocks > 0)
            continue;
        give_back_openal_source(player, source);
        list_append(&player->finished, link);
    }
}

void player_return_sources(struct player *player, struct pool *pool)
{
    LIST_EACH (link, &player->finished)
        pool_release(pool, CONTAINER(link, struct source, link));
}
