#include "client-lib/src/model/crossfades.h"

#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/voice_changes.h"

#include <sys/param.h>

static void forget(struct crossfade *crossfade)
{
    if (crossfade->to)
        crossfade->to->incoming_crossfades--;
    crossfade->to = NULL;
    list_remove(&crossfade->link);
}

static void use_constant_power(struct voices *voices, struct voice *voice)
{
    struct voice_args args = {0};
    PUT(&args, VOICE, fade_shape, SHAPE_POWER);
    voice_change(voices, voice, &args, args.present, 0);
}

static void fade_in(struct voices *voices, struct voice *voice, bool has_begun, double length_s)
{
    double now_s = voices_now(voices);
    use_constant_power(voices, voice);
    if (voice->phase == VOICE_IN_DAEMON && voices->context->daemon.level < 2) {
        /* A level 1 daemon cannot fade in a voice that it has already, so the voice's gain rises instead. */
        voice->fades[voice_fade_index(VOICE_gain)] =
            (struct fade){0, voice->args.gain, MAX(voice->playhead.at_s, now_s), length_s};
        voice->fading |= BIT(VOICE_gain);
        voice_note_change(voices, voice, BIT(VOICE_gain));
    } else {
        voice->fade_in = (struct fade){0, 1, has_begun ? now_s : voice->fade_in.start_s, length_s};
        voice->args.fade_in = length_s;
        voice_note_change(voices, voice, BIT(VOICE_fade_in));
    }
}

/* A voice whose file is still loading has not begun, though the daemon may have yet to say so. */
static bool is_under_way(const struct voices *voices, const struct voice *voice)
{
    return playhead_has_begun(voices->mix, voice, voices_now(voices)) &&
           (!voice->asset || asset_is_settled(voice->asset));
}

static void begin(struct voices *voices, struct crossfade *crossfade, double start_s)
{
    voice_fade_out(voices, CONTAINER(crossfade, struct voice, crossfade), start_s, crossfade->length_s);
    forget(crossfade);
}

bool crossfade_is_fading_out(const struct voices *voices, const struct voice *voice)
{
    return voice->is_stopping || (voice->crossfade.to && is_under_way(voices, voice->crossfade.to));
}

struct voice *crossfade_give_up(struct voices *voices, struct voice *from)
{
    struct crossfade *crossfade = &from->crossfade;
    struct voice *earlier = voices_find(voices, crossfade->last_to);
    if (crossfade->to && is_under_way(voices, crossfade->to))
        begin(voices, crossfade, crossfade->to->fade_in.start_s);
    forget(crossfade);
    return earlier && !earlier->incoming_crossfades ? earlier : NULL;
}

bool crossfade_make(struct voices *voices, struct voice *from, struct voice *to, double length_s)
{
    bool has_begun = to && is_under_way(voices, to);
    if (to)
        fade_in(voices, to, has_begun, length_s);
    if (!from || from == to)
        return false;
    use_constant_power(voices, from);
    forget(&from->crossfade);
    from->crossfade.last_to = to ? to->object.id : 0;
    if (!to || has_begun)
        return true;
    voice_leave_keeper(from, END_STOPPED);
    from->crossfade.to = to;
    from->crossfade.length_s = length_s;
    from->crossfade.serial++;
    to->incoming_crossfades++;
    list_append(&voices->crossfades, &from->crossfade.link);
    return false;
}

void crossfade_cancel(struct voices *voices, struct voice *from)
{
    if (playhead_has_begun(voices->mix, from->crossfade.to, voices_now(voices)))
        return;
    forget(&from->crossfade);
    from->crossfade.last_to = 0;
}

void crossfades_cancel_incoming(struct voices *voices, struct voice *to)
{
    LIST_EACH (link, &voices->crossfades)
        if (CONTAINER(link, struct crossfade, link)->to == to)
            forget(CONTAINER(link, struct crossfade, link));
}

void crossfades_repeat_incoming(struct voices *voices, const struct voice *to)
{
    LIST_EACH (link, &voices->crossfades) {
        struct crossfade *crossfade = CONTAINER(link, struct crossfade, link);
        crossfade->serial += crossfade->to == to;
    }
}

void crossfades_pass_time(struct voices *voices, double now_s)
{
    LIST_EACH (link, &voices->crossfades) {
        struct crossfade *crossfade = CONTAINER(link, struct crossfade, link);
        if (playhead_has_begun(voices->mix, crossfade->to, now_s))
            begin(voices, crossfade, crossfade->to->fade_in.start_s);
    }
}

void crossfades_lose_voice(struct voices *voices, struct voice *voice)
{
    forget(&voice->crossfade);
    if (!voice->incoming_crossfades)
        return;
    double now_s = voices_now(voices);
    double start_s = playhead_has_begun(voices->mix, voice, now_s) ? voice->fade_in.start_s : now_s;
    LIST_EACH (link, &voices->crossfades) {
        struct crossfade *crossfade = CONTAINER(link, struct crossfade, link);
        if (crossfade->to == voice)
            begin(voices, crossfade, start_s);
    }
}
