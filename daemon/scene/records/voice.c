#include "daemon/scene/records/voice.h"

#include <math.h>
#include <sys/param.h>

/* A change to a SMOOTHED property takes this long, unless a `fade` is given. */
#define SMOOTHING_S 0.1

void voice_init(struct voice *voice, struct world *world, enum voice_kind kind, const struct voice_args *args)
{
    *voice = (struct voice){.args = *args,
                            .kind = kind,
                            .world = world,
                            .row = -1,
                            .phase = VOICE_UNADMITTED,
                            .playhead = PLAYHEAD_UNPLACED,
                            .hold = HOLD_LOADING,
                            .from_start = true,
                            .hearing.shares = {1},
                            .fading_until_s = -INFINITY};
    table_init_fades(&voice_table, args, voice->fades);
    voice->fade_in = voice->fade_out = fade_steady(1);
    struct list *lists[] = {&voice->followers,    &voice->work_link,     &voice->ranking_link,
                            &voice->event_link,   &voice->follower_link, &voice->group_link,
                            &voice->channel_link, &voice->replaced,      &voice->replaced_link};
    for (size_t i = 0; i < sizeof lists / sizeof(struct list *); i++)
        list_init(lists[i]);
}

struct timeline voice_first_timeline(const struct voice_args *args, const struct format *format)
{
    bool own = HAS(args, VOICE_loop_start) || HAS(args, VOICE_loop_end);
    return timeline_make(format->frames, own ? args->loop_start : format->loop_start,
                         own ? args->loop_end : format->loop_end, args->repeat);
}

void voice_set_media(struct voice *voice, const struct voice_media *ready)
{
    /* A voice that started while its clip was loading is given the clip again when that is complete. Its
     * looping may have been turned on or off since. */
    int32_t repeat = voice->media.format ? voice->timeline.repeat : voice->args.repeat;
    voice->media = *ready;
    if (voice->kind == KIND_FED_STREAM) {
        voice->fed.offered = ready->offered;
        return;
    }
    voice->timeline = voice_first_timeline(&voice->args, ready->format);
    voice->timeline.repeat = repeat;
}

void voice_enter_phase(struct voice *voice, enum voice_phase phase)
{
    voice->phase = MAX(voice->phase, phase);
}

void voice_change_playhead(struct voice *voice, enum playhead_event event)
{
    /* clang-format off */
    static const enum playhead next[][PLAYHEAD_STARTED + 1] = {
        /* from:            UNPLACED           PLACED             STARTED */
        [ON_SEEK]        = {PLAYHEAD_UNPLACED, PLAYHEAD_UNPLACED, PLAYHEAD_UNPLACED},
        [ON_PLACE_FOUND] = {PLAYHEAD_PLACED,   PLAYHEAD_PLACED,   PLAYHEAD_STARTED},
        [ON_RANKED]      = {PLAYHEAD_UNPLACED, PLAYHEAD_STARTED,  PLAYHEAD_STARTED},
        [ON_RANK_AGAIN]  = {PLAYHEAD_UNPLACED, PLAYHEAD_PLACED,   PLAYHEAD_PLACED},
    };
    /* clang-format on */
    voice->playhead = next[event][voice->playhead];
}

void voice_note_fade(struct voice *voice, const struct fade *fade)
{
    voice->fading_until_s = MAX(voice->fading_until_s, fade->start_s + fade->length_s);
}

void voice_start_fades(struct voice *voice, double now_s, uint64_t mask, const struct voice_args *how)
{
    for (mask &= VOICE_FADING; mask;) {
        int number = mask_take(&mask);
        struct fade *fade = &voice->fades[voice_fade_index(number)];
        double length_s =
            (voice_table.fields[number].traits & SMOOTHED) && voice_has_started(voice) ? SMOOTHING_S : 0;
        double start_s = how && HAS(how, VOICE_fade_at) ? how->fade_at : now_s;
        if (how && HAS(how, VOICE_fade))
            length_s = how->fade;
        float to = table_float(&voice_table, &voice->args, number);
        if (length_s == 0 && start_s <= now_s) {
            *fade = fade_steady(to);
        } else if (how || to != fade->to || length_s == 0) {
            fade_retarget(fade, to, start_s, length_s);
            voice_note_fade(voice, fade);
        }
    }
}
