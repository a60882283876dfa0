/* Parses the kinds of value that options and saved settings take. Each fault says what is wrong, and what to
 * write instead. Any thread. */
#pragma once

#include "daemon/config/options.h"

/* `choices` is a list like "auto|on|off", and `index` counts from 0. Letter case is ignored. */
bool value_choice(const char *text, const char *choices, int *index, struct fault *fault);
/* Accepts yes or no, true or false, on or off, 1 or 0, and the like. */
bool value_boolean(const char *text, bool *value, struct fault *fault);
/* Accepts "auto" or any boolean. */
bool value_hrtf(const char *text, enum hrtf_mode *mode, struct fault *fault);
bool value_integer(const char *text, int least, int most, int *number, struct fault *fault);
/* Accepts "0.5", "0.5 s" or "500 ms". */
bool value_seconds(const char *text, double most_s, double *seconds, struct fault *fault);
/* Accepts bytes, or a number with K, M, G or T. Those are powers of 1024, whether written "MB" or "MiB". */
bool value_size(const char *text, int64_t *bytes, struct fault *fault);
/* Expands a leading "~/" to the home folder, because no shell does so in a file or after "file:". */
bool value_path(const char *text, char path[PATH_MAX], struct fault *fault);
/* Accepts "client=NAME, by=NAME, gain=VOLUME, attack=SECONDS, release=SECONDS". Only `by` is required. A name
 * that has a comma in it goes in quotes. */
bool value_duck(const char *text, struct client_duck *duck, struct fault *fault);
