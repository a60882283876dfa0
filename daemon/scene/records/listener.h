/* The listener of a world, with unit vectors along its three axes. It belongs to its world's thread. */
#pragma once

#include "protocol/wire/properties.h"

struct listener_frame {
    struct listener_args args;
    struct vec3 right, up, back;
};

/* Works out the axes from `forward` and `up` in `args`. */
static inline void listener_orient(struct listener_frame *listener)
{
    listener->back = vec3_scaled(vec3_unit(listener->args.forward), -1);
    listener->right = vec3_unit(vec3_cross(vec3_unit(listener->args.up), listener->back));
    listener->up = vec3_cross(listener->back, listener->right);
}
