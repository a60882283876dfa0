/* The open devices and the current context. A handle that a game passes is looked up here before it is used,
 * so a stale or foreign one does no harm. Under the library's lock. */
#pragma once

#include "client-lib/openal/records/context.h"

/* What alcGetError gives for the NULL device. */
extern _Atomic ALCenum error_without_device;

void registry_add_device(struct device *device);

/* Each returns NULL unless the handle is one of this library's. */
struct device *registry_find_device(const ALCdevice *handle);
struct context *registry_find_context(const ALCcontext *handle);

/* Returns the context on which this thread's calls act. That is NULL if it has none, or one of the system's
 * OpenAL. */
struct context *registry_current(void);
/* The same, but only for a context that was set for this thread alone. */
struct context *registry_thread_context(void);

/* Sets the context of the whole process, and clears this thread's own. */
void registry_set_current(struct context *context);
/* Sets this thread's own context. `is_foreign` says that it has one of the system's OpenAL instead. */
void registry_set_thread_context(const struct context *context, bool is_foreign);
/* Takes the context out of its device. It is then current nowhere. */
void registry_remove_context(struct context *context);
