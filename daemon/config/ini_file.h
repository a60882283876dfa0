/* INI files as people and editors save them: the configuration and the saved settings. Any thread. */
#pragma once

#include "daemon/config/config_errors.h"

#include <stdio.h>

struct ini_setting {
    const char *section, *key;
    const char *value; /* without its comment and its quotes */
    int section_line;  /* tells two sections of one name apart; 0 before the first */
};

/* Gets each setting in order. A false result makes that line a mistake. */
typedef bool ini_file_handler(void *user, const struct ini_setting *setting, struct fault *fault);

/* Reads on after a mistake, whose message starts with "PATH:LINE: ". Fails only when the file could not be
 * read, whatever it holds. */
bool ini_file_read(FILE *file, const char *path, ini_file_handler *handler, void *user,
                   struct mistakes *mistakes, struct fault *fault);
