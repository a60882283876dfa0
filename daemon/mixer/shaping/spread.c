#include "daemon/mixer/shaping/spread.h"

#include <math.h>

/* OpenAL spreads a source over the angle that a sphere of its radius covers, which is half a turn on the
 * sphere's surface. Inside, the angle grows in a straight line to a whole turn at the centre. */
float spread_radius(float spread)
{
    return spread <= 0.5f ? sinf(spread * (float)M_PI) : 1 / fmaxf(2 - 2 * spread, 1e-6f);
}

/* A bearing is a point in the unit ball: on the surface it has no spread, and at the centre it has all. So a
 * side that crosses from one ear to the other opens up on the way, and does not jump. */
static struct bearing bearing_of(struct vec3 point)
{
    return (struct bearing){vec3_unit(point), fmaxf(1 - vec3_length(point), 0)};
}

/* The sides lie to the listener's own left and right of the sound, so they do not swap when the listener
 * passes it. They close up as the sound comes to lie at one ear. */
struct sides spread_sides(struct bearing bearing, float width)
{
    if (width == 0)
        return (struct sides){{bearing, bearing}, 1};
    struct vec3 middle = vec3_scaled(bearing.direction, 1 - bearing.spread);
    float reach = width * sqrtf(fmaxf(1 - middle.x * middle.x, 0));
    struct sides sides = {.bearings = {bearing_of((struct vec3){middle.x - reach, middle.y, middle.z}),
                                       bearing_of((struct vec3){middle.x + reach, middle.y, middle.z})}};
    /* What both sides share adds up by amplitude in one speaker, but only by power in two. */
    const struct bearing *left = &sides.bearings[0], *right = &sides.bearings[1];
    float apart = (right->direction.x * (1 - right->spread) - left->direction.x * (1 - left->spread)) / 2;
    sides.gain = sqrtf(1 + apart * apart);
    return sides;
}
