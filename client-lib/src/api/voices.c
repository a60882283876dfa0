/* The public functions that change or stop a voice, and that ask where it is. For a voice that has ended,
 * they do nothing and succeed. */
#include "client-lib/src/model/voices.h"
#include "client-lib/src/api/call.h"
#include "client-lib/src/model/cues.h"
#include "client-lib/src/model/outage.h"
#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/sound.h"
#include "client-lib/src/model/voice_changes.h"

/* Checks the fade and takes the lock. */
static struct voices *enter_with_fade(foley *audio, double fade_s)
{
    struct model *model = check_fade_length(fade_s) ? call_enter(audio) : NULL;
    return model ? &model->voices : NULL;
}

static bool check_args(const struct voice_args *args)
{
    return table_check(&voice_table, args, args->present, last_fault());
}

static foley_result change(foley *audio, foley_voice handle, const struct voice_args *args, double fade_s)
{
    struct voices *voices = check_args(args) ? enter_with_fade(audio, fade_s) : NULL;
    if (!voices)
        return foley_last_result();
    struct voice *voice = voices_find(voices, handle.id);
    if (voice)
        voice_change(voices, voice, args, args->present, fade_s);
    return call_leave_changed(audio, true);
}

#define ONE_PROPERTY(name, value) (&(struct voice_args){.present = BIT(VOICE_##name), .name = (value)})

foley_result foley_set_gain(foley *audio, foley_voice voice, float gain, double fade)
{
    return change(audio, voice, ONE_PROPERTY(gain, gain), fade);
}

foley_result foley_set_pitch(foley *audio, foley_voice voice, float pitch, double fade)
{
    return change(audio, voice, ONE_PROPERTY(pitch, pitch), fade);
}

foley_result foley_set_pan(foley *audio, foley_voice voice, float pan, double fade)
{
    return change(audio, voice, ONE_PROPERTY(pan, pan), fade);
}

foley_result foley_set_spread(foley *audio, foley_voice voice, float spread, double fade)
{
    return change(audio, voice, ONE_PROPERTY(spread, spread), fade);
}

foley_result foley_set_direction(foley *audio, foley_voice voice, foley_vec3 direction)
{
    return change(audio, voice, ONE_PROPERTY(direction, vec3_of(direction)), 0);
}

foley_result foley_set_paused(foley *audio, foley_voice voice, int paused)
{
    return change(audio, voice, ONE_PROPERTY(paused, paused != 0), 0);
}

foley_result foley_set_occlusion(foley *audio, foley_voice voice, float occlusion, float obstruction,
                                 double fade)
{
    struct voice_args args = {0};
    PUT(&args, VOICE, occlusion, occlusion);
    PUT(&args, VOICE, obstruction, obstruction);
    return change(audio, voice, &args, fade);
}

/* For a voice that is 2D or has ended, and for vectors that may be out of range. */
static bool move_with_checks(struct voices *voices, const foley_motion *motion)
{
    struct voice_args args = {0};
    PUT(&args, VOICE, position, ((struct place){vec3_of(motion->position), true}));
    PUT(&args, VOICE, velocity, vec3_of(motion->velocity));
    if (!check_args(&args))
        return false;
    struct voice *voice = voices_find(voices, motion->voice.id);
    if (voice)
        voice_change(voices, voice, &args, args.present, 0);
    return true;
}

foley_result foley_move_voices(foley *audio, const foley_motion *motions, size_t count)
{
    struct model *model =
        motions || !count || FAIL(INVALID, "motions: it is NULL") ? call_enter(audio) : NULL;
    if (!model)
        return foley_last_result();
    struct mover mover = {.rows = model->voices.motions.rows, .objects = &model->context.objects};
    bool succeeded = true;
    for (size_t i = 0; i < count; i++) {
        const foley_motion *motion = &motions[i];
        struct motion_bits bits = motion_bits_at(motion, offsetof(foley_motion, position));
        if (motions_contain(&model->voices.motions, motion->voice.id) && motion_is_in_range(bits))
            mover_move(&mover, object_slot(motion->voice.id), bits);
        else
            succeeded &= move_with_checks(&model->voices, motion);
    }
    mover_announce(&mover);
    return call_leave_changed(audio, succeeded);
}

foley_result foley_set_position(foley *audio, foley_voice voice, foley_vec3 position, foley_vec3 velocity)
{
    return foley_move_voices(audio, &(foley_motion){voice, position, velocity}, 1);
}

foley_result foley_set_filter(foley *audio, foley_voice voice, float gain, float gain_hf, float gain_lf)
{
    struct voice_args args = {0};
    PUT(&args, VOICE, direct_gain, gain);
    PUT(&args, VOICE, direct_gain_hf, gain_hf);
    PUT(&args, VOICE, direct_gain_lf, gain_lf);
    return change(audio, voice, &args, 0);
}

static bool check_sends(const foley_send *sends, size_t count)
{
    if (count && !sends)
        return FAIL(INVALID, "sends: it is NULL");
    return count <= LIMIT_SENDS || FAIL(INVALID, "count: a voice has at most %d sends", LIMIT_SENDS);
}

foley_result foley_set_sends(foley *audio, foley_voice voice, const foley_send *sends, size_t count)
{
    if (!check_sends(sends, count))
        return foley_last_result();
    struct voice_args args = {.present = BIT(VOICE_sends)};
    sound_read_sends(sends, count, &args);
    return change(audio, voice, &args, 0);
}

foley_result foley_set_sound(foley *audio, foley_voice handle, const foley_sound *theirs, double fade)
{
    foley_sound sound = FOLEY_SOUND_INIT;
    struct voices *voices =
        sized_read(&sound, sizeof sound, theirs, "sound") ? enter_with_fade(audio, fade) : NULL;
    if (!voices)
        return foley_last_result();
    struct voice_args args;
    struct voice *voice = voices_find(voices, handle.id);
    bool succeeded = sound_read(voices, &sound, &args) &&
                     (!voice || cues_change_voice(voices, voice, &args, SOUND_LIVE_FIELDS, fade));
    return call_leave_changed(audio, succeeded);
}

static bool check_can_seek(const struct voice *voice)
{
    return !voice || !voice->feed || FAIL(INVALID, "voice: a fed stream can neither seek nor loop");
}

foley_result foley_set_looping(foley *audio, foley_voice handle, int looping)
{
    struct model *model = call_enter(audio);
    if (!model)
        return foley_last_result();
    struct voice *voice = voices_find(&model->voices, handle.id);
    if (voice && !voice->feed)
        voice_set_looping(&model->voices, voice, looping);
    return call_leave_changed(audio, check_can_seek(voice));
}

foley_result foley_seek(foley *audio, foley_voice handle, double offset)
{
    struct model *model = check_args(ONE_PROPERTY(offset, offset)) ? call_enter(audio) : NULL;
    if (!model)
        return foley_last_result();
    struct voice *voice = voices_find(&model->voices, handle.id);
    if (voice && !voice->feed)
        voice_seek(&model->voices, voice, offset);
    return call_leave_changed(audio, check_can_seek(voice));
}

foley_result foley_stop(foley *audio, foley_voice handle, double fade)
{
    struct voices *voices = enter_with_fade(audio, fade);
    if (!voices)
        return foley_last_result();
    struct voice *voice = voices_find(voices, handle.id);
    if (voice)
        voice_stop(voices, voice, fade);
    return call_leave_changed(audio, true);
}

foley_result foley_crossfade(foley *audio, foley_voice from, foley_voice to, double fade)
{
    struct voices *voices = enter_with_fade(audio, fade);
    if (!voices)
        return foley_last_result();
    struct voice *old = voices_find(voices, from.id);
    if (!cues_avert_crossfade(voices, old, to.id))
        cues_crossfade(voices, old, voices_find(voices, to.id), fade);
    return call_leave_changed(audio, true);
}

static foley_result stop_channel(foley *audio, int channel, bool only_one_shots, double fade_s)
{
    struct stop_args args = {.channel = channel};
    struct voices *voices = table_check(&stop_table, &args, BIT(STOP_channel), last_fault())
                                ? enter_with_fade(audio, fade_s)
                                : NULL;
    if (!voices)
        return foley_last_result();
    voices_stop(voices, channel_family(&voices->mix->tree, channel), only_one_shots, fade_s);
    return call_leave_changed(audio, true);
}

foley_result foley_stop_one_shots(foley *audio, int channel, double fade)
{
    return stop_channel(audio, channel, true, fade);
}

foley_result foley_stop_channel(foley *audio, int channel, double fade)
{
    return stop_channel(audio, channel, false, fade);
}

foley_result foley_stop_all(foley *audio, double fade)
{
    struct voices *voices = enter_with_fade(audio, fade);
    if (!voices)
        return foley_last_result();
    voices_stop(voices, UINT64_MAX, false, fade);
    return call_leave_changed(audio, true);
}

foley_voice_state foley_get_voice(foley *audio, foley_voice handle, foley_voice_info *theirs)
{
    foley_voice_info info = {.state = FOLEY_VOICE_ENDED};
    const struct model *model = call_enter(audio);
    if (model) {
        struct voice *voice = voices_find(&model->voices, handle.id);
        if (voice) {
            outage_drain_feed(&model->voices, voice, model->outage_start_s);
            info = playhead_describe(&model->mix, voice, voices_now(&model->voices));
        }
        call_leave(audio, true);
    }
    if (theirs)
        sized_write(theirs, &info, sizeof info, "info");
    return (foley_voice_state)info.state;
}
