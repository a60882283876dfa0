/* The kinds of value that options and saved settings take. Each fault gives cause and cure. Any thread. */
#pragma once

#include "daemon/config/options.h"

/* `choices` is like "auto|on|off", and `index` counts from 0. Letter case makes no difference. */
bool value_choice(const char *text, const char *choices, int *index, struct fault *fault);
/* Yes or no, true or false, on or off, 1 or 0, and the like. */
bool value_boolean(const char *text, bool *value, struct fault *fault);
bool value_hrtf(const char *text, enum hrtf_mode *mode, struct fault *fault);
bool value_integer(const char *text, int least, int most, int *number, struct fault *fault);
/* "0.5", "0.5 s" or "500 ms". */
bool value_seconds(const char *text, double most_s, double *seconds, struct fault *fault);
/* Bytes, or K, M, G or T, which are powers of 1024 however they are spelt. */
bool value_size(const char *text, int64_t *bytes, struct fault *fault);
/* A leading "~/" is the home folder, as no shell reads a file or what follows "file:". */
bool value_path(const char *text, char path[PATH_MAX], struct fault *fault);
/* "client=NAME, by=NAME, gain=VOLUME, attack=SECONDS, release=SECONDS", of which only `by` is needed. A name
 * with a comma goes in quotes. */
bool value_duck(const char *text, struct client_duck *duck, struct fault *fault);
