/* Real files, from the folder that $FOLEY_CORPUS names. Its expected.tsv has a header and then a row for
 * each: file, rate, channels, frames and RMS level in dB, from an independent decoder. */
#include "tests/support/rig.h"

#include <signal.h>

struct row {
    char *path;
    int rate, channels;
    int64_t frames;
    double level_db;
};

static const char *corpus(void)
{
    const char *folder = getenv("FOLEY_CORPUS");
    if (!folder)
        skip();
    return folder;
}

static struct row read_row(char *line)
{
    struct row row = {.path = formatted("%s/%s", corpus(), strsep(&line, "\t"))};
    row.rate = (int)strtol(line, &line, 10);
    row.channels = (int)strtol(line, &line, 10);
    row.frames = strtoll(line, &line, 10);
    row.level_db = strtod(line, NULL);
    return row;
}

/* At the file's own rate and with speakers for all its channels, the output has all its power. */
static void check_row(foley *game, const struct row *row, bool streams)
{
    const foley_sound *sound =
        WITH(sound_of(streams ? (foley_clip){0} : foley_load_file(game, row->path)), s.gain = 0.5f);
    foley_voice voice = streams ? foley_stream_file(game, sound, row->path) : foley_play(game, sound);
    foley_unload(game, sound->clip);
    int64_t whole_blocks = (row->frames - 1) / BLOCK, first = rig.frames_read;
    rig_render((double)(whole_blocks * BLOCK) / row->rate);
    assert_int_not_equal(foley_get_voice(game, voice, NULL), FOLEY_VOICE_ENDED);
    rig_render(8.0 * BLOCK / row->rate);
    struct samples output = rig_output(first);
    double power = 0;
    for (int channel = 0; channel < output.channels; channel++)
        power += pow(samples_rms(output, channel), 2) * (double)output.frames;
    double level_db = decibels(sqrt(power / (double)row->frames / row->channels) / 0.5);
    foley_event loaded = next_event(game, FOLEY_EVENT_LOADED);
    if (llround(loaded.duration * row->rate) != row->frames || samples_last(output, 1e-9) >= row->frames ||
        *loaded.message || loaded.channels != row->channels || fabs(level_db - row->level_db) > 0.15 ||
        end_of(game, voice) != FOLEY_END_FINISHED)
        fail_msg("%s, streams %d: %.0f frames at %.2f dB, \"%s\"", row->path, streams,
                 loaded.duration * row->rate, level_db, loaded.message);
}

TEST(every_file_has_its_length_and_level_loaded_and_streamed)
{
    char *text = file_text(formatted("%s/expected.tsv", corpus()));
    int rows = 0;
    strsep(&text, "\n");
    for (char *line; (line = strsep(&text, "\n")) && *line; rows++) {
        if (UNDER_TSAN && rows % 4)
            continue;
        struct row row = read_row(line);
        const char *flags =
            formatted("--rate %d --speakers %s", row.rate, row.channels > 2 ? "7.1" : "stereo");
        if (rig.pid && strcmp(flags, rig.flags) != 0)
            assert_int_equal(rig_kill(SIGTERM), 0);
        foley *game = rig.pid ? rig.games[0] : rig_start(flags);
        check_row(game, &row, false);
        check_row(game, &row, true);
    }
    assert_true(rows > 0);
}

TEST(mp3_and_wav_loop_at_their_own_length_ten_rounds_running)
{
    enum { PERIOD = 231692, FILE_RATE = 22050, ROUNDS = FEWER_UNDER_TSAN(10, 2) };
    const char *folder = corpus();
    foley *game = rig_start("--rate 22050");
    for (int i = 0; i < 4; i++) {
        const char *path = formatted("%s/formats/numbers.%s", folder, i / 2 ? "wav" : "mp3");
        const foley_sound *sound = WITH(sound_of(foley_load_file(game, path)), s.repeat = ROUNDS);
        i % 2 ? foley_stream_file(game, sound, path) : foley_play(game, sound);
        struct samples output = rig_render(910.0 * ROUNDS * BLOCK / FILE_RATE),
                       first = {output.values, PERIOD, 2, FILE_RATE}, later = first;
        assert_true(samples_rms(first, LEFT) > 0.02);
        for (int round = 1; round < ROUNDS; round++) {
            later.values += 2 * PERIOD;
            assert_near(samples_difference(first, later), 0, 1e-4);
        }
    }
}

RUN_TESTS(RIGGED(every_file_has_its_length_and_level_loaded_and_streamed),
          RIGGED(mp3_and_wav_loop_at_their_own_length_ten_rounds_running))
