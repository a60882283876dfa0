/* How a public function reads the game's arguments, and how it says what is wrong with them. Any thread. */
#pragma once

#include "foley.h"
#include "protocol/base/fault.h"
#include "protocol/base/vec3.h"
#include "protocol/wire/table.h"

#include <string.h>

/* The calling thread's last failure, which foley_last_error reports. Any function of the library that
 * returns false, NULL or the handle 0 to a public function has filled it in. */
struct fault *last_fault(void);
#define FAIL(code, ...) fault_set(last_fault(), FAULT_##code, __VA_ARGS__)
/* Makes this the last failure, and returns false. */
bool fail_with(const struct fault *fault) __attribute__((cold));

/* Checks the fields in the mask against their table. In a shared library it takes a call into the loader to
 * find last_fault, so this does that only on a failure. */
bool check_fields(const struct table *table, const void *args, uint64_t mask);

/* A sized struct is a public struct that starts with its own size. A game that was built against an older
 * foley.h passes a shorter one, so reading keeps the defaults that `ours` holds beyond the game's size, and
 * writing stops there. `name` is for the error. */
bool sized_read_other(void *ours, size_t our_size, const void *theirs, const char *name)
    __attribute__((cold));
bool sized_write(void *theirs, const void *ours, size_t our_size, const char *name);
void sized_init(void *theirs, size_t their_size, const void *defaults, size_t our_size);

/* The usual case is inline, because a copy of a known size needs no call. */
static inline bool sized_read(void *ours, size_t our_size, const void *theirs, const char *name)
{
    if (!theirs || *(const uint32_t *)theirs != our_size)
        return sized_read_other(ours, our_size, theirs, name);
    memcpy(ours, theirs, our_size);
    return true;
}

/* Loop points in frames. When the game gives none, the sound's own apply. */
struct loop_points {
    bool are_given;
    int64_t start, end;
};

/* In the public structs, -1 stands for a point that is not given. */
bool loop_points_read(struct loop_points *points, int64_t start, int64_t end);

bool check_fade_length(double fade_s);

static inline struct vec3 vec3_of(foley_vec3 vector)
{
    return (struct vec3){vector.x, vector.y, vector.z};
}
