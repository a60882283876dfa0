/* A world's listeners, and which of them hears a voice. They belong to their world's thread. */
#pragma once

#include "protocol/wire/properties.h"

/* One listener, with unit vectors along its three axes. */
struct listener_frame {
    struct listener_args args;
    struct vec3 right, up, back;
};

struct listeners {
    /* This is false until the client first names a listener other than 0. Until then no voice has a choice.
     */
    bool is_split;
    uint64_t active; /* This has a bit for each listener that hears, and is never 0. */
    struct listener_frame all[LIMIT_LISTENERS];
};

/* Who hears one voice. While a real voice passes from one listener to another, each has a share of it. */
struct hearing {
    bool is_real; /* The voice had a source at its last refresh. If not, the rest means nothing. */
    int listener; /* The voice belongs to this one, whose share is 1 or is rising. */
    float shares[LIMIT_LISTENERS]; /* These add up to 1. */
    double moved_s;                /* The shares were last moved at this time. */
};

/* Works out the axes from `forward` and `up` in `args`. */
static inline void listener_orient(struct listener_frame *listener)
{
    listener->back = vec3_scaled(vec3_unit(listener->args.forward), -1);
    listener->right = vec3_unit(vec3_cross(vec3_unit(listener->args.up), listener->back));
    listener->up = vec3_cross(listener->back, listener->right);
}

/* Replaces the listener that `args` names. While none is active, listener 0 hears. */
static inline void listeners_set(struct listeners *listeners, const struct listener_args *args)
{
    uint64_t active = 0;
    listeners->all[args->index].args = *args;
    listener_orient(&listeners->all[args->index]);
    for (int index = 0; index < LIMIT_LISTENERS; index++)
        active = mask_with(active, index, listeners->all[index].args.active);
    listeners->active = active ? active : BIT(0);
    listeners->is_split |= args->index > 0;
}

/* Returns the vector from the listener to the voice, on the axes in which the voice's own vectors are
 * given. */
static inline struct vec3 listener_path_to(const struct listener_frame *listener,
                                           const struct voice_args *args)
{
    if (!args->position.set)
        return (struct vec3){0, 0, 0};
    return args->relative ? args->position.at : vec3_minus(args->position.at, listener->args.position);
}
