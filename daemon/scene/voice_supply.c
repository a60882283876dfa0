#include "daemon/scene/voice_supply.h"

#include "daemon/media/clip_chain.h"
#include "daemon/media/ring.h"
#include "daemon/scene/budget.h"
#include "daemon/scene/voice_clock.h"
#include "daemon/scene/voice_stop.h"

/* A fed stream's progress is reported about this often, so that its client can feed more. A short queue is
 * reported at each QUEUE_SHARE of its length. A virtual stream is looked at less often, since a client may
 * have thousands. */
#define PLAYED_EVERY_S 0.008
#define VIRTUAL_PLAYED_EVERY_S 0.014
#define QUEUE_SHARE 0.2
/* A fed stream that is not live keeps this much sound in reserve, or half a QUEUE_SHARE if its queue is
 * short, to fade out with if it runs dry. */
#define STARVING_FADE_S 0.01
/* If it has too few frames to start, and no more come for this long, it plays those that it has. */
#define PATIENCE_S 0.04

static double reserve_frames(const struct voice *voice)
{
    double rate = voice->media.format->rate, capacity = (double)voice->media.capacity;
    if (voice->media.is_live)
        return 0;
    return capacity < SHORT_QUEUE_S * rate - 1 ? capacity * QUEUE_SHARE / 2 : STARVING_FADE_S * rate;
}

/* Returns how many frames a stream has beyond those for this block, and for a fade after it. */
static double spare_frames(const struct scene *scene, const struct voice *voice)
{
    if ((double)voice->supplied >= voice_length(voice))
        return (double)INFINITY;
    int blocks = voice->hold == HOLD_STARVED && !voice->media.is_live ? 2 : 1;
    double step = voice_running_step(scene, voice),
           need = blocks * scene->config.block_frames * step + LOOKAHEAD_FRAMES;
    if (voice->kind == KIND_FED_STREAM)
        need += reserve_frames(voice);
    else
        need += (scene->config.fade_frames + scene->config.block_frames) * step;
    return (double)voice->supplied - MAX(voice->place, voice->first_place) -
           MIN(need, (double)voice->media.capacity * 0.7);
}

static void report_played(struct scene *scene, struct voice *voice, bool at_once)
{
    int64_t played = (int64_t)voice->place;
    double usual = PLAYED_EVERY_S * voice->media.format->rate * MIN(voice_running_step(scene, voice), 1);
    double least = at_once ? 1 : MIN(usual, QUEUE_SHARE * (double)voice->media.capacity);
    if ((double)(played - voice->fed.played) >= least) {
        voice->fed.played = played;
        if (voice->media.ring->chain)
            clip_chain_pass(voice->media.ring->chain, played);
        scene_post_event(scene, voice, VOICE_EVENT_PLAYED);
    }
}

void voice_take_fed_frames(const struct scene *scene, struct voice *voice)
{
    struct fed_state *fed = &voice->fed;
    const struct ring *ring = voice->media.ring;
    if (voice->kind != KIND_FED_STREAM || fed->is_running_out || voice->supply == SUPPLY_ENDED)
        return;
    if (ring->shared)
        fed->offered = ring_written(ring, fed->offered, fed->played + ring->capacity);
    if (fed->offered > voice->supplied)
        fed->grew_at = scene->now;
    voice->supplied = fed->offered;
    voice->supply = fed->is_complete ? SUPPLY_ENDED : SUPPLY_OPEN;
}

/* The frames that come next are a sound of their own, so they need no fade-in. */
static void start_afresh(struct voice *voice)
{
    voice->first_place = MAX(voice->place, voice->first_place);
    voice->from_start = true;
}

static void finish_running_out(struct scene *scene, struct voice *voice)
{
    voice_release_source(scene, voice, RELEASE_FADE);
    voice->fed.is_running_out = false;
    voice->step = 0;
    if (voice->media.is_live)
        start_afresh(voice);
    voice_take_fed_frames(scene, voice);
}

static int64_t patience_ends_at(const struct scene *scene, const struct voice *voice)
{
    return voice->fed.grew_at + (int64_t)(PATIENCE_S * scene->config.rate);
}

/* Decides what a fed stream does when it is short of frames. It fades out if it is playing and has a reserve.
 * Otherwise it runs out, which means that it plays the frames that it has to the last, or it waits. */
static enum hold run_short(struct scene *scene, struct voice *voice)
{
    if ((double)voice->supplied <= voice->place || !voice->supplied)
        return HOLD_STARVED;
    if (!voice->media.is_live) {
        if (voice->step > 0 && !voice->from_start) {
            voice_release_source(scene, voice, RELEASE_STARVED);
            voice->place = (double)voice->supplied;
            return HOLD_STARVED;
        }
        if (scene->now < patience_ends_at(scene, voice))
            return HOLD_STARVED;
        start_afresh(voice);
    }
    voice->fed.is_running_out = true;
    return HOLD_NONE;
}

static int64_t next_check_at(const struct scene *scene, const struct voice *voice, enum hold hold)
{
    if (hold != HOLD_NONE || voice_waits_for_source(voice)) {
        bool has_frames = hold == HOLD_STARVED && (double)voice->supplied > MAX(voice->place, 0);
        return has_frames ? patience_ends_at(scene, voice) : NEVER;
    }
    double frames = MIN(spare_frames(scene, voice), QUEUE_SHARE * (double)voice->media.capacity);
    return scene->now + (int64_t)MIN(frames / voice_running_step(scene, voice),
                                     VIRTUAL_PLAYED_EVERY_S * scene->config.rate);
}

static enum hold check_fed_supply(struct scene *scene, struct voice *voice, enum hold hold)
{
    if (voice->fed.is_running_out && voice->place >= (double)voice->supplied)
        finish_running_out(scene, voice);
    if (hold == HOLD_NONE && !voice->fed.is_running_out && spare_frames(scene, voice) < 0)
        hold = run_short(scene, voice);
    report_played(scene, voice, hold != HOLD_NONE || voice->place >= voice_length(voice));
    voice->fed.check_at = next_check_at(scene, voice, hold);
    return hold;
}

enum hold voice_check_supply(struct scene *scene, struct voice *voice, enum hold hold)
{
    if (voice->kind == KIND_FED_STREAM)
        return check_fed_supply(scene, voice, hold);
    if (voice_awaits_decoder(voice))
        scene->hooks.request_frames(scene->hooks.owner, voice,
                                    (int64_t)MAX(voice->place, voice->first_place));
    return hold == HOLD_NONE && spare_frames(scene, voice) < 0 ? HOLD_STARVED : hold;
}

void voice_keep_streaming(struct scene *scene, struct voice *voice)
{
    budget_charge(scene, WORK_UPDATE);
    voice_take_fed_frames(scene, voice);
    voice_catch_up(scene, voice);
    if (voice_check_supply(scene, voice, HOLD_NONE) != HOLD_NONE) {
        voice_release_source(scene, voice, RELEASE_FADE);
        world_queue_update(voice);
    }
}
