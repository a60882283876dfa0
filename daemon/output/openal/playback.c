#include "daemon/output/openal/playback.h"

#include "daemon/base/openal.h"
#include "daemon/base/openal_lock.h"
#include "daemon/output/openal/pulse_settings.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { MAX_SETTINGS_BYTES = 1 << 20 };

/* Version 1.19's headers lack these functions, so they are looked up by name. */
typedef void buffer_callback_function(ALuint buffer, ALenum format, ALsizei rate, playback_callback *callback,
                                      void *owner);
typedef void event_handler(ALenum type, ALuint object, ALuint value, ALsizei length, const char *text,
                           void *owner);
typedef void event_callback_function(event_handler *handler, void *owner);
typedef void event_control_function(ALsizei count, const ALenum *types, ALboolean enable);
#define LOOK_UP(type, name) (__extension__(type *) alGetProcAddress(name))

struct playback {
    const struct output_config *config;
    ALCdevice *device;
    ALCcontext *context;
    ALuint source;
    /* Some of ALSA's devices, such as a pipe, make OpenAL's mixer wait while it holds the device's lock, and
     * a call that needs that lock may then never get it. So a bare device is set up while it is paused, and
     * its latency is estimated. The lock is then needed only in a handover, and to start again after an
     * underrun on version 1.19. */
    bool is_bare;
    double started_s; /* The source began at this time on the device's clock. */
    int queued;
    ALuint buffers[PLAYBACK_BUFFERS]; /* The idle buffers are a stack that starts at index `queued`. */
};

void playback_configure(const struct output_config *config)
{
    pulse_settings_apply();
    int fd = memfd_create("alsoft.conf", MFD_CLOEXEC);
    if (fd < 0)
        return;
    /* OpenAL Soft 1.19 follows the default sink only with allow-moves, and without spawn-server=false it
     * would start a sound server of its own. */
    dprintf(fd,
            "[pulse]\nallow-moves=true\nspawn-server=false\n[general]\nfrequency=%d\nperiod_size=%d\nperiods="
            "%d\n",
            config->rate, config->block_frames, PLAYBACK_PERIODS);
    /* OpenAL's own PipeWire back end never reports that the server has gone, so PipeWire is reached through
     * its PulseAudio service instead. The last comma keeps every other back end. */
    dprintf(fd, "drivers=-pipewire,\n");
    /* Newer versions would ask RTKit themselves, and set a limit at which an overload kills the process. */
    dprintf(fd, "rt-prio=0\n");
    const char *users = getenv("ALSOFT_CONF");
    int user_fd = users ? open(users, O_RDONLY | O_CLOEXEC) : -1;
    if (user_fd >= 0) {
        sendfile(fd, user_fd, NULL, MAX_SETTINGS_BYTES);
        close(user_fd);
    }
    /* By default OpenAL uses the device's layout and drops each channel that the device lacks, which on a
     * mono device is all of them. Given the mix's layout, it leaves the downmix to the sound server or to
     * ALSA, which also redo it when the stream moves to another device. */
    dprintf(fd, "\n[general]\nchannels=%s\n",
            config->channels == 2   ? "stereo"
            : config->channels == 6 ? "surround51"
                                    : "surround71");
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    setenv("ALSOFT_CONF", path, 1);
}

void playback_choose_backend(void)
{
    /* OpenAL chooses when it opens its first device of any kind. */
    alcCloseDevice(alcLoopbackOpenDeviceSOFT(NULL));
}

/* Version 1.21 has a draft of the callback with other arguments, so this asks for a function that came later.
 */
bool playback_has_callback(void)
{
    return alGetProcAddress("alcReopenDeviceSOFT");
}

/* This is true of the PipeWire back end from version 1.22 on, and of the PulseAudio one from 1.24 on. */
bool playback_is_tied_to_server(void)
{
    return playback_has_callback();
}

struct playback *playback_open(const struct output_config *config, const char *name, bool is_bare)
{
    struct playback *playback = malloc(sizeof *playback);
    if (!playback)
        return NULL;
    const ALCint attributes[] = {
        ALC_FREQUENCY, config->rate, ALC_OUTPUT_LIMITER_SOFT, ALC_FALSE, ALC_MAX_AUXILIARY_SENDS, 0, 0};
    openal_lock_for_device();
    *playback =
        (struct playback){.config = config, .device = alcOpenDevice(*name ? name : NULL), .is_bare = is_bare};
    openal_unlock();
    if (playback->device)
        playback->context = alcCreateContext(playback->device, attributes);
    if (playback->context && alcSetThreadContext(playback->context)) {
        if (is_bare)
            alcDevicePauseSOFT(playback->device);
        alGenSources(1, &playback->source);
        alGenBuffers(PLAYBACK_BUFFERS, playback->buffers);
        alSourcei(playback->source, AL_DIRECT_CHANNELS_SOFT, AL_TRUE);
        if (openal_succeeded() && playback_is_connected(playback))
            return playback;
    }
    playback_close(playback);
    return NULL;
}

void playback_close(struct playback *playback)
{
    if (!playback)
        return;
    if (playback->context) {
        /* Destroying a context stops its device while holding a lock that the mixer takes. Pausing first
         * stops the device without that lock. */
        alcDevicePauseSOFT(playback->device);
        alSourceStop(playback->source);
        playback_unqueue(playback);
        alDeleteSources(1, &playback->source);
        alDeleteBuffers(PLAYBACK_BUFFERS - playback->queued, playback->buffers + playback->queued);
        alcSetThreadContext(NULL);
        alcDestroyContext(playback->context);
    }
    if (playback->device)
        alcCloseDevice(playback->device);
    free(playback);
}

const char *playback_name(const struct playback *playback)
{
    return alcGetString(playback->device, ALC_ALL_DEVICES_SPECIFIER);
}

static ALCint device_value(const struct playback *playback, ALCenum name)
{
    ALCint value = 0;
    alcGetIntegerv(playback->device, name, 1, &value);
    return value;
}

bool playback_has_headphones(const struct playback *playback)
{
    return device_value(playback, ALC_HRTF_SOFT);
}

bool playback_is_connected(const struct playback *playback)
{
    return device_value(playback, ALC_CONNECTED);
}

int playback_period_frames(const struct playback *playback)
{
    int refresh_hz = device_value(playback, ALC_REFRESH);
    return refresh_hz > 0 ? playback->config->rate / refresh_hz : 0;
}

/* Asking the source instead would spin while OpenAL's mixer runs, and that thread may have a lower priority.
 */
double playback_latency_s(const struct playback *playback)
{
    if (playback->is_bare)
        return (double)(PLAYBACK_PERIODS * playback_period_frames(playback)) / playback->config->rate;
    ALCint64SOFT latency_ns = 0;
    alcGetInteger64vSOFT(playback->device, ALC_DEVICE_LATENCY_SOFT, 1, &latency_ns);
    return (double)latency_ns / 1e9;
}

struct playback_progress playback_progress(const struct playback *playback)
{
    ALCint64SOFT clock_and_latency_ns[2] = {0};
    alcGetInteger64vSOFT(playback->device, ALC_DEVICE_CLOCK_LATENCY_SOFT, 2, clock_and_latency_ns);
    return (struct playback_progress){(double)clock_and_latency_ns[0] / 1e9 - playback->started_s,
                                      (double)clock_and_latency_ns[1] / 1e9};
}

void playback_start_callback(struct playback *playback, playback_callback *callback, void *owner)
{
    const struct output_config *config = playback->config;
    LOOK_UP(buffer_callback_function, "alBufferCallbackSOFT")
    (playback->buffers[0], openal_float_format(config->channels), config->rate, callback, owner);
    alSourcei(playback->source, AL_BUFFER, (ALint)playback->buffers[0]);
    playback_start(playback);
}

static void on_finished(ALenum type, ALuint object, ALuint value, ALsizei length, const char *text,
                        void *finished)
{
    (void)type, (void)object, (void)value, (void)length, (void)text;
    sem_post(finished);
}

void playback_announce_finished(struct playback *playback, sem_t *finished)
{
    (void)playback;
    /* The number of this event changed in version 1.21. */
    ALenum type = alGetEnumValue("AL_EVENT_TYPE_BUFFER_COMPLETED_SOFT");
    LOOK_UP(event_callback_function, "alEventCallbackSOFT")(on_finished, finished);
    LOOK_UP(event_control_function, "alEventControlSOFT")(1, &type, AL_TRUE);
}

void playback_queue(struct playback *playback, const float *samples, int frames)
{
    const struct output_config *config = playback->config;
    ALuint buffer = playback->buffers[playback->queued++];
    alBufferData(buffer, openal_float_format(config->channels), samples,
                 frames * config->channels * (int)sizeof(float), config->rate);
    alSourceQueueBuffers(playback->source, 1, &buffer);
}

int playback_unqueue(struct playback *playback)
{
    ALint played = 0;
    alGetSourcei(playback->source, AL_BUFFERS_PROCESSED, &played);
    playback->queued -= played;
    if (played)
        alSourceUnqueueBuffers(playback->source, played, playback->buffers + playback->queued);
    return played;
}

bool playback_is_running(const struct playback *playback)
{
    ALint state = 0;
    alGetSourcei(playback->source, AL_SOURCE_STATE, &state);
    return state == AL_PLAYING;
}

void playback_start(struct playback *playback)
{
    alSourcePlay(playback->source);
    /* This first question waits for OpenAL's mixer to finish, so that the second need not spin. */
    playback_progress(playback);
    ALdouble offset_and_clock_s[2] = {0};
    alGetSourcedvSOFT(playback->source, AL_SEC_OFFSET_CLOCK_SOFT, offset_and_clock_s);
    playback->started_s = offset_and_clock_s[1] - offset_and_clock_s[0];
    alcDeviceResumeSOFT(playback->device);
}

char *playback_list(void)
{
    openal_lock_for_device();
    const char *names = alcGetString(NULL, ALC_ALL_DEVICES_SPECIFIER);
    openal_unlock();
    size_t size = 0;
    while (names && names[size])
        size += strlen(names + size) + 1;
    char *copy = calloc(size + 2, 1);
    return copy && size ? memcpy(copy, names, size) : copy;
}
