#include "daemon/mixer/mixer.h"

#include "daemon/base/openal_lock.h"
#include "daemon/mixer/master.h"
#include "daemon/mixer/player.h"
#include "daemon/mixer/reverb_slots.h"
#include "daemon/mixer/sample_reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

struct mixer {
    struct mixer_config config;
    ALCdevice *device;
    ALCcontext *context;
    struct player *player;
    struct reverb_slots *slots;
    struct master *master;
    ALuint filter; /* All the sources share this. It is 0 without EFX. */
    bool hrtf_asked;
    bool sounded; /* Something sounded in the last block. */
    struct mixer_status status;
};

struct attributes {
    ALCint list[20];
};

static struct attributes attributes_for(const struct mixer_config *config, bool hrtf)
{
    ALCint layout = config->channels == 2   ? ALC_STEREO_SOFT
                    : config->channels == 6 ? ALC_5POINT1_SOFT
                                            : ALC_7POINT1_SOFT;
    /* clang-format off */
    return (struct attributes){{
        ALC_FREQUENCY, config->rate,
        ALC_FORMAT_CHANNELS_SOFT, layout,
        ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT,
        ALC_MONO_SOURCES, config->voices + pool_spares(config->voices),
        ALC_STEREO_SOURCES, 0,
        ALC_MAX_AUXILIARY_SENDS, 2,
        ALC_HRTF_SOFT, hrtf && config->channels == 2,
        ALC_OUTPUT_LIMITER_SOFT, ALC_FALSE,
        0}};
    /* clang-format on */
}

static void note_hrtf(struct mixer *mixer, bool asked)
{
    ALCint on = 0;
    alcGetIntegerv(mixer->device, ALC_HRTF_SOFT, 1, &on);
    mixer->hrtf_asked = asked;
    mixer->status.hrtf = on;
}

static bool set_up_context(struct mixer *mixer)
{
    struct source_setup setup = {.resamplers = resamplers_find(mixer->config.resampler),
                                 .reverb_law = reverb_law_of(alGetString(AL_VERSION))};
    snprintf(mixer->status.resampler, sizeof mixer->status.resampler, "%s",
             alGetStringiSOFT(AL_RESAMPLER_NAME_SOFT, setup.resamplers.chosen));
    mixer->status.efx = alcIsExtensionPresent(mixer->device, "ALC_EXT_EFX");
    if (mixer->status.efx) {
        alcGetIntegerv(mixer->device, ALC_MAX_AUXILIARY_SENDS, 1, &setup.sends);
        setup.sends = MIN(setup.sends, 2);
        alGenFilters(1, &setup.filter);
        alFilteri(setup.filter, AL_FILTER_TYPE, AL_FILTER_LOWPASS);
        mixer->filter = setup.filter;
    }
    alDistanceModel(AL_NONE);
    alDopplerFactor(0);
    snprintf(mixer->status.openal, sizeof mixer->status.openal, "%s", alGetString(AL_VERSION));
    mixer->slots = reverb_slots_open(&mixer->config, setup.sends);
    mixer->player = player_open(&mixer->config, &setup);
    mixer->master = master_open(&mixer->config);
    return mixer->slots && mixer->player && mixer->master;
}

struct mixer *mixer_open(const struct mixer_config *config, bool hrtf, struct fault *fault)
{
    struct mixer *mixer = calloc(1, sizeof *mixer);
    if (!mixer) {
        fault_no_memory(fault);
        return NULL;
    }
    mixer->config = *config;
    mixer->device = alcLoopbackOpenDeviceSOFT(NULL);
    if (mixer->device)
        mixer->context = alcCreateContext(mixer->device, attributes_for(config, hrtf).list);
    if (mixer->context) {
        alcSetThreadContext(mixer->context);
        note_hrtf(mixer, hrtf);
    }
    if (!mixer->context || !set_up_context(mixer)) {
        fault_set(fault, FAULT_SYSTEM, "OpenAL Soft cannot mix %d channels at %d Hz (error 0x%x)",
                  config->channels, config->rate, (unsigned)alcGetError(mixer->device));
        mixer_close(mixer);
        return NULL;
    }
    alcSetThreadContext(NULL);
    return mixer;
}

bool mixer_attach_thread(struct mixer *mixer)
{
    if (!openal_lock_for_mixer())
        return false;
    alcSetThreadContext(mixer->context);
    openal_unlock();
    return true;
}

void mixer_detach_thread(void)
{
    alcSetThreadContext(NULL);
}

static void close_openal(struct mixer *mixer)
{
    if (mixer->context) {
        alcSetThreadContext(mixer->context);
        player_close(mixer->player);
        reverb_slots_close(mixer->slots);
        if (mixer->filter)
            alDeleteFilters(1, &mixer->filter);
        alcSetThreadContext(NULL);
        alcDestroyContext(mixer->context);
    }
    if (mixer->device)
        alcCloseDevice(mixer->device);
}

void mixer_close(struct mixer *mixer)
{
    if (!mixer)
        return;
    if (openal_lock_for_mixer()) {
        close_openal(mixer);
        openal_unlock();
    }
    master_close(mixer->master);
    free(mixer);
}

struct source *mixer_acquire_source(struct mixer *mixer)
{
    return pool_acquire(player_pool(mixer->player));
}

void mixer_release_source(struct mixer *mixer, const struct voice *voice, enum release_mode mode)
{
    player_release(mixer->player, voice, mode);
}

double mixer_source_lead(const struct source *source)
{
    return source->lead;
}

void mixer_forget_world(struct mixer *mixer, const struct world *world)
{
    reverb_slots_forget(mixer->slots, world);
}

static void switch_hrtf(struct mixer *mixer, bool hrtf)
{
    alcResetDeviceSOFT(mixer->device, attributes_for(&mixer->config, hrtf).list);
    note_hrtf(mixer, hrtf);
}

void mixer_set_hrtf_if_silent(struct mixer *mixer, bool hrtf)
{
    if (hrtf != mixer->hrtf_asked && !mixer->sounded && openal_lock_for_mixer()) {
        switch_hrtf(mixer, hrtf);
        openal_unlock();
    }
}

bool mixer_begin_block(void)
{
    return openal_lock_for_mixer();
}

void mixer_render(struct mixer *mixer, struct scene *scene, float volume, bool hrtf, float *block)
{
    if (hrtf != mixer->hrtf_asked && (!mixer->sounded || mixer_is_muted(mixer)))
        switch_hrtf(mixer, hrtf);
    if (!mixer->sounded)
        master_set_volume_now(mixer->master, volume);
    alDeferUpdatesSOFT();
    LIST_EACH (link, &scene->worlds) {
        struct world *world = CONTAINER(link, struct world, link);
        struct reverb_route route = reverb_slots_route(mixer->slots, scene, world);
        player_play_world(mixer->player, world, &route, scene->now);
    }
    reverb_slots_step(mixer->slots, scene);
    alProcessUpdatesSOFT();
    player_before_render(mixer->player);
    alcRenderSamplesSOFT(mixer->device, block, mixer->config.block_frames);
    mixer->sounded = !mixer_is_silent(mixer);
    player_after_render(mixer->player, block);
    master_process(mixer->master, block, hrtf == mixer->hrtf_asked ? volume : 0);
    openal_unlock();
}

bool mixer_is_silent(const struct mixer *mixer)
{
    return player_is_silent(mixer->player) && !reverb_slots_in_use(mixer->slots);
}

bool mixer_is_muted(const struct mixer *mixer)
{
    return master_is_muted(mixer->master);
}

int mixer_cap(const struct mixer *mixer)
{
    return pool_cap(player_pool(mixer->player));
}

const struct pool_counts *mixer_pool_counts(const struct mixer *mixer)
{
    return pool_counts(player_pool(mixer->player));
}

void mixer_status(const struct mixer *mixer, struct mixer_status *status)
{
    *status = mixer->status;
    status->pool = *mixer_pool_counts(mixer);
    status->cap = mixer_cap(mixer);
    status->reverbs = reverb_slots_in_use(mixer->slots);
    master_status(mixer->master, status);
    if (!mixer->sounded)
        status->peak = 0;
}

float mixer_voice_peak(const struct voice *voice, double place)
{
    return sample_reader_peak(voice, place);
}
