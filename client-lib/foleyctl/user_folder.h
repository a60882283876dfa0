/* A folder in /tmp that stands in for $XDG_RUNTIME_DIR, where that is not set or will not do. Any thread may
 * call this. */
#pragma once

#include "protocol/base/fault.h"

enum { USER_FOLDER_BYTES = 32 };

/* Makes the folder if it is missing. It fails if another user owns the folder or may write in it. */
bool user_folder_make(char folder[USER_FOLDER_BYTES], struct fault *fault);
