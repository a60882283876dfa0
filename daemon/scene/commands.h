/* The commands by which the loop thread changes the scene. The loop thread checks each one and allocates what
 * it needs, so a command cannot fail when the audio thread runs it.
 *
 * Commands lie end to end in a buffer. Each is a struct command followed by its payload. */
#pragma once

#include "daemon/scene/voice_commands.h"
#include "daemon/scene/world_commands.h"

#define X(name, payload) COMMAND_##name,
enum command_kind { VOICE_COMMANDS(X) WORLD_COMMANDS(X) };
#undef X

struct command {
    _Alignas(8) enum command_kind kind;
    uint32_t size;       /* This includes the header, and is a multiple of 8. */
    struct voice *voice; /* Only a voice command has this. The command does nothing if the voice has ended. */
};

/* Audio thread. A command's work has a fixed bound. Whatever grows with the number of voices is only noted
 * here, and is done in steps afterwards (world_update.h). */
void command_run(struct scene *scene, struct world *world, const struct command *command);
