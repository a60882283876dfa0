/* The public functions that give a voice a tempo, that schedule stops, fades and crossfades, and that cancel
 * them. For a voice that has ended, they do nothing and succeed. */
#include "client-lib/src/api/call.h"
#include "client-lib/src/model/cues.h"
#include "client-lib/src/model/metronome.h"
#include "client-lib/src/model/voices.h"

_Static_assert((int)FOLEY_ON_BAR == (int)QUANTIZE_BAR && (int)FOLEY_PROPERTY_PAN == (int)PROPERTY_PAN,
               "the public enums follow the protocol's");

foley_moment foley_at_time(double at)
{
    return (foley_moment){.at = at};
}

foley_moment foley_next_beat(foley_voice voice)
{
    return (foley_moment){.at = -1, .sync = voice, .quantize = FOLEY_ON_BEAT};
}

foley_moment foley_next_bar(foley_voice voice)
{
    return (foley_moment){.at = -1, .sync = voice, .quantize = FOLEY_ON_BAR};
}

/* A cue that has fallen due in an outage must happen before the game changes what it waited for. */
static struct voices *enter(foley *audio)
{
    struct model *model = call_enter(audio);
    if (model && model->context.in_outage)
        metronome_pass_time(&model->voices);
    return model ? &model->voices : NULL;
}

static bool check_moment(foley_moment given)
{
    struct stop_args args = {.at = given.at < 0 ? 0 : given.at, .quantize = given.quantize};
    return table_check(&stop_table, &args, BIT(STOP_at) | BIT(STOP_quantize), last_fault()) &&
           (!given.sync.id || given.at < 0 ||
            FAIL(INVALID, "sync: a moment cannot also have at; set that to -1"));
}

static bool read_moment(struct voices *voices, foley_moment given, struct moment *moment)
{
    *moment = (struct moment){.conductor = voices_find(voices, given.sync.id),
                              .quantize = (enum quantize)given.quantize,
                              .at_s = given.at < 0 ? voices_now(voices)
                                                   : given.at + voices->context->clock.origin_s};
    return conductor_check(moment->conductor);
}

foley_result foley_set_tempo(foley *audio, foley_voice handle, double tempo, int beats, double first_beat)
{
    struct voice_args args = {.tempo = tempo, .beats = beats, .first_beat = first_beat};
    struct voices *voices =
        table_check(&voice_table, &args, TEMPO_FIELDS, last_fault()) ? enter(audio) : NULL;
    if (!voices)
        return foley_last_result();
    struct voice *voice = voices_find(voices, handle.id);
    return call_leave_changed(audio, !voice || cues_change_voice(voices, voice, &args, TEMPO_FIELDS, 0));
}

foley_result foley_schedule_stop(foley *audio, foley_voice handle, double fade, foley_moment when)
{
    struct voices *voices = check_fade_length(fade) && check_moment(when) ? enter(audio) : NULL;
    if (!voices)
        return foley_last_result();
    struct voice *voice = voices_find(voices, handle.id);
    struct moment moment;
    return call_leave_changed(audio, read_moment(voices, when, &moment) &&
                                         (!voice || cues_add_stop(voices, voice, fade, moment)));
}

foley_result foley_schedule_fade(foley *audio, foley_voice handle, foley_property property, float value,
                                 double fade, foley_moment when)
{
    struct schedule_args args = {.property = (int32_t)property, .value = value, .fade = fade};
    bool is_valid = table_check(&schedule_table, &args, BIT(SCHEDULE_property), last_fault()) &&
                    schedule_check(&args, last_fault()) && check_fade_length(fade) && check_moment(when);
    struct voices *voices = is_valid ? enter(audio) : NULL;
    if (!voices)
        return foley_last_result();
    struct voice *voice = voices_find(voices, handle.id);
    struct moment moment;
    return call_leave_changed(audio, read_moment(voices, when, &moment) &&
                                         (!voice || cues_add_fade(voices, voice, &args, moment)));
}

static bool crossfade(struct voices *voices, struct voice *from, struct voice *to, double fade_s,
                      struct moment moment)
{
    bool lies_ahead = moment.conductor || moment.at_s > voices_now(voices);
    if (lies_ahead && !to)
        return !from || cues_add_stop(voices, from, fade_s, moment);
    if (lies_ahead && !cues_restart(voices, to, moment))
        return false;
    if (voices->context->daemon.level == 1 && !voices->context->in_outage)
        metronome_fix_starts(voices);
    cues_crossfade_instead(voices, from, to, fade_s);
    return true;
}

foley_result foley_schedule_crossfade(foley *audio, foley_voice from, foley_voice to, double fade,
                                      foley_moment when)
{
    struct voices *voices = check_fade_length(fade) && check_moment(when) ? enter(audio) : NULL;
    if (!voices)
        return foley_last_result();
    struct voice *old = voices_find(voices, from.id), *next = voices_find(voices, to.id);
    struct moment moment;
    return call_leave_changed(
        audio, read_moment(voices, when, &moment) &&
                   (cues_avert_crossfade(voices, old, to.id) || crossfade(voices, old, next, fade, moment)));
}

foley_result foley_schedule_channel_gain(foley *audio, int channel, float gain, double fade,
                                         foley_moment when)
{
    struct channel_args args = {.channel = channel, .gain = gain, .fade = fade};
    uint64_t fields = BIT(CHANNEL_channel) | BIT(CHANNEL_gain) | BIT(CHANNEL_fade);
    struct voices *voices =
        table_check(&channel_table, &args, fields, last_fault()) && check_moment(when) ? enter(audio) : NULL;
    if (!voices)
        return foley_last_result();
    struct moment moment;
    if (!read_moment(voices, when, &moment))
        return call_leave(audio, false);
    if (moment.conductor)
        metronome_schedule_gain(voices, &args, moment.conductor, moment.quantize);
    else
        mix_schedule_gain(voices->mix, &args, moment.at_s);
    return call_leave_changed(audio, true);
}

foley_result foley_cancel_channel_gain(foley *audio, int channel)
{
    struct channel_args args = {.channel = channel};
    struct voices *voices =
        table_check(&channel_table, &args, BIT(CHANNEL_channel), last_fault()) ? enter(audio) : NULL;
    if (!voices)
        return foley_last_result();
    mix_cancel_gain(voices->mix, channel);
    return call_leave_changed(audio, true);
}

static bool check_what(int what)
{
    return (what && !(what & ~FOLEY_SCHEDULED_ALL)) ||
           FAIL(INVALID, "what: %d is not made of FOLEY_SCHEDULED values", what);
}

foley_result foley_cancel(foley *audio, foley_voice handle, int what)
{
    struct voices *voices = check_what(what) ? enter(audio) : NULL;
    if (!voices)
        return foley_last_result();
    struct cancel_args args = {.start = what & FOLEY_SCHEDULED_START,
                               .stop = what & FOLEY_SCHEDULED_STOP,
                               .fades = what & FOLEY_SCHEDULED_FADES};
    struct voice *voice = voices_find(voices, handle.id);
    if (voice)
        cues_cancel(voices, voice, &args);
    return call_leave_changed(audio, true);
}
