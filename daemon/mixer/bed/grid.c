#include "daemon/mixer/bed/grid.h"

#include <sys/param.h>

/* A sound is on a ring if their cosines of elevation differ by less than this, which is 0.1 dB in a speaker.
 */
#define ON_RING 0.02f

enum { RINGS = 9, LEVEL_RING = 4 };

/* A ring's first point is straight ahead, and the rest follow clockwise. `height` and `radius` are the sine
 * and the cosine of its elevation, which is 0, 20, 40, 65 or 90 degrees. */
static const struct ring {
    float height, radius;
    int first, count;
} rings[RINGS] = {
    {-1, 0, 0, 1},
    {-0.906308f, 0.422618f, 1, 8},
    {-0.642788f, 0.766044f, 9, 16},
    {-0.342020f, 0.939693f, 25, 20},
    {0, 1, 45, 24},
    {0.342020f, 0.939693f, 69, 20},
    {0.642788f, 0.766044f, 89, 16},
    {0.906308f, 0.422618f, 105, 8},
    {1, 0, 113, 1},
};

struct vec3 grid_direction(int point)
{
    const struct ring *ring = rings;
    while (point >= ring->first + ring->count)
        ring++;
    float angle = 2 * (float)M_PI * (float)(point - ring->first) / (float)ring->count;
    return (struct vec3){ring->radius * sinf(angle), ring->height, -ring->radius * cosf(angle)};
}

/* Returns the azimuth in whole turns, plus one so that it is positive. */
static float turns_of(struct vec3 direction)
{
    return 1 + atan2f(direction.x, -direction.z) / (2 * (float)M_PI);
}

/* Finds the two rings between which a height lies. The inner one is nearer to the level. */
static void find_rings(float height, const struct ring **inner, const struct ring **outer)
{
    int outward = height < 0 ? -1 : 1;
    *inner = &rings[LEVEL_RING];
    for (*outer = *inner + outward; (*outer)->count > 1 && fabsf((*outer)->height) < fabsf(height);
         *outer += outward)
        *inner = *outer;
}

static void share_on_ring(struct shares *shares, const struct ring *ring, float turns, float gain)
{
    float place = ring->count > 1 ? turns * (float)ring->count : 0;
    int before = (int)place;
    float along = place - (float)before;
    if (gain > 0)
        shares->items[shares->count++] =
            (struct share){ring->first + before % ring->count, gain * (1 - along)};
    if (gain * along > 0)
        shares->items[shares->count++] =
            (struct share){ring->first + (before + 1) % ring->count, gain * along};
}

/* Speakers stand on the level, so their gains follow the cosine of the elevation. */
struct shares grid_between(struct vec3 direction)
{
    const struct ring *inner, *outer;
    find_rings(direction.y, &inner, &outer);
    float radius = sqrtf(direction.x * direction.x + direction.z * direction.z), turns = turns_of(direction);
    float outward = (inner->radius - ON_RING - radius) / (inner->radius - outer->radius - 2 * ON_RING);
    outward = MIN(MAX(outward, 0), 1);
    struct shares shares = {0};
    share_on_ring(&shares, inner, turns, 1 - outward);
    share_on_ring(&shares, outer, turns, outward);
    return shares;
}

int grid_nearest(struct vec3 direction)
{
    const struct ring *inner, *outer;
    find_rings(direction.y, &inner, &outer);
    float radius = sqrtf(direction.x * direction.x + direction.z * direction.z);
    bool is_outer = outer->height * direction.y + outer->radius * radius >
                    inner->height * direction.y + inner->radius * radius;
    const struct ring *ring = is_outer ? outer : inner;
    return ring->first + (int)(turns_of(direction) * (float)ring->count + 0.5f) % ring->count;
}
