/* How a public function reads the game's arguments, and how it says what is wrong with them. Any thread. */
#pragma once

#include "foley.h"
#include "protocol/base/fault.h"
#include "protocol/base/vec3.h"

/* The calling thread's last failure, which foley_last_error reports. Any function of the library that
 * returns false, NULL or the handle 0 to a public function has filled it in. */
struct fault *last_fault(void);
#define FAIL(code, ...) fault_set(last_fault(), FAULT_##code, __VA_ARGS__)

/* A sized struct is a public struct that starts with its own size. A game that was built against an older
 * foley.h passes a shorter one, so reading keeps the defaults that `ours` holds beyond the game's size, and
 * writing stops there. `name` is for the error. */
bool sized_read(void *ours, size_t our_size, const void *theirs, const char *name);
bool sized_write(void *theirs, const void *ours, size_t our_size, const char *name);
void sized_init(void *theirs, size_t their_size, const void *defaults, size_t our_size);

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
