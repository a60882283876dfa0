/* The calls that change a voice once it has started, and that ask where it is. */
#include "client-lib/src/model/voices.h"
#include "client-lib/src/model/clips.h"
#include "client-lib/src/model/crossfades.h"
#include "client-lib/src/model/playhead.h"
#include "protocol/base/rounding.h"

#include <sys/param.h>

#define FADING_FIELDS (BIT(VOICE_FADES) - 1)

void voice_change(foley *audio, struct voice *voice, const struct voice_args *args, uint64_t mask,
                  double fade_s)
{
    /* The same target with no fade cuts a fade short; with one, it leaves the fade to run. */
    uint64_t changed =
        table_differences(&voice_table, &voice->args, args, mask) | (fade_s == 0 ? mask & voice->fading : 0);
    if (!changed)
        return;
    double now_s = changed & (FADING_FIELDS | BIT(VOICE_paused) | BIT(VOICE_hold)) ? clock_now(audio) : 0;
    if (changed & BIT(VOICE_pitch))
        position_settle(audio, voice, now_s);
    for (uint64_t fades = changed & FADING_FIELDS; fades;) {
        int number = mask_take(&fades);
        fade_retarget(&voice->fades[number], *(const float *)field_of(&voice_table.fields[number], args),
                      now_s, fade_s);
        voice->fading = (uint8_t)(fade_s > 0 ? voice->fading | BIT(number) : voice->fading & ~BIT(number));
    }
    if (changed & BIT(VOICE_curve)) {
        struct curve *old = voice->curve;
        if ((voice->curve = curve_find(audio, (foley_curve){args->curve})))
            voice->curve->holders++;
        curve_release(audio, old);
    }
    table_copy(&voice_table, &voice->args, args, changed);
    if (changed & (BIT(VOICE_paused) | BIT(VOICE_hold)))
        position_repause(audio, voice, now_s);
    voice_dirty(audio, voice, changed);
}

static foley_result change(foley *audio, foley_voice handle, const struct voice_args *args, double fade_s)
{
    if (!table_check(&voice_table, args, args->present, api_fault()) || !api_check_fade(fade_s) ||
        !api_enter(audio))
        return foley_last_result();
    struct voice *voice = voice_find(audio, handle.id);
    if (voice)
        voice_change(audio, voice, args, args->present, fade_s);
    return api_changed(audio, true);
}

#define ONE(name, value)                              \
    &(struct voice_args)                              \
    {                                                 \
        .present = BIT(VOICE_##name), .name = (value) \
    }

foley_result foley_set_gain(foley *audio, foley_voice voice, float gain, double fade)
{
    return change(audio, voice, ONE(gain, gain), fade);
}

foley_result foley_set_pitch(foley *audio, foley_voice voice, float pitch, double fade)
{
    return change(audio, voice, ONE(pitch, pitch), fade);
}

foley_result foley_set_pan(foley *audio, foley_voice voice, float pan, double fade)
{
    return change(audio, voice, ONE(pan, pan), fade);
}

foley_result foley_set_direction(foley *audio, foley_voice voice, foley_vec3 direction)
{
    return change(audio, voice, ONE(direction, vec3_of(direction)), 0);
}

foley_result foley_set_paused(foley *audio, foley_voice voice, int paused)
{
    return change(audio, voice, ONE(paused, paused != 0), 0);
}

foley_result foley_set_occlusion(foley *audio, foley_voice voice, float occlusion, float obstruction,
                                 double fade)
{
    struct voice_args args = {0};
    PUT(&args, VOICE, occlusion, occlusion);
    PUT(&args, VOICE, obstruction, obstruction);
    return change(audio, voice, &args, fade);
}

foley_result foley_set_position(foley *audio, foley_voice voice, foley_vec3 position, foley_vec3 velocity)
{
    struct voice_args args = {0};
    PUT(&args, VOICE, position, ((struct place){vec3_of(position), true}));
    PUT(&args, VOICE, velocity, vec3_of(velocity));
    return change(audio, voice, &args, 0);
}

foley_result foley_set_sound(foley *audio, foley_voice handle, const foley_sound *theirs, double fade)
{
    foley_sound sound = FOLEY_SOUND_INIT;
    if (!api_read(&sound, sizeof sound, theirs, "sound") || !api_check_fade(fade) || !api_enter(audio))
        return foley_last_result();
    struct voice_args args;
    struct voice *voice = voice_find(audio, handle.id);
    bool well = voice_read_sound(audio, &sound, &args);
    if (well && voice)
        voice_change(audio, voice, &args, SOUND_LIVE_FIELDS, fade);
    return api_changed(audio, well);
}

static bool can_seek(const struct voice *voice)
{
    return !voice || !voice->feed || FAIL(INVALID, "voice: a fed stream can neither seek nor loop");
}

foley_result foley_set_looping(foley *audio, foley_voice handle, int looping)
{
    if (!api_enter(audio))
        return foley_last_result();
    struct voice *voice = voice_find(audio, handle.id);
    if (voice && !voice->feed) {
        struct timeline timeline;
        int32_t repeat = !looping;
        if (position_timeline(voice, &timeline)) {
            double place = position_offset(audio, voice, clock_now(audio)) * voice->asset->facts.rate;
            repeat = timeline_repeat_after(&timeline, round_up(place - 1e-6), looping);
        }
        voice->args.repeat = MIN(repeat, (int32_t)voice_table.fields[VOICE_repeat].max);
        voice->args.loop = looping;
        voice_dirty(audio, voice, BIT(VOICE_loop));
    }
    return api_changed(audio, can_seek(voice));
}

foley_result foley_seek(foley *audio, foley_voice handle, double offset)
{
    if (!table_check(&voice_table, ONE(offset, offset), BIT(VOICE_offset), api_fault()) || !api_enter(audio))
        return foley_last_result();
    struct voice *voice = voice_find(audio, handle.id);
    if (voice && !voice->feed) {
        position_settle(audio, voice, clock_now(audio));
        voice->offset_s = voice->args.offset = offset;
        voice_dirty(audio, voice, BIT(VOICE_offset));
    }
    return api_changed(audio, can_seek(voice));
}

foley_result foley_stop(foley *audio, foley_voice handle, double fade)
{
    if (!api_check_fade(fade) || !api_enter(audio))
        return foley_last_result();
    struct voice *voice = voice_find(audio, handle.id);
    if (voice)
        voice_stop(audio, voice, fade);
    return api_changed(audio, true);
}

foley_result foley_crossfade(foley *audio, foley_voice from, foley_voice to, double fade)
{
    if (!api_check_fade(fade) || !api_enter(audio))
        return foley_last_result();
    crossfade_make(audio, voice_find(audio, from.id), voice_find(audio, to.id), fade);
    return api_changed(audio, true);
}

static foley_result stop_many(foley *audio, const int *channel, bool all, double fade_s)
{
    struct stop_args args = {.channel = channel ? *channel : 0, .fade = fade_s};
    if (!table_check(&stop_table, &args, BIT(STOP_channel) | BIT(STOP_fade), api_fault()) ||
        !api_enter(audio))
        return foley_last_result();
    uint64_t channels = channel ? channel_family(&audio->mix.tree, *channel) : UINT64_MAX;
    LIST_EACH (link, &audio->voices) {
        struct voice *voice = CONTAINER(link, struct voice, link);
        if ((channels & BIT(voice->args.channel)) && (all || voice->kind == KIND_ONE_SHOT))
            voice_stop(audio, voice, fade_s);
    }
    return api_changed(audio, true);
}

foley_result foley_stop_one_shots(foley *audio, int channel, double fade)
{
    return stop_many(audio, &channel, false, fade);
}

foley_result foley_stop_channel(foley *audio, int channel, double fade)
{
    return stop_many(audio, &channel, true, fade);
}

foley_result foley_stop_all(foley *audio, double fade)
{
    return stop_many(audio, NULL, true, fade);
}

static foley_voice_info describe(foley *audio, const struct voice *voice)
{
    double now_s = clock_now(audio);
    foley_voice_info info = {.offset = position_offset(audio, voice, now_s)};
    bool unheard = voice->dirty & DIRTY_START;
    if (voice->paused)
        info.state = FOLEY_VOICE_PAUSED;
    else if (voice->stands || voice->at_s > now_s + 0.02)
        info.state = FOLEY_VOICE_WAITING;
    else
        info.state = unheard || voice->state == STATE_VIRTUAL ? FOLEY_VOICE_VIRTUAL : FOLEY_VOICE_REAL;
    info.position = info.offset;
    struct timeline timeline;
    if (position_timeline(voice, &timeline)) {
        double rate = voice->asset->facts.rate;
        int64_t run;
        info.offset = MIN(info.offset, (double)timeline_length(&timeline) / rate);
        info.position = (double)timeline_frame(&timeline, round_nearest(info.offset * rate), &run) / rate;
        info.duration = (double)timeline.frames / rate;
    }
    return info;
}

foley_voice_state foley_get_voice(foley *audio, foley_voice handle, foley_voice_info *theirs)
{
    foley_voice_info info = {0};
    if (api_enter(audio)) {
        const struct voice *voice = voice_find(audio, handle.id);
        if (voice)
            info = describe(audio, voice);
        api_leave(audio);
    }
    if (theirs)
        api_write(theirs, &info, sizeof info, "info");
    return (foley_voice_state)info.state;
}
