#include "daemon/output/output.h"

#include "daemon/output/recorder.h"

#include <stdatomic.h>
#include <stdlib.h>

struct output {
    struct recorder *recorder;
    atomic_bool resting;
};

void output_prepare_process(const struct output_config *config)
{
    if (config->kind != OUTPUT_DEVICE)
        setenv("ALSOFT_DRIVERS", "null", 1);
}

struct output *output_open(const struct output_config *config, struct fault *fault)
{
    if (config->kind == OUTPUT_DEVICE) {
        fault_set(fault, FAULT_SYSTEM, "this build has no device output; use --output null or file:PATH");
        return NULL;
    }
    struct output *output = calloc(1, sizeof *output);
    if (!output) {
        fault_no_memory(fault);
        return NULL;
    }
    if (config->kind == OUTPUT_FILE)
        output->recorder = recorder_open(config, fault);
    if (config->kind == OUTPUT_NULL || output->recorder)
        return output;
    free(output);
    return NULL;
}

void output_close(struct output *output)
{
    if (output && output->recorder)
        recorder_close(output->recorder);
    free(output);
}

void output_status(struct output *output, struct output_status *status)
{
    *status = (struct output_status){.state = output->resting ? OUTPUT_RESTING : OUTPUT_PLAYING};
    if (output->recorder)
        recorder_status(output->recorder, status);
}

void output_select_device(struct output *output, const char *name)
{
    (void)output, (void)name;
}

char *output_list_devices(struct output *output)
{
    (void)output;
    return calloc(2, 1);
}

enum output_demand output_demand(struct output *output)
{
    (void)output;
    return OUTPUT_UNPACED;
}

void output_write(struct output *output, const float *samples, int frames)
{
    if (output->recorder)
        recorder_write(output->recorder, samples, frames);
}

void output_skip(struct output *output, int64_t frames)
{
    if (output->recorder)
        recorder_skip(output->recorder, frames);
}

void output_rest(struct output *output, bool resting)
{
    output->resting = resting;
}

void output_wait_for_room(struct output *output)
{
    if (output->recorder)
        recorder_wait_for_room(output->recorder);
}

void output_wait_until_written(struct output *output)
{
    if (output->recorder)
        recorder_wait_until_written(output->recorder);
}
