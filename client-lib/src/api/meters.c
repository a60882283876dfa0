/* The public functions that read meters and levels. */
#include "client-lib/src/api/call.h"

/* `has_changed` says that the call has turned something on. */
static foley_result leave(foley *audio, const struct model *model, bool has_changed)
{
    bool is_supported =
        model->context.daemon.level != 1 ||
        FAIL(UNKNOWN_METHOD, "meter: this foleyd is too old to measure; it needs release 0.2.0");
    return has_changed ? call_leave_changed(audio, is_supported) : call_leave(audio, is_supported);
}

static float loudness_of(const struct reading_args *reading, int field)
{
    return HAS(reading, field) ? table_float(&reading_table, reading, field) : -INFINITY;
}

foley_result foley_get_meter(foley *audio, foley_meter *theirs)
{
    struct model *model = call_enter(audio);
    if (!model)
        return foley_last_result();
    struct reading_args reading = model->meters.is_on ? model->meters.reading : (struct reading_args){0};
    if (!meters_are_fresh(&model->meters, &model->context)) {
        reading.peak = reading.rms = 0;
        reading.present &= ~(BIT(READING_momentary) | BIT(READING_short_term));
    }
    foley_meter meter = {.peak = reading.peak,
                         .rms = reading.rms,
                         .max_peak = reading.max_peak,
                         .momentary = loudness_of(&reading, READING_momentary),
                         .short_term = loudness_of(&reading, READING_short_term),
                         .integrated = loudness_of(&reading, READING_integrated),
                         .seconds = (float)reading.seconds};
    if (!sized_write(theirs, &meter, sizeof meter, "meter"))
        return call_leave(audio, false);
    return leave(audio, model, meters_want(&model->meters, &model->mix));
}

/* Checks the place for a level, clears it, and takes the lock. */
static struct model *enter_for_level(foley *audio, float *level)
{
    if (!level) {
        FAIL(INVALID, "level: it is NULL");
        return NULL;
    }
    *level = 0;
    return call_enter(audio);
}

foley_result foley_get_channel_level(foley *audio, int channel, float *level)
{
    struct model *model = enter_for_level(audio, level);
    if (!model)
        return foley_last_result();
    struct channel_args args = {.channel = channel};
    if (!table_check(&channel_table, &args, BIT(CHANNEL_channel), last_fault()))
        return call_leave(audio, false);
    bool is_new = meters_want_channel(&model->meters, &model->mix, channel);
    if (meters_are_fresh(&model->meters, &model->context))
        *level = model->meters.channel_levels[channel];
    return leave(audio, model, is_new);
}

foley_result foley_get_voice_level(foley *audio, foley_voice voice, float *level)
{
    struct model *model = enter_for_level(audio, level);
    if (!model)
        return foley_last_result();
    if (!objects_find(&model->context.objects, voice.id, OBJECT_VOICE))
        return call_leave(audio, true);
    if (!meters_have_room(&model->meters, &model->context, voice.id))
        return call_leave(audio, FAIL(QUOTA, "voice: the levels of at most %d voices can be read at once",
                                      LIMIT_METERED_VOICES));
    bool is_new = meters_want_voice(&model->meters, &model->mix, voice.id);
    if (meters_are_fresh(&model->meters, &model->context))
        *level = meters_find_voice(&model->meters, voice.id)->level;
    return leave(audio, model, is_new);
}
