#include "client-lib/src/model/loaded/curves.h"

#include "client-lib/src/model/base/arguments.h"
#include "protocol/wire/properties.h"

#include <stdlib.h>
#include <string.h>

void curves_init(struct curves *curves, struct context *context)
{
    *curves = (struct curves){.context = context};
    list_init(&curves->all);
}

void curves_finish(struct curves *curves)
{
    LIST_EACH (link, &curves->all)
        curve_release(curves, CONTAINER(link, struct curve, link));
}

struct curve *curves_find(const struct curves *curves, uint64_t id)
{
    struct curve *curve = objects_find(&curves->context->objects, id, OBJECT_CURVE);
    return curve && !curve->is_freed ? curve : NULL;
}

struct curve *curve_hold(struct curves *curves, uint64_t id)
{
    struct curve *curve = curves_find(curves, id);
    if (curve)
        curve->holders++;
    return curve;
}

void curve_release(struct curves *curves, struct curve *curve)
{
    if (!curve || --curve->holders)
        return;
    objects_remove(&curves->context->objects, &curve->object);
    list_remove(&curve->link);
    curves->count--;
    free(curve);
}

void curve_free(struct curves *curves, struct curve *curve)
{
    curve->is_freed = true;
    curve_release(curves, curve);
}

static bool read_points(struct curve *curve, const foley_point *given, size_t count)
{
    struct curve_point points[LIMIT_CURVE_POINTS];
    /* A game may put its last point at FLT_MAX or infinity, to mean the greatest distance that there is. */
    float farthest = (float)voice_table.fields[VOICE_max].max;
    if (!curve_check_count(given ? count : 0, last_fault()))
        return false;
    for (size_t i = 0; given && i < count; i++)
        points[i] =
            (struct curve_point){given[i].distance > farthest ? farthest : given[i].distance, given[i].gain};
    if (!curve_check(points, count, last_fault()))
        return false;
    memcpy(curve->points, points, count * sizeof *points);
    curve->count = count;
    return true;
}

bool curve_set_points(struct curves *curves, struct curve *curve, const foley_point *points, size_t count)
{
    if (!read_points(curve, points, count))
        return false;
    objects_note_change(&curves->context->objects, &curve->object, CHANGED_POINTS);
    return true;
}

struct curve *curve_make(struct curves *curves, const foley_point *points, size_t count)
{
    if (curves->count == LIMIT_CURVES) {
        FAIL(QUOTA, "curve: a game may have at most %d; free some", LIMIT_CURVES);
        return NULL;
    }
    struct curve *curve = calloc(1, sizeof *curve);
    if (!curve) {
        fault_no_memory(last_fault());
        return NULL;
    }
    if (!read_points(curve, points, count) ||
        !objects_add(&curves->context->objects, &curve->object, OBJECT_CURVE)) {
        free(curve);
        return NULL;
    }
    curve->holders = 1;
    list_init(&curve->link);
    list_append(&curves->all, &curve->link);
    curves->count++;
    return curve;
}
