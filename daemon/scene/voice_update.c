#include "daemon/scene/voice_update.h"

#include "daemon/scene/budget.h"
#include "daemon/scene/instance_limits.h"
#include "daemon/scene/space.h"
#include "daemon/scene/voice_clock.h"
#include "daemon/scene/voice_refresh.h"
#include "daemon/scene/voice_stop.h"
#include "daemon/scene/voice_supply.h"

/* A pause postpones a future start by as long as the pause lasts, so that a sequence keeps its spacing. */
static void postpone_start(const struct scene *scene, struct voice *voice)
{
    if (voice->hold == HOLD_PAUSED && !voice_is_placed(voice) &&
        voice->start_frame > (double)voice->start_known_at)
        voice->start_frame += (double)(scene->now - voice->start_known_at);
    voice->start_known_at = scene->now;
}

/* Turns `offset` and `at` into a place. If that cannot be done yet, it returns what the voice waits for. */
static enum hold find_place(struct scene *scene, struct voice *voice, bool paused)
{
    if (!voice->media.format)
        return HOLD_LOADING;
    if (voice->kind != KIND_FED_STREAM)
        voice->first_place = round(voice->args.offset * voice->media.format->rate);
    voice->place = voice->first_place;
    voice->step = 0;
    if (!list_is_empty(&voice->follower_link))
        return HOLD_FOLLOWING;
    if (schedule_has_cue(voice->schedule, CUE_START))
        return HOLD_CUED;
    double wait = voice->start_frame - (double)scene->now;
    bool stood_still = paused || voice->hold == HOLD_PAUSED || voice->kind == KIND_FED_STREAM;
    if (wait <= 0 && stood_still)
        voice->args.present &= ~BIT(VOICE_at);
    if (HAS(&voice->args, VOICE_at)) {
        /* A start on a beat is placed in its own block, so that a fading pitch cannot move it. */
        int ahead_blocks = HAS(&voice->args, VOICE_sync) ? 1 : START_AHEAD_BLOCKS;
        if (paused || wait >= ahead_blocks * scene->config.block_frames)
            return HOLD_SCHEDULED;
        voice->place -= wait * voice_running_step(scene, voice);
        voice_start_fade_in(scene, voice, scene->time_s + wait / scene->config.rate);
    }
    voice_change_playhead(voice, ON_PLACE_FOUND);
    voice->from_start &= voice->place < voice->first_place + 1;
    return HOLD_NONE;
}

/* A voice that is fading out is over once it has lost its source, because it would never be heard again. But
 * a new voice may still be waiting for its first source or for its data, and it then plays what is left of
 * the fade. */
static bool has_stopped(const struct scene *scene, const struct voice *voice)
{
    const struct fade *fade = &voice->fade_out;
    if (voice->phase != VOICE_STOPPING || scene->time_s < fade->start_s)
        return false;
    bool starts_soon = voice->hold == HOLD_NONE || voice->hold == HOLD_LOADING || voice->hold == HOLD_STARVED;
    bool awaits_its_turn = !voice_has_started(voice) && (voice->args.restored || starts_soon);
    return fade_is_over(fade, scene->time_s + 1e-9) ||
           (!voice->source && !awaits_its_turn && !voice->world->is_silenced);
}

void voice_update(struct scene *scene, struct voice *voice)
{
    struct world *world = voice->world;
    budget_charge(scene, WORK_UPDATE);
    if (voice->phase == VOICE_ENDED) {
        voice_finish_end(scene, voice);
        return;
    }
    list_remove(&voice->work_link);
    if (!voice_is_placed(voice))
        voice_release_source(scene, voice, RELEASE_FADE);
    voice_take_fed_frames(scene, voice);
    voice_catch_up(scene, voice);
    postpone_start(scene, voice);
    bool paused = voice_is_paused(&world->tree, world->channels[voice->args.channel].ancestry, world->paused,
                                  pause_traits_of(voice->kind, &voice->args));
    enum hold hold = voice_is_placed(voice) ? HOLD_NONE : find_place(scene, voice, paused);
    hold = paused ? HOLD_PAUSED : hold;
    if (voice->phase == VOICE_UNADMITTED && hold == HOLD_NONE) {
        instance_limits_queue(scene, voice);
        return;
    }
    if ((kind_is_stream(voice->kind) && voice->media.format) || voice->media.progress)
        hold = voice_check_supply(scene, voice, hold);
    bool hold_changed = hold != voice->hold;
    voice->hold = hold;
    if (voice_is_placed(voice) && voice->place >= voice_length(voice)) {
        /* Its followers have been scheduled already, unless it was over before it began. */
        if (!voice->source && !list_is_empty(&voice->followers)) {
            voice_schedule_followers(scene, voice, true,
                                     (double)scene->now - (voice->place - voice_length(voice)) /
                                                              voice_running_step(scene, voice));
            if (!list_is_empty(&voice->followers))
                return;
        }
        voice_end(scene, voice, voice->phase == VOICE_STOPPING ? END_STOPPED : END_FINISHED, NULL);
        return;
    }
    if (has_stopped(scene, voice)) {
        voice_end(scene, voice, END_STOPPED, NULL);
        return;
    }
    if (hold == HOLD_STARVED && voice->supply == SUPPLY_BROKEN) {
        voice_end(scene, voice, END_FAILED, NULL);
        return;
    }
    if (hold != HOLD_NONE)
        voice_release_source(scene, voice, RELEASE_FADE);
    float gain = hold == HOLD_NONE ? space_rank_gain(voice, scene->time_s) : 0;
    if (hold_changed || gain != world->columns.gain[voice->row])
        world_mark_levels_changed(world);
    columns_write(&world->columns, voice, gain);
    if (voice->source) {
        voice_refresh(scene, voice);
    } else if (!voice_has_started(voice) && hold == HOLD_NONE) {
        /* A voice with a set time keeps to it, even if the ranking comes in a later block. */
        if (HAS(&voice->args, VOICE_at))
            voice->step = voice_running_step(scene, voice);
        list_join(&world->unranked, &voice->ranking_link);
        world_mark_levels_changed(world);
    } else {
        list_remove(&voice->ranking_link);
        voice_refresh(scene, voice);
    }
}
