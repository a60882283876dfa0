/* Whether PulseAudio or PipeWire is there. OpenAL chooses its backend once a process, so a server that was
 * absent at the start can only be reached by a fresh one. Any thread. */
#pragma once

#include <stdbool.h>

bool sound_server_is_listening(void);
