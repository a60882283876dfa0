#include "client-lib/src/model/crossfades.h"

#include "client-lib/src/model/loops.h"
#include "client-lib/src/model/playhead.h"
#include "client-lib/src/model/voices.h"

#include <sys/param.h>

static void forget(struct crossfade *crossfade)
{
    if (crossfade->to)
        crossfade->to->replaces--;
    crossfade->to = NULL;
    list_remove(&crossfade->link);
}

static void use_constant_power(foley *audio, struct voice *voice)
{
    struct voice_args args = {0};
    PUT(&args, VOICE, fade_shape, SHAPE_POWER);
    voice_change(audio, voice, &args, args.present, 0);
}

/* A level 1 daemon cannot fade in a voice that it has already, so the voice's gain rises instead. */
static void raise_gain(foley *audio, struct voice *voice, double start_s, double length_s)
{
    voice->fades[VOICE_gain] = (struct fade){0, voice->args.gain, start_s, length_s};
    voice->fading |= BIT(VOICE_gain);
    voice_dirty(audio, voice, BIT(VOICE_gain));
}

static void fade_in(foley *audio, struct voice *voice, bool has_begun, double length_s)
{
    double now_s = clock_now(audio);
    use_constant_power(audio, voice);
    if (!(voice->dirty & DIRTY_START) && audio->link.daemon.level < 2) {
        raise_gain(audio, voice, MAX(voice->at_s, now_s), length_s);
        return;
    }
    voice->fade_in = (struct fade){0, 1, has_begun ? now_s : voice->fade_in.start_s, length_s};
    voice->args.fade_in = length_s;
    voice_dirty(audio, voice, BIT(VOICE_fade_in));
}

void crossfade_make(foley *audio, struct voice *from, struct voice *to, double length_s)
{
    /* A voice whose file is still loading has not begun, though the daemon may have yet to say so. */
    bool has_begun =
        to && position_has_begun(audio, to, clock_now(audio)) && (!to->asset || to->asset->announced);
    if (to)
        fade_in(audio, to, has_begun, length_s);
    if (!from || from == to)
        return;
    use_constant_power(audio, from);
    forget(&from->crossfade);
    if (!to || has_begun) {
        voice_stop(audio, from, length_s);
        return;
    }
    loops_lose_voice(audio, from, END_STOPPED);
    from->crossfade.to = to;
    from->crossfade.length_s = length_s;
    from->crossfade.is_sent = false;
    to->replaces++;
    list_append(&audio->crossfades, &from->crossfade.link);
}

static void begin(foley *audio, struct crossfade *crossfade, double start_s)
{
    voice_stop_at(audio, CONTAINER(crossfade, struct voice, crossfade), start_s, crossfade->length_s);
    forget(crossfade);
}

void crossfades_pass_time(foley *audio, double now_s)
{
    LIST_EACH (link, &audio->crossfades) {
        struct crossfade *crossfade = CONTAINER(link, struct crossfade, link);
        crossfade->is_sent = false;
        if (position_has_begun(audio, crossfade->to, now_s))
            begin(audio, crossfade, crossfade->to->fade_in.start_s);
    }
}

void crossfades_lose_voice(foley *audio, struct voice *voice)
{
    forget(&voice->crossfade);
    if (!voice->replaces)
        return;
    double now_s = clock_now(audio);
    double start_s = position_has_begun(audio, voice, now_s) ? voice->fade_in.start_s : now_s;
    LIST_EACH (link, &audio->crossfades) {
        struct crossfade *crossfade = CONTAINER(link, struct crossfade, link);
        if (crossfade->to == voice)
            begin(audio, crossfade, start_s);
    }
}
