/* Puts Foley in the place of ALSA's usual devices. libasound calls a hook here once it has read all its
 * configuration, because alsa.conf asks it to. The hook keeps each replaced device, for capture. Any thread.
 */
#pragma once

#include "client-lib/alsa/alsa.h"

/* Returns the name of the device whose place this definition has taken, or NULL. */
const char *redirect_replaced_name(snd_config_t *definition);

/* Opens the replaced device for capture, with the arguments that the program gave in `name`. */
int redirect_open_capture(snd_pcm_t **pcm, const char *name, snd_config_t *root, const char *replaced,
                          int mode);
