#include "client-lib/src/model/base/arguments.h"

#include "protocol/wire/messages.h"

#include <string.h>
#include <sys/param.h>

enum { LARGEST_STRUCT = 65536 };

struct fault *last_fault(void)
{
    static _Thread_local struct fault fault;
    return &fault;
}

bool fail_with(const struct fault *fault)
{
    *last_fault() = *fault;
    return false;
}

bool check_fields(const struct table *table, const void *args, uint64_t mask)
{
    struct fault fault;
    return table_check(table, args, mask, &fault) || fail_with(&fault);
}

static bool read_size(const void *theirs, const char *name, size_t *size)
{
    if (!theirs)
        return FAIL(INVALID, "%s: it is NULL", name);
    *size = *(const uint32_t *)theirs;
    return (*size >= 2 * sizeof(uint32_t) && *size <= LARGEST_STRUCT) ||
           FAIL(INVALID, "%s: its size is not set; start from its INIT macro", name);
}

bool sized_read_other(void *ours, size_t our_size, const void *theirs, const char *name)
{
    size_t size = 0;
    return read_size(theirs, name, &size) && memcpy(ours, theirs, MIN(size, our_size));
}

bool sized_write(void *theirs, const void *ours, size_t our_size, const char *name)
{
    size_t size = 0, skip = sizeof(uint32_t);
    return read_size(theirs, name, &size) &&
           memcpy((char *)theirs + skip, (const char *)ours + skip, MIN(size, our_size) - skip);
}

void sized_init(void *theirs, size_t their_size, const void *defaults, size_t our_size)
{
    if (!theirs || their_size < sizeof(uint32_t) || their_size > LARGEST_STRUCT)
        return;
    memset(theirs, 0, their_size);
    memcpy(theirs, defaults, MIN(their_size, our_size));
    *(uint32_t *)theirs = (uint32_t)their_size;
}

bool loop_points_read(struct loop_points *points, int64_t start, int64_t end)
{
    *points = (struct loop_points){start != -1 || end != -1, start == -1 ? 0 : start, end == -1 ? 0 : end};
    if (!points->are_given)
        return true;
    struct clip_args args = {.loop_start = points->start, .loop_end = points->end};
    return table_check(&clip_table, &args, BIT(CLIP_loop_start) | BIT(CLIP_loop_end), last_fault()) &&
           loop_points_check(points->start, points->end, last_fault());
}

bool check_fade_length(double fade_s)
{
    return table_check(&stop_table, &(struct stop_args){.fade = fade_s}, BIT(STOP_fade), last_fault());
}
