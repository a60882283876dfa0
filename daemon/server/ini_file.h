/* INI files as people and editors save them: the configuration and the saved settings. Any thread. */
#pragma once

#include "protocol/fault.h"

#include <stdio.h>

/* Gets each key in order. The value has lost its comment and its quotes. A false result ends the reading. */
typedef bool ini_file_handler(void *user, const char *section, const char *key, const char *value,
                              struct fault *fault);

/* Stops at the first mistake, whose message starts with "PATH:LINE: ". The code is FAULT_SYSTEM when the file
 * could not be read, whatever it holds. */
bool ini_file_read(FILE *file, const char *path, ini_file_handler *handler, void *user, struct fault *fault);
