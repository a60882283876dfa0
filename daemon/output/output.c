#include "daemon/output/output.h"

#include "daemon/output/file_output.h"
#include "daemon/output/openal/device.h"
#include "daemon/output/openal/playback.h"

#include <stdatomic.h>
#include <stdlib.h>

static const struct backend null_backend;

static const struct backend *const backends[] = {
    [OUTPUT_DEVICE] = &openal_backend, [OUTPUT_NULL] = &null_backend, [OUTPUT_FILE] = &file_backend};

struct output {
    const struct backend *backend;
    void *self;
    atomic_bool suspended;
};

void output_prepare_process(const struct output_config *config)
{
    if (config->kind == OUTPUT_DEVICE)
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
    output->backend = backends[config->kind];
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
