#include "daemon/scene/voice_clock.h"

#include "daemon/scene/space.h"

void voice_schedule(const struct scene *scene, struct voice *voice, double start_frame)
{
    voice->start_frame = start_frame;
    voice->start_known_at = scene->now;
}

double voice_running_step(const struct scene *scene, const struct voice *voice)
{
    const struct world *world = voice->world;
    double middle_s = (scene->time_s + scene_block_end_s(scene)) / 2;
    double pitch = (double)(fade_value(&voice->fades[voice_fade_index(VOICE_pitch)], middle_s) *
                            voice->args.pitch_scale) *
                   (double)world->channels[voice->args.channel].pitch;
    if (voice->args.position.set)
        pitch *= (double)space_doppler(world, voice);
    double step = pitch * voice->media.format->rate / scene->config.rate;
    return MIN(MAX(step, 1.0 / 4096), MAX_STEP);
}

double voice_source_lead(const struct scene *scene, const struct voice *voice)
{
    return voice->source ? scene->hooks.source_lead(voice->source) : 0;
}

double voice_offset_s(const struct scene *scene, const struct voice *voice)
{
    if (!voice_is_placed(voice))
        return voice->args.offset;
    return MAX(voice_place(voice, scene->now), voice->first_place) / voice->media.format->rate;
}

static int32_t repeat_after(const struct scene *scene, const struct voice *voice, int32_t repeat, bool loop)
{
    struct timeline timeline = voice->timeline;
    timeline.repeat = repeat;
    int64_t place = (int64_t)ceil(voice_offset_s(scene, voice) * voice->media.format->rate - 1e-6);
    return timeline_repeat_after(&timeline, place, loop);
}

void voice_change_looping(const struct scene *scene, struct voice *voice, bool loop)
{
    int32_t repeat = voice->repeat_changed ? voice->next_repeat : voice->timeline.repeat;
    voice->next_repeat = repeat_after(scene, voice, repeat, loop);
    voice->repeat_changed = true;
    if (!voice->source)
        voice_publish_looping(scene, voice);
}

void voice_publish_looping(const struct scene *scene, struct voice *voice)
{
    if (!voice->repeat_changed)
        return;
    voice->repeat_changed = false;
    /* The voice may have begun another round, or its ending, since the change was asked for. */
    voice->timeline.repeat = voice_is_placed(voice)
                                 ? repeat_after(scene, voice, voice->timeline.repeat, !voice->next_repeat)
                                 : voice->next_repeat;
}

double voice_start_s(const struct scene *scene, const struct voice *voice)
{
    return HAS(&voice->args, VOICE_at) ? scene->config.start_s + voice->start_frame / scene->config.rate
                                       : scene->time_s;
}

double voice_end_s(const struct scene *scene, const struct voice *voice)
{
    if (voice->hold != HOLD_NONE)
        return (double)INFINITY;
    double left = voice_length(voice) - voice_place(voice, scene->now) - voice_source_lead(scene, voice);
    return scene->time_s + left / voice_running_step(scene, voice) / scene->config.rate;
}

struct beat_grid voice_beat_grid(const struct voice *voice)
{
    return beat_grid_make(voice->args.tempo, voice->args.first_beat, voice->media.format->rate,
                          voice->kind == KIND_FED_STREAM ? NULL : &voice->timeline);
}

void voice_count_beats_afresh(const struct scene *scene, struct voice *voice)
{
    /* A voice whose message came a little after its `at` still has its first beat. */
    double late_s = voice_is_placed(voice) ? 0 : LATE_S;
    voice->schedule->cursor_s = NAN;
    voice->schedule->counts_from = scene->now - (int64_t)(late_s * scene->config.rate);
}

enum voice_state voice_state(const struct voice *voice)
{
    if (voice->source)
        return STATE_REAL;
    if (voice->hold == HOLD_PAUSED)
        return STATE_PAUSED;
    return voice->hold != HOLD_NONE || voice_waits_for_source(voice) ? STATE_WAITING : STATE_VIRTUAL;
}
