/* Notices when the machine itself stands still, as a virtual one does: a thread of the highest priority on
 * each core wakes every millisecond, and a stall is when it wakes more than a block late. */
#pragma once

#include <stdbool.h>

struct stalls {
    int count;
    double longest_s;
};

void stalls_watch(void);
bool stalls_just_now(void);
struct stalls stalls_finish(void);
