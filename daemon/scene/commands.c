#include "daemon/scene/commands.h"

#include "daemon/scene/voice_stop.h"

static void run(struct command_context *context, const struct command *command)
{
    const void *payload = command + 1;
    switch (command->kind) {
#define X(name, type)                                                      \
    case COMMAND_##name:                                                   \
        if (command->voice->phase != VOICE_ENDED)                          \
            voice_command_##name(context->scene, command->voice, payload); \
        break;
        VOICE_COMMANDS(X)
#undef X
#define X(name, type)                           \
    case COMMAND_##name:                        \
        world_command_##name(context, payload); \
        break;
        WORLD_COMMANDS(X)
#undef X
    }
}

void commands_run(struct scene *scene, struct world *world, const char *commands, size_t size)
{
    struct command_context context = {scene, world, false};
    scene_add_world(scene, world);
    for (size_t at = 0; at < size;) {
        const struct command *command = (const void *)(commands + at);
        at += command->size;
        run(&context, command);
    }
    if (!context.update_all)
        return;
    for (int row = 0; row < world->columns.count; row++)
        world_queue_update(world->columns.voice[row]);
    scene->work += world->columns.count;
}

void commands_leave(struct scene *scene, struct world *world)
{
    LIST_EACH (link, &world->real)
        voice_release_source(scene, CONTAINER(link, struct voice, ranking_link), RELEASE_FADE);
    scene_remove_world(scene, world);
}
