#include "daemon/engine/crossover.h"

#include "daemon/engine/places.h"
#include "daemon/scene/step.h"
#include "protocol/base/clock.h"
#include "protocol/wire/shared_memfd.h"

#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* The agreed time lies this far ahead, so that the new daemon hears of it and has filled its streams. */
#define NOTICE_S 0.1
/* The old daemon is silent only while the new one has rendered a block within this time, or within a few. */
#define ALIVE_S 0.15
enum { ALIVE_BLOCKS = 3 };
/* A tail that is longer than this is faded out. */
enum { LONGEST_TAIL_S = 10 };

enum old_role { OLD_ALONE, OLD_LEADING, OLD_RETIRED };
enum new_role { NEW_STANDING_BY, NEW_CROSSING, NEW_HEARD };

struct crossover {
    const struct mixer_config *config;
    struct origin origin;

    /* As the old daemon. The overlap is kept for the next try, since the audio thread may be using it. */
    struct overlap *own;
    int own_fd;
    _Atomic enum old_role old_role;
    _Atomic double end_s;
    uint64_t serial_at_lead;
    _Atomic uint64_t followers[MAX_CONNECTIONS];
    atomic_int follower_count;
    double tail_end_s;
    bool tail_is_over;
    atomic_bool has_rung_out; /* It has all been written, too. */

    /* As the new daemon. */
    struct overlap *inherited;
    struct places *places;
    _Atomic enum new_role new_role;
    _Atomic double begin_s;
    double crossed_s; /* The crossfade is over at this time. */
    atomic_bool is_running;

    /* These hold for the block that is being prepared. */
    bool is_beginning, is_cutting;
};

static bool has_same_blocks(const struct overlap *old, const struct mixer_config *config)
{
    return old->rate == config->rate && old->block_frames == config->block_frames;
}

static struct origin origin_after(const struct overlap *old, const struct mixer_config *config)
{
    int64_t now = old->now;
    if (old->rate == config->rate)
        return (struct origin){old->start_s, now, config->manual_clock ? old->ahead_frames : 0,
                               old->offset_s};
    return (struct origin){.start_s = old->start_s + (double)now / old->rate, .offset_s = old->offset_s};
}

struct crossover *crossover_open(const struct engine_config *config)
{
    const struct mixer_config *mix = &config->mixer;
    struct crossover *crossover = malloc(sizeof *crossover);
    if (!crossover)
        return NULL;
    *crossover = (struct crossover){.config = mix,
                                    .origin.start_s = mix->manual_clock ? 0 : monotonic_s(),
                                    .end_s = INFINITY,
                                    .tail_end_s = INFINITY,
                                    .new_role = NEW_HEARD,
                                    .begin_s = INFINITY};
    /* A daemon on the other kind of clock can go on from nothing of the old one's. */
    struct overlap *old = config->overlap;
    if (!old || old->manual_clock != mix->manual_clock)
        return crossover;
    crossover->inherited = old;
    crossover->origin = origin_after(old, mix);
    crossover->new_role = NEW_STANDING_BY;
    old->is_exact =
        has_same_blocks(old, mix) && old->channels == mix->channels && !old->has_device && !mix->whole_blocks;
    if ((crossover->places = places_open()))
        return crossover;
    free(crossover);
    return NULL;
}

void crossover_close(struct crossover *crossover)
{
    if (!crossover)
        return;
    if (crossover->own) {
        munmap(crossover->own, sizeof *crossover->own);
        close(crossover->own_fd);
    }
    places_close(crossover->places);
    free(crossover);
}

struct origin crossover_origin(const struct crossover *crossover)
{
    return crossover->origin;
}

static bool make_overlap(struct crossover *crossover)
{
    const struct mixer_config *config = crossover->config;
    struct overlap *own = shared_memfd_make("foley-overlap", sizeof *own, SIZE_SEALS, &crossover->own_fd);
    if (!own)
        return false;
    own->start_s = crossover->origin.start_s;
    own->rate = config->rate;
    own->block_frames = config->block_frames;
    own->fade_frames = config->fade_blocks * config->block_frames;
    own->channels = config->channels;
    own->manual_clock = config->manual_clock;
    own->has_device = config->whole_blocks;
    crossover->own = own;
    return true;
}

int crossover_lead(struct crossover *crossover)
{
    if (!crossover->own && !make_overlap(crossover))
        return -1;
    struct overlap *own = crossover->own;
    own->heard_offset_s = NAN;
    own->new_time_s = own->new_alive_s = -INFINITY;
    own->device_plays = own->device_played_lately = own->is_exact = own->awaits_device = false;
    crossover->follower_count = 0;
    crossover->serial_at_lead = own->serial;
    crossover->old_role = OLD_LEADING;
    return crossover->own_fd;
}

bool crossover_has_published(const struct crossover *crossover)
{
    return crossover->own->serial != crossover->serial_at_lead;
}

void crossover_add_follower(struct crossover *crossover, uint64_t world)
{
    crossover->followers[crossover->follower_count] = world;
    crossover->follower_count++;
}

double crossover_plan(struct crossover *crossover)
{
    const struct overlap *own = crossover->own;
    double block_s = (double)own->block_frames / own->rate;
    double time_s = own->start_s + (double)own->now / own->rate;
    if (!own->manual_clock)
        time_s += block_s * (1 + ceil((MAX(own->new_time_s - time_s, 0) + NOTICE_S) / block_s));
    crossover->end_s = time_s;
    return time_s;
}

void crossover_cancel(struct crossover *crossover)
{
    crossover->end_s = INFINITY;
    crossover->old_role = OLD_ALONE;
}

void crossover_retire(struct crossover *crossover)
{
    crossover->old_role = OLD_RETIRED;
}

bool crossover_has_rung_out(const struct crossover *crossover)
{
    return crossover->has_rung_out;
}

bool crossover_is_running(const struct crossover *crossover)
{
    return crossover->is_running;
}

void crossover_begin_at(struct crossover *crossover, double time_s)
{
    crossover->begin_s = MIN(crossover->begin_s, time_s);
}

bool crossover_has_crossed(const struct crossover *crossover)
{
    return crossover->new_role == NEW_HEARD;
}

struct overlap *crossover_overlap(const struct crossover *crossover)
{
    if (crossover->new_role != NEW_HEARD)
        return crossover->inherited;
    return crossover->old_role == OLD_LEADING ? crossover->own : NULL;
}

bool crossover_is_standing_by(const struct crossover *crossover)
{
    return crossover->new_role == NEW_STANDING_BY;
}

double crossover_wait_s(const struct crossover *crossover, const struct scene *scene)
{
    return (crossover->new_role != NEW_HEARD ? crossover->begin_s : crossover->end_s) - scene->time_s;
}

int crossover_frames_out_of_step(const struct crossover *crossover, const struct scene *scene)
{
    if (!crossover_is_standing_by(crossover) || !crossover->inherited->is_exact)
        return 0;
    int block = crossover->config->block_frames;
    return (int)((crossover->inherited->now - scene->now) % block + block) % block;
}

static double half_frame_s(const struct scene *scene)
{
    return 0.5 / scene->config.rate;
}

static bool is_at(const struct scene *scene, double time_s)
{
    return fabs(scene->time_s - time_s) < half_frame_s(scene);
}

static bool must_be_silent(const struct crossover *crossover, const struct scene *scene)
{
    enum old_role role = crossover->old_role;
    /* A new daemon with longer blocks renders earlier, and can have crossed before this one gets there. */
    if (role == OLD_ALONE || scene->time_s < crossover->end_s - half_frame_s(scene))
        return false;
    if (role == OLD_RETIRED)
        return true;
    double block_s = scene_block_end_s(scene) - scene->time_s;
    return monotonic_s() - crossover->own->new_alive_s < ALIVE_S + ALIVE_BLOCKS * block_s;
}

/* The preview runs the new commands first, so that the voices which they start are moved too. */
static void follow_old_daemon(struct crossover *crossover, struct scene *scene)
{
    bool is_standing_by = crossover_is_standing_by(crossover);
    double begin_s = crossover->begin_s;
    crossover->is_beginning = is_standing_by && begin_s < scene_block_end_s(scene) - half_frame_s(scene);
    crossover->inherited->new_time_s = scene->time_s;
    if (begin_s < (double)INFINITY)
        crossover->inherited->new_alive_s = monotonic_s();
    scene_preview(scene);
    places_fetch(crossover->places, crossover->inherited);
    places_follow(crossover->places, scene,
                  crossover->is_beginning ? PLACES_ALL_AND_REWIND
                  : is_standing_by        ? PLACES_ALL
                                          : PLACES_UNSTARTED);
    if (crossover->is_beginning)
        places_follow_ducks(crossover->places, scene);
}

void crossover_prepare(struct crossover *crossover, struct scene *scene)
{
    if (crossover->new_role != NEW_HEARD)
        follow_old_daemon(crossover, scene);
    /* On the manual clock a daemon begins between two blocks, and the next one must still do all its work. */
    if (crossover->is_beginning && crossover->config->manual_clock)
        scene_preview(scene);
    else
        scene_prepare(scene);
    bool is_silent = must_be_silent(crossover, scene);
    crossover->is_cutting = is_silent && crossover->own->is_exact && is_at(scene, crossover->end_s);
    scene_silence(scene, is_silent || (crossover_is_standing_by(crossover) && !crossover->is_beginning));
}

enum release_mode crossover_release_mode(const struct crossover *crossover, const struct voice *voice,
                                         enum release_mode mode)
{
    if (!crossover->is_cutting || mixer_source_seam(voice->source).kind != SEAM_CUT)
        return mode;
    /* A client that has not followed has nothing to go on from the cut. */
    for (int i = 0; i < crossover->follower_count; i++)
        if (crossover->followers[i] == voice->world->id)
            return RELEASE_FINISHED;
    return mode;
}

void crossover_finish_assigning(struct crossover *crossover, struct scene *scene, struct mixer *mixer)
{
    crossover->is_cutting = false;
    if (!crossover->is_beginning)
        return;
    const struct mixer_config *config = crossover->config;
    bool is_on_time = config->manual_clock || is_at(scene, crossover->begin_s);
    const struct overlap *old = crossover->inherited;
    struct seam_fade fade = {.delay_frames =
                                 (int)lround(MAX(crossover->begin_s - scene->time_s, 0) * config->rate),
                             .frames = (int)((int64_t)old->fade_frames * config->rate / old->rate),
                             .steps = old->fade_frames / old->block_frames};
    if (mixer)
        places_join(crossover->places, scene, mixer, fade, old->is_exact && is_on_time);
    /* The rules have just moved by a block, which the manual clock has yet to render. */
    if (config->manual_clock)
        places_follow_ducks(crossover->places, scene);
    crossover->crossed_s = scene->time_s + (double)(fade.delay_frames + fade.frames) / config->rate;
    crossover->is_beginning = false;
    crossover->new_role = config->manual_clock ? NEW_HEARD : NEW_CROSSING;
}

void crossover_finish_block(struct crossover *crossover, const struct scene *scene, const struct mixer *mixer,
                            int ahead_frames, double offset_s)
{
    enum old_role role = crossover->old_role;
    /* A hung sound server keeps the mixer from opening. Then nobody hears the old daemon either. */
    const struct overlap *old = crossover->inherited;
    crossover->is_running = mixer || (old && old->has_device && !old->device_played_lately);
    if (crossover->new_role == NEW_CROSSING && scene->time_s >= crossover->crossed_s)
        crossover->new_role = NEW_HEARD;
    if (role == OLD_LEADING) {
        struct overlap *own = crossover->own;
        own->now = scene->now;
        own->ahead_frames = ahead_frames;
        own->offset_s = offset_s;
        /* The last table stands, since it shows what was heard. */
        if (!scene->is_silenced || crossover_is_standing_by(crossover))
            places_publish(own, scene);
    } else if (role == OLD_RETIRED && scene->is_silenced) {
        crossover->tail_end_s = MIN(crossover->tail_end_s, scene->time_s + LONGEST_TAIL_S);
        crossover->tail_is_over = !mixer || mixer_is_silent(mixer) || scene->time_s >= crossover->tail_end_s;
        if (crossover->tail_is_over && !crossover->config->manual_clock)
            crossover_note_rung_out(crossover);
    }
}

bool crossover_tail_is_over(const struct crossover *crossover)
{
    return crossover->tail_is_over;
}

void crossover_note_rung_out(struct crossover *crossover)
{
    crossover->has_rung_out = true;
}

enum crossover_chore crossover_chore(const struct crossover *crossover)
{
    if (crossover_is_standing_by(crossover))
        return crossover->begin_s < (double)INFINITY ? CHORE_BEGIN : CHORE_NONE;
    if (crossover->old_role == OLD_RETIRED)
        return crossover->has_rung_out ? CHORE_NONE : CHORE_RING_OUT;
    return crossover->old_role == OLD_LEADING ? CHORE_PUBLISH : CHORE_NONE;
}
