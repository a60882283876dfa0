/* Starting a daemon takes longer than a crash may be heard. So under systemd, while a game has sound, the
 * daemon keeps a *spare*: a second foleyd that has opened its mixer, a decoder and the output, and accepts no
 * client. This file starts and ends that process. vigil.h is the spare's own side. Loop thread only. */
#pragma once

#include "daemon/process/program.h"

#include <stdint.h>

struct spare;
struct uv_loop_s;

/* `listener` is the socket on which the spare will accept. Returns NULL if memory has run out. */
struct spare *spare_open(struct uv_loop_s *loop, const struct program *program, int listener);
/* Has a spare started soon, or ends the one that there is. A spare reads the settings only as it starts, so
 * it is replaced whenever `settings_stamp` changes. */
void spare_tend(struct spare *spare, bool is_needed, uint64_t settings_stamp);
/* Ends the spare for good. This and the next take NULL. */
void spare_stop(struct spare *spare);
/* Call it once the loop's handles have been closed. */
void spare_free(struct spare *spare);
