#include "daemon/mixer/source.h"

#include <string.h>

bool source_init(struct source *source)
{
    alGetError();
    alGenSources(1, &source->id);
    if (!openal_succeeded())
        return false;
    alGenBuffers(SOURCE_BUFFERS, source->buffers);
    if (!openal_succeeded()) {
        alDeleteSources(1, &source->id);
        return false;
    }
    list_init(&source->link);
    alGetSourcei(source->id, AL_SOURCE_RESAMPLER_SOFT, &source->state.resampler);
    /* The scene works out distance and doppler, so these never change. */
    alSourcei(source->id, AL_SOURCE_RELATIVE, AL_TRUE);
    alSourcef(source->id, AL_ROLLOFF_FACTOR, 0);
    alSourcef(source->id, AL_MAX_GAIN, 1000);
    return true;
}

void source_finish(struct source *source)
{
    alDeleteSources(1, &source->id);
    alDeleteBuffers(SOURCE_BUFFERS, source->buffers);
}

/* Setting a filter takes three calls, so a change of less than 0.1 dB is skipped. */
static bool is_close(float wanted, float last)
{
    return wanted == last || (wanted != 1 && fabsf(wanted - last) < 0.01f * wanted);
}

static bool take_change(struct send *last, const struct send *wanted)
{
    if (last->slot == wanted->slot && is_close(wanted->gain, last->gain) &&
        is_close(wanted->gain_hf, last->gain_hf))
        return false;
    *last = *wanted;
    return true;
}

static ALint filter_for(const struct source_setup *setup, const struct send *send)
{
    alFilterf(setup->filter, AL_LOWPASS_GAIN, send->gain);
    alFilterf(setup->filter, AL_LOWPASS_GAINHF, send->gain_hf);
    return (ALint)setup->filter;
}

void source_apply(struct source *source, const struct source_setup *setup, const struct source_state *state)
{
    struct source_state *last = &source->state;
    if (state->pitch != last->pitch)
        alSourcef(source->id, AL_PITCH, state->pitch);
    if (state->gain != last->gain)
        alSourcef(source->id, AL_GAIN, state->gain);
    if (state->resampler != last->resampler)
        alSourcei(source->id, AL_SOURCE_RESAMPLER_SOFT, state->resampler);
    if (!vec3_equal(state->direction, last->direction))
        alSource3f(source->id, AL_POSITION, state->direction.x, state->direction.y, state->direction.z);
    if (setup->filter && take_change(&last->direct, &state->direct))
        alSourcei(source->id, AL_DIRECT_FILTER, filter_for(setup, &state->direct));
    for (int i = 0; i < setup->sends; i++)
        if (take_change(&last->sends[i], &state->sends[i]))
            alSource3i(source->id, AL_AUXILIARY_SEND_FILTER, (ALint)state->sends[i].slot, i,
                       state->sends[i].slot ? filter_for(setup, &state->sends[i]) : AL_FILTER_NULL);
    last->pitch = state->pitch;
    last->gain = state->gain;
    last->resampler = state->resampler;
    last->direction = state->direction;
}

void source_reset(struct source *source, const struct source_setup *setup)
{
    const struct source_state plain = {
        .pitch = 1, .gain = 1, .resampler = setup->resamplers.chosen, .direct = {0, 1, 1}};
    if (source->path != SOURCE_DIRECT_SUM) {
        alSourceRewind(source->id);
        alSourcei(source->id, AL_BUFFER, 0);
        alSourcei(source->id, AL_DIRECT_CHANNELS_SOFT, AL_TRUE);
        source_apply(source, setup, &plain);
    }
    memset(&source->queue, 0, sizeof *source - offsetof(struct source, queue));
    source->state = plain;
    memcpy(source->queue.idle, source->buffers, sizeof source->buffers);
    source->queue.idle_count = SOURCE_BUFFERS;
}

void source_queue(struct source *source, const float *samples, int frames, int rate)
{
    struct queue *queue = &source->queue;
    ALuint buffer = queue->idle[--queue->idle_count];
    int channels = source->matrix.outputs;
    alBufferData(buffer, openal_float_format(channels), samples, frames * channels * (int)sizeof(float),
                 rate);
    alSourceQueueBuffers(source->id, 1, &buffer);
    queue->lengths[(queue->first + queue->count++) % SOURCE_BUFFERS] = frames;
    queue->end += frames;
}

void source_unqueue(struct source *source, double place)
{
    struct queue *queue = &source->queue;
    while (queue->count && (double)(queue->start + queue->lengths[queue->first]) < place) {
        ALuint buffer = 0;
        alSourceUnqueueBuffers(source->id, 1, &buffer);
        if (!buffer)
            return;
        queue->idle[queue->idle_count++] = buffer;
        queue->start += queue->lengths[queue->first];
        queue->first = (queue->first + 1) % SOURCE_BUFFERS;
        queue->count--;
    }
}

double source_place(const struct source *source)
{
    ALfloat offset = 0;
    alGetSourcef(source->id, AL_SAMPLE_OFFSET, &offset);
    return (double)source->queue.start + (double)offset;
}
