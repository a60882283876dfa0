#include "daemon/output/output.h"

#include "daemon/output/backend/pull.h"
#include "daemon/output/backend/sound_server.h"
#include "daemon/output/file_output.h"
#include "daemon/output/openal/device.h"
#include "daemon/output/openal/playback.h"
#include "daemon/output/pipewire/automatic.h"
#include "daemon/output/pipewire/pipewire.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

static const struct backend null_backend;

static const struct backend *const device_backends[] = {
#ifdef HAVE_PIPEWIRE
    [BACKEND_AUTO] = &automatic_backend,
    [BACKEND_PIPEWIRE] = &pipewire_backend,
#else
    [BACKEND_AUTO] = &openal_backend,
#endif
    [BACKEND_OPENAL] = &openal_backend};

struct output {
    const struct backend *backend;
    void *self;
    atomic_bool suspended, awaits_device;
};

bool output_has_backend(enum backend_choice choice)
{
    return device_backends[choice];
}

/* Only OpenAL can obey a user who has named one of its drivers, or a PulseAudio server elsewhere. */
static bool environment_asks_for_openal(void)
{
    const char *drivers = getenv("ALSOFT_DRIVERS");
    return (drivers && *drivers) || sound_server_is_elsewhere();
}

static const struct backend *backend_for(const struct output_config *config)
{
    if (config->kind != OUTPUT_DEVICE)
        return config->kind == OUTPUT_FILE ? &file_backend : &null_backend;
    return config->backend == BACKEND_AUTO && environment_asks_for_openal()
               ? &openal_backend
               : device_backends[config->backend];
}

void output_prepare_process(const struct output_config *config)
{
    if (config->kind == OUTPUT_DEVICE && config->backend != BACKEND_PIPEWIRE)
        playback_configure(config);
    else
        setenv("ALSOFT_DRIVERS", "null", 1);
}

struct output *output_open(const struct output_config *config, struct fault *fault)
{
    struct output *output = calloc(1, sizeof *output);
    if (!output) {
        fault_no_memory(fault);
        return NULL;
    }
    output->backend = backend_for(config);
    if (!output->backend->open || (output->self = output->backend->open(config, fault)))
        return output;
    free(output);
    return NULL;
}

void output_close(struct output *output)
{
    if (output && output->backend->close)
        output->backend->close(output->self);
    free(output);
}

void output_status(struct output *output, struct output_status *status)
{
    *status = (struct output_status){.state = output->suspended ? OUTPUT_SUSPENDED : OUTPUT_PLAYING};
    if (output->backend->status)
        output->backend->status(output->self, status);
    output->awaits_device = status->awaits_device;
}

void output_probe(struct output *output)
{
    if (output->backend->probe)
        output->backend->probe(output->self);
}

void output_select_device(struct output *output, const char *name)
{
    if (output->backend->select_device)
        output->backend->select_device(output->self, name);
}

char *output_list_devices(struct output *output)
{
    return output->backend->list_devices ? output->backend->list_devices(output->self) : calloc(2, 1);
}

void output_take_over(struct output *output)
{
    if (output->backend->take_over)
        output->backend->take_over(output->self);
}

enum output_demand output_demand(struct output *output)
{
    return output->backend->demand ? output->backend->demand(output->self) : OUTPUT_UNPACED;
}

void output_write(struct output *output, const float *samples, int frames)
{
    if (output->backend->write)
        output->backend->write(output->self, samples, frames);
}

void output_skip(struct output *output, int64_t frames)
{
    if (output->backend->skip)
        output->backend->skip(output->self, frames);
}

void output_suspend(struct output *output, bool suspended)
{
    output->suspended = suspended;
    if (output->backend->suspend)
        output->backend->suspend(output->self, suspended);
}

double output_next_heard_s(struct output *output)
{
    return output->backend->next_heard_s ? output->backend->next_heard_s(output->self) : (double)NAN;
}

void output_aim(struct output *output, double heard_s)
{
    if (output->backend->pull)
        pull_aim(output->backend->pull(output->self), heard_s);
}

void output_brace(struct output *output, double until_s)
{
    if (output->backend->pull)
        pull_brace(output->backend->pull(output->self), until_s);
}

void output_end(struct output *output)
{
    if (output->backend->pull)
        pull_end(output->backend->pull(output->self));
}

void output_release(struct output *output)
{
    if (output->backend->release)
        output->backend->release(output->self);
}

bool output_awaits_device(const struct output *output)
{
    return output->awaits_device;
}

void output_go_ahead(struct output *output)
{
    if (output->backend->go_ahead)
        output->backend->go_ahead(output->self);
}

void output_wait_for_room(struct output *output)
{
    if (output->backend->wait_for_room)
        output->backend->wait_for_room(output->self);
}

void output_wait_until_written(struct output *output)
{
    if (output->backend->wait_until_written)
        output->backend->wait_until_written(output->self);
}
