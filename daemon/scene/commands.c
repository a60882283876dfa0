#include "daemon/scene/commands.h"

#include "daemon/scene/budget.h"

void command_run(struct scene *scene, struct world *world, const struct command *command)
{
    const void *payload = command + 1;
    budget_charge(scene, WORK_COMMAND);
    switch (command->kind) {
#define X(name, type)                                             \
    case COMMAND_##name:                                          \
        if (command->voice->phase != VOICE_ENDED)                 \
            voice_command_##name(scene, command->voice, payload); \
        break;
        VOICE_COMMANDS(X)
#undef X
#define X(name, type)                                \
    case COMMAND_##name:                             \
        world_command_##name(scene, world, payload); \
        break;
        WORLD_COMMANDS(X)
#undef X
    }
}
