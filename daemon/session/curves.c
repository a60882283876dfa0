#include "daemon/session/curves.h"

#include "daemon/session/command_batch.h"
#include "daemon/session/dispatch.h"

#include <float.h>
#include <sys/param.h>

struct shared *shared_find(struct shared *table, uint64_t id)
{
    struct shared *found;
    HASH_FIND(hh, table, &id, sizeof id, found);
    return found;
}

struct shared *shared_hold(struct shared *shared)
{
    if (shared)
        shared->holders++;
    return shared;
}

static void discard(struct client *client, struct shared *shared)
{
    list_remove(&shared->link);
    parcel_discard(client, shared->points);
    parcel_discard(client, shared);
}

void shared_release(struct client *client, struct shared *shared)
{
    if (shared && --shared->holders == 0)
        discard(client, shared);
}

bool shared_forget(struct client *client, struct shared **table, uint64_t id)
{
    struct shared *shared = shared_find(*table, id);
    if (!shared)
        return false;
    HASH_DELETE(hh, *table, shared);
    shared_release(client, shared);
    return true;
}

void shared_free_all(struct client *client)
{
    HASH_CLEAR(hh, client->curves);
    HASH_CLEAR(hh, client->groups);
    LIST_EACH (link, &client->all_shared)
        discard(client, CONTAINER(link, struct shared, link));
}

static struct shared *add(struct request *request, struct shared **table, uint64_t id)
{
    struct shared *shared = parcel_allocate(sizeof *shared);
    if (shared) {
        *shared = (struct shared){.id = id, .holders = 1};
        list_init(&shared->link);
        HASH_ADD(hh, *table, id, sizeof id, shared);
        if (shared->hh.tbl) {
            list_append(&request->client->all_shared, &shared->link);
            return shared;
        }
    }
    parcel_discard(request->client, shared);
    fault_no_memory(&request->fault);
    return NULL;
}

static float within_float(double number)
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
        points[i] = (struct curve_point){within_float(pair[0]), within_float(pair[1])};
    }
    return curve_check(points, list->size, &request->fault);
}

bool method_curve(struct request *request)
{
    struct client *client = request->client;
    struct curve_args args;
    struct curve_point points[LIMIT_CURVE_POINTS];
    if (!UNPACK(request, curve, &args) || !read_points(request, &args.points->via.array, points) ||
        !parcel_reserve(client, sizeof(struct curve_command), &request->fault))
        return false;
    struct shared *curve = shared_find(client->curves, args.curve);
    if (!curve && HASH_COUNT(client->curves) >= LIMIT_CURVES)
        return REFUSE(request, QUOTA, "curve: a client may have at most %d curves; unload some",
                      LIMIT_CURVES);
    size_t count = args.points->via.array.size;
    struct curve_point *copy = parcel_allocate(count * sizeof *copy);
    if (!copy || (!curve && !(curve = add(request, &client->curves, args.curve)))) {
        parcel_discard(client, copy);
        return fault_no_memory(&request->fault);
    }
    parcel_discard(client, curve->points);
    curve->points = memcpy(copy, points, count * sizeof *copy);
    struct curve_command command = {&curve->falloff, {copy, count}};
    PARCEL_ADD(client, curve, NULL, command, 1);
    return true;
}

bool method_limit(struct request *request)
{
    struct client *client = request->client;
    struct limit_command command = {0};
    const struct limit_args *args = &command.args;
    if (!UNPACK(request, limit, &command.args) || !parcel_reserve(client, sizeof command, &request->fault))
        return false;
    if (HAS(args, LIMIT_clip) == HAS(args, LIMIT_channel))
        return REFUSE(request, INVALID, "clip: a limit is for either a clip or a channel");
    if (HAS(args, LIMIT_clip)) {
        if (!args->instances && args->interval == 0) {
            shared_forget(client, &client->groups, args->clip);
            return true;
        }
        struct shared *shared = shared_find(client->groups, args->clip);
        if (!shared && HASH_COUNT(client->groups) >= LIMIT_CLIPS)
            return REFUSE(request, QUOTA, "clip: at most %d clips may have a limit", LIMIT_CLIPS);
        if (!shared) {
            if (!(shared = add(request, &client->groups, args->clip)))
                return false;
            limit_group_init(&shared->group);
        }
        command.group = &shared->group;
    }
    PARCEL_ADD(client, limit, NULL, command, 1);
    return true;
}
