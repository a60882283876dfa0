/* Makes a test an ALSA program that runs as it would under "foleyctl run". The plugin sends and receives on a
 * thread of its own, so a test waits for the daemon to hear of a change before it moves the clock, and for
 * the plugin to hear of the result. Test thread. */
#pragma once

#include "tests/support/rig.h"

#include <alsa/asoundlib.h>

static inline void use_plugin(void)
{
    const char *folder = keep(realpath(BUILD_DIR "/foley", NULL));
    setenv("FOLEY_ALSA_PLUGIN", formatted("%s/libasound_module_pcm_foley.so", folder), true);
    setenv("ALSA_CONFIG_PATH", formatted("%s/alsa.conf:%s/alsa.conf", snd_config_topdir(), folder), true);
    snd_config_update_free_global();
}

/* A field that is 0 gets a usual value. Formats and kinds of access are given by name, since 0 is one of
 * each.
 */
struct setup {
    const char *device, *format;
    bool is_mmap, is_planar;
    int mode;
    unsigned rate, channels;
    snd_pcm_uframes_t buffer, period, avail_min, start_threshold, stop_threshold;
};

#define OR(value, usual) ((value) ? (value) : (usual))
#define SUCCEEDS(call) assert_int_equal(call, 0)

static inline void set_hardware(snd_pcm_t *pcm, const struct setup *setup)
{
    static const snd_pcm_access_t access[2][2] = {
        {SND_PCM_ACCESS_RW_INTERLEAVED, SND_PCM_ACCESS_RW_NONINTERLEAVED},
        {SND_PCM_ACCESS_MMAP_INTERLEAVED, SND_PCM_ACCESS_MMAP_NONINTERLEAVED}};
    snd_pcm_hw_params_t *params = keep(calloc(1, snd_pcm_hw_params_sizeof()));
    assert_true(snd_pcm_hw_params_any(pcm, params) >= 0);
    SUCCEEDS(snd_pcm_hw_params_set_access(pcm, params, access[setup->is_mmap][setup->is_planar]));
    SUCCEEDS(snd_pcm_hw_params_set_format(pcm, params, snd_pcm_format_value(OR(setup->format, "FLOAT_LE"))));
    SUCCEEDS(snd_pcm_hw_params_set_channels(pcm, params, OR(setup->channels, 1)));
    SUCCEEDS(snd_pcm_hw_params_set_rate(pcm, params, OR(setup->rate, RATE), 0));
    SUCCEEDS(snd_pcm_hw_params_set_buffer_size(pcm, params, setup->buffer));
    SUCCEEDS(snd_pcm_hw_params_set_period_size(pcm, params, OR(setup->period, setup->buffer / 4), 0));
    SUCCEEDS(snd_pcm_hw_params(pcm, params));
}

static inline snd_pcm_t *open_pcm(struct setup setup)
{
    snd_pcm_t *pcm;
    use_plugin();
    SUCCEEDS(snd_pcm_open(&pcm, OR(setup.device, "default"), SND_PCM_STREAM_PLAYBACK, setup.mode));
    setup.buffer = OR(setup.buffer, 9600);
    set_hardware(pcm, &setup);
    snd_pcm_sw_params_t *params = keep(calloc(1, snd_pcm_sw_params_sizeof()));
    snd_pcm_sw_params_current(pcm, params);
    if (setup.avail_min)
        snd_pcm_sw_params_set_avail_min(pcm, params, setup.avail_min);
    snd_pcm_sw_params_set_start_threshold(pcm, params, OR(setup.start_threshold, setup.buffer));
    snd_pcm_sw_params_set_stop_threshold(pcm, params, OR(setup.stop_threshold, setup.buffer));
    SUCCEEDS(snd_pcm_sw_params(pcm, params));
    return pcm;
}

/* Waits until the daemon has started so many voices in all. */
static inline void await_starts(int count)
{
    AWAIT(rig_status("voices.started") == count);
}

static inline snd_pcm_sframes_t delay_of(snd_pcm_t *pcm)
{
    snd_pcm_sframes_t delay;
    int error = snd_pcm_delay(pcm, &delay);
    return error ? error : delay;
}

/* Returns the events of a poll that does not wait. */
static inline int events_of(snd_pcm_t *pcm)
{
    struct pollfd fd;
    unsigned short events = 0;
    assert_int_equal(snd_pcm_poll_descriptors(pcm, &fd, 1), 1);
    if (poll(&fd, 1, 0))
        SUCCEEDS(snd_pcm_poll_descriptors_revents(pcm, &fd, 1, &events));
    return events;
}
