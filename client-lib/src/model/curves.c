#include "client-lib/src/api/call.h"
#include "client-lib/src/model/clips.h"

#include <stdlib.h>

struct curve *curve_find(foley *audio, foley_curve handle)
{
    struct curve *curve = handles_find(&audio->handles, handle.id, OBJECT_CURVE);
    return curve && !curve->freed ? curve : NULL;
}

void curve_release(foley *audio, struct curve *curve)
{
    if (!curve || --curve->holders)
        return;
    if (curve->known)
        farewell(audio, OBJECT_CURVE, curve->object.id);
    handles_remove(&audio->handles, &curve->object);
    list_remove(&curve->link);
    audio->curve_count--;
    free(curve);
}

static bool set_points(foley *audio, struct curve *curve, const foley_point *given, size_t count)
{
    struct curve_point points[LIMIT_CURVE_POINTS];
    /* A last point at FLT_MAX or infinity means as far as there is. */
    float farthest = (float)voice_table.fields[VOICE_max].max;
    if (!curve_check_count(given ? count : 0, api_fault()))
        return false;
    for (size_t i = 0; given && i < count; i++)
        points[i] =
            (struct curve_point){given[i].distance > farthest ? farthest : given[i].distance, given[i].gain};
    if (!curve_check(points, count, api_fault()))
        return false;
    memcpy(curve->points, points, count * sizeof *points);
    curve->count = count;
    curve->dirty = true;
    audio->mix.dirty |= MIX_CURVES;
    return true;
}

static foley_curve make(foley *audio, const foley_point *points, size_t count)
{
    if (audio->curve_count == LIMIT_CURVES &&
        !FAIL(QUOTA, "curve: a game may have at most %d; free some", LIMIT_CURVES))
        return (foley_curve){0};
    struct curve *curve = calloc(1, sizeof *curve);
    if (!(curve || fault_no_memory(api_fault())) || !curve || !set_points(audio, curve, points, count) ||
        !(handles_add(&audio->handles, &curve->object, OBJECT_CURVE) || fault_no_memory(api_fault()))) {
        free(curve);
        return (foley_curve){0};
    }
    curve->holders = 1;
    list_init(&curve->link);
    list_append(&audio->curves, &curve->link);
    audio->curve_count++;
    return (foley_curve){curve->object.id};
}

foley_curve foley_make_curve(foley *audio, const foley_point *points, size_t count)
{
    if (!api_enter(audio))
        return (foley_curve){0};
    foley_curve handle = make(audio, points, count);
    api_changed(audio, true);
    return handle;
}

foley_curve foley_sample_curve(foley *audio, float (*falloff)(void *user, float distance), void *user,
                               float reach)
{
    foley_point points[LIMIT_CURVE_POINTS];
    if (!falloff || !(reach > 0 && reach <= 1e9f)) {
        FAIL(INVALID, falloff ? "reach: it is not between 0 and 1e9" : "falloff: it is NULL");
        return (foley_curve){0};
    }
    for (int i = 0; i < LIMIT_CURVE_POINTS; i++) {
        float along = (float)i / (LIMIT_CURVE_POINTS - 1), distance = reach * along * along;
        /* A function such as 1 / distance is infinite at the listener, so gains stop at the largest
         * there is. */
        float gain = falloff(user, distance), most = (float)voice_table.fields[VOICE_gain].max;
        points[i] = (foley_point){distance, gain > most ? most : gain};
    }
    return foley_make_curve(audio, points, LIMIT_CURVE_POINTS);
}

foley_result foley_set_curve(foley *audio, foley_curve handle, const foley_point *points, size_t count)
{
    if (!api_enter(audio))
        return foley_last_result();
    struct curve *curve = curve_find(audio, handle);
    return api_changed(audio, curve ? set_points(audio, curve, points, count)
                                    : FAIL(NOT_FOUND, "curve: there is no such curve"));
}

void foley_free_curve(foley *audio, foley_curve handle)
{
    if (!api_enter(audio))
        return;
    struct curve *curve = curve_find(audio, handle);
    if (curve)
        curve->freed = true;
    curve_release(audio, curve);
    api_changed(audio, true);
}
