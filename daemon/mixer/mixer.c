#include "daemon/mixer/mixer.h"

#include "daemon/base/openal_lock.h"
#include "daemon/mixer/master.h"
#include "daemon/mixer/player.h"
#include "daemon/mixer/reverb_slots.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

struct mixer {
    struct mixer_config config;
    ALCdevice *device;
    ALCcontext *context;
    struct player player;
    struct rooms rooms;
    struct master master;
    bool hrtf_asked;
    bool sounded; /* in the last block */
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

static bool furnish(struct mixer *mixer)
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
    }
    alDistanceModel(AL_NONE);
    alDopplerFactor(0);
    snprintf(mixer->status.openal, sizeof mixer->status.openal, "%s", alGetString(AL_VERSION));
    rooms_init(&mixer->rooms, &mixer->config, setup.sends);
    return player_init(&mixer->player, &mixer->config, &setup) && master_init(&mixer->master, &mixer->config);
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
    if (!mixer->context || !furnish(mixer)) {
        fault_set(fault, FAULT_SYSTEM, "OpenAL Soft cannot mix %d channels at %d Hz (error 0x%x)",
                  config->channels, config->rate, (unsigned)alcGetError(mixer->device));
        mixer_close(mixer);
        return NULL;
    }
    alcSetThreadContext(NULL);
    return mixer;
}

bool mixer_adopt(struct mixer *mixer)
{
    if (!openal_lock_for_mixer())
        return false;
    alcSetThreadContext(mixer->context);
    openal_unlock();
    return true;
}

static void close_openal(struct mixer *mixer)
{
    if (mixer->context) {
        alcSetThreadContext(mixer->context);
        player_finish(&mixer->player);
        rooms_finish(&mixer->rooms);
        if (mixer->player.pool.setup.filter)
            alDeleteFilters(1, &mixer->player.pool.setup.filter);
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
    master_finish(&mixer->master);
    free(mixer);
}

struct source *mixer_seat(struct mixer *mixer)
{
    return pool_take(&mixer->player.pool);
}

void mixer_release(struct mixer *mixer, const struct voice *voice, enum parting parting)
{
    player_release(&mixer->player, voice, parting);
}

void mixer_forget(struct mixer *mixer, const struct world *world)
{
    rooms_forget(&mixer->rooms, world);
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

static void play_world(struct mixer *mixer, struct scene *scene, struct world *world)
{
    bool fed = false;
    for (struct list *link = world->real.next; link != &world->real && !fed && world->reverb_serial;
         link = link->next)
        fed = CONTAINER(link, struct voice, seat_link)->sound.wet > 0;
    rooms_route(&mixer->rooms, scene, world, fed);
    LIST_EACH (link, &world->real) {
        /* Rendering has pushed every voice out of the cache since the last block. A voice is fetched two
         * turns ahead, so that the way to its source is known one turn ahead. */
        struct list *next = link->next;
        if (next != &world->real) {
            player_prefetch_source(CONTAINER(next, struct voice, seat_link));
            if (next->next != &world->real)
                player_prefetch_voice(CONTAINER(next->next, struct voice, seat_link));
        }
        player_play(&mixer->player, CONTAINER(link, struct voice, seat_link), scene->now);
    }
}

void mixer_render(struct mixer *mixer, struct scene *scene, float volume, bool hrtf, float *block)
{
    if (hrtf != mixer->hrtf_asked && (!mixer->sounded || mixer_is_muted(mixer)))
        switch_hrtf(mixer, hrtf);
    if (!mixer->sounded)
        mixer->master.volume = volume;
    alDeferUpdatesSOFT();
    LIST_EACH (link, &scene->worlds)
        play_world(mixer, scene, CONTAINER(link, struct world, link));
    rooms_step(&mixer->rooms, scene);
    alProcessUpdatesSOFT();
    player_before_render(&mixer->player);
    alcRenderSamplesSOFT(mixer->device, block, mixer->config.block_frames);
    mixer->sounded = !mixer_is_silent(mixer);
    player_after_render(&mixer->player, block);
    master_process(&mixer->master, block, hrtf == mixer->hrtf_asked ? volume : 0);
}

bool mixer_is_silent(const struct mixer *mixer)
{
    return !mixer->player.pool.counts.in_use && !mixer->player.bypass.frames && !mixer->rooms.in_use;
}

bool mixer_is_muted(const struct mixer *mixer)
{
    return mixer->master.volume == 0;
}

const struct pool *mixer_pool(const struct mixer *mixer)
{
    return &mixer->player.pool;
}

void mixer_status(const struct mixer *mixer, struct mixer_status *status)
{
    *status = mixer->status;
    status->pool = mixer->player.pool.counts;
    status->cap = mixer->player.pool.cap;
    status->reverbs = mixer->rooms.in_use;
    status->peak = mixer->sounded ? mixer->master.peak : 0;
    status->limiter_gain = mixer->master.gain;
    status->limited_blocks = mixer->master.limited_blocks;
}
