/* What the plugin takes: formats, rates, kinds of access and channel maps, and what it refuses. */
#include "tests/alsa/program.h"

enum { FRAMES = 4800 };

static int starts;

/* Plays the buffer that the program has filled, and returns the sound. */
static struct samples finish(snd_pcm_t *pcm)
{
    await_starts(++starts);
    struct samples output = rig_render(20 * BLOCK_S);
    snd_pcm_close(pcm);
    AWAIT(samples_peak(rig_render(8 * BLOCK_S)) == 0);
    return output;
}

static void start(const char *flags)
{
    starts = 0;
    rig_start_daemon(flags);
}

static int16_t *ramp(void)
{
    int16_t *samples = keep(malloc(FRAMES * sizeof *samples));
    for (int i = 0; i < FRAMES; i++)
        samples[i] = (int16_t)((i - FRAMES / 2) * 11);
    return samples;
}

/* Has libasound's own `plug` device write the ramp in another format. */
static const char *encode_ramp(const char *format)
{
    const char *path = sandbox_path(format);
    const char *text = formatted("pcm.x { type plug slave { format %s pcm { type file file \"%s\" format raw "
                                 "slave.pcm { type null } } } }",
                                 format, path);
    snd_config_t *config;
    snd_pcm_t *pcm;
    SUCCEEDS(snd_config_load_string(&config, text, 0));
    SUCCEEDS(snd_pcm_open_lconf(&pcm, "x", SND_PCM_STREAM_PLAYBACK, 0, config));
    set_hardware(pcm, &(struct setup){.format = "S16_LE", .buffer = FRAMES});
    assert_int_equal(snd_pcm_writei(pcm, ramp(), FRAMES), FRAMES);
    snd_pcm_close(pcm);
    snd_config_delete(config);
    char *bytes = keep(calloc(FRAMES, sizeof(double)));
    FILE *file = fopen(path, "rb");
    assert_true(fread(bytes, 1, FRAMES * sizeof(double), file) >= FRAMES);
    fclose(file);
    return bytes;
}

TEST(every_format_is_read_as_libasound_writes_it)
{
    start("");
    const struct {
        const char *name;
        double error;
    } formats[] = {{"S8", 1 / 128.0}, {"U8", 1 / 128.0}, {"MU_LAW", 1 / 63.0}, {"A_LAW", 1 / 63.0},
                   {"S16_LE", 0},     {"S16_BE", 0},     {"U16_LE", 0},        {"S24_LE", 0},
                   {"U24_BE", 0},     {"S24_3LE", 0},    {"S24_3BE", 0},       {"S32_LE", 0},
                   {"U32_BE", 0},     {"FLOAT_LE", 0},   {"FLOAT_BE", 0},      {"FLOAT64_LE", 0}};
    const int16_t *wanted = ramp();
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        snd_pcm_t *pcm = open_pcm((struct setup){.format = formats[i].name, .buffer = FRAMES});
        assert_int_equal(snd_pcm_writei(pcm, encode_ramp(formats[i].name), FRAMES), FRAMES);
        struct samples output = finish(pcm);
        for (int frame = 0; frame < FRAMES; frame++)
            if (fabs(samples_at(output, frame, RIGHT) - wanted[frame] / 32768.0) > formats[i].error + 1e-6)
                fail_msg("%s: frame %d is %g", formats[i].name, frame, samples_at(output, frame, RIGHT));
    }
}

static double hz_of(unsigned channel)
{
    return 200 + 100.0 * channel;
}

/* Writes a tone of its own into each channel, for a tenth of a second. */
static void write_tones(snd_pcm_t *pcm, struct setup setup)
{
    size_t frames = setup.buffer;
    float *samples = keep(malloc(frames * setup.channels * sizeof(float)));
    void *planes[8];
    for (size_t channel = 0; channel < setup.channels; channel++) {
        planes[channel] = samples + channel * frames;
        for (size_t i = 0; i < frames; i++)
            samples[setup.is_planar ? channel * frames + i : i * setup.channels + channel] =
                (float)(0.1 * sin(2 * M_PI * hz_of((unsigned)channel) * 0.1 * (double)i / (double)frames));
    }
    snd_pcm_sframes_t written =
        setup.is_planar ? (setup.is_mmap ? snd_pcm_mmap_writen : snd_pcm_writen)(pcm, planes, frames)
                        : (setup.is_mmap ? snd_pcm_mmap_writei : snd_pcm_writei)(pcm, samples, frames);
    assert_int_equal(written, frames);
}

TEST(every_kind_of_access_plays_at_every_rate)
{
    start("");
    const unsigned rates[] = {8000, 22000, 44000, 48000, 96000, 192000, 32000, 16000};
    for (int i = 0; i < 8; i++) {
        struct setup setup = {
            .is_mmap = i & 1, .is_planar = i & 2, .rate = rates[i], .channels = 2, .buffer = rates[i] / 10};
        snd_pcm_t *pcm = open_pcm(setup);
        write_tones(pcm, setup);
        struct samples output = samples_part(finish(pcm), 0.02, 0.08);
        for (int channel = 0; channel < 2; channel++) {
            assert_near(samples_pitch(output, channel), hz_of((unsigned)channel), 0.5);
            assert_near(samples_rms(output, channel), 0.1 * M_SQRT1_2, 0.002);
        }
    }
}

static const char *map_of(snd_pcm_t *pcm)
{
    char *text = keep(malloc(128));
    snd_pcm_chmap_print(keep(snd_pcm_get_chmap(pcm)), 128, text);
    return text;
}

TEST(each_channel_reaches_the_speaker_that_its_map_names)
{
    start("--speakers 7.1");
    enum { FL, FR, FC, LFE, RL, RR, SL, SR };
    const struct {
        const char *device, *map;
        bool is_set;
        unsigned channels;
        int speakers[8];
    } cases[] = {{"default", "FL FR LFE", false, 3, {FL, FR, LFE}},
                 {"surround40", "FL FR RL RR", false, 4, {FL, FR, RL, RR}},
                 {"surround41", "FL FR RL RR LFE", false, 5, {FL, FR, RL, RR, LFE}},
                 {"surround50", "FL FR RL RR FC", false, 5, {FL, FR, RL, RR, FC}},
                 {"surround51", "FL FR RL RR FC LFE", false, 6, {FL, FR, RL, RR, FC, LFE}},
                 {"default", "FL FR RL RR FC LFE RC", false, 7, {FL, FR, SL, SR, FC, LFE, RL}},
                 {"surround71", "FL FR RL RR FC LFE SL SR", false, 8, {FL, FR, RL, RR, FC, LFE, SL, SR}},
                 {"default", "FR FL", true, 2, {FR, FL}},
                 {"default", "FC", true, 1, {FC}},
                 {"default", "FL FR FC LFE RL RR", true, 6, {FL, FR, FC, LFE, RL, RR}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct setup setup = {.device = cases[i].device, .channels = cases[i].channels, .buffer = FRAMES};
        snd_pcm_t *pcm = open_pcm(setup);
        if (cases[i].is_set)
            SUCCEEDS(snd_pcm_set_chmap(pcm, keep(snd_pcm_chmap_parse_string(cases[i].map))));
        assert_string_equal(map_of(pcm), cases[i].map);
        write_tones(pcm, setup);
        struct samples output = samples_part(finish(pcm), 0, 0.1);
        for (unsigned channel = 0; channel < setup.channels; channel++)
            if (samples_level(output, cases[i].speakers[channel], hz_of(channel)) < 0.07)
                fail_msg("%s: channel %u is not in its speaker", cases[i].map, channel);
    }
}

TEST(bad_arguments_get_alsas_errors)
{
    snd_pcm_t *pcm;
    use_plugin();
    int descriptors = process_descriptors(getpid());
    assert_int_equal(snd_pcm_open(&pcm, "foley", SND_PCM_STREAM_CAPTURE, 0), -EINVAL);
    SUCCEEDS(snd_pcm_open(&pcm, "foley", SND_PCM_STREAM_PLAYBACK, 0));
    assert_null(snd_pcm_get_chmap(pcm));
    assert_int_equal(snd_pcm_set_chmap(pcm, keep(snd_pcm_chmap_parse_string("FL FR"))), -EBADFD);
    snd_pcm_hw_params_t *params = keep(calloc(1, snd_pcm_hw_params_sizeof()));
    snd_pcm_hw_params_any(pcm, params);
    assert_int_equal(snd_pcm_hw_params_set_channels(pcm, params, 9), -EINVAL);
    assert_int_equal(snd_pcm_hw_params_set_rate(pcm, params, 500, 0), -EINVAL);
    assert_int_equal(snd_pcm_hw_params_set_format(pcm, params, SND_PCM_FORMAT_MPEG), -EINVAL);
    SUCCEEDS(snd_pcm_hw_params(pcm, params));

    set_hardware(pcm, &(struct setup){.channels = 2, .buffer = FRAMES});
    const char *maps[] = {"FL", "FL FL", "FL TC", "FL FR FC LFE RL RR SL SR TC"};
    for (size_t i = 0; i < sizeof maps / sizeof *maps; i++)
        assert_int_equal(snd_pcm_set_chmap(pcm, keep(snd_pcm_chmap_parse_string(maps[i]))), -EINVAL);
    snd_pcm_chmap_query_t **offered = snd_pcm_query_chmaps(pcm);
    assert_int_equal(offered[7]->map.channels, 8);
    snd_pcm_free_chmaps(offered);
    unsigned short events;
    assert_int_equal(snd_pcm_poll_descriptors_revents(pcm, &(struct pollfd){.fd = -1}, 1, &events), -EINVAL);
    SUCCEEDS(snd_pcm_start(pcm));
    assert_int_equal(snd_pcm_start(pcm), -EBADFD);
    assert_int_equal(snd_pcm_set_chmap(pcm, keep(snd_pcm_chmap_parse_string("FR FL"))), -EBADFD);
    SUCCEEDS(snd_pcm_drain(pcm));
    SUCCEEDS(snd_pcm_hw_free(pcm));
    snd_pcm_close(pcm);
    assert_int_equal(process_descriptors(getpid()), descriptors);
}

RUN_TESTS(RIGGED(every_format_is_read_as_libasound_writes_it),
          RIGGED(every_kind_of_access_plays_at_every_rate),
          RIGGED(each_channel_reaches_the_speaker_that_its_map_names), RIGGED(bad_arguments_get_alsas_errors))
