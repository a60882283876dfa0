#include "client-lib/src/model/voice_changes.h"

#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/records/schedule.h"
#include "protocol/base/rounding.h"

#include <sys/param.h>

#define PAUSING_FIELDS (BIT(VOICE_paused) | BIT(VOICE_hold))

void voice_change(struct voices *voices, struct voice *voice, const struct voice_args *args, uint64_t mask,
                  double fade_s)
{
    if (mask & MOTION_FIELDS)
        motions_read(&voices->motions, &voice->args);
    /* Setting a fade's own target again leaves the fade to run, unless it comes with no fade. */
    uint64_t changed =
        table_differences(&voice_table, &voice->args, args, mask) | (fade_s == 0 ? mask & voice->fading : 0);
    if (!changed)
        return;
    /* Most changes are movements, which are spared the cost of reading the clock. */
    double now_s = changed & (VOICE_FADING | PAUSING_FIELDS) ? voices_now(voices) : 0;
    if (changed & BIT(VOICE_pitch))
        playhead_settle(voices->mix, voice, now_s);
    for (uint64_t fields = changed & VOICE_FADING; fields;) {
        int field = mask_take(&fields);
        fade_retarget(&voice->fades[voice_fade_index(field)], table_float(&voice_table, args, field), now_s,
                      fade_s);
        voice->fading = mask_with(voice->fading, field, fade_s > 0);
    }
    if (changed & BIT(VOICE_curve)) {
        struct curve *old = voice->curve;
        voice->curve = curve_hold(voices->curves, args->curve);
        curve_release(voices->curves, old);
    }
    table_copy(&voice_table, &voice->args, args, changed);
    if (changed & MOTION_FIELDS)
        motions_write(&voices->motions, &voice->args);
    if (voice->keeper)
        voice->keeper->voice_changed(voice->keeper, changed);
    if (changed & PAUSING_FIELDS)
        playhead_update_pause(voices->mix, voice, now_s);
    voice_note_change(voices, voice, changed);
}

void voice_seek(struct voices *voices, struct voice *voice, double offset_s)
{
    playhead_settle(voices->mix, voice, voices_now(voices));
    voice->playhead.offset_s = voice->args.offset = offset_s;
    if (voice->schedule)
        schedule_count_beats_from(voice->schedule, offset_s);
    voice_note_change(voices, voice, BIT(VOICE_offset));
}

/* The daemon is sent only `loop`. The library works out `repeat` by the same rule as the daemon does, so that
 * it knows when the voice ends. */
void voice_set_looping(struct voices *voices, struct voice *voice, bool is_looping)
{
    struct timeline timeline;
    int32_t repeat = !is_looping;
    if (playhead_timeline(voice, &timeline)) {
        double frame = playhead_offset(voices->mix, voice, voices_now(voices)) * voice->asset->facts.rate;
        repeat = timeline_repeat_after(&timeline, round_up(frame - 1e-6), is_looping);
    }
    voice->args.repeat = MIN(repeat, (int32_t)voice_table.fields[VOICE_repeat].max);
    voice->args.loop = is_looping;
    voice_note_change(voices, voice, BIT(VOICE_loop));
}

void voice_fade_out(struct voices *voices, struct voice *voice, double start_s, double length_s)
{
    if (voice->is_stopping && fade_end_s(&voice->fade_out) <= start_s + length_s)
        return;
    voice->is_stopping = true;
    fade_retarget(&voice->fade_out, 0, start_s, length_s);
    voice_note_change(voices, voice, CHANGED_STOP);
}

void voice_leave_keeper(struct voice *voice, enum end_reason reason)
{
    struct voice_keeper *keeper = voice->keeper;
    voice->keeper = NULL;
    if (keeper)
        keeper->lose_voice(keeper, voice, reason);
}
