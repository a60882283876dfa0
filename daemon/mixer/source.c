#include "daemon/mixer/source.h"

#include <string.h>
#include <sys/param.h>

void source_clear(struct source *source)
{
    memset(&source->queue, 0, sizeof *source - offsetof(struct source, queue));
}

int source_channels(const struct voice *voice, const struct mixer_config *config)
{
    return voice->sound.positioned ? 1 : mix_matrix_outputs(voice->media.format, config->channels);
}

void source_begin(struct source *source, enum source_path path, const struct voice *voice,
                  const struct mixer_config *config, double place, double start)
{
    source->path = path;
    source->queue.start = source->queue.end = (int64_t)start;
    source->positioned = voice->sound.positioned;
    source->pan = voice->sound.pan;
    source->repeat = voice->timeline.repeat;
    mix_matrix_init(&source->matrix, voice->media.format, source_channels(voice, config),
                    source->positioned ? 0 : source->pan);
    /* OpenAL starts a source at full gain, so the start of a fade in must be written into the samples. */
    double block_span = config->block_frames * voice->step;
    bool from_start = voice->from_start && place < voice->first_place + 1;
    source->ramp_start = MAX(start, voice->first_place);
    source->ramp_frames = !from_start             ? block_span * config->fade_blocks
                          : voice->sound.fades_in ? block_span
                                                  : 0;
}

/* A jump in gain is spread over the length of a fade, because a ramp of one block can be heard under HRTF. */
void source_slew(struct source *source, const struct sound *sound, int fade_blocks)
{
    if (source->dry == sound->dry && source->wet == sound->wet) {
        source->slew = 0;
        return;
    }
    float peak = MAX(MAX(source->dry, sound->dry), MAX(source->wet, sound->wet));
    source->slew = MAX(source->slew, peak / (float)fade_blocks);
    source->dry = MIN(MAX(sound->dry, source->dry - source->slew), source->dry + source->slew);
    source->wet = MIN(MAX(sound->wet, source->wet - source->slew), source->wet + source->slew);
}

bool source_generate(struct source *source, const struct source_setup *setup)
{
    alGetError();
    alGenSources(1, &source->openal.id);
    if (!openal_succeeded())
        return false;
    alGenBuffers(SOURCE_BUFFERS, source->openal.buffers);
    if (!openal_succeeded()) {
        alDeleteSources(1, &source->openal.id);
        return false;
    }
    alGetSourcei(source->openal.id, AL_SOURCE_RESAMPLER_SOFT, &source->state.resampler);
    /* The scene works out distance and doppler, so these never change. */
    alSourcei(source->openal.id, AL_SOURCE_RELATIVE, AL_TRUE);
    alSourcef(source->openal.id, AL_ROLLOFF_FACTOR, 0);
    alSourcef(source->openal.id, AL_MAX_GAIN, 1000);
    source_detach(source, setup);
    return true;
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
        alSourcef(source->openal.id, AL_PITCH, state->pitch);
    if (state->gain != last->gain)
        alSourcef(source->openal.id, AL_GAIN, state->gain);
    if (state->resampler != last->resampler)
        alSourcei(source->openal.id, AL_SOURCE_RESAMPLER_SOFT, state->resampler);
    if (!vec3_equal(state->direction, last->direction))
        alSource3f(source->openal.id, AL_POSITION, state->direction.x, state->direction.y,
                   state->direction.z);
    if (setup->filter && take_change(&last->direct, &state->direct))
        alSourcei(source->openal.id, AL_DIRECT_FILTER, filter_for(setup, &state->direct));
    for (int i = 0; i < setup->sends; i++)
        if (take_change(&last->sends[i], &state->sends[i]))
            alSource3i(source->openal.id, AL_AUXILIARY_SEND_FILTER, (ALint)state->sends[i].slot, i,
                       state->sends[i].slot ? filter_for(setup, &state->sends[i]) : AL_FILTER_NULL);
    last->pitch = state->pitch;
    last->gain = state->gain;
    last->resampler = state->resampler;
    last->direction = state->direction;
}

static struct source_state plain_state(const struct source_setup *setup)
{
    return (struct source_state){
        .pitch = 1, .gain = 1, .resampler = setup->resamplers.chosen, .direct = {0, 1, 1}};
}

void source_attach(struct source *source, const struct source_setup *setup)
{
    source->state = plain_state(setup);
    memcpy(source->queue.idle, source->openal.buffers, sizeof source->openal.buffers);
    source->queue.idle_count = SOURCE_BUFFERS;
}

void source_detach(struct source *source, const struct source_setup *setup)
{
    struct source_state plain = plain_state(setup);
    alSourceRewind(source->openal.id);
    alSourcei(source->openal.id, AL_BUFFER, 0);
    alSourcei(source->openal.id, AL_DIRECT_CHANNELS_SOFT, AL_TRUE);
    source_apply(source, setup, &plain);
}

void source_queue(struct source *source, const float *samples, int frames, int rate)
{
    struct queue *queue = &source->queue;
    ALuint buffer = queue->idle[--queue->idle_count];
    int channels = source->openal.channels = source->matrix.outputs;
    alBufferData(buffer, openal_float_format(channels), samples, frames * channels * (int)sizeof(float),
                 rate);
    alSourceQueueBuffers(source->openal.id, 1, &buffer);
    queue->lengths[(queue->first + queue->count++) % SOURCE_BUFFERS] = frames;
    queue->end += frames;
}

void source_unqueue(struct source *source, double place)
{
    struct queue *queue = &source->queue;
    while (queue->count && (double)(queue->start + queue->lengths[queue->first]) < place) {
        ALuint buffer = 0;
        alSourceUnqueueBuffers(source->openal.id, 1, &buffer);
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
    alGetSourcef(source->openal.id, AL_SAMPLE_OFFSET, &offset);
    return (double)source->queue.start + (double)offset;
}
