#include "daemon/session/voices/curves.h"

#include "protocol/base/hash.h"

#include <float.h>
#include <stdlib.h>
#include <sys/param.h>

struct curve {
    struct falloff falloff; /* Only the audio thread reads and writes this. */
    uint64_t id;
    int references; /* One for the table, and one for each voice. */
    struct curve_point *points;
    UT_hash_handle hh;
};

struct curves {
    struct command_batches *batches;
    struct curve *table;
};

struct curves *curves_open(struct command_batches *batches)
{
    struct curves *curves = malloc(sizeof *curves);
    if (curves)
        *curves = (struct curves){.batches = batches};
    return curves;
}

void curves_free(struct curves *curves)
{
    while (curves && curves->table)
        curves_unload(curves, curves->table->id);
    free(curves);
}

static struct curve *find(const struct curves *curves, uint64_t id)
{
    struct curve *found;
    HASH_FIND(hh, curves->table, &id, sizeof id, found);
    return found;
}

bool curves_contain(const struct curves *curves, uint64_t id)
{
    return find(curves, id);
}

int curves_count(const struct curves *curves)
{
    return (int)HASH_COUNT(curves->table);
}

struct falloff *curves_acquire(struct curves *curves, uint64_t id)
{
    struct curve *curve = id ? find(curves, id) : NULL;
    if (!curve)
        return NULL;
    curve->references++;
    return &curve->falloff;
}

void curves_release(struct curves *curves, struct falloff *falloff)
{
    struct curve *curve = falloff ? CONTAINER(falloff, struct curve, falloff) : NULL;
    if (!curve || --curve->references)
        return;
    command_batch_discard(curves->batches, curve->points);
    command_batch_discard(curves->batches, curve);
}

bool curves_unload(struct curves *curves, uint64_t id)
{
    struct curve *curve = find(curves, id);
    if (!curve)
        return false;
    HASH_DELETE(hh, curves->table, curve);
    curves_release(curves, &curve->falloff);
    return true;
}

static struct curve *add(struct curves *curves, uint64_t id)
{
    struct curve *curve = command_batch_allocate(sizeof *curve);
    if (!curve)
        return NULL;
    *curve = (struct curve){.id = id, .references = 1};
    HASH_ADD(hh, curves->table, id, sizeof id, curve);
    if (curve->hh.tbl)
        return curve;
    command_batch_discard(curves->batches, curve);
    return NULL;
}

/* Converting a double that is out of float's range is undefined, so it is clamped first. */
static float to_float(double number)
{
    return isnan(number) ? NAN : (float)MIN(MAX(number, (double)-FLT_MAX), (double)FLT_MAX);
}

static bool read_points(struct request *request, const msgpack_object_array *list, struct curve_point *points)
{
    if (!curve_check_count(list->size, &request->fault))
        return false;
    for (uint32_t i = 0; i < list->size; i++) {
        double pair[2];
        if (!unpack_numbers(&list->ptr[i], pair, 2))
            return REFUSE(request, INVALID, "points: each must be [distance, gain]");
        points[i] = (struct curve_point){.distance = to_float(pair[0]), .gain = to_float(pair[1])};
    }
    return curve_check(points, list->size, &request->fault);
}

bool curves_define(struct curves *curves, struct request *request)
{
    struct curve_args args;
    struct curve_point points[LIMIT_CURVE_POINTS];
    if (!UNPACK(request, curve, &args) || !read_points(request, &args.points->via.array, points) ||
        !command_batch_reserve(curves->batches, sizeof(struct curve_command), &request->fault))
        return false;
    struct curve *curve = find(curves, args.curve);
    if (!curve && curves_count(curves) >= LIMIT_CURVES)
        return REFUSE(request, QUOTA, "curve: a client may have at most %d curves; unload some",
                      LIMIT_CURVES);
    size_t count = args.points->via.array.size;
    struct curve_point *copy = command_batch_allocate(count * sizeof *copy);
    if (!copy || (!curve && !(curve = add(curves, args.curve)))) {
        command_batch_discard(curves->batches, copy);
        return fault_no_memory(&request->fault);
    }
    command_batch_discard(curves->batches, curve->points);
    curve->points = memcpy(copy, points, count * sizeof *copy);
    struct curve_command command = {.falloff = &curve->falloff, .points = {.points = copy, .count = count}};
    COMMAND_BATCH_ADD(curves->batches, curve, NULL, command, 1);
    return true;
}
