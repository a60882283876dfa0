#include "client-lib/openal/records/source.h"

#include <float.h>
#include <math.h>

static const struct source_settings defaults = {
    .gain = 1,
    .max_gain = 1,
    .pitch = 1,
    .reference_distance = 1,
    .max_distance = FLT_MAX,
    .rolloff = 1,
    .cone_inner = 360,
    .cone_outer = 360,
    .cone_gain_hf = 1,
    .doppler_factor = 1,
    .stereo_angles = {(float)(M_PI / 6), (float)(-M_PI / 6)},
    .orientation = {0, 0, -1, 0, 1, 0},
    .spatialize = AL_AUTO_SOFT,
    .distance_model = AL_INVERSE_DISTANCE_CLAMPED,
    .direct_gain_hf_auto = AL_TRUE,
    .send_gain_auto = AL_TRUE,
    .send_gain_hf_auto = AL_TRUE,
};

struct source *source_make(struct context *context)
{
    struct source *source = calloc(1, sizeof *source);
    if (!source || !(source->name = names_add(&context->sources, source))) {
        free(source);
        return NULL;
    }
    source->state = AL_INITIAL;
    source->type = AL_UNDETERMINED;
    source->settings = defaults;
    list_init(&source->changed_link);
    list_init(&source->streaming_link);
    return source;
}

void source_free(struct context *context, struct source *source)
{
    list_remove(&source->changed_link);
    queue_finish(&source->queue);
    names_remove(&context->sources, source->name);
    free(source);
}

struct source *source_find(struct context *context, ALuint name)
{
    struct source *source = names_find(&context->sources, name);
    if (!source)
        context_fail(context, AL_INVALID_NAME);
    return source;
}

void source_note_change(struct context *context, struct source *source, enum source_change change)
{
    /* A voice that has yet to start will read the whole record. */
    if (!source->voice.id && source->state != AL_PLAYING)
        return;
    source->changes |= change;
    list_join(&context->changed_sources, &source->changed_link);
    if (change == CHANGED_STATE)
        context_schedule_state(context);
    else if (!context->is_deferring)
        context_schedule_send(context);
}
