/* Reads the INI files of the daemon: foley.conf and the state file. It accepts what people and editors really
 * save, such as a byte order mark, CRLF, indented lines and quoted values. Any thread. */
#pragma once

#include "daemon/config/config_errors.h"

#include <stdio.h>

struct ini_setting {
    const char *section, *key;
    const char *value; /* Without its comment and its quotes. */
    int section_line;  /* Tells two sections of the same name apart. It is 0 before the first section. */
};

/* Is called for each setting, in order. If it returns false, the fault becomes an error of that line. */
typedef bool ini_file_handler(void *user, const struct ini_setting *setting, struct fault *fault);

/* Adds each bad line to `errors`, with a message that starts with "PATH:LINE: ", and reads on. It returns
 * false only if the file could not be read. */
bool ini_file_read(FILE *file, const char *path, ini_file_handler *handler, void *user,
                   struct config_errors *errors, struct fault *fault);
