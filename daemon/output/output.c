#include "daemon/output/output.h"

#include "daemon/output/device.h"
#include "daemon/output/file_output.h"
#include "daemon/output/playback.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The null output has neither of these two. */
struct output {
    struct file_output *file;
    struct device *device;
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
    if (config->kind == OUTPUT_FILE)
        output->file = file_output_open(config, fault);
    if (config->kind == OUTPUT_DEVICE)
        output->device = device_open(config, fault);
    if (config->kind == OUTPUT_NULL || output->file || output->device)
        return output;
    free(output);
    return NULL;
}

void output_close(struct output *output)
{
    if (output && output->file)
        file_output_close(output->file);
    if (output && output->device)
        device_close(output->device);
    free(output);
}

void output_status(struct output *output, struct output_status *status)
{
    *status = (struct output_status){.state = output->suspended ? OUTPUT_SUSPENDED : OUTPUT_PLAYING};
    if (output->file)
        file_output_status(output->file, status);
    if (output->device)
        device_status(output->device, status);
}

void output_probe(struct output *output)
{
    if (output->device)
        device_probe(output->device);
}

void output_select_device(struct output *output, const char *name)
{
    if (output->device)
        device_select(output->device, name);
}

char *output_list_devices(struct output *output)
{
    return output->device ? device_list(output->device) : calloc(2, 1);
}

enum output_demand output_demand(struct output *output)
{
    return output->device ? device_demand(output->device) : OUTPUT_UNPACED;
}

void output_write(struct output *output, const float *samples, int frames)
{
    if (output->file)
        file_output_write(output->file, samples, frames);
    if (output->device)
        device_write(output->device, samples);
}

void output_skip(struct output *output, int64_t frames)
{
    if (output->file)
        file_output_skip(output->file, frames);
}

void output_suspend(struct output *output, bool suspended)
{
    output->suspended = suspended;
    if (output->device)
        device_suspend(output->device, suspended);
}

void output_wait_for_room(struct output *output)
{
    if (output->file)
        file_output_wait_for_room(output->file);
}

void output_wait_until_written(struct output *output)
{
    if (output->file)
        file_output_wait_until_written(output->file);
}
