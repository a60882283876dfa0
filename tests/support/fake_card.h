/* A sound card with one output and a headphone socket, which a child process shows to the private PipeWire.
 * It announces its route as PipeWire's own ALSA cards do. It has no sink of its own. Test thread. */
#pragma once

#include <sys/types.h>

/* The card is named "card", and its output has this number. */
#define FAKE_CARD_OUTPUT "3"

/* The card starts on its speakers, and each SIGUSR1 plugs the headphones in or out. SIGKILL removes it. */
pid_t fake_card_start(void);
