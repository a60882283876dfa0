/* The game's falloff curves. Under the library's lock. */
#pragma once

#include "client-lib/src/model/base/context.h"
#include "protocol/base/limits.h"
#include "protocol/rules/curve.h"

struct curve {
    struct object object;
    int holders;   /* the game until it frees the curve, and each voice that uses it */
    bool is_freed; /* by the game, for which the handle is now stale */
    size_t count;
    struct curve_point points[LIMIT_CURVE_POINTS];
    struct list link;
};

struct curves {
    struct context *context;
    struct list all;
    int count;
};

void curves_init(struct curves *curves, struct context *context);
void curves_finish(struct curves *curves);

/* Returns NULL for a handle that is stale. */
struct curve *curves_find(const struct curves *curves, uint64_t id);

struct curve *curve_make(struct curves *curves, const foley_point *points, size_t count);
bool curve_set_points(struct curves *curves, struct curve *curve, const foley_point *points, size_t count);
/* The game gives up its handle. */
void curve_free(struct curves *curves, struct curve *curve);

/* A voice takes hold of a curve, and later lets it go. The first returns NULL for a stale handle, and the
 * second takes NULL. */
struct curve *curve_hold(struct curves *curves, uint64_t id);
void curve_release(struct curves *curves, struct curve *curve);
