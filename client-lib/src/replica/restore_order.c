#include "client-lib/src/replica/restore_order.h"

#include "client-lib/src/model/records/schedule.h"

#include <sys/param.h>

/* A voice counts as loud if it has this part of the loudest one's level, which is -12 dB. */
#define LOUD_PART 0.25f

/* Streams, such as music, are missed the most. */
enum rank { AUDIBLE_STREAM, LOUD_CLIP, AUDIBLE_CLIP, UNHEARD, RANKS };

static bool is_audible(const struct voice *voice)
{
    return !voice->playhead.is_paused && !voice_awaited(voice) &&
           (voice->reported_state == STATE_REAL || voice->phase == VOICE_UNSENT);
}

/* This is only a guess, from the voice's gain and its distance from the first listener. */
static float level_of(const struct model *model, const struct voice *voice)
{
    const struct motions *motions = &model->voices.motions;
    const struct voice_args *args = &voice->args;
    if (!motions_contain(motions, voice->object.id))
        return args->gain;
    struct vec3 position = motions->rows[object_slot(voice->object.id)].position;
    float distance =
        vec3_length(args->relative ? position : vec3_minus(position, model->mix.listeners[0].position));
    return distance > args->reference ? args->gain * args->reference / distance : args->gain;
}

/* A limit on instances steals the voice that the daemon got first, so voices under one keep their order. */
static bool has_channel_limits(const struct mix *mix)
{
    for (int number = 0; number < LIMIT_CHANNELS; number++)
        if (mix->channels[number].limit.present)
            return true;
    return false;
}

static float loud_level(const struct model *model)
{
    if (has_channel_limits(&model->mix))
        return 0;
    float loudest = 0;
    LIST_EACH (link, &model->voices.all) {
        const struct voice *voice = CONTAINER(link, struct voice, link);
        float level = is_audible(voice) && !kind_is_stream(voice->kind) ? level_of(model, voice) : 0;
        loudest = MAX(loudest, level);
    }
    return LOUD_PART * loudest;
}

static enum rank rank_of(const struct model *model, const struct voice *voice, float loud)
{
    if (!is_audible(voice))
        return UNHEARD;
    if (kind_is_stream(voice->kind))
        return AUDIBLE_STREAM;
    bool is_limited =
        (voice->clip && voice->clip->limit.present) || (voice->set && voice->set->limit.present);
    return is_limited || level_of(model, voice) >= loud ? LOUD_CLIP : AUDIBLE_CLIP;
}

void restore_order_voices(const struct model *model, const struct records *records, struct list *order)
{
    struct list ranks[RANKS];
    for (int rank = 0; rank < RANKS; rank++)
        list_init(&ranks[rank]);
    float loud = loud_level(model);
    LIST_EACH (link, &model->voices.all) {
        const struct voice *voice = CONTAINER(link, struct voice, link);
        list_append(&ranks[rank_of(model, voice, loud)], &records_of(records, &voice->object)->backlog_link);
    }
    for (int rank = 0; rank < RANKS; rank++)
        list_splice(order, &ranks[rank]);
}
