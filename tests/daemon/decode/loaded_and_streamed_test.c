/* Every ordinary sound file, loaded and streamed; and what is said of those that cannot be played. */
#include "tests/support/decoding.h"
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <sys/stat.h>
#include <unistd.h>

static foley_voice start(foley *game, const foley_data *data, bool streams, int repeat)
{
    foley_sound sound =
        *WITH(sound_of(streams ? (foley_clip){0} : foley_load(game, data)), s.repeat = repeat);
    foley_voice voice = streams ? foley_stream(game, &sound, data) : foley_play(game, &sound);
    foley_unload(game, sound.clip);
    return voice;
}

static foley_data in_memory(struct soundfile_bytes bytes)
{
    foley_data data = FOLEY_DATA_INIT;
    data.bytes = keep(bytes.data);
    data.length = bytes.size;
    data.name = "sound";
    return data;
}

static foley_data at_path(const char *path)
{
    foley_data data = FOLEY_DATA_INIT;
    data.path = path;
    return data;
}

/* Half a second of 440 Hz at half scale. ADPCM gains up to a block of padding. */
static void check_tone(foley *game, const foley_data *data, double level, const char *what)
{
    for (int streams = 0; streams < 2; streams++) {
        foley_voice voice = start(game, data, streams, 1);
        struct samples output = rig_render(144 * BLOCK_S);
        double heard = samples_level(samples_part(output, 0.1, 0.4), LEFT, 440),
               length = (double)samples_last(output, 0.1) / RATE;
        foley_event loaded = next_event(game, FOLEY_EVENT_LOADED);
        if (fabs(heard / level - 1) > 0.06 || length < 0.49 || length > 0.56 || *loaded.message ||
            end_of(game, voice) != FOLEY_END_FINISHED)
            fail_msg("%s, streams %d: level %g, length %g, \"%s\"", what, streams, heard, length,
                     loaded.message);
    }
}

TEST(every_format_and_rate_plays_whatever_its_name)
{
    foley *game = rig_start("");
    const int wav = SF_FORMAT_WAV;
    const int cases[][3] = {{wav | SF_FORMAT_PCM_U8, 8000, 1},
                            {SOUNDFILE_WAV, 11025, 2},
                            {wav | SF_FORMAT_PCM_24, 96000, 2},
                            {wav | SF_FORMAT_PCM_32, 192000, 1},
                            {SOUNDFILE_WAV_FLOAT, 44100, 1},
                            {wav | SF_FORMAT_DOUBLE, 48000, 2},
                            {SF_FORMAT_WAVEX | SF_FORMAT_PCM_24, 48000, 2},
                            {wav | SF_FORMAT_IMA_ADPCM, 22050, 1},
                            {wav | SF_FORMAT_MS_ADPCM, 22050, 2},
                            {wav | SF_FORMAT_ALAW, 8000, 1},
                            {wav | SF_FORMAT_ULAW, 8000, 1},
                            {SOUNDFILE_AIFF, 44100, 2},
                            {SOUNDFILE_FLAC, 44100, 2},
                            {SOUNDFILE_VORBIS, 32000, 2},
                            {SOUNDFILE_OPUS, 48000, 1},
                            {SOUNDFILE_MP3, 44100, 2}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct soundfile file = {
            .format = cases[i][0], .rate = cases[i][1], .channels = cases[i][2], .frames = cases[i][1] / 2};
        foley_data data = at_path(sandbox_path(formatted("%zu.mp3", i)));
        soundfile_save(&file, data.path);
        check_tone(game, &data, file.channels == 1 ? 0.5 * CENTRED : 0.5, data.path);
    }
}

TEST(sound_plays_from_memory_and_from_inside_a_pack_file)
{
    foley *game = rig_start("");
    const int formats[] = {SOUNDFILE_WAV, SOUNDFILE_FLAC, SOUNDFILE_VORBIS, SOUNDFILE_OPUS, SOUNDFILE_MP3};
    for (int i = 0; i < 5; i++) {
        foley_data data =
            in_memory(soundfile_encode(&(struct soundfile){.format = formats[i], .frames = RATE / 2}));
        check_tone(game, &data, 0.5 * CENTRED, "memory");
        char *pack = keep(calloc(3, data.length));
        for (int copy = 0; copy < 3; copy++)
            memcpy(pack + copy * data.length, data.bytes, data.length);
        foley_data packed = at_path(sandbox_path(formatted("%d.pak", i)));
        file_write(packed.path, pack + 3, 3 * data.length - 3);
        packed.start = data.length - 3;
        packed.length = data.length;
        check_tone(game, &packed, 0.5 * CENTRED, packed.path);
    }
}

TEST(wav_with_the_lengths_that_a_pipe_leaves_plays_whole)
{
    foley *game = rig_start("");
    const uint32_t lengths[] = {0, 0x7ffff000, 0x7fffffff, 0xffffffff};
    for (int i = 0; i < 4; i++) {
        struct soundfile_bytes bytes = soundfile_encode(&(struct soundfile){.frames = RATE / 2});
        uint32_t whole = lengths[i] == 0x7ffff000 ? lengths[i] + 36 : lengths[i];
        memcpy(bytes.data + 4, &whole, 4);
        memcpy(bytes.data + 40, &lengths[i], 4);
        foley_data data = in_memory(bytes);
        check_tone(game, &data, 0.5 * CENTRED, formatted("length %x", lengths[i]));
    }
}

TEST(surround_folds_down_by_each_formats_own_order)
{
    foley *game = rig_start("");
    /* Where the centre and the back left are. */
    const int cases[][4] = {{SOUNDFILE_WAV, 6, 2, 4},
                            {SOUNDFILE_FLAC, 8, 2, 4},
                            {SOUNDFILE_VORBIS, 6, 1, 3},
                            {SOUNDFILE_OPUS, 8, 1, 5}};
    for (int i = 0; i < 4; i++) {
        int channels = cases[i][1];
        float *samples = keep(calloc((size_t)channels * RATE / 2, sizeof(float)));
        for (int frame = 0; frame < RATE / 2; frame++) {
            samples[frame * channels + cases[i][2]] = (float)(0.4 * sin(2 * M_PI * 500 * frame / RATE));
            samples[frame * channels + cases[i][3]] = (float)(0.4 * sin(2 * M_PI * 1200 * frame / RATE));
        }
        foley_data data = in_memory(
            soundfile_encode(&(struct soundfile){cases[i][0], RATE, channels, RATE / 2, samples, .hz = 0}));
        start(game, &data, i % 2, 1);
        struct samples output = samples_part(rig_render(0.6), 0.1, 0.4);
        assert_near(samples_level(output, RIGHT, 500), 0.4 * M_SQRT1_2, 0.02);
        assert_near(samples_level(output, LEFT, 500), 0.4 * M_SQRT1_2, 0.02);
        assert_near(samples_level(output, LEFT, 1200), 0.4 * M_SQRT1_2, 0.02);
        assert_near(samples_level(output, RIGHT, 1200), 0, 0.01);
    }
}

static void check_period(foley *game, const foley_data *data, int start_frame, int period)
{
    for (int streams = 0; streams < 2; streams++) {
        foley_voice voice = start(game, data, streams, 0);
        struct samples output = rig_render(ceil((start_frame + 3.0 * period) / BLOCK) * BLOCK_S);
        struct samples first = {output.values + 2 * start_frame, period, 2, RATE}, third = first,
                       shifted = first;
        third.values += 4 * period;
        shifted.values += 2 * period + 2;
        assert_near(samples_difference(first, third), 0, 2e-4);
        assert_true(samples_difference(first, shifted) > 0.01);
        foley_stop(game, voice, 0);
        rig_render(12 * BLOCK_S);
    }
}

TEST(loop_points_come_from_comments_in_any_order_and_case)
{
    foley *game = rig_start("");
    const struct soundfile files[] = {
        {SOUNDFILE_VORBIS, .frames = 4 * RATE, .hz = 437.3,
         .comments = {"LOOPSTART=30011", "LOOPLENGTH=100003"}},
        {SOUNDFILE_VORBIS, .frames = 4 * RATE, .hz = 437.3,
         .comments = {"loopend=130014", "LoopStart=30011"}},
        {SOUNDFILE_FLAC, .frames = 4 * RATE, .hz = 437.3,
         .comments = {"looplength=100003", "LOOPSTART=30011"}},
        {SOUNDFILE_OPUS, .frames = 4 * RATE, .hz = 437.3, .comments = {"LOOPSTART=30011", "LOOPEND=130014"}}};
    for (int i = 0; i < 4; i++) {
        foley_data data = in_memory(soundfile_encode(&files[i]));
        check_period(game, &data, 30011, 100003);
        data.loop_start = 100;
        data.loop_end = 5099;
        check_period(game, &data, 100, 4999);
    }
}

TEST(loop_end_past_the_file_is_clamped_with_a_warning)
{
    foley *game = rig_start("");
    foley_data data = in_memory(soundfile_encode(
        &(struct soundfile){.frames = 9000, .hz = 437.3, .loop_start = 1000, .loop_end = 99999}));
    check_period(game, &data, 1000, 8000);
    assert_contains(next_event(game, FOLEY_EVENT_LOADED).message, "clamped");
}

TEST(lossy_streams_seek_to_the_samples_of_an_unbroken_decode)
{
    foley *game = rig_start("");
    const int formats[] = {SOUNDFILE_VORBIS, SOUNDFILE_OPUS, SOUNDFILE_MP3, SOUNDFILE_FLAC};
    for (int i = 0; i < 4; i++) {
        foley_data data =
            in_memory(soundfile_encode(&(struct soundfile){formats[i], .frames = 6 * RATE, .hz = 437.3}));
        start(game, &data, false, 1);
        struct samples whole = rig_render(1200 * BLOCK_S);
        foley_voice voice = start(game, &data, true, 1);
        for (int seek = 0; seek < 12; seek++) {
            double to = (double)((seek * 7 % 12) * 21011 + 13) / RATE;
            foley_seek(game, voice, to);
            assert_near(samples_difference(samples_part(rig_render(24 * BLOCK_S), 0.05, 0.1),
                                           samples_part(whole, to + 0.05, to + 0.1)),
                        0, 2e-3);
        }
        foley_stop(game, voice, 0);
        rig_render(12 * BLOCK_S);
    }
}

/* The other tests in this folder show that what `decode` gives is right. */
TEST(files_from_other_encoders_are_heard_whole_loaded_and_streamed)
{
    const char *commands[] = {
        "lame -t -V2 in.wav o",
        "twolame in.wav o",
        "lame a.wav a.mp3; sox b.wav -r 22050 -c 1 b.mp3; cat a.mp3 b.mp3 >o",
        "oggenc --skeleton in.wav -o o",
        "sox a.wav x.ogg trim 0 0.2; sox b.wav -r 44100 y.ogg; cat x.ogg y.ogg >o",
        "(opusenc a.wav -; opusenc b.wav -) | cat >o",
        "flac -f --ogg in.wav -o o",
    };
    foley *game = rig_start("");
    make_sweep("");
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        shell(commands[i]);
        struct decoded decoded = decode("o");
        struct samples whole = {decoded.samples, decoded.format.frames, 2, RATE};
        foley_data data = at_path(sandbox_path("o"));
        for (int streams = 0; streams < 2; streams++) {
            foley_voice voice = start(game, &data, streams, 1);
            struct samples heard = rig_render(480 * BLOCK_S);
            heard.frames = whole.frames;
            assert_near(samples_difference(heard, whole), 0, 2e-4);
            assert_string_equal(next_event(game, FOLEY_EVENT_LOADED).message, "");
            assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);

            voice = start(game, &data, streams, 1);
            rig_render(12 * BLOCK_S);
            foley_seek(game, voice, 0.9);
            assert_near(samples_difference(samples_part(rig_render(48 * BLOCK_S), 0.05, 0.2),
                                           samples_part(whole, 0.95, 1.1)),
                        0, 2e-3);
            foley_stop(game, voice, 0);
            rig_render(12 * BLOCK_S);
            end_of(game, voice);
        }
    }
}

TEST(cue_points_loop_a_sound_only_when_it_is_looped)
{
    foley *game = rig_start("");
    soundfile_save(&(struct soundfile){.frames = RATE / 2, .hz = 437.3}, sandbox_path("tone.wav"));
    add_cues("tone.wav", "5003 15010");
    foley_data data = at_path(sandbox_path("cue.wav"));
    for (int streams = 0; streams < 2; streams++) {
        start(game, &data, streams, 1);
        assert_near(samples_last(rig_render(144 * BLOCK_S), 1e-3), RATE / 2.0 - 1, 1);
    }
    check_period(game, &data, 5003, 10007);
}

TEST(stream_whose_file_is_overwritten_ends_without_noise)
{
    foley *game = rig_start("");
    foley_data data = at_path(sandbox_path("live.wav"));
    soundfile_save(&(struct soundfile){.channels = 2, .frames = 8 * RATE, .peak = 0.1}, data.path);
    foley_voice voice = start(game, &data, true, 1);
    rig_render(24 * BLOCK_S);
    shell("junk 2000000 >live.wav");
    assert_between(samples_peak(rig_render(4)), 0.09, 0.11);
    assert_int_equal(end_of(game, voice), FOLEY_END_FAILED);
}

TEST(truncated_file_plays_what_it_has_with_a_warning)
{
    foley *game = rig_start("");
    const int formats[] = {SOUNDFILE_WAV,    SOUNDFILE_AIFF, SOUNDFILE_FLAC,
                           SOUNDFILE_VORBIS, SOUNDFILE_OPUS, SOUNDFILE_MP3};
    for (int i = 0; i < 12; i++) {
        foley_data data =
            in_memory(soundfile_encode(&(struct soundfile){formats[i / 2], .frames = 8 * RATE, .hz = 437.3}));
        data.length = data.length * 3 / 4 + 1;
        foley_voice voice = start(game, &data, i % 2, 1);
        assert_between((double)samples_last(rig_render(8), 0.1) / RATE, 2, 7.5);
        assert_contains(next_event(game, FOLEY_EVENT_LOADED).message, "truncated");
        assert_int_equal(end_of(game, voice), FOLEY_END_FINISHED);
    }
}

TEST(what_cannot_be_played_is_named_with_its_cause)
{
    foley *game = rig_start("--client-memory 1MiB");
    const char pointer[] = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12345\n";
    file_write(sandbox_path("empty.wav"), "", 0);
    file_write(sandbox_path("lfs.ogg"), pointer, sizeof pointer - 1);
    file_write(sandbox_path("notes.wav"), "these are my notes about the sound", 34);
    mkdir(sandbox_path("folder.wav"), 0700);
    mkfifo(sandbox_path("fifo.wav"), 0600);
    struct soundfile_bytes codec = soundfile_encode(&(struct soundfile){0});
    memcpy(codec.data + 20, "\x66\x01", 2);
    file_write(sandbox_path("xma.wav"), keep(codec.data), codec.size);
    soundfile_save(&(struct soundfile){.frames = 20 * RATE}, sandbox_path("long.wav"));
    const char *cases[][2] = {
        {"empty.wav", "empty"},     {"lfs.ogg", "git lfs pull"}, {"notes.wav", "not a sound file"},
        {"folder.wav", "a folder"}, {"fifo.wav", "a pipe"},      {"missing.wav", "No such file"},
        {"xma.wav", "codec"},       {"long.wav", "memory limit"}};
    for (int i = 0; i < 15; i++) {
        foley_data data = at_path(sandbox_path(cases[i / 2][0]));
        foley_voice voice = start(game, &data, i % 2, 1);
        assert_near(samples_peak(rig_render(0.05)), 0, 0);
        foley_event error = next_event(game, FOLEY_EVENT_ERROR), ended = next_event(game, FOLEY_EVENT_ENDED);
        assert_contains(error.message, cases[i / 2][0]);
        assert_contains(error.message, cases[i / 2][1]);
        assert_int_equal(ended.voice.id, voice.id);
        assert_int_equal(ended.reason, FOLEY_END_FAILED);
        assert_string_equal(ended.message, error.message);
    }
}

TEST(clips_take_what_their_samples_need_and_a_loading_screen_sees_progress)
{
    foley *game = rig_start("");
    soundfile_save(&(struct soundfile){.channels = 2}, sandbox_path("a.wav"));
    for (int i = 0; i < 50; i++)
        foley_load_file(game, sandbox_path("a.wav"));
    foley_status status = FOLEY_STATUS_INIT;
    foley_get_status(game, &status);
    assert_int_equal(status.loading, 50);
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    foley_get_status(game, &status);
    assert_int_equal(status.loading, 0);
    assert_int_equal(status.loaded, 50);
    assert_int_equal(rig_status("memory_bytes"), 50 * RATE * 4);
}

static double image_of_a_22_khz_tone(const char *flags)
{
    rig_start(flags);
    foley_data data = in_memory(
        soundfile_encode(&(struct soundfile){SOUNDFILE_WAV_FLOAT, 22050, .frames = 22050, .hz = 5000}));
    start(rig.games[0], &data, false, 1);
    struct samples output = samples_part(rig_render(1.1), 0.1, 0.15);
    rig_kill(15);
    double image = decibels(samples_level(output, LEFT, 17050) / samples_level(output, LEFT, 5000));
    print_message("%s: %.0f dB\n", flags, image);
    return image;
}

TEST(resampling_is_clean_by_default_and_selectable)
{
    assert_between(image_of_a_22_khz_tone(""), -200, -55);
    assert_between(image_of_a_22_khz_tone("--resampler best"), -200, -55);
    assert_between(image_of_a_22_khz_tone("--resampler cubic"), -55, -25);
    assert_between(image_of_a_22_khz_tone("--resampler linear"), -25, -15);
    assert_between(image_of_a_22_khz_tone("--resampler nearest"), -15, 0);
}

TEST(repeated_failure_is_told_to_the_game_each_time_and_to_the_log_seldom)
{
    foley *game = rig_start("");
    file_write(sandbox_path("empty.wav"), "", 0);
    for (int i = 0; i < 20; i++) {
        foley_load_file(game, sandbox_path("empty.wav"));
        foley_wait_loaded(game, TIMEOUT_S);
        assert_contains(next_event(game, FOLEY_EVENT_ERROR).message, "empty.wav");
    }
    assert_between(strtol(process_run("grep -c empty.wav %s", sandbox_path("log")).text, NULL, 10), 1, 4);
}

RUN_TESTS(RIGGED(repeated_failure_is_told_to_the_game_each_time_and_to_the_log_seldom),
          RIGGED(every_format_and_rate_plays_whatever_its_name),
          RIGGED(sound_plays_from_memory_and_from_inside_a_pack_file),
          RIGGED(wav_with_the_lengths_that_a_pipe_leaves_plays_whole),
          RIGGED(surround_folds_down_by_each_formats_own_order),
          RIGGED(loop_points_come_from_comments_in_any_order_and_case),
          RIGGED(loop_end_past_the_file_is_clamped_with_a_warning),
          RIGGED(lossy_streams_seek_to_the_samples_of_an_unbroken_decode),
          RIGGED(files_from_other_encoders_are_heard_whole_loaded_and_streamed),
          RIGGED(cue_points_loop_a_sound_only_when_it_is_looped),
          RIGGED(stream_whose_file_is_overwritten_ends_without_noise),
          RIGGED(truncated_file_plays_what_it_has_with_a_warning),
          RIGGED(what_cannot_be_played_is_named_with_its_cause),
          RIGGED(clips_take_what_their_samples_need_and_a_loading_screen_sees_progress),
          RIGGED(resampling_is_clean_by_default_and_selectable))
