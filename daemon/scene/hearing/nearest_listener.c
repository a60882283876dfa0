#include "daemon/scene/hearing/nearest_listener.h"

#include <sys/param.h>

#define HANDOVER_S 0.2

static float distance_from(const struct listeners *listeners, int index, const struct voice_args *args)
{
    return vec3_length(listener_path_to(&listeners->all[index], args));
}

int nearest_listener(const struct listeners *listeners, const struct voice_args *args)
{
    int nearest = 0;
    float least = INFINITY;
    for (uint64_t active = listeners->active; active;) {
        int index = mask_take(&active);
        float distance = distance_from(listeners, index, args);
        nearest = distance < least ? index : nearest;
        least = MIN(distance, least);
    }
    return nearest;
}

struct hearing nearest_listener_hearing(const struct listeners *listeners, const struct voice *voice)
{
    if (voice->hearing.is_real)
        return voice->hearing;
    struct hearing hearing = {.listener = nearest_listener(listeners, &voice->args)};
    hearing.shares[hearing.listener] = 1;
    return hearing;
}

static int choose_listener(const struct listeners *listeners, const struct voice *voice)
{
    const struct voice_args *args = &voice->args;
    int present = voice->hearing.listener, nearest = nearest_listener(listeners, args);
    bool has_choice = (listeners->active & BIT(present)) && args->position.set && !args->relative;
    return has_choice && distance_from(listeners, nearest, args) >=
                             HANDOVER_MARGIN * distance_from(listeners, present, args)
               ? present
               : nearest;
}

/* The other listeners give way in proportion to their shares. */
static void raise_share(struct hearing *hearing, float step)
{
    float before = hearing->shares[hearing->listener], after = MIN(before + step, 1);
    for (int index = 0; index < LIMIT_LISTENERS; index++)
        hearing->shares[index] *= after < 1 ? (1 - after) / (1 - before) : 0;
    hearing->shares[hearing->listener] = after;
}

void nearest_listener_follow(const struct scene *scene, struct voice *voice)
{
    const struct listeners *listeners = &voice->world->listeners;
    struct hearing *hearing = &voice->hearing;
    if (!voice->source)
        return;
    *hearing = nearest_listener_hearing(listeners, voice);
    hearing->listener = choose_listener(listeners, voice);
    /* A voice may be refreshed several times in one block, but moves only once. */
    double now_s = scene_block_end_s(scene);
    if (hearing->shares[hearing->listener] < 1 && hearing->moved_s != now_s) {
        raise_share(hearing, (float)((now_s - scene->time_s) / HANDOVER_S));
        hearing->moved_s = now_s;
        voice->fading_until_s = MAX(voice->fading_until_s, now_s);
    }
}
