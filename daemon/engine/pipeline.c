#include "daemon/engine/pipeline.h"

#include "daemon/base/worker.h"
#include "daemon/media/clip_progress.h"
#include "daemon/media/file_stream.h"
#include "daemon/scene/step.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct pipeline {
    struct pipeline_ports ports;

    /* Other threads write these. */
    _Atomic(struct mixer *) opened_mixer;
    _Atomic float volume;
    _Atomic enum hrtf_mode hrtf;
    atomic_bool headphones;
    _Atomic(struct meter_ring *) mix_meter;

    struct scene scene;
    struct candidate *heap;
    struct mixer *mixer; /* This is `opened_mixer`, once the audio thread has seen it. */
    struct shedding shedding;
    struct crossover *crossover;
    float *silence; /* This block is played until the mixer has opened. */
    struct mixed mixed;
    int written_frames; /* This many frames of `mixed` have been written. */
    bool blocked;       /* A hung sound server kept OpenAL from rendering the last block. */
};

static struct source *acquire_source(void *owner)
{
    struct pipeline *pipeline = owner;
    return mixer_acquire_source(pipeline->mixer);
}

static void release_source(void *owner, const struct voice *voice, enum release_mode mode)
{
    struct pipeline *pipeline = owner;
    if (pipeline->mixer)
        mixer_release_source(pipeline->mixer, voice,
                             crossover_release_mode(pipeline->crossover, voice, mode));
}

static void await_refill(const struct pipeline_ports *ports, const struct file_stream *file_stream)
{
    while (file_stream_is_refilling(file_stream) && !mailbox_is_stopping(ports->mailbox)) {
        if (ports->config->threadless)
            ports->config->await_decoders(ports->config->await_owner);
        else
            mailbox_wait(ports->mailbox, WORKER_NEVER);
    }
}

static void request_frames(void *owner, struct voice *voice, int64_t place)
{
    const struct pipeline_ports *ports = &((struct pipeline *)owner)->ports;
    struct file_stream *file_stream = voice->media.file_stream;
    if (voice->media.progress) {
        voice->supplied = clip_progress_follow(voice->media.progress, &voice->timeline, place);
        return;
    }
    if (file_stream_follow(file_stream, &voice->timeline, place)) {
        ports->config->notify(ports->config->owner);
        if (ports->config->mixer.manual_clock)
            await_refill(ports, file_stream);
    }
    voice->supply = file_stream_is_broken(file_stream) ? SUPPLY_BROKEN : SUPPLY_OPEN;
    voice->supplied = file_stream_supplied(file_stream);
}

static void forget_world(void *owner, struct world *world)
{
    struct pipeline *pipeline = owner;
    if (pipeline->mixer)
        mixer_forget_world(pipeline->mixer, world);
}

struct pipeline *pipeline_open(const struct engine_config *config, struct mailbox *mailbox, struct taps *taps,
                               struct gauges *gauges)
{
    const struct mixer_config *mix = &config->mixer;
    struct pipeline *pipeline = calloc(1, sizeof *pipeline);
    if (!pipeline)
        return NULL;
    pipeline->ports = (struct pipeline_ports){config, mailbox, taps, gauges, NULL};
    pipeline->volume = config->volume;
    pipeline->hrtf = config->hrtf;
    pipeline->heap = calloc((size_t)mix->voices, sizeof *pipeline->heap);
    pipeline->crossover = crossover_open(config);
    struct origin origin = pipeline->crossover ? crossover_origin(pipeline->crossover) : (struct origin){0};
    size_t frame_bytes = (size_t)mix->channels * sizeof(float);
    /* NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): a block is never empty. */
    pipeline->silence = calloc((size_t)MAX(mix->block_frames, origin.silent_frames), frame_bytes);
    if (!pipeline->heap || !pipeline->crossover || !pipeline->silence) {
        pipeline_close(pipeline);
        return NULL;
    }
    shedding_init(&pipeline->shedding, mix->voices);
    struct scene_config scene = {.rate = mix->rate,
                                 .block_frames = mix->block_frames,
                                 .fade_frames = mix->fade_blocks * mix->block_frames,
                                 .time_waits = config->mixer.manual_clock,
                                 .start_s = origin.start_s};
    memcpy(scene.client_ducks, config->client_ducks, sizeof scene.client_ducks);
    struct scene_hooks hooks = {.owner = pipeline,
                                .acquire_source = acquire_source,
                                .release_source = release_source,
                                .source_lead = mixer_source_lead,
                                .source_read_until = mixer_source_read_until,
                                .request_frames = request_frames,
                                .forget_world = forget_world};
    scene_init(&pipeline->scene, &scene, &hooks, pipeline->heap);
    scene_advance(&pipeline->scene, origin.now);
    scene_silence(&pipeline->scene, pipeline_is_standing_by(pipeline));
    pipeline->mixed = (struct mixed){pipeline->silence, origin.silent_frames};
    gauges->clock_s = pipeline->scene.time_s;
    gauges->offset_s = origin.offset_s;
    gauges->is_lining_up =
        pipeline_is_standing_by(pipeline) && mix->whole_blocks && config->overlap->has_device;
    return pipeline;
}

void pipeline_set_output(struct pipeline *pipeline, struct output *output)
{
    pipeline->ports.output = output;
}

void pipeline_close(struct pipeline *pipeline)
{
    if (!pipeline)
        return;
    mixer_close(pipeline->opened_mixer);
    crossover_close(pipeline->crossover);
    free(pipeline->heap);
    free(pipeline->silence);
    free(pipeline);
}

static struct hrtf_setting hrtf_setting_of(const struct pipeline *pipeline)
{
    return (struct hrtf_setting){pipeline->hrtf, pipeline->headphones};
}

bool pipeline_open_mixer(struct pipeline *pipeline, struct fault *fault)
{
    struct mixer *mixer = mixer_open(&pipeline->ports.config->mixer, hrtf_setting_of(pipeline), fault);
    pipeline->opened_mixer = mixer;
    return mixer != NULL;
}

void pipeline_set_volume(struct pipeline *pipeline, float volume)
{
    pipeline->volume = volume;
}

void pipeline_set_hrtf(struct pipeline *pipeline, enum hrtf_mode mode)
{
    pipeline->hrtf = mode;
}

void pipeline_set_headphones(struct pipeline *pipeline, bool headphones)
{
    pipeline->headphones = headphones;
}

void pipeline_set_mix_meter(struct pipeline *pipeline, struct meter_ring *ring)
{
    pipeline->mix_meter = ring;
}

const struct pipeline_ports *pipeline_ports(const struct pipeline *pipeline)
{
    return &pipeline->ports;
}

struct scene *pipeline_scene(struct pipeline *pipeline)
{
    return &pipeline->scene;
}

struct shedding *pipeline_shedding(struct pipeline *pipeline)
{
    return &pipeline->shedding;
}

struct crossover *pipeline_crossover(const struct pipeline *pipeline)
{
    return pipeline->crossover;
}

struct overlap *pipeline_overlap(const struct pipeline *pipeline)
{
    return crossover_overlap(pipeline->crossover);
}

bool pipeline_is_standing_by(const struct pipeline *pipeline)
{
    return crossover_is_standing_by(pipeline->crossover);
}

const struct mixer *pipeline_mixer(const struct pipeline *pipeline)
{
    return pipeline->mixer;
}

int pipeline_cap(const struct pipeline *pipeline)
{
    return pipeline->mixer ? mixer_cap(pipeline->mixer) : 0;
}

bool pipeline_has_faded_out(const struct pipeline *pipeline)
{
    return !pipeline->mixer || pipeline->blocked || mixer_is_silent(pipeline->mixer) ||
           mixer_is_muted(pipeline->mixer);
}

void pipeline_mixer_status(struct pipeline *pipeline, struct mixer_status *status)
{
    struct hrtf_setting hrtf = hrtf_setting_of(pipeline);
    *status = (struct mixer_status){.hrtf_asked = hrtf.mode == HRTF_AUTO ? scene_latest_wish(&pipeline->scene)
                                                                         : hrtf.mode};
    if (!pipeline->mixer)
        return;
    mixer_set_hrtf(pipeline->mixer, hrtf);
    mixer_status(pipeline->mixer, &pipeline->scene, status);
}

void pipeline_attach_mixer(struct pipeline *pipeline)
{
    pipeline->mixer = pipeline->opened_mixer;
    if (pipeline->mixer)
        pipeline->scene.send_law = mixer_send_law(pipeline->mixer);
}

void pipeline_rest(struct pipeline *pipeline)
{
    if (!pipeline->mixer)
        return;
    mixer_set_hrtf(pipeline->mixer, hrtf_setting_of(pipeline));
    mixer_rest(pipeline->mixer, &pipeline->scene);
}

static void set_gauge(struct pipeline *pipeline, atomic_int *gauge, int value)
{
    if (*gauge != value) {
        *gauge = value;
        mailbox_request_notify(pipeline->ports.mailbox);
    }
}

static void take_levels(struct scene *scene)
{
    LIST_EACH (link, &scene->worlds) {
        const struct world *world = CONTAINER(link, struct world, link);
        if (world->meter.ring)
            snapshot_of_levels(scene, world, mixer_voice_peak, meter_ring_levels(world->meter.ring));
    }
}

static void assign(struct pipeline *pipeline)
{
    scene_assign(&pipeline->scene, pipeline->blocked ? 0 : pipeline_cap(pipeline));
    crossover_finish_assigning(pipeline->crossover, &pipeline->scene, pipeline->mixer);
}

void pipeline_begin_between_blocks(struct pipeline *pipeline)
{
    crossover_prepare(pipeline->crossover, &pipeline->scene);
    assign(pipeline);
}

void pipeline_report_to_crossover(struct pipeline *pipeline)
{
    crossover_finish_block(pipeline->crossover, &pipeline->scene, pipeline->mixer,
                           pipeline_ready_frames(pipeline) + pipeline_held_frames(pipeline),
                           pipeline->ports.gauges->offset_s);
}

static void fall_into_step(struct pipeline *pipeline)
{
    int frames = crossover_frames_out_of_step(pipeline->crossover, &pipeline->scene);
    if (frames) {
        scene_advance(&pipeline->scene, frames);
        output_skip(pipeline->ports.output, frames);
    }
}

void pipeline_render(struct pipeline *pipeline)
{
    const struct mixer_config *config = &pipeline->ports.config->mixer;
    const struct shedding *shedding = &pipeline->shedding;
    struct scene *scene = &pipeline->scene;
    struct gauges *gauges = pipeline->ports.gauges;
    fall_into_step(pipeline);
    crossover_prepare(pipeline->crossover, scene);
    /* While OpenAL cannot render, every voice is made virtual, so that it comes back at the right place. */
    pipeline->blocked = pipeline->mixer && !mixer_begin_block(pipeline->mixer);
    assign(pipeline);
    pipeline->mixed = (struct mixed){pipeline->silence, config->block_frames};
    pipeline->written_frames = 0;
    if (pipeline->mixer) {
        float volume = mailbox_is_stopping(pipeline->ports.mailbox) ? 0 : pipeline->volume;
        mixer_set_hrtf(pipeline->mixer, hrtf_setting_of(pipeline));
        pipeline->mixed = mixer_render(pipeline->mixer, scene, volume);
        const struct pool_counts *pool = mixer_pool_counts(pipeline->mixer);
        set_gauge(pipeline, &gauges->sources_high_water, pool->high_water);
        set_gauge(pipeline, &gauges->source_limit, pool->failures ? pool->limit : 0);
    }
    set_gauge(pipeline, &gauges->audible_high_water, scene->audible_high_water);
    set_gauge(pipeline, &gauges->shed_cap, shedding->cap < shedding->most ? shedding->cap : 0);
    take_levels(scene);
    scene_advance(scene, config->block_frames);
    pipeline_report_to_crossover(pipeline);
}

int pipeline_ready_frames(const struct pipeline *pipeline)
{
    return pipeline->mixed.frames - pipeline->written_frames;
}

int pipeline_held_frames(const struct pipeline *pipeline)
{
    return pipeline->mixer ? mixer_held_frames(pipeline->mixer) : 0;
}

void pipeline_flush(struct pipeline *pipeline)
{
    pipeline->mixed = mixer_flush(pipeline->mixer);
    pipeline->written_frames = 0;
}

bool pipeline_meters_have_room(const struct pipeline *pipeline, int frames)
{
    struct meter_ring *mix_meter = pipeline->mix_meter;
    bool have_room = !mix_meter || meter_ring_has_room(mix_meter, frames);
    LIST_EACH (link, &pipeline->scene.worlds) {
        struct meter_ring *ring = CONTAINER(link, struct world, link)->meter.ring;
        have_room &= !ring || meter_ring_has_room(ring, frames);
    }
    return have_room;
}

/* `result` is laid out as `mixed` is, or is NULL for silence. */
static void feed_meter(struct pipeline *pipeline, struct meter_ring *ring, const float *result, int frames)
{
    const struct scene *scene = &pipeline->scene;
    int behind = pipeline_ready_frames(pipeline) + pipeline_held_frames(pipeline);
    int skipped = pipeline->written_frames * pipeline->ports.config->mixer.channels;
    if (meter_ring_write(ring, scene->now - behind, scene->time_s - (double)behind / scene->config.rate,
                         result ? result + skipped : NULL, frames))
        mailbox_request_notify(pipeline->ports.mailbox);
}

static void feed_meters(struct pipeline *pipeline, int frames)
{
    struct meter_ring *mix_meter = pipeline->mix_meter;
    if (mix_meter)
        feed_meter(pipeline, mix_meter, pipeline->mixed.samples, frames);
    LIST_EACH (link, &pipeline->scene.worlds) {
        const struct world *world = CONTAINER(link, struct world, link);
        if (world->meter.ring)
            feed_meter(pipeline, world->meter.ring,
                       pipeline->mixer ? mixer_world_samples(pipeline->mixer, world) : NULL, frames);
    }
}

void pipeline_write(struct pipeline *pipeline, int frames)
{
    if (!frames)
        return;
    struct taps *taps = pipeline->ports.taps;
    int channels = pipeline->ports.config->mixer.channels;
    const float *samples = pipeline->mixed.samples + pipeline->written_frames * channels;
    output_write(pipeline->ports.output, samples, frames);
    for (int tap = 0; tap < TAP_COUNT; tap++) {
        float *copy = taps_begin_write(taps, tap, frames);
        if (!copy)
            continue;
        if (tap == MIX_TAP || pipeline->mixed.samples == pipeline->silence)
            memcpy(copy, samples, (size_t)(frames * channels) * sizeof(float));
        else
            mixer_read_client(pipeline->mixer, taps_key(taps, tap), pipeline->written_frames, frames, copy);
        block_ring_commit(taps_ring(taps, tap));
        mailbox_request_notify(pipeline->ports.mailbox);
    }
    feed_meters(pipeline, frames);
    pipeline->written_frames += frames;
}
