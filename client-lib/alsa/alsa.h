/* Includes libasound's headers as a plugin needs them. */
#pragma once

/* Without this, the headers declare a plugin that is linked into libasound itself. */
#define PIC

#include <alsa/asoundlib.h>
#include <alsa/pcm_external.h>
#include <stdbool.h>
#include <stdint.h>

/* foleyd sets this variable in its own environment, so that it never plays into itself. */
static inline bool is_inside_daemon(void)
{
    return getenv("FOLEY_INSIDE_DAEMON") != NULL;
}
