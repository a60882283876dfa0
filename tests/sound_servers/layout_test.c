/* Sinks whose speaker layout differs from the mix's, on real sound servers. Each speaker of the mix plays a
 * tone of its own, and the sink's monitor is recorded in the sink's own layout. */
#include "tests/support/side_by_side.h"
#include "tests/support/sound_server.h"

#include <sys/param.h>
#include <sys/stat.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PEAK 0.1
#define FRONT "front-left,front-right"

enum { CENTRE = 2, LFE, HEARD_FRAMES = RATE / 10 };

static const struct layout {
    const char *name, *map;
    int channels;
} mono = {"mono", "mono", 1}, stereo = {"stereo", FRONT, 2}, two_one = {"two_one", FRONT ",lfe", 3},
  quad = {"quad", FRONT ",rear-left,rear-right", 4},
  five_one = {"five_one", FRONT ",front-center,lfe,rear-left,rear-right", 6},
  seven_one = {"seven_one", FRONT ",front-center,lfe,rear-left,rear-right,side-left,side-right", 8};

struct sink {
    struct layout layout;
    const char *recording;
};

static double hz_of(int speaker)
{
    return 500 + 300 * speaker;
}

static void play_on_every_speaker(foley *game, int speakers)
{
    float *samples = keep(calloc((size_t)speakers * RATE, sizeof(float)));
    for (int frame = 0; frame < RATE; frame++)
        for (int speaker = 0; speaker < speakers; speaker++)
            samples[frame * speakers + speaker] =
                (float)(PEAK * sin(2 * M_PI * hz_of(speaker) * frame / RATE));
    assert_true(foley_loop(game, PLAIN(foley_load_pcm(game, samples, RATE, FOLEY_F32, RATE, speakers))).id);
    foley_update(game);
}

static struct sink make_default_sink(struct layout layout)
{
    struct sink sink = {layout, sandbox_path(layout.name)};
    const char *name = layout.name;
    assert_int_equal(
        process_run("pactl load-module module-null-sink sink_name=%s rate=48000 format=float32le "
                    "channels=%d channel_map=%s sink_properties=device.description=%s norewinds=1",
                    name, layout.channels, layout.map, name)
            .status,
        0);
    AWAIT(process_run("pactl set-default-sink %s && pactl get-default-sink | grep %s", name, name).status ==
          0);
    process_start("parec -d %s.monitor --raw --format=float32le --rate=48000 --channels=%d --channel-map=%s "
                  "--latency-msec=20 >%s 2>/dev/null",
                  name, layout.channels, layout.map, sink.recording);
    return sink;
}

/* The last tenth of a second, or silence if there is not that much yet. */
static struct samples heard(struct sink sink)
{
    long frame_bytes = sink.layout.channels * (long)sizeof(float);
    float *samples = keep(calloc(HEARD_FRAMES, (size_t)frame_bytes));
    struct stat status = {0};
    stat(sink.recording, &status);
    long first = status.st_size / frame_bytes - HEARD_FRAMES;
    FILE *file = first >= 0 ? fopen(sink.recording, "re") : NULL;
    if (file) {
        fseek(file, first * frame_bytes, SEEK_SET);
        assert_int_equal(fread(samples, (size_t)frame_bytes, HEARD_FRAMES, file), HEARD_FRAMES);
        fclose(file);
    }
    return (struct samples){samples, HEARD_FRAMES, sink.layout.channels, RATE};
}

static double gain_at(struct samples output, int channel, int speaker)
{
    return samples_level(output, channel, hz_of(speaker)) / PEAK;
}

/* A server lowers each channel so that their sum cannot clip: by about 6 dB for stereo on one speaker, and by
 * more for more. The LFE may be left out, as downmixes do. */
static bool has_every_speaker(struct samples output, int speakers)
{
    for (int speaker = 0; speaker < speakers; speaker++) {
        double gain = 0;
        for (int channel = 0; channel < output.channels; channel++)
            gain = MAX(gain, gain_at(output, channel, speaker));
        if (speaker != LFE && (gain < (speakers == 2 ? 0.45 : 0.04) || gain > 1.05))
            return false;
    }
    if (output.channels == 1)
        return fabs(gain_at(output, 0, LEFT) / gain_at(output, 0, RIGHT) - 1) < 0.02;
    return gain_at(output, LEFT, RIGHT) < 0.001 && gain_at(output, RIGHT, LEFT) < 0.001;
}

/* A recording that holds the start of the sound would give too low a level. */
static bool is_steady(struct samples output)
{
    return fabs(gain_at(samples_part(output, 0, 0.02), LEFT, LEFT) / gain_at(output, LEFT, LEFT) - 1) < 0.01;
}

static void await_every_speaker(foley *game, struct sink sink, int speakers)
{
    struct samples output;
    AWAIT(
        (foley_update(game), output = heard(sink), is_steady(output) && has_every_speaker(output, speakers)));
    print_message("%d channels on %s: the left one is at %.1f dB\n", speakers, sink.layout.name,
                  decibels(gain_at(output, LEFT, LEFT)));
}

/* Each daemon opens its device on the sink in question, so OpenAL sees that layout. */
static void check_layouts(enum server_kind kind, const char *flags, int speakers)
{
    const struct layout layouts[] = {mono, stereo, two_one, quad, five_one, seven_one};
    sound_server_start(kind);
    for (size_t i = 0; i < COUNT(layouts); i++) {
        struct sink sink = make_default_sink(layouts[i]);
        foley *game = rig_start(formatted(ON_DEVICE " %s", flags));
        play_on_every_speaker(game, speakers);
        await_every_speaker(game, sink, speakers);
        rig_close_game(game);
        assert_int_equal(rig_kill(15), 0);
    }
}

TEST(stereo_is_whole_on_every_layout_of_pulseaudio)
{
    check_layouts(PULSEAUDIO, "", 2);
}

TEST(stereo_is_whole_on_every_layout_of_pipewire)
{
    check_layouts(PIPEWIRE, "", 2);
}

TEST(surround_is_whole_on_every_layout_of_pulseaudio)
{
    check_layouts(PULSEAUDIO, "--speakers 5.1", 6);
}

TEST(surround_is_whole_on_every_layout_of_pipewire)
{
    check_layouts(PIPEWIRE, "--speakers 7.1", 8);
}

static void remove_sink(const char *name)
{
    assert_int_equal(process_run("pactl unload-module $(pactl list short modules | awk '/sink_name=%s / "
                                 "{ print $1 }')",
                                 name)
                         .status,
                     0);
}

/* When a call begins, a headset's stereo sink goes and a mono one takes its place. */
static void check_call(enum server_kind kind)
{
    sound_server_start(kind);
    struct sink music = make_default_sink(stereo);
    foley *game = rig_start(ON_DEVICE);
    play_on_every_speaker(game, 2);
    await_every_speaker(game, music, 2);
    remove_sink(stereo.name);
    await_every_speaker(game, make_default_sink(mono), 2);

    /* A device that was opened during the call must play in stereo again after it. */
    rig_kill(15);
    struct layout call = {"call", mono.map, 1}, after = {"after", stereo.map, 2};
    struct sink in_call = make_default_sink(call);
    rig_start(ON_DEVICE);
    await_every_speaker(game, in_call, 2);
    remove_sink(call.name);
    await_every_speaker(game, make_default_sink(after), 2);
}

TEST(headset_is_heard_into_a_call_and_out_of_it_on_pulseaudio)
{
    check_call(PULSEAUDIO);
}

TEST(headset_is_heard_into_a_call_and_out_of_it_on_pipewire)
{
    check_call(PIPEWIRE);
}

TEST(mono_in_openals_settings_silences_nothing)
{
    sound_server_start(PULSEAUDIO);
    const char *settings = "[general]\nchannels=mono\n[reverb]\nboost=0";
    file_write(sandbox_path("openal.conf"), settings, strlen(settings));
    struct sink sink = make_default_sink(mono);
    foley *game = rig_start(ON_DEVICE);
    play_on_every_speaker(game, 2);
    await_every_speaker(game, sink, 2);
}

RUN_TESTS_SIDE_BY_SIDE(RIGGED(stereo_is_whole_on_every_layout_of_pulseaudio),
                       RIGGED(stereo_is_whole_on_every_layout_of_pipewire),
                       RIGGED(surround_is_whole_on_every_layout_of_pulseaudio),
                       RIGGED(surround_is_whole_on_every_layout_of_pipewire),
                       RIGGED(headset_is_heard_into_a_call_and_out_of_it_on_pulseaudio),
                       RIGGED(headset_is_heard_into_a_call_and_out_of_it_on_pipewire),
                       RIGGED(mono_in_openals_settings_silences_nothing))
