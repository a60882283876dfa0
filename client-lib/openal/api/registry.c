#include "client-lib/openal/api/registry.h"

#include "client-lib/openal/playback/sender.h"
#include "client-lib/openal/records/lock.h"

_Atomic ALCenum error_without_device;

static struct list devices = {&devices, &devices};
static struct context *process_context;

/* A thread remembers its context by serial number, because another thread may destroy that context. */
static _Thread_local struct {
    uint64_t serial;
    bool is_foreign;
} this_thread;

/* If the child kept the parent's sockets open, the parent's sounds would play on after it had ended. */
static void abandon_in_child(void)
{
    LIST_EACH (link, &devices) {
        struct device *device = CONTAINER(link, struct device, link);
        device->is_inherited = true;
        LIST_EACH (context_link, &device->contexts)
            sender_abandon(CONTAINER(context_link, struct context, link));
    }
    library_unlock();
}

void registry_add_device(struct device *device)
{
    static bool watches_forks;
    if (!watches_forks)
        watches_forks = pthread_atfork(library_lock, library_unlock, abandon_in_child) == 0;
    list_init(&device->link);
    list_append(&devices, &device->link);
}

struct device *registry_find_device(const ALCdevice *handle)
{
    LIST_EACH (link, &devices) {
        struct device *device = CONTAINER(link, struct device, link);
        if ((const void *)device == handle)
            return device;
    }
    return NULL;
}

static struct context *find_context(const void *address, uint64_t serial)
{
    LIST_EACH (link, &devices) {
        LIST_EACH (context_link, &CONTAINER(link, struct device, link)->contexts) {
            struct context *context = CONTAINER(context_link, struct context, link);
            if (context == address || context->serial == serial)
                return context;
        }
    }
    return NULL;
}

struct context *registry_find_context(const ALCcontext *handle)
{
    return find_context(handle, 0);
}

struct context *registry_thread_context(void)
{
    return this_thread.serial ? find_context(NULL, this_thread.serial) : NULL;
}

struct context *registry_current(void)
{
    struct context *own = registry_thread_context();
    return own || this_thread.is_foreign ? own : process_context;
}

void registry_set_current(struct context *context)
{
    process_context = context;
    registry_set_thread_context(NULL, false);
}

void registry_set_thread_context(const struct context *context, bool is_foreign)
{
    this_thread.serial = context ? context->serial : 0;
    this_thread.is_foreign = is_foreign;
}

void registry_remove_context(struct context *context)
{
    list_remove(&context->link);
    if (process_context == context)
        process_context = NULL;
}
