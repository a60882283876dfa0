#include "client-lib/foleyctl/user_folder.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool user_folder_make(char folder[USER_FOLDER_BYTES], struct fault *fault)
{
    snprintf(folder, USER_FOLDER_BYTES, "/tmp/foley-%u", (unsigned)geteuid());
    struct stat file;
    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || lstat(folder, &file) != 0)
        return fault_set(fault, FAULT_SYSTEM, "cannot make %s: %s; set XDG_RUNTIME_DIR", folder,
                         strerror(errno));
    return (S_ISDIR(file.st_mode) && file.st_uid == geteuid() && !(file.st_mode & (S_IWGRP | S_IWOTH))) ||
           fault_set(fault, FAULT_DENIED, "%s is not a folder of yours alone; set XDG_RUNTIME_DIR", folder);
}
