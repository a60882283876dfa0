/* The public functions for falloff curves. */
#include "client-lib/src/api/call.h"

foley_curve foley_make_curve(foley *audio, const foley_point *points, size_t count)
{
    struct model *model = call_enter(audio);
    if (!model)
        return (foley_curve){0};
    const struct curve *curve = curve_make(&model->curves, points, count);
    foley_curve handle = {curve ? curve->object.id : 0};
    call_leave_changed(audio, true);
    return handle;
}

foley_curve foley_sample_curve(foley *audio, float (*falloff)(void *user, float distance), void *user,
                               float reach)
{
    if (!falloff || !(reach > 0 && reach <= 1e9f)) {
        FAIL(INVALID, falloff ? "reach: it is not between 0 and 1e9" : "falloff: it is NULL");
        return (foley_curve){0};
    }
    /* A function such as 1 / distance is infinite at the listener, so gains are capped at the largest. */
    float largest_gain = (float)voice_table.fields[VOICE_gain].max;
    foley_point points[LIMIT_CURVE_POINTS];
    for (int i = 0; i < LIMIT_CURVE_POINTS; i++) {
        float along = (float)i / (LIMIT_CURVE_POINTS - 1), distance = reach * along * along;
        float gain = falloff(user, distance);
        points[i] = (foley_point){distance, gain > largest_gain ? largest_gain : gain};
    }
    return foley_make_curve(audio, points, LIMIT_CURVE_POINTS);
}

foley_result foley_set_curve(foley *audio, foley_curve handle, const foley_point *points, size_t count)
{
    struct model *model = call_enter(audio);
    if (!model)
        return foley_last_result();
    struct curve *curve = curves_find(&model->curves, handle.id);
    return call_leave_changed(audio, curve ? curve_set_points(&model->curves, curve, points, count)
                                           : FAIL(NOT_FOUND, "curve: there is no such curve"));
}

void foley_free_curve(foley *audio, foley_curve handle)
{
    struct model *model = call_enter(audio);
    if (!model)
        return;
    struct curve *curve = curves_find(&model->curves, handle.id);
    if (curve)
        curve_free(&model->curves, curve);
    call_leave_changed(audio, true);
}
