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

/* Audio thread. A world joins the scene with its first commands. */
void commands_run(struct scene *scene, struct world *world, const char *commands, size_t size);
/* Audio thread. Fades out the world's voices, without reporting their ends, and removes it from the scene. */
void commands_leave(struct scene *scene, struct world *world);
