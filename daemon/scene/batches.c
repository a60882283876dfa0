#include "daemon/scene/batches.h"

#include "daemon/scene/budget.h"
#include "daemon/scene/commands.h"
#include "daemon/scene/voice_stop.h"

#include <sys/param.h>

/* One unit of a batch's cost becomes about this much work, with the updates that follow its commands. */
enum { WORK_A_COST = 6 };

static struct batch *first_of(const struct list *batches)
{
    return list_is_empty(batches) ? NULL : CONTAINER(batches->next, struct batch, link);
}

void batches_add(struct scene *scene, struct world *world, struct batch *batch)
{
    struct scene_account *account = world->account;
    int block_frames = scene->config.block_frames;
    scene_add_world(scene, world);
    account->busy_until = MAX(account->busy_until, scene->now) + batch->cost * block_frames / COST_A_BLOCK;
    batch->return_frame = account->busy_until - block_frames;
    list_init(&batch->link);
    list_append(&world->batches, &batch->link);
}

static void list_account(struct scene *scene, struct scene_account *account)
{
    list_join(&scene->accounts_with_batches, &account->finished_link);
}

/* Returns false if the allowance ran out before the batch did. */
static bool run(struct scene *scene, struct world *world, struct batch *batch)
{
    struct buffer *commands = &batch->commands;
    while (buffer_size(commands)) {
        if (budget_left(scene) <= 0)
            return false;
        const struct command *command = (const void *)(commands->data + commands->start);
        commands->start += command->size;
        command_run(scene, world, command);
    }
    return true;
}

void batches_run(struct scene *scene, struct world *world)
{
    for (struct batch *batch; budget_left(scene) > 0 && (batch = first_of(&world->batches));) {
        /* A batch that will not fit must not keep the finished ones from being heard. */
        if (world->phase == WORLD_PREPARING && batch->cost * WORK_A_COST > budget_left(scene) &&
            !scene->config.time_waits)
            return;
        world->phase = WORLD_IN_BATCH;
        if (!run(scene, world, batch))
            return;
        world->phase = WORLD_PREPARING;
        budget_charge(scene, WORK_COMMAND);
        list_append(&world->account->finished, &batch->link);
        list_account(scene, world->account);
    }
}

void batches_leave(struct scene *scene, struct world *world)
{
    list_splice(&world->account->finished, &world->batches);
    list_account(scene, world->account);
    LIST_EACH (link, &world->real)
        voice_release_source(scene, CONTAINER(link, struct voice, ranking_link), RELEASE_FADE);
    scene_remove_world(scene, world);
}

struct batch *batches_take_finished(struct scene *scene, int64_t until_frame)
{
    LIST_EACH (link, &scene->accounts_with_batches) {
        struct scene_account *account = CONTAINER(link, struct scene_account, finished_link);
        struct batch *batch = first_of(&account->finished);
        if (batch->return_frame > until_frame)
            continue;
        list_remove(&batch->link);
        /* The account goes to the front, so that the next call need not pass the waiting ones again. */
        list_remove(link);
        if (!list_is_empty(&account->finished))
            list_append(scene->accounts_with_batches.next, link);
        return batch;
    }
    return NULL;
}
