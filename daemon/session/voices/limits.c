#include "daemon/session/voices/limits.h"

#include "protocol/base/hash.h"

#include <stdlib.h>

struct clip_limit {
    struct limit_group group; /* Only the audio thread reads and writes this. */
    uint64_t clip;
    int references; /* One for the table, and one for each voice. */
    UT_hash_handle hh;
};

struct limits {
    struct command_batches *batches;
    struct clip_limit *table;
};

struct limits *limits_open(struct command_batches *batches)
{
    struct limits *limits = malloc(sizeof *limits);
    if (limits)
        *limits = (struct limits){.batches = batches};
    return limits;
}

void limits_free(struct limits *limits)
{
    while (limits && limits->table)
        limits_remove(limits, limits->table->clip);
    free(limits);
}

static struct clip_limit *find(const struct limits *limits, uint64_t clip)
{
    struct clip_limit *found;
    HASH_FIND(hh, limits->table, &clip, sizeof clip, found);
    return found;
}

struct limit_group *limits_acquire(struct limits *limits, uint64_t clip)
{
    struct clip_limit *limit = find(limits, clip);
    if (!limit)
        return NULL;
    limit->references++;
    return &limit->group;
}

void limits_release(struct limits *limits, struct limit_group *group)
{
    struct clip_limit *limit = group ? CONTAINER(group, struct clip_limit, group) : NULL;
    if (limit && --limit->references == 0)
        command_batch_discard(limits->batches, limit);
}

void limits_remove(struct limits *limits, uint64_t clip)
{
    struct clip_limit *limit = find(limits, clip);
    if (!limit)
        return;
    HASH_DELETE(hh, limits->table, limit);
    limits_release(limits, &limit->group);
}

static struct clip_limit *add(struct limits *limits, uint64_t clip)
{
    struct clip_limit *limit = command_batch_allocate(sizeof *limit);
    if (!limit)
        return NULL;
    *limit = (struct clip_limit){.clip = clip, .references = 1};
    limit_group_init(&limit->group);
    HASH_ADD(hh, limits->table, clip, sizeof clip, limit);
    if (limit->hh.tbl)
        return limit;
    command_batch_discard(limits->batches, limit);
    return NULL;
}

bool limits_set(struct limits *limits, struct request *request)
{
    struct limit_command command = {0};
    const struct limit_args *args = &command.args;
    if (!UNPACK(request, limit, &command.args) ||
        !command_batch_reserve(limits->batches, sizeof command, &request->fault))
        return false;
    if (HAS(args, LIMIT_clip) == HAS(args, LIMIT_channel))
        return REFUSE(request, INVALID, "clip: a limit is for either a clip or a channel");
    if (HAS(args, LIMIT_clip)) {
        if (!args->instances && args->interval == 0) {
            limits_remove(limits, args->clip);
            return true;
        }
        struct clip_limit *limit = find(limits, args->clip);
        if (!limit && HASH_COUNT(limits->table) >= LIMIT_CLIPS)
            return REFUSE(request, QUOTA, "clip: at most %d clips may have a limit", LIMIT_CLIPS);
        if (!limit && !(limit = add(limits, args->clip)))
            return fault_no_memory(&request->fault);
        command.group = &limit->group;
    }
    COMMAND_BATCH_ADD(limits->batches, limit, NULL, command, 1);
    return true;
}
