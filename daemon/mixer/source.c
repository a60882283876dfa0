#include "daemon/mixer/source.h"

#include "daemon/mixer/shaping/spread.h"

#include <string.h>
#include <sys/param.h>

/* OpenAL does not ramp a filter's `gain_hf` or `gain_lf`, and a step in one clicks about as loudly as a step
 * in the gain. So a small change is made in small steps, and a larger one by a crossfade. */
#define TONE_STEP 0.015f
#define TONE_JUMP 0.15f

void source_clear(struct source *source)
{
    memset(&source->queue, 0, sizeof *source - offsetof(struct source, queue));
}

int source_channels(const struct voice *voice, const struct mixer_config *config)
{
    if (voice->sound.virtual_speakers)
        return mix_matrix_virtual_speakers(voice->media.format);
    return voice->sound.positioned ? 1 : mix_matrix_outputs(voice->media.format, config->channels);
}

void source_begin(struct source *source, enum source_path path, const struct voice *voice,
                  const struct mixer_config *config, double place, double start)
{
    source->path = path;
    source->queue.start = source->queue.end = (int64_t)start;
    source->positioned = voice->sound.positioned;
    source->virtual_speakers = voice->sound.virtual_speakers;
    source->is_wide = voice->sound.is_wide;
    source->has_cutoffs = cutoffs_are_wanted(&voice->sound);
    cutoffs_begin(&source->cutoffs, voice, config->rate, config->block_frames);
    source->direct = (struct filter){voice->sound.dry, voice->sound.dry_hf, voice->sound.dry_lf, 0};
    source->pan = voice->sound.pan;
    source->repeat = voice->timeline.repeat;
    mix_matrix_init(&source->matrix, voice->media.format,
                    source->has_twin ? 2 : source_channels(voice, config),
                    source->positioned ? 0 : source->pan);
    /* OpenAL starts a source at full gain, so the start of a fade in must be written into the samples. */
    double block_span = config->block_frames * voice->step;
    bool from_start = voice->from_start && place < voice->first_place + 1;
    source->ramp_start = MAX(start, voice->first_place);
    source->ramp_frames = !from_start             ? block_span * config->fade_blocks
                          : voice->sound.fades_in ? block_span
                                                  : 0;
    if (source->join.frames) {
        source->ramp_start = start + source->join.delay_frames * voice->step;
        source->ramp_frames = source->join.frames * voice->step;
    }
}

static float toward(float value, float target, float step)
{
    return MIN(MAX(target, value - step), value + step);
}

/* A jump in gain is spread over the length of a fade, because a ramp of one block can be heard under HRTF. */
void source_slew_filter(const struct source *source, struct filter *filter, const struct filter *target,
                        int fade_blocks)
{
    if (filter->gain == target->gain) {
        filter->slew = 0;
    } else {
        float highest = MAX(filter->gain, target->gain * (1 + source->growth));
        filter->slew = MAX(filter->slew, highest / (float)fade_blocks);
        filter->gain = toward(filter->gain, target->gain, filter->slew);
    }
    bool steps = source->has_filters;
    filter->gain_hf = steps ? toward(filter->gain_hf, target->gain_hf, TONE_STEP) : target->gain_hf;
    filter->gain_lf = steps ? toward(filter->gain_lf, target->gain_lf, TONE_STEP) : target->gain_lf;
}

void source_slew(struct source *source, const struct sound *sound, int fade_blocks)
{
    source->has_filters |= sound->has_filters;
    source->growth = sound->growth;
    source_slew_filter(source, &source->direct, &(struct filter){sound->dry, sound->dry_hf, sound->dry_lf, 0},
                       fade_blocks);
}

static bool is_far(const struct filter *filter, float gain_hf, float gain_lf)
{
    return fabsf(filter->gain_hf - gain_hf) > TONE_JUMP || fabsf(filter->gain_lf - gain_lf) > TONE_JUMP;
}

/* A source that is still fading in is left to finish that first. */
bool source_tone_jumps(const struct source *source, const struct sound *sound, double place)
{
    if (!(source->has_filters || sound->has_filters) || place < source->ramp_start + source->ramp_frames)
        return false;
    bool jumps = is_far(&source->direct, sound->dry_hf, sound->dry_lf);
    for (uint64_t used = source->used_sends; used;) {
        const struct source_send *send = &source->sends[mask_take(&used)];
        const struct sound_send *wanted = sound_find_send(sound, send->effect);
        jumps |= wanted && is_far(&send->level, wanted->gain_hf, wanted->gain_lf);
    }
    return jumps;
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
    /* This lets virtual speakers follow a position. A 2D sound is at the listener, where it changes nothing.
     */
    alSourcei(source->openal.id, AL_SOURCE_SPATIALIZE_SOFT, AL_TRUE);
    source_detach(source, setup);
    return true;
}

/* Setting a filter takes three calls, so a change of less than 0.1 dB is skipped. */
static bool is_close(float wanted, float last)
{
    return wanted == last || (wanted != 1 && fabsf(wanted - last) < 0.01f * wanted);
}

static bool take_change(struct applied_filter *last, struct applied_filter wanted)
{
    if (last->slot == wanted.slot && is_close(wanted.gain, last->gain) &&
        is_close(wanted.gain_hf, last->gain_hf) && is_close(wanted.gain_lf, last->gain_lf))
        return false;
    *last = wanted;
    return true;
}

static ALint filter_for(const struct source_setup *setup, const struct applied_filter *filter)
{
    float gain_hf = setup->has_treble ? filter->gain_hf : 1;
    if (filter->gain_lf == 1) {
        alFilterf(setup->lowpass, AL_LOWPASS_GAIN, filter->gain);
        alFilterf(setup->lowpass, AL_LOWPASS_GAINHF, gain_hf);
        return (ALint)setup->lowpass;
    }
    alFilterf(setup->bandpass, AL_BANDPASS_GAIN, filter->gain);
    alFilterf(setup->bandpass, AL_BANDPASS_GAINHF, gain_hf);
    alFilterf(setup->bandpass, AL_BANDPASS_GAINLF, filter->gain_lf);
    return (ALint)setup->bandpass;
}

static void apply_send(struct source *source, const struct source_setup *setup, int number, bool is_used,
                       float gain)
{
    struct source_send *send = &source->sends[number];
    struct applied_filter wanted = {0};
    if (is_used)
        wanted = (struct applied_filter){send->slot, gain > 0 ? send->level.gain / gain * send->weight : 0,
                                         send->level.gain_hf, send->level.gain_lf};
    if (!take_change(&send->applied, wanted))
        return;
    ALint filter = wanted.slot ? filter_for(setup, &wanted) : AL_FILTER_NULL;
    for (int side = 0; side < source_sides(source); side++)
        alSource3i(source_id(source, side), AL_AUXILIARY_SEND_FILTER, (ALint)wanted.slot, number, filter);
}

static void apply_outputs(struct source *source, const struct source_setup *setup,
                          const struct filter *direct, uint8_t used_sends, float gain)
{
    struct applied_filter wanted = {0, gain > 0 ? direct->gain / gain : 1, direct->gain_hf, direct->gain_lf};
    if (setup->lowpass && take_change(&source->applied_direct, wanted))
        for (int side = 0; side < source_sides(source); side++)
            alSourcei(source_id(source, side), AL_DIRECT_FILTER, filter_for(setup, &wanted));
    for (uint64_t sends = used_sends | source->applied_sends; sends;) {
        int number = mask_take(&sends);
        apply_send(source, setup, number, used_sends & BIT(number), gain);
    }
    source->applied_sends = used_sends;
}

void source_apply_filters(struct source *source, const struct source_setup *setup, float gain)
{
    apply_outputs(source, setup, &source->direct, source->used_sends, gain);
}

static void apply_state(ALuint id, const struct source_state *state, const struct source_state *last)
{
    if (state->pitch != last->pitch)
        alSourcef(id, AL_PITCH, state->pitch);
    if (state->gain != last->gain)
        alSourcef(id, AL_GAIN, state->gain);
    if (state->resampler != last->resampler)
        alSourcei(id, AL_SOURCE_RESAMPLER_SOFT, state->resampler);
    if (!vec3_equal(state->direction, last->direction))
        alSource3f(id, AL_POSITION, state->direction.x, state->direction.y, state->direction.z);
    if (state->spread != last->spread)
        alSourcef(id, AL_SOURCE_RADIUS, spread_radius(state->spread));
}

static struct source_state state_of_side(struct source_state state, int side)
{
    struct sides sides = spread_sides((struct bearing){state.direction, state.spread}, state.width);
    state.direction = sides.bearings[side].direction;
    state.spread = sides.bearings[side].spread;
    state.gain *= sides.gain;
    return state;
}

void source_apply(struct source *source, const struct source_state *state)
{
    if (!source->has_twin)
        apply_state(source->openal.id, state, &source->state);
    for (int side = 0; source->has_twin && side < 2; side++) {
        struct source_state next = state_of_side(*state, side), last = state_of_side(source->state, side);
        apply_state(source_id(source, side), &next, &last);
    }
    source->state = *state;
}

static struct source_state plain_state(const struct source_setup *setup)
{
    return (struct source_state){.pitch = 1, .gain = 1, .resampler = setup->resamplers.chosen};
}

void source_attach(struct source *source, const struct source_setup *setup)
{
    source->state = plain_state(setup);
    source->applied_direct = (struct applied_filter){0, 1, 1, 1};
    memcpy(source->queue.idle, source->openal.buffers, sizeof source->openal.buffers);
    source->queue.idle_count = SOURCE_BUFFERS;
}

/* Returns whether the oldest chunk was in one of the source's own buffers. */
static bool drop_oldest_chunk(struct source *source)
{
    struct queue *queue = &source->queue;
    struct static_buffer *buffer = source->queued_static[queue->first];
    if (buffer)
        buffer->sources--;
    queue->start += queue->lengths[queue->first];
    queue->first = (queue->first + 1) % SOURCE_BUFFERS;
    queue->count--;
    return !buffer;
}

void source_detach(struct source *source, const struct source_setup *setup)
{
    struct source_state plain = plain_state(setup);
    for (int side = 0; side < source_sides(source); side++) {
        alSourceRewind(source_id(source, side));
        alSourcei(source_id(source, side), AL_BUFFER, 0);
        alSourcei(source_id(source, side), AL_DIRECT_CHANNELS_SOFT, AL_TRUE);
    }
    while (source->queue.count)
        drop_oldest_chunk(source);
    source_apply(source, &plain);
    apply_outputs(source, setup, &(struct filter){1, 1, 1, 0}, 0, 1);
}

static void fill_buffer(ALuint buffer, const float *samples, int channels, int frames, int rate)
{
    alBufferData(buffer, openal_float_format(channels), samples, frames * channels * (int)sizeof(float),
                 rate);
}

static void add_chunk(struct source *source, struct static_buffer *buffer, int frames)
{
    struct queue *queue = &source->queue;
    int last = (queue->first + queue->count++) % SOURCE_BUFFERS;
    source->queued_static[last] = buffer;
    queue->lengths[last] = frames;
    queue->end += frames;
}

static void queue_buffer(struct openal_source *openal, ALuint buffer, const float *samples, int channels,
                         int frames, int rate)
{
    openal->channels = channels;
    fill_buffer(buffer, samples, channels, frames, rate);
    alSourceQueueBuffers(openal->id, 1, &buffer);
}

void source_queue(struct source *source, const float *samples, int frames, int rate)
{
    struct queue *queue = &source->queue;
    queue_buffer(&source->openal, queue->idle[--queue->idle_count], samples,
                 source->has_twin ? 1 : source->matrix.outputs, frames, rate);
    if (source->has_twin)
        queue_buffer(&source->twin, source->twin.buffers[(queue->first + queue->count) % SOURCE_BUFFERS],
                     samples + frames, 1, frames, rate);
    add_chunk(source, NULL, frames);
}

void source_queue_static(struct source *source, struct static_buffer *buffer, const float *samples,
                         int frames, int rate)
{
    if (samples)
        fill_buffer(buffer->id, samples, source->matrix.outputs, frames, rate);
    alSourceQueueBuffers(source->openal.id, 1, &buffer->id);
    buffer->sources++;
    add_chunk(source, buffer, frames);
}

void source_unqueue(struct source *source, double place)
{
    struct queue *queue = &source->queue;
    while (queue->count && (double)(queue->start + queue->lengths[queue->first]) < place) {
        ALuint buffer = 0;
        alSourceUnqueueBuffers(source->openal.id, 1, &buffer);
        if (!buffer)
            return;
        if (drop_oldest_chunk(source))
            queue->idle[queue->idle_count++] = buffer;
        if (source->has_twin)
            alSourceUnqueueBuffers(source->twin.id, 1, &buffer);
    }
}

double source_place(const struct source *source)
{
    ALfloat offset = 0;
    alGetSourcef(source->openal.id, AL_SAMPLE_OFFSET, &offset);
    return (double)source->queue.start + (double)offset;
}
