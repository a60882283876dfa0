#include "daemon/scene/budget.h"

#include <sys/param.h>

void budget_renew(struct scene *scene)
{
    struct budget *budget = &scene->budget;
    budget->high_water = MAX(budget->high_water, budget->work);
    budget->work = 0;
    budget->limit = budget->size = (int64_t)WORK_A_SECOND * scene->config.block_frames / scene->config.rate;
    LIST_EACH (link, &scene->accounts)
        CONTAINER(link, struct scene_account, link)->work = 0;
}

void budget_begin_turn(struct scene *scene, struct world *world)
{
    struct budget *budget = &scene->budget;
    int64_t share_left = budget->size / scene->account_count - world->account->work;
    budget->turn_start = budget->work;
    budget->limit = budget_is_overdrawn(scene) ? 0 : MAX(budget->size, budget->work + share_left);
}

void budget_end_turn(struct scene *scene, struct world *world)
{
    struct budget *budget = &scene->budget;
    world->account->work += budget->work - budget->turn_start;
    /* Where time waits for the work, the order is not a matter of fairness, and must be repeatable. */
    if (budget->turn_start < budget->limit && budget_left(scene) <= 0 && !scene->config.time_waits)
        list_append(&scene->turns, &world->turn_link);
    budget->limit = budget->size;
}
