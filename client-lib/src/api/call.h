/* What every public function does on its way in and out. */
#pragma once

#include "client-lib/src/api/instance.h"

/* The calling thread's last failure. A failing step fills it in. */
struct fault *api_fault(void);
#define FAIL(code, ...) fault_set(api_fault(), FAULT_##code, __VA_ARGS__)

/* Takes the lock, or fails for NULL and in a child of fork. */
bool api_enter(foley *audio);
void api_leave(foley *audio);
/* Leaves after a call that changes what the daemon should know, and gives its result. */
foley_result api_changed(foley *audio, bool succeeded);

/* A sized struct, over the defaults that `ours` holds; and back, no further than the caller's size. */
bool api_read(void *ours, size_t our_size, const void *theirs, const char *name);
bool api_write(void *theirs, const void *ours, size_t our_size, const char *name);

bool api_check_fade(double fade_s);

/* 0 when memory has run out. */
uint64_t handles_add(struct handles *handles, struct object *object, enum object_type type);
void handles_remove(struct handles *handles, const struct object *object);
void *handles_find(const struct handles *handles, uint64_t id, enum object_type type);
void handles_finish(struct handles *handles);

static inline struct vec3 vec3_of(foley_vec3 vector)
{
    return (struct vec3){vector.x, vector.y, vector.z};
}
