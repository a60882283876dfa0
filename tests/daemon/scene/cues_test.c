/* Starts, stops, fades and crossfades that wait for a time or a beat, and beat events, with and without a
 * restart. The music is on the left and has a click on each bar line, and what waits for it is on the right.
 */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

enum { TEMPO = 480, BEAT = 6000, BAR = 4 * BEAT, CUT = 240, SLOW_MOTION = 1 };

#define BEAT_S ((double)BEAT / RATE)
#define BAR_S ((double)BAR / RATE)

/* Four bars, with the first bar line at `first`. */
static struct soundfile click_track(int rate, int first)
{
    int bar = rate / 2;
    float *samples = keep(calloc(4 * (size_t)bar + (size_t)first, sizeof(float)));
    for (int i = 0; i < 4; i++)
        samples[first + i * bar] = 0.5f;
    return (struct soundfile){
        .format = SOUNDFILE_WAV_FLOAT, .rate = rate, .frames = 4 * bar + first, .samples = samples};
}

static foley_sound on_left(void)
{
    return *WITH(sound_of((foley_clip){0}), s.tempo = TEMPO, s.pan = -1, s.repeat = 0);
}

static foley_voice play_file(foley *game, struct soundfile file, const foley_sound *sound, bool streams)
{
    static int count;
    const char *path = sandbox_path(formatted("%d.wav", ++count));
    soundfile_save(&file, path);
    return streams ? foley_stream_file(game, sound, path)
                   : foley_play(game, WITH(*sound, s.clip = foley_load_file(game, path)));
}

static foley_voice start_clicks(foley *game)
{
    return play_file(game, click_track(RATE, 0), WITH(on_left(), (void)0), false);
}

/* A level of 0.5 on the left, which shows each sample of a fade. */
static foley_voice start_level(foley *game)
{
    return foley_loop(game, WITH(on_left(), s.clip = steady(game, 0.5, 2)));
}

static foley_sound on_right(foley_clip clip)
{
    return *WITH(sound_of(clip), s.pan = 1);
}

static foley_sound stinger(foley *game, foley_voice music)
{
    foley_clip click = foley_load_pcm(game, (float[64]){0.5f}, 64, FOLEY_F32, RATE, 1);
    return *WITH(on_right(click), s.sync = music, s.quantize = FOLEY_ON_BAR);
}

static foley_voice sting(foley *game, foley_voice music)
{
    return foley_play(game, WITH(stinger(game, music), (void)0));
}

/* The first frame from `from` on at which a channel is not at this level, or -1. */
static int64_t leaves(struct samples output, int channel, int64_t from, double level)
{
    for (int64_t frame = from; frame < output.frames; frame++)
        if (fabs(samples_at(output, frame, channel) - level) > 2e-6)
            return frame;
    return -1;
}

/* The middle of a channel's first click, which a resampler may have spread over several frames. */
static double click_at(struct samples output, int channel)
{
    int64_t first = 0;
    while (first < output.frames && samples_at(output, first, channel) < 0.05)
        first++;
    assert_in_range(first, 30, output.frames - 31);
    double sum = 0, moment = 0;
    for (int64_t frame = first - 30; frame <= first + 30; frame++) {
        sum += samples_at(output, frame, channel);
        moment += samples_at(output, frame, channel) * (double)frame;
    }
    return moment / sum;
}

static void assert_on_the_bar(struct samples output, double tolerance)
{
    assert_near(click_at(output, RIGHT), click_at(output, LEFT), tolerance);
}

/* Ends every voice, and lets the sound and the events pass. */
static void clear(foley *game)
{
    foley_stop_all(game, 0);
    rig_render((double)(8 * BLOCK - rig.frames_read % BLOCK) / RATE);
    while (next_event(game, FOLEY_EVENT_BEAT).type)
        continue;
}

/* The beats that the game has not yet polled, as in "0.3 1.0 ". */
static const char *beats_of(foley *game)
{
    const char *text = "";
    for (foley_event event; (event = next_event(game, FOLEY_EVENT_BEAT)).type;)
        text = formatted("%s%d.%d ", text, event.bar, event.beat);
    return text;
}

static void render_blocks(int blocks)
{
    rig_render(blocks * BLOCK_S);
}

static foley *restart(int blocks)
{
    rig_outage(blocks * BLOCK_S);
    return rig_start("");
}

/* ---- Waiting for a beat ---- */

TEST(play_starts_on_the_next_beat_or_bar_of_a_clip_or_a_stream)
{
    foley *game = rig_start("");
    for (int streams = 0; streams < 2; streams++) {
        foley_voice music =
            play_file(game, click_track(RATE, 480), WITH(on_left(), s.first_beat = 0.01), streams);
        render_blocks(30);
        sting(game, music);
        play_file(game, (struct soundfile){.samples = (float[64]){0.25f}, .frames = 64},
                  WITH(stinger(game, music), s.quantize = FOLEY_ON_BEAT), streams);
        struct samples output = rig_render(0.4);
        int64_t on_beat = leaves(output, RIGHT, 0, 0), on_bar = leaves(output, RIGHT, on_beat + 1, 0);
        assert_int_equal(on_beat, 480 + 2 * BEAT - 30 * BLOCK);
        assert_int_equal(on_bar, 480 + BAR - 30 * BLOCK);
        assert_int_equal(on_bar, leaves(output, LEFT, 0, 0));
        assert_near(samples_at(output, on_bar, RIGHT), 0.5, 1e-6);
        clear(game);
    }
}

TEST(voices_that_wait_for_one_that_has_yet_to_start_start_with_it)
{
    foley *game = rig_start("");
    foley_voice first = start_clicks(game);
    sting(game, first);
    assert_near(samples_at(rig_render(30 * BLOCK_S), 0, RIGHT), 0.5, 1e-6);
    foley_voice second =
        foley_loop(game, WITH(sound_of(steady(game, 0, 1)), s.tempo = 60, s.sync = first, s.gain = 0));
    sting(game, second);
    assert_int_equal(leaves(rig_render(0.2), RIGHT, 0, 0), 2 * BEAT - 30 * BLOCK);
}

static void change_after_asking(foley *game, foley_voice music, int change)
{
    switch (change) {
    case 0:
        foley_set_pitch(game, music, 0.5f, 0);
        break;
    case 1:
        foley_set_pitch(game, music, 0.45f, 1.5);
        break;
    case 2:
        foley_set_channel_pitch(game, SLOW_MOTION, 1.9f, 0.4);
        break;
    case 3:
        foley_seek(game, music, 1.37);
        break;
    default:
        foley_set_paused(game, music, true);
        assert_int_equal(leaves(rig_render(100 * BLOCK_S), RIGHT, 0, 0), -1);
        foley_set_paused(game, music, false);
    }
}

TEST(bar_follows_pitch_seeks_and_pauses_that_come_after_the_wait_was_asked_for)
{
    foley *game = rig_start("");
    for (int round = 0; round < 10; round++) {
        foley_set_channel_pitch(game, SLOW_MOTION, 1, 0);
        foley_voice music = play_file(game, click_track(round % 4 < 2 ? RATE : 44100, 0),
                                      WITH(on_left(), s.channel = SLOW_MOTION), round % 2);
        render_blocks(20);
        sting(game, music);
        render_blocks(20 + round);
        change_after_asking(game, music, round / 2);
        assert_on_the_bar(rig_render(0.6), 0.75);
        clear(game);
    }
}

/* The bar falls on each part of a block in turn, while the music slows down fast. Every other stinger slows
 * down with it, and starts on the nearest of its own samples. */
TEST(stinger_in_slow_motion_lands_on_the_bar)
{
    foley *game = rig_start("");
    foley_clip clip = foley_load_pcm(game, click_track(RATE, 0).samples, 2 * BAR, FOLEY_F32, RATE, 1);
    for (int round = 0; round < 12; round++) {
        foley_set_channel_pitch(game, SLOW_MOTION, 1, 0);
        foley_voice music = foley_play(game, WITH(on_left(), s.clip = clip, s.channel = SLOW_MOTION,
                                                  s.offset = (double)(BAR - 1200 - 13 * round) / RATE));
        foley_play(game, WITH(stinger(game, music), s.channel = round % 2 ? SLOW_MOTION : 0));
        foley_set_channel_pitch(game, SLOW_MOTION, 0.4f, 0.05);
        assert_on_the_bar(rig_render(0.05), round % 2 ? 1.5 : 0.75);
        clear(game);
    }
}

TEST(pitch_that_changes_in_the_bars_own_block_still_counts)
{
    foley *game = rig_start("");
    foley_voice music = start_level(game);
    render_blocks(1);
    sting(game, music);
    render_blocks(BAR / BLOCK - 1);
    foley_set_pitch(game, music, 0.5f, 0);
    assert_near(click_at(rig_render(0.05), RIGHT), 2 * (BAR % BLOCK), 0.01);
}

TEST(bars_follow_the_loop_points_and_the_ending)
{
    foley *game = rig_start("");
    for (int streams = 0; streams < 2; streams++) {
        /* The loop is the second bar and half of the third. It misses its bar line by a frame. */
        struct soundfile file = click_track(RATE, 0);
        file.loop_start = BAR + 1;
        file.loop_end = 2 * BAR + 2 * BEAT + 1;
        foley_voice music = play_file(game, file, WITH(on_left(), s.offset = 2 * BAR_S + 0.01), streams);
        sting(game, music);
        assert_int_equal(leaves(rig_render(150 * BLOCK_S), RIGHT, 0, 0), 2 * BEAT + 1 - 480);
        assert_string_equal(beats_of(game), "2.1 1.0 1.1 1.2 1.3 2.0 ");
        sting(game, music);
        render_blocks(1);
        foley_set_looping(game, music, false);
        assert_on_the_bar(rig_render(0.5), 0.01);
        assert_string_equal(beats_of(game), "2.1 2.2 2.3 3.0 ");
        clear(game);
    }
}

TEST(wait_is_over_when_the_voice_ends_is_stopped_or_loses_its_tempo)
{
    foley *game = rig_start("");
    foley_voice music = foley_play(game, WITH(on_left(), s.clip = steady(game, 0.5, 0.1), s.repeat = 1));
    render_blocks(1);
    sting(game, music);
    assert_int_equal(leaves(rig_render(30 * BLOCK_S), RIGHT, 0, 0), 4800 - BLOCK);
    sting(game, music);
    assert_int_equal(leaves(rig_render(BLOCK_S), RIGHT, 0, 0), 0);
    for (int stops = 0; stops < 2; stops++) {
        music = start_level(game);
        render_blocks(1);
        sting(game, music);
        assert_int_equal(leaves(rig_render(9 * BLOCK_S), RIGHT, 0, 0), -1);
        stops ? foley_stop(game, music, 0) : foley_set_tempo(game, music, 0, 4, 0);
        assert_int_equal(leaves(rig_render(BLOCK_S), RIGHT, 0, 0), 0);
    }
}

TEST(virtual_voice_keeps_its_bars_and_a_paused_start_waits_for_a_later_one)
{
    foley *game = rig_start("");
    foley_voice music = foley_loop(game, WITH(sound_of(steady(game, 0.5, 2)), s.gain = 0));
    render_blocks(1);
    foley_set_tempo(game, music, TEMPO, 2, 0);
    sting(game, music);
    foley_voice held = foley_play(game, WITH(stinger(game, music), s.paused = true));
    assert_int_equal(leaves(rig_render(59 * BLOCK_S), RIGHT, 0, 0), 2 * BEAT - BLOCK);
    assert_int_equal(foley_get_voice(game, music, NULL), FOLEY_VOICE_VIRTUAL);
    assert_string_equal(beats_of(game), "0.1 1.0 ");
    foley_set_paused(game, held, false);
    assert_int_equal(leaves(rig_render(0.3), RIGHT, 0, 0), 4 * BEAT - 60 * BLOCK);
}

/* ---- Stops, fades and crossfades ---- */

/* The left channel holds its level up to `frame`, and then falls in a straight line. */
static void assert_fades_out(struct samples output, int64_t frame, int frames)
{
    double level = samples_at(output, frame - 300, LEFT);
    assert_near(level, 0.5, 0.01);
    assert_int_equal(leaves(output, LEFT, frame - 300, level), frame + 1);
    assert_near(samples_at(output, frame + frames / 4, LEFT), level * 0.75, 1e-3);
    assert_int_equal(leaves(output, LEFT, frame + frames + 1, 0), -1);
}

TEST(stop_begins_on_the_sample_of_its_time_or_its_bar)
{
    foley *game = rig_start("");
    foley_voice music = start_level(game);
    foley_schedule_stop(game, music, 0, foley_at_time(0.05));
    foley_schedule_stop(game, music, 0, foley_at_time(0.1));
    assert_fades_out(rig_render(30 * BLOCK_S), 4800, CUT);
    assert_int_equal(end_of(game, music), FOLEY_END_STOPPED);
    music = start_level(game);
    render_blocks(90);
    foley_schedule_stop(game, music, 0.1, foley_next_bar(music));
    assert_fades_out(rig_render(0.2), BAR - 90 * BLOCK, 4800);
    assert_int_equal(end_of(game, music), FOLEY_END_STOPPED);
}

/* OpenAL plays these, from samples that are queued ahead. The beats fall on every part of a block. */
TEST(stop_of_a_resampled_voice_is_as_exact)
{
    foley *game = rig_start("--resampler linear");
    foley_clip clip = steady(game, 0.5, 2);
    for (int beat = 1000; beat < 1000 + BLOCK / 2; beat += 16) {
        foley_voice music = foley_loop(
            game, WITH(on_left(), s.clip = clip, s.pitch = 0.5f, s.first_beat = (double)beat / RATE));
        render_blocks(5);
        foley_schedule_stop(game, music, 0, foley_next_beat(music));
        assert_fades_out(rig_render(10 * BLOCK_S), 2 * beat - 5 * BLOCK, CUT);
    }
}

/* The left channel gives way to the right at constant power, from `frame` on. */
static void assert_crossfades(struct samples output, int64_t frame, int frames)
{
    assert_int_equal(leaves(output, RIGHT, frame - 300, 0), frame + 1);
    assert_near(samples_at(output, frame, LEFT), 0.5, 1e-6);
    for (int quarter = 1; quarter < 4; quarter++) {
        assert_near(samples_at(output, frame + quarter * frames / 4, LEFT), 0.5 * cos(quarter * M_PI / 8),
                    1e-4);
        assert_near(samples_at(output, frame + quarter * frames / 4, RIGHT), 0.5 * sin(quarter * M_PI / 8),
                    2e-3);
    }
    assert_int_equal(leaves(output, LEFT, frame + frames, 0), -1);
}

static foley_voice start_next(foley *game)
{
    return foley_loop(game, WITH(on_right(steady(game, 0.5, 1)), (void)0));
}

TEST(crossfade_begins_on_the_sample_of_its_time_or_its_bar)
{
    foley *game = rig_start("");
    for (int on_bar = 0; on_bar < 2; on_bar++) {
        foley_voice music = start_level(game);
        foley_moment when = on_bar ? foley_next_bar(music) : foley_at_time(foley_clock(game) + BAR_S);
        render_blocks(80);
        assert_int_equal(foley_schedule_crossfade(game, music, start_next(game), 0.2, when), FOLEY_OK);
        assert_crossfades(rig_render(0.3), BAR - 80 * BLOCK, 9600);
        assert_int_equal(end_of(game, music), FOLEY_END_STOPPED);
        clear(game);
    }
}

TEST(crossfade_to_a_voice_that_plays_already_holds_it_until_the_bar)
{
    foley *game = rig_start("");
    foley_voice music = start_level(game), next = foley_play(game, WITH(on_right(ruler(game, 2)), (void)0));
    render_blocks(60);
    foley_schedule_crossfade(game, music, next, 0, foley_next_bar(music));
    struct samples output = rig_render(0.3);
    int64_t bar = BAR - 60 * BLOCK;
    assert_int_equal(leaves(output, RIGHT, 5 * BLOCK, 0), bar + 1);
    assert_near(samples_at(output, bar + 2400, RIGHT), ruler_samples(1)[60 * BLOCK + 2400], 1e-7);
    assert_int_equal(leaves(output, LEFT, bar + CUT, 0), -1);
}

static void assert_level_at(struct samples output, double time_s, double level)
{
    assert_near(samples_at(output, llround(time_s * RATE), LEFT), level, 0.008);
}

TEST(fades_happen_in_turn_at_their_times_and_beats)
{
    foley *game = rig_start("");
    foley_voice music = start_level(game);
    foley_schedule_fade(game, music, FOLEY_PROPERTY_GAIN, 1.5f, 0.1, foley_at_time(0.3));
    foley_schedule_fade(game, music, FOLEY_PROPERTY_GAIN, 0.5f, 0.1, foley_at_time(0.1));
    foley_schedule_fade(game, music, FOLEY_PROPERTY_PITCH, 2, 0, foley_at_time(0.6));
    struct samples output = rig_render(85 * BLOCK_S);
    const double levels[] = {0.5, 0.5, 0.375, 0.25, 0.25, 0.25, 0.5, 0.75, 0.75};
    for (int i = 0; i < 9; i++)
        assert_level_at(output, 0.05 * (i + 1), levels[i]);
    foley_schedule_fade(game, music, FOLEY_PROPERTY_PAN, 1, 0, foley_next_bar(music));
    output = rig_render(0.4);
    assert_near((double)leaves(output, RIGHT, 0, 0), BAR - 85 * BLOCK, BLOCK);
    assert_near(samples_at(output, output.frames - 1, RIGHT), 0.75, 0.01);
    foley_voice_info info = FOLEY_VOICE_INFO_INIT;
    foley_get_voice(game, music, &info);
    assert_near(info.offset, 2 * foley_clock(game) - 0.6, 0.01);
}

TEST(pause_postpones_a_stop_at_a_time_even_through_a_restart)
{
    for (int restarts = 0; restarts < 2; restarts++) {
        foley *game = restarts ? rig.games[0] : rig_start("");
        foley_voice music = start_level(game);
        foley_schedule_stop(game, music, 0, foley_at_time(foley_clock(game) + 0.1));
        render_blocks(5);
        foley_set_paused(game, music, true);
        render_blocks(30);
        if (restarts)
            restart(30);
        foley_set_paused(game, music, false);
        assert_fades_out(rig_render(30 * BLOCK_S), 4800 - 5 * BLOCK, CUT);
    }
}

/* ---- Cancelling ---- */

TEST(what_is_cancelled_never_happens)
{
    foley *game = rig_start("");
    /* The game cancels before the daemon has heard, after it has, just before it dies, and in an outage. */
    for (int round = 0; round < 4; round++) {
        foley_voice music = start_level(game);
        render_blocks(5);
        foley_voice starts[] = {
            sting(game, music),
            start_next(game),
            foley_play(game, WITH(stinger(game, (foley_voice){0}), s.at = foley_clock(game) + 0.2)),
            {0}};
        starts[3] = foley_play(game, WITH(stinger(game, (foley_voice){0}), s.after = starts[2]));
        foley_schedule_crossfade(game, music, starts[1], 0.01, foley_next_beat(music));
        foley_schedule_stop(game, music, 0, foley_at_time(foley_clock(game) + 0.2));
        foley_schedule_fade(game, music, FOLEY_PROPERTY_GAIN, 0.1f, 0, foley_next_beat(music));
        if (round > 0)
            render_blocks(2);
        if (round == 3)
            rig_outage(BLOCK_S);
        for (int i = 0; i < 4; i++)
            foley_cancel(game, starts[i], FOLEY_SCHEDULED_START);
        if (round != 1)
            foley_cancel(game, music, FOLEY_SCHEDULED_ALL);
        else
            foley_cancel(game, music, FOLEY_SCHEDULED_STOP), foley_cancel(game, music, FOLEY_SCHEDULED_FADES);
        if (round > 1)
            restart(1);
        struct samples output = rig_render(0.55);
        assert_int_equal(leaves(output, RIGHT, 0, 0), -1);
        assert_int_equal(leaves(output, LEFT, 5 * BLOCK, 0.5), -1);
        for (int i = 0; i < 4; i++)
            assert_int_equal(next_event(game, FOLEY_EVENT_ENDED).reason, FOLEY_END_CANCELLED);
        clear(game);
    }
}

TEST(cancelling_either_voice_of_a_crossfade_lets_the_old_one_play_on)
{
    foley *game = rig_start("");
    for (int round = 0; round < 4; round++) {
        bool cancels_new = round % 2;
        foley_voice music = start_level(game), next = start_next(game);
        foley_schedule_crossfade(game, music, next, 0.01, foley_at_time(foley_clock(game) + 0.1));
        render_blocks(2);
        foley_cancel(game, cancels_new ? next : music, FOLEY_SCHEDULED_ALL);
        render_blocks(2);
        if (round > 1)
            restart(30);
        struct samples output = rig_render(0.2);
        assert_int_equal(leaves(output, LEFT, 5 * BLOCK, 0.5), -1);
        assert_near(samples_at(output, output.frames - 1, RIGHT), cancels_new ? 0 : 0.5, 1e-6);
        clear(game);
    }
}

TEST(cancel_that_comes_too_late_for_a_crossfade_leaves_the_new_voice_playing)
{
    foley *game = rig_start("");
    foley_voice music = start_level(game), next = start_next(game);
    foley_schedule_crossfade(game, music, next, 0.01, foley_at_time(10.5 * BLOCK_S));
    render_blocks(10);
    foley_cancel(game, next, FOLEY_SCHEDULED_START);
    render_blocks(5);
    restart(1);
    assert_near(samples_at(rig_render(0.1), 4000, RIGHT), 0.5, 1e-6);
}

/* The raw client moves the clock, so the game has not heard that the fade has begun. */
TEST(game_has_the_last_word_over_a_fade_that_began_meanwhile)
{
    foley *game = rig_start("");
    for (int cancels = 0; cancels < 2; cancels++) {
        foley_voice music = start_level(game);
        render_blocks(20);
        foley_schedule_fade(game, music, FOLEY_PROPERTY_GAIN, 0.2f, 0, foley_next_beat(music));
        render_blocks(1);
        rig_call("advance", "{'frames': %d}", 5 * BLOCK);
        rig.frames_read += 5 * BLOCK;
        cancels ? foley_cancel(game, music, FOLEY_SCHEDULED_FADES) : foley_set_gain(game, music, 0.8f, 0);
        foley_wait_loaded(game, TIMEOUT_S);
        render_blocks(1);
        double level = samples_at(rig_render(0.1), 4000, LEFT);
        restart(1);
        assert_near(samples_at(rig_render(0.1), 4000, LEFT), level, 1e-6);
        if (cancels)
            assert_near(level, 0.5, 1e-6);
        clear(game);
    }
}

/* ---- Beat events and restarts ---- */

TEST(beat_events_have_their_numbers_and_exact_times)
{
    foley *game = rig_start("");
    foley_voice music = foley_loop(
        game, WITH(on_left(), s.clip = steady(game, 0.5, 6 * BEAT_S), s.beats = 3, s.at = 0.01, s.pitch = 2));
    rig_render(0.5);
    for (int i = 0; i < 8; i++) {
        foley_event event = next_event(game, FOLEY_EVENT_BEAT);
        assert_int_equal(event.voice.id, music.id);
        assert_int_equal(event.bar, i / 3 % 2);
        assert_int_equal(event.beat, i % 3);
        assert_near(event.at * RATE, 480 + i * BEAT / 2.0, 0.01);
    }
    assert_string_equal(beats_of(game), "");
    foley_seek(game, music, BEAT_S);
    rig_render(0.1);
    assert_string_equal(beats_of(game), "0.1 0.2 ");
}

TEST(each_beat_comes_once_whenever_the_daemon_restarts)
{
    foley *game = rig_start("");
    for (int streams = 0; streams < 2; streams++) {
        foley_voice music = play_file(game, click_track(RATE, 0), WITH(on_left(), (void)0), streams);
        /* The library does not hear of so slight a change of pitch, so its playhead is still short of the
         * second beat when the daemon has mixed that. */
        render_blocks(1);
        foley_set_pitch(game, music, 1.03f, 0);
        render_blocks(22);
        assert_string_equal(beats_of(game), "0.0 0.1 ");
        restart(0);
        render_blocks(24);
        restart(50);
        render_blocks(40);
        assert_string_equal(beats_of(game), "0.2 0.3 1.0 1.1 ");
        clear(game);
    }
}

TEST(fed_stream_keeps_its_beats_through_a_restart)
{
    foley *game = rig_start("");
    foley_voice music = foley_stream_pcm(game, WITH(on_left(), (void)0), RATE, 1, 2);
    foley_stream_push(game, music, click_track(RATE, 0).samples, 2 * BAR, FOLEY_F32);
    render_blocks(30);
    sting(game, music);
    render_blocks(30);
    restart(10);
    assert_on_the_bar(rig_render(0.25), 0.01);
    assert_string_equal(beats_of(game), "0.0 0.1 0.2 0.3 1.0 ");
}

TEST(waits_that_are_pending_survive_a_restart)
{
    foley *game = rig_start("");
    for (int streams = 0; streams < 2; streams++) {
        foley_voice music = play_file(game, click_track(44100, 0), WITH(on_left(), (void)0), streams);
        render_blocks(5);
        sting(game, music);
        foley_set_pitch(game, music, 0.7f, 0.5);
        render_blocks(20);
        restart(30);
        assert_on_the_bar(rig_render(0.5), 0.75);
        clear(game);
    }
    foley_voice music = start_level(game);
    render_blocks(5);
    foley_schedule_crossfade(game, music, start_next(game), 0.2, foley_next_bar(music));
    render_blocks(5);
    restart(70);
    assert_crossfades(rig_render(0.3), BAR - 80 * BLOCK, 9600);
}

TEST(what_falls_due_in_an_outage_has_happened_at_its_time)
{
    foley *game = rig_start("");
    foley_voice music = start_level(game), stopped = start_level(game);
    render_blocks(5);
    foley_voice next = foley_play(game, WITH(on_right(ruler(game, 2)), (void)0));
    foley_schedule_crossfade(game, music, next, 0.4, foley_next_bar(music));
    foley_schedule_stop(game, stopped, 0, foley_next_beat(music));
    foley_schedule_fade(game, music, FOLEY_PROPERTY_GAIN, 0.5f, 0, foley_at_time(0.2));
    /* From 0.25 s on, the rest of the bar takes 0.5 s. */
    foley_schedule_fade(game, music, FOLEY_PROPERTY_PITCH, 0.5f, 0, foley_at_time(0.25));
    render_blocks(5);
    restart(140);
    assert_int_equal(end_of(game, stopped), FOLEY_END_STOPPED);
    struct samples output = rig_render(0.5);
    assert_level_at(output, 0.15, 0.25 * M_SQRT1_2);
    assert_near(samples_at(output, 19200, RIGHT), ruler_samples(1)[19200 + 2400], 2e-7);
    assert_int_equal(leaves(output, LEFT, 18000, 0), -1);
}

TEST(fade_and_stop_that_began_before_a_restart_go_on_after_it)
{
    foley *game = rig_start("");
    foley_voice music = start_level(game);
    render_blocks(5);
    foley_schedule_fade(game, music, FOLEY_PROPERTY_GAIN, 0.5f, 0, foley_next_beat(music));
    foley_schedule_stop(game, music, 1, foley_next_beat(music));
    render_blocks(40);
    restart(30);
    assert_level_at(rig_render(0.3), 0.225, 0.125);
}

TEST(voices_that_began_together_in_an_outage_stay_in_phase)
{
    foley *game = rig_start("");
    foley_clip clip = ruler(game, 1);
    rig_outage(0);
    foley_voice music = foley_play(game, WITH(on_left(), s.clip = clip));
    foley_play(game, WITH(on_right(clip), s.sync = music));
    restart(5);
    struct samples output = rig_render(0.1);
    assert_between(samples_at(output, 4000, LEFT), 0.02, 0.03);
    assert_near(samples_at(output, 4000, RIGHT), samples_at(output, 4000, LEFT), 1e-8);
}

/* Nothing is heard, so the daemon has suspended its output and sleeps between beats. */
TEST(sleeping_daemon_wakes_for_beats_and_cues)
{
    rig_start_daemon("--clock real --output null --rest 0.01");
    rig_wire_tone(1, 1000, 1, 0.5);
    AWAIT(rig_status("uptime") > 0.1);
    rig_call("loop", "{'voice': 1, 'clip': 1, 'tempo': 600, 'gain': 0}");
    for (int beat = 0; beat < 2; beat++)
        rig_event("beat");
    rig_call("set", "{'voice': 1, 'tempo': 0}");
    rig_call("stop", "{'voice': 1, 'at': %f}", rig_status("clock") + 0.1);
    assert_string_equal(text_at(rig_event("ended"), "reason"), "stopped");
}

/* ---- The wire, and refusals ---- */

TEST(raw_client_waits_for_bars_and_sees_what_is_scheduled)
{
    rig_start_daemon("");
    rig_wire_tone(1, 1000, 2, 0.5);
    rig_call("loop", "{'voice': 1, 'clip': 1, 'tempo': 480, 'beats': 2, 'pan': -1}");
    render_blocks(30);
    rig_call("stop", "{'all': true, 'sync': 1, 'quantize': 'bar'}");
    rig_call("play", "{'voice': 2, 'clip': 1, 'sync': 1, 'quantize': 'bar', 'pan': 1}");
    rig_call("schedule", "{'voice': 1, 'property': 'gain', 'value': 0, 'at': 9}");
    render_blocks(1);
    const char *text = process_run(FOLEYCTL " voices").text;
    assert_contains(text, "480 beats a minute, 2 a bar; in bar 0, beat 1");
    assert_contains(text, "scheduled: stop on the next bar of voice 1, gain fade at 9.000");
    assert_contains(text, "scheduled: start on the next bar of voice 1");
    assert_contains(text, "not heard: it waits for another voice's beat");
    struct samples output = rig_render(0.2);
    assert_int_equal(leaves(output, RIGHT, 0, 0), 2 * BEAT - 31 * BLOCK + 1);
    assert_int_equal(leaves(output, LEFT, 2 * BEAT - 31 * BLOCK + CUT, 0), -1);
    for (int i = 0; i < 3; i++) {
        json_t *beat = rig_event("beat");
        assert_int_equal(2 * number_at(beat, "bar") + number_at(beat, "beat"), i);
        assert_near(number_at(beat, "at"), i * BEAT_S, 1e-9);
    }
}

TEST(bad_waits_are_refused_by_name)
{
    foley *game = rig_start("");
    foley_voice music = start_level(game), plain = start_next(game);
    assert_int_equal(sting(game, plain).id, 0);
    assert_contains(foley_last_error(), "sync: that voice has no beats");
    assert_int_equal(foley_play(game, WITH(stinger(game, music), s.at = 1)).id, 0);
    assert_contains(foley_last_error(), "sync: a start cannot also wait for at");
    assert_int_equal(foley_set_tempo(game, music, NAN, 4, 0), FOLEY_ERROR_INVALID);
    assert_int_equal(foley_set_tempo(game, music, 120, 0, 0), FOLEY_ERROR_INVALID);
    assert_int_equal(foley_schedule_stop(game, music, 0, foley_at_time(NAN)), FOLEY_ERROR_INVALID);
    assert_int_equal(foley_schedule_stop(game, music, 0, foley_next_bar(plain)), FOLEY_ERROR_INVALID);
    assert_int_equal(foley_schedule_crossfade(game, plain, music, 0, foley_next_bar(music)),
                     FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "would wait for itself");
    assert_int_equal(foley_schedule_fade(game, music, FOLEY_PROPERTY_PAN, 2, 0, foley_at_time(1)),
                     FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "pan");
    assert_int_equal(foley_cancel(game, music, 8), FOLEY_ERROR_INVALID);
    rig_wire_tone(1, 1000, 0.1, 0.5);
    rig_call("loop", "{'voice': 1, 'clip': 1}");
    const char *fade = "{'voice': 1, 'property': 'gain', 'value': 0, 'at': 9}";
    /* Cancelling makes room, and so does a fade that has begun. */
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 16; i++) {
            assert_int_equal(foley_schedule_fade(game, music, FOLEY_PROPERTY_GAIN, 1, 0,
                                                 foley_at_time(foley_clock(game) + 0.02)),
                             FOLEY_OK);
            rig_call("schedule", "%s", fade);
        }
        assert_int_equal(foley_schedule_fade(game, music, FOLEY_PROPERTY_GAIN, 1, 0, foley_at_time(9)),
                         FOLEY_ERROR_QUOTA);
        assert_contains(rig_refusal("schedule", "%s", fade),
                        "quota: voice: it may have at most 16 scheduled");
        rig_call("cancel", "{'voice': 1}");
        render_blocks(round ? 5 : 1);
        if (!round)
            foley_cancel(game, music, FOLEY_SCHEDULED_FADES);
    }
    assert_string_equal(next_event(game, FOLEY_EVENT_ERROR).message, "");
    assert_contains(rig_refusal("stop", "{'voice': 1, 'sync': 1, 'at': 1}"), "give only one of");
    assert_contains(rig_refusal("schedule", "{'voice': 1, 'property': 'pan', 'value': 0}"),
                    "at: give either");
    assert_contains(rig_refusal("play", "{'voice': 2, 'clip': 1, 'sync': 1, 'after': 1}"), "sync: a start");
}

/* ---- The shape of a fade, and fades of channels ---- */

static double faded_in(int frame, int frames)
{
    return 0.5 * sin(fmin((double)frame / frames, 1) * M_PI_2);
}

/* The second pitch makes OpenAL play the new voice. Its newer versions reach a block's gain early in that
 * block. */
TEST(short_crossfade_keeps_its_downbeat)
{
    foley *game = rig_start("--resampler linear");
    const int lengths[] = {960, 4800};
    for (int round = 0; round < 4; round++) {
        int frames = lengths[round % 2];
        foley_voice music = start_level(game), next = start_next(game);
        foley_set_pitch(game, next, round < 2 ? 1 : 0.9f, 0);
        foley_schedule_crossfade(game, music, next, (double)frames / RATE,
                                 foley_at_time(foley_clock(game) + 0.1));
        struct samples output = rig_render(0.24);
        for (int frame = 360; frame < frames + 480; frame += 120)
            assert_between(samples_at(output, 4800 + frame, RIGHT), faded_in(frame, frames) - 0.012,
                           faded_in(frame + BLOCK, frames) + 0.012);
        clear(game);
    }
}

TEST(fade_of_a_voice_or_a_channel_does_not_lag_as_it_rises_from_near_silence)
{
    foley *game = rig_start("");
    for (int of_channel = 0; of_channel < 2; of_channel++) {
        foley_set_channel_gain(game, 0, of_channel ? 0.001f : 1, 0);
        foley_voice layer =
            foley_loop(game, WITH(on_right(steady(game, 0.5, 1)), s.gain = of_channel ? 1 : 0.001f));
        render_blocks(8);
        foley_set_gain(game, layer, 1, 0.1);
        foley_set_channel_gain(game, 0, 1, 0.1);
        struct samples output = rig_render(0.12);
        for (int frame = 480; frame < 4800; frame += 480)
            assert_near(samples_at(output, frame, RIGHT), 0.5 * frame / 4800, 0.002);
        clear(game);
    }
}

TEST(channel_fades_on_the_bar_after_the_fade_that_it_is_in)
{
    foley *game = rig_start("");
    for (int restarts = 0; restarts < 2; restarts++) {
        foley_set_channel_gain(game, 0, 1, 0);
        foley_voice music = start_level(game);
        render_blocks(15);
        foley_set_channel_gain(game, 0, 0.5f, 0.32);
        foley_schedule_channel_gain(game, 0, 4, 0, foley_next_beat(music));
        assert_int_equal(foley_schedule_channel_gain(game, 0, 0, 0.2, foley_next_bar(music)), FOLEY_OK);
        render_blocks(15);
        assert_contains(process_run(FOLEYCTL " voices").text, "scheduled: channel fade at");
        if (restarts)
            restart(0);
        struct samples output = rig_render(0.6);
        assert_near(samples_at(output, 3840, LEFT), 0.375, 0.002);
        assert_near(samples_at(output, BAR - 31 * BLOCK, LEFT), 0.25, 0.002);
        assert_near(samples_at(output, BAR - 30 * BLOCK + 4800, LEFT), 0.125, 0.002);
        assert_near(samples_at(output, output.frames - 1, LEFT), 0, 0);
        clear(game);
    }
}

TEST(channels_scheduled_fade_can_be_cancelled_until_it_has_begun)
{
    foley *game = rig_start("");
    start_level(game);
    foley_schedule_channel_gain(game, 0, 0, 0, foley_at_time(0.1));
    render_blocks(10);
    foley_cancel_channel_gain(game, 0);
    assert_int_equal(leaves(rig_render(0.2), LEFT, 0, 0.5), -1);
    foley_schedule_channel_gain(game, 0, 0.25f, 0, foley_at_time(foley_clock(game) + 0.1));
    foley_set_channel_gain(game, 0, 0.5f, 0);
    assert_near(samples_at(rig_render(0.05), 2000, LEFT), 0.25, 1e-6);
    restart(20);
    foley_cancel_channel_gain(game, 0);
    assert_near(samples_at(rig_render(0.05), 2000, LEFT), 0.125, 1e-6);
    assert_int_equal(foley_schedule_channel_gain(game, 64, 1, 0, foley_at_time(1)), FOLEY_ERROR_INVALID);
    assert_contains(foley_last_error(), "channel");
}

/* The fade shows on the right, and the bar's click on the left. */
TEST(channels_fade_follows_the_bar_through_pitch_seeks_and_pauses)
{
    foley *game = rig_start("");
    foley_clip level = steady(game, 0.5, 1);
    for (int change = 0; change < 5; change++) {
        foley_set_channel_pitch(game, SLOW_MOTION, 1, 0);
        foley_set_channel_gain(game, 2, 0, 0);
        foley_voice music =
            play_file(game, click_track(RATE, 0), WITH(on_left(), s.channel = SLOW_MOTION), false);
        foley_loop(game, WITH(on_right(level), s.channel = 2));
        render_blocks(60);
        foley_schedule_channel_gain(game, 2, 1, 0.1, foley_next_bar(music));
        render_blocks(5);
        change_after_asking(game, music, change);
        int64_t first = rig.frames_read;
        for (int frame = 0; frame < 24; frame++)
            render_blocks(3);
        struct samples output = rig_output(first);
        assert_near((double)leaves(output, RIGHT, 0, 0), click_at(output, LEFT), 0.01 * RATE);
        clear(game);
    }
}

RUN_TESTS(RIGGED(channels_fade_follows_the_bar_through_pitch_seeks_and_pauses),
          RIGGED(short_crossfade_keeps_its_downbeat),
          RIGGED(fade_of_a_voice_or_a_channel_does_not_lag_as_it_rises_from_near_silence),
          RIGGED(channel_fades_on_the_bar_after_the_fade_that_it_is_in),
          RIGGED(channels_scheduled_fade_can_be_cancelled_until_it_has_begun),
          RIGGED(play_starts_on_the_next_beat_or_bar_of_a_clip_or_a_stream),
          RIGGED(voices_that_wait_for_one_that_has_yet_to_start_start_with_it),
          RIGGED(bar_follows_pitch_seeks_and_pauses_that_come_after_the_wait_was_asked_for),
          RIGGED(stinger_in_slow_motion_lands_on_the_bar),
          RIGGED(pitch_that_changes_in_the_bars_own_block_still_counts),
          RIGGED(bars_follow_the_loop_points_and_the_ending),
          RIGGED(wait_is_over_when_the_voice_ends_is_stopped_or_loses_its_tempo),
          RIGGED(virtual_voice_keeps_its_bars_and_a_paused_start_waits_for_a_later_one),
          RIGGED(stop_begins_on_the_sample_of_its_time_or_its_bar),
          RIGGED(stop_of_a_resampled_voice_is_as_exact),
          RIGGED(crossfade_begins_on_the_sample_of_its_time_or_its_bar),
          RIGGED(crossfade_to_a_voice_that_plays_already_holds_it_until_the_bar),
          RIGGED(fades_happen_in_turn_at_their_times_and_beats),
          RIGGED(pause_postpones_a_stop_at_a_time_even_through_a_restart),
          RIGGED(what_is_cancelled_never_happens),
          RIGGED(cancelling_either_voice_of_a_crossfade_lets_the_old_one_play_on),
          RIGGED(cancel_that_comes_too_late_for_a_crossfade_leaves_the_new_voice_playing),
          RIGGED(game_has_the_last_word_over_a_fade_that_began_meanwhile),
          RIGGED(beat_events_have_their_numbers_and_exact_times),
          RIGGED(each_beat_comes_once_whenever_the_daemon_restarts),
          RIGGED(fed_stream_keeps_its_beats_through_a_restart),
          RIGGED(waits_that_are_pending_survive_a_restart),
          RIGGED(what_falls_due_in_an_outage_has_happened_at_its_time),
          RIGGED(fade_and_stop_that_began_before_a_restart_go_on_after_it),
          RIGGED(raw_client_waits_for_bars_and_sees_what_is_scheduled),
          RIGGED(voices_that_began_together_in_an_outage_stay_in_phase),
          RIGGED(sleeping_daemon_wakes_for_beats_and_cues), RIGGED(bad_waits_are_refused_by_name))
