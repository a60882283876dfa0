#include "daemon/mixer/mixer.h"

#include "daemon/base/openal_lock.h"
#include "daemon/mixer/master.h"
#include "daemon/mixer/placement.h"
#include "daemon/mixer/player.h"
#include "daemon/mixer/render_threads.h"
#include "daemon/mixer/tier.h"
#include "protocol/base/clock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The spare devices are closed once the whole mix has been silent for this long. */
enum { TRIM_AFTER_S = 2 };
enum { REBALANCES_A_SECOND = 4 };

struct mixer {
    struct mixer_config config;
    struct hrtf_setting hrtf;
    struct loopback_stock *stock;
    struct render_threads *threads;
    struct pool *pool;
    struct sample_reader *reader; /* The direct sums share this. */
    struct submixes *submixes;
    struct master *master;
    struct finished finished;
    bool has_lock;         /* OpenAL can be used in this block. */
    int64_t silent_frames; /* Nothing has sounded in this many of the last frames. */
    int64_t rebalance_at;
};

static bool wants_hrtf(const struct mixer *mixer, enum hrtf_mode wish)
{
    enum hrtf_mode mode = mixer->hrtf.mode == HRTF_AUTO ? wish : mixer->hrtf.mode;
    return mixer->config.channels == 2 && (mode == HRTF_AUTO ? mixer->hrtf.headphones : mode == HRTF_ON);
}

static int mode_of(const struct mixer *mixer, const struct world *world)
{
    bool has_several_effects = world->used_effects & (world->used_effects - 1);
    return (wants_hrtf(mixer, world->hrtf_wish) ? MODE_HRTF : 0) |
           (has_several_effects ? MODE_MANY_SENDS : 0);
}

/* Returns the mode in which a new client starts. */
static int first_mode(const struct mixer *mixer)
{
    return wants_hrtf(mixer, HRTF_AUTO) ? MODE_HRTF : 0;
}

static bool open_parts(struct mixer *mixer)
{
    const struct mixer_config *config = &mixer->config;
    return (mixer->threads = render_threads_open(config)) &&
           (mixer->pool = pool_open(config->voices, loopback_stock_traits(mixer->stock)->sources)) &&
           (mixer->reader = sample_reader_open(config->fade_blocks * config->block_frames)) &&
           (mixer->submixes = submixes_open(config)) &&
           (mixer->master = master_open(config, submixes_in_use(mixer->submixes)));
}

struct mixer *mixer_open(const struct mixer_config *config, struct hrtf_setting hrtf, struct fault *fault)
{
    struct mixer *mixer = malloc(sizeof *mixer);
    if (!mixer) {
        fault_no_memory(fault);
        return NULL;
    }
    *mixer = (struct mixer){
        .config = *config, .hrtf = hrtf, .silent_frames = mixer_lookahead_frames(config->rate)};
    mixer->stock = loopback_stock_open(&mixer->config, first_mode(mixer), fault);
    if (mixer->stock && (open_parts(mixer) || fault_no_memory(fault)))
        return mixer;
    mixer_close(mixer);
    return NULL;
}

void mixer_close(struct mixer *mixer)
{
    if (!mixer)
        return;
    render_threads_close(mixer->threads);
    loopback_stock_close(mixer->stock);
    master_close(mixer->master);
    submixes_close(mixer->submixes);
    sample_reader_close(mixer->reader);
    pool_close(mixer->pool);
    free(mixer);
}

/* Lists the devices that submixes have taken, and returns how many there are. */
static int list_loopbacks(const struct mixer *mixer, struct loopback **loopbacks)
{
    int count = 0;
    LIST_EACH (link, submixes_in_use(mixer->submixes))
        for (int mode = 0; mode < LOOPBACK_MODES; mode++)
            if (submix_of(link)->loopbacks[mode])
                loopbacks[count++] = submix_of(link)->loopbacks[mode];
    return count;
}

struct source *mixer_acquire_source(struct mixer *mixer)
{
    return pool_acquire(mixer->pool);
}

void mixer_release_source(struct mixer *mixer, const struct voice *voice, enum release_mode mode)
{
    struct source *source = voice->source;
    if (source->path == SOURCE_OPENAL) {
        loopback_release(source->loopback, voice, mode);
        return;
    }
    if (source->path == SOURCE_DIRECT_SUM)
        direct_sum_release(&submixes_find(mixer->submixes, voice->world)->direct_sum, mixer->reader, voice,
                           mode);
    pool_release(mixer->pool, source);
}

double mixer_source_lead(const struct source *source)
{
    return source->lead;
}

int64_t mixer_source_read_until(const struct source *source)
{
    return source->queue.end;
}

struct seam mixer_source_seam(const struct source *source)
{
    bool is_ramping =
        source->ramp_frames > 0 && source->ramp_start + source->ramp_frames > (double)source->queue.end;
    if (source->path == SOURCE_DIRECT_SUM && !source->has_cutoffs && !is_ramping)
        return (struct seam){.kind = SEAM_CUT,
                             .rise = 1,
                             .gain = source->direct.gain,
                             .slew = source->direct.slew,
                             .pan = source->pan};
    bool is_faded_by_openal = source->path == SOURCE_OPENAL && !tier_has_bed(source);
    return (struct seam){.kind = source->path == SOURCE_IDLE ? SEAM_NONE : SEAM_FADED,
                         .rise = is_faded_by_openal ? loopback_traits(source->loopback)->gain_rise : 1};
}

void mixer_join_source(struct mixer *mixer, struct voice *voice, struct seam seam, struct seam_fade fade,
                       int64_t now)
{
    struct source *source = voice->source;
    if (seam.kind != SEAM_CUT || !direct_sum_suits(voice) || !submixes_take(mixer->submixes, voice->world)) {
        fade.rise = seam.rise;
        source->join = seam.kind == SEAM_NONE ? (struct seam_fade){0} : fade;
        return;
    }
    double place = voice_place(voice, now);
    source_begin(source, SOURCE_DIRECT_SUM, voice, &mixer->config, place, round(place));
    source->ramp_frames = 0;
    source->direct.gain = seam.gain;
    source->direct.slew = seam.slew;
    source->pan = seam.pan;
    mix_matrix_init(&source->matrix, voice->media.format, source_channels(voice, &mixer->config), seam.pan);
}

void mixer_forget_world(struct mixer *mixer, const struct world *world)
{
    struct loopback *loopbacks[MAX_LOOPBACKS];
    for (int count = list_loopbacks(mixer, loopbacks); count-- > 0;)
        loopback_forget_world(loopbacks[count], world);
    submixes_forget(mixer->submixes, world);
}

void mixer_set_hrtf(struct mixer *mixer, struct hrtf_setting hrtf)
{
    mixer->hrtf = hrtf;
}

/* Plays a voice on the direct sum if it can, and returns whether it did. */
static bool play_directly(struct mixer *mixer, struct submix *submix, struct voice *voice, int64_t now)
{
    struct source *source = voice->source;
    if (source->path != SOURCE_OPENAL && direct_sum_suits(voice)) {
        direct_sum_play(&submix->direct_sum, mixer->reader, voice, now);
        return true;
    }
    if (source->path == SOURCE_DIRECT_SUM) {
        direct_sum_release(&submix->direct_sum, mixer->reader, voice, RELEASE_FADE);
        source_clear(source);
    }
    return false;
}

/* If the voice's source is on the wrong device, or has the wrong tone or the wrong samples queued, this fades
 * it out and gives the voice an idle one, which then fades in. A change of device or tone can wait, so it
 * leaves half of the spare sources to the other clients. It also waits until the sound has begun, because a
 * source would not fade in at the very start. */
static void replace_source(struct mixer *mixer, struct voice *voice, const struct loopback *home, int64_t now)
{
    struct source *source = voice->source, *other;
    double place = voice_place(voice, now);
    bool moves = ((home && source->loopback != home) || source_tone_jumps(source, &voice->sound, place)) &&
                 pool_has_plenty(mixer->pool) && place >= voice->first_place + 1;
    if ((moves || player_source_is_stale(source, voice)) && (other = pool_acquire(mixer->pool))) {
        loopback_release(source->loopback, voice, RELEASE_FADE);
        voice->source = other;
    }
}

/* Sums the voices that need no OpenAL, and gives each of the others a device and a tier. */
static void place_voices(struct mixer *mixer, struct submix *submix, int64_t now)
{
    struct world *world = submix->world;
    int mode = mode_of(mixer, world);
    bool asked = false;
    struct loopback *home = NULL;
    struct tier_choice choice = {.voices = mixer->config.tiers ? world->real_count : 0,
                                 .speakers = mixer->config.channels};
    LIST_EACH (link, &world->real) {
        struct voice *voice = CONTAINER(link, struct voice, ranking_link);
        player_prefetch(world, link);
        if (play_directly(mixer, submix, voice, now))
            continue;
        home = asked ? home : placement_home(mixer->submixes, mixer->stock, submix, mode);
        asked = true;
        if (voice->source->path == SOURCE_OPENAL)
            replace_source(mixer, voice, home, now);
        struct source *source = voice->source;
        if (source->path == SOURCE_IDLE)
            source->loopback = home ? home : placement_stand_in(mixer->submixes, mixer->stock, submix, mode);
        if (source->loopback)
            loopback_count_voice(source->loopback, voice);
        tier_offer(&choice, voice);
    }
    tier_settle(&choice);
}

static void place_worlds(struct mixer *mixer, struct scene *scene)
{
    LIST_EACH (link, &scene->worlds) {
        struct world *world = CONTAINER(link, struct world, link);
        struct submix *submix = world->real_count ? submixes_take(mixer->submixes, world) : NULL;
        world->render_cost_s = 0;
        world->effect_slots = 0;
        world->denied_effects = 0;
        if (!submix)
            continue;
        double start_s = monotonic_s();
        place_voices(mixer, submix, scene->now);
        world->render_cost_s = (float)(monotonic_s() - start_s);
    }
    if (scene->now >= mixer->rebalance_at) {
        placement_rebalance(mixer->submixes, scene->now);
        mixer->rebalance_at = scene->now + mixer->config.rate / REBALANCES_A_SECOND;
    }
}

/* Adds up the submix's block, and gives back its devices that have fallen silent. Returns whether anything
 * sounded. */
static bool deliver(struct mixer *mixer, struct scene *scene, struct submix *submix)
{
    float *block = submix_block(submix, &mixer->config);
    bool sounded = !direct_sum_is_silent(&submix->direct_sum);
    direct_sum_deliver(&submix->direct_sum, block);
    for (int mode = 0; mode < LOOPBACK_MODES; mode++) {
        struct loopback *loopback = submix->loopbacks[mode];
        sounded |= loopback != NULL;
        if (!loopback || !mixer->has_lock)
            continue;
        loopback_deliver(loopback, scene, mixer->pool, block);
        if (loopback_is_silent(loopback)) {
            loopback_stock_give_back(mixer->stock, loopback);
            submix->loopbacks[mode] = NULL;
        }
    }
    return sounded;
}

/* Returns the modes in which some client would need a device for its next 3D sound. If there is no such
 * client, a spare is kept for the next one to connect. */
static unsigned modes_to_stock(const struct mixer *mixer, const struct scene *scene)
{
    unsigned modes = 0;
    LIST_EACH (link, &scene->worlds) {
        const struct world *world = CONTAINER(link, struct world, link);
        const struct submix *submix = submixes_find(mixer->submixes, world);
        int mode = mode_of(mixer, world);
        modes |= submix && submix->loopbacks[mode] ? 0 : 1U << mode;
    }
    return modes ? modes : 1U << first_mode(mixer);
}

bool mixer_begin_block(struct mixer *mixer)
{
    return mixer->has_lock = openal_lock_for_mixer();
}

struct mixed mixer_render(struct mixer *mixer, struct scene *scene, float volume)
{
    if (mixer->silent_frames)
        master_set_volume_now(mixer->master, volume);
    submixes_begin_block(mixer->submixes);
    submixes_free_silent(mixer->submixes, false);
    place_worlds(mixer, scene);
    if (mixer->has_lock) {
        struct loopback *loopbacks[MAX_LOOPBACKS];
        int count = list_loopbacks(mixer, loopbacks);
        render_threads_run(mixer->threads, loopbacks, count, scene);
        openal_unlock();
    }
    bool sounded = false;
    LIST_EACH (link, submixes_in_use(mixer->submixes))
        sounded |= deliver(mixer, scene, submix_of(link));
    mixer->silent_frames = sounded ? 0 : mixer->silent_frames + mixer->config.block_frames;
    /* The manual clock can wait for a device, so it needs no spare. */
    unsigned modes = modes_to_stock(mixer, scene);
    if (!mixer->config.manual_clock)
        loopback_stock_refill(mixer->stock, modes);
    if (mixer->silent_frames >= (int64_t)TRIM_AFTER_S * mixer->config.rate)
        loopback_stock_trim(mixer->stock, modes);
    mixer->finished = master_process(mixer->master, volume);
    return (struct mixed){mixer->finished.samples, mixer->finished.frames};
}

int mixer_held_frames(const struct mixer *mixer)
{
    return master_held_frames(mixer->master);
}

struct mixed mixer_flush(struct mixer *mixer)
{
    mixer->finished = master_flush(mixer->master);
    return (struct mixed){mixer->finished.samples, mixer->finished.frames};
}

void mixer_read_client(const struct mixer *mixer, uint64_t name_key, int first, int frames, float *samples)
{
    int channels = mixer->config.channels;
    memset(samples, 0, (size_t)(frames * channels) * sizeof(float));
    LIST_EACH (link, submixes_in_use(mixer->submixes)) {
        const struct submix *submix = submix_of(link);
        const float *own = submix->samples + mixer->finished.first_sample + first * channels;
        for (int i = 0; submix->name_key == name_key && name_key && i < frames * channels; i++)
            samples[i] += own[i];
    }
}

const float *mixer_world_samples(const struct mixer *mixer, const struct world *world)
{
    const struct submix *submix = submixes_find(mixer->submixes, world);
    return submix ? submix->samples + mixer->finished.first_sample : NULL;
}

void mixer_rest(struct mixer *mixer, const struct scene *scene)
{
    submixes_free_silent(mixer->submixes, true);
    master_rest(mixer->master);
    unsigned modes = modes_to_stock(mixer, scene);
    loopback_stock_refill(mixer->stock, modes);
    loopback_stock_trim(mixer->stock, modes);
}

bool mixer_is_silent(const struct mixer *mixer)
{
    return mixer->silent_frames >= mixer_lookahead_frames(mixer->config.rate);
}

bool mixer_is_muted(const struct mixer *mixer)
{
    return master_is_muted(mixer->master);
}

enum send_law mixer_send_law(const struct mixer *mixer)
{
    return loopback_stock_traits(mixer->stock)->send_law;
}

int mixer_cap(const struct mixer *mixer)
{
    return pool_cap(mixer->pool);
}

const struct pool_counts *mixer_pool_counts(const struct mixer *mixer)
{
    return pool_counts(mixer->pool);
}

void mixer_status(struct mixer *mixer, const struct scene *scene, struct mixer_status *status)
{
    /* Only a device can tell whether OpenAL has HRTF at this rate, and no block may have been rendered since
     * the mode was asked for. */
    if (!loopback_stock_gives_hrtf(mixer->stock, true))
        loopback_stock_refill(mixer->stock, modes_to_stock(mixer, scene) &
                                                (1U << MODE_HRTF | 1U << (MODE_HRTF | MODE_MANY_SENDS)));
    const struct loopback_traits *traits = loopback_stock_traits(mixer->stock);
    memcpy(status->openal, traits->openal, sizeof status->openal);
    memcpy(status->resampler, traits->resampler, sizeof status->resampler);
    status->efx = traits->efx;
    status->tiers = traits->tiers;
    status->hrtf = loopback_stock_gives_hrtf(mixer->stock, wants_hrtf(mixer, status->hrtf_asked));
    status->pool = *mixer_pool_counts(mixer);
    status->cap = mixer_cap(mixer);
    status->devices = loopback_stock_count(mixer->stock);
    struct loopback *loopbacks[MAX_LOOPBACKS];
    for (int count = list_loopbacks(mixer, loopbacks); count-- > 0;)
        loopback_add_status(loopbacks[count], status);
    master_status(mixer->master, status);
    if (mixer->silent_frames)
        status->peak = 0;
}

struct submix_status mixer_submix_status(const struct mixer *mixer, const struct world *world)
{
    const struct submix *submix = submixes_find(mixer->submixes, world);
    struct submix_status status = {
        .peak = submix ? submix->meter : 0,
        .limiter_gain = submix ? submix->limiter.gain : 1,
        .hrtf = loopback_stock_gives_hrtf(mixer->stock, wants_hrtf(mixer, world->hrtf_wish)),
        .shared = submix && submix->shares};
    if (status.shared) {
        const struct submix *shared = submixes_shared(mixer->submixes);
        status.peak = MAX(status.peak, shared->meter);
        status.limiter_gain = MIN(status.limiter_gain, shared->limiter.gain);
    }
    return status;
}

float mixer_voice_peak(const struct voice *voice, double place)
{
    return sample_reader_peak(voice, place);
}
