/* The queue of a fed stream: its shared ring, its position, short queues, and live streams. */
#include "tests/support/rig.h"

#include <sys/resource.h>
#include <unistd.h>

static int daemon_rings(void)
{
    return (int)strtol(process_run("grep -c foley-ring /proc/%d/maps", (int)rig.pid).text, NULL, 10);
}

static double position(foley *game, foley_voice voice)
{
    foley_voice_info info = FOLEY_VOICE_INFO_INIT;
    foley_get_voice(game, voice, &info);
    return info.position;
}

static size_t push_level(foley *game, foley_voice voice, float level, size_t frames)
{
    float *samples = keep(malloc(frames * sizeof(float)));
    for (size_t i = 0; i < frames; i++)
        samples[i] = level;
    return foley_stream_push(game, voice, samples, frames, FOLEY_F32);
}

/* The raw client moves the clock, so the game never sends anything. */
TEST(push_is_heard_without_a_message_and_keeps_no_descriptor)
{
    foley *game = rig_start("");
    int descriptors = process_descriptors(getpid());
    foley_voice voice = foley_stream_pcm(game, NULL, RATE, 1, 1);
    const float *samples = ruler_samples(1);
    foley_stream_push(game, voice, samples, RATE / 10, FOLEY_F32);
    rig_render(4 * BLOCK_S);
    assert_int_equal(process_descriptors(getpid()), descriptors);
    foley_stream_push(game, voice, samples + RATE / 10, RATE / 2, FOLEY_F32);
    assert_int_equal(foley_timeout_ms(game), -1);
    rig_call("advance", "{'frames': %d}", RATE / 2);
    assert_near(heard_position(rig_output(0), RATE / 2), 0.5, 1e-5);
}

TEST(queue_of_twenty_milliseconds_plays_without_a_gap)
{
    foley *game = rig_start("");
    for (int is_live = 0; is_live < 2; is_live++) {
        foley_voice voice = (is_live ? foley_stream_live : foley_stream_pcm)(game, NULL, 44100, 1, 0.02);
        assert_int_equal(foley_stream_room(game, voice), 882);
        int64_t first = rig.frames_read;
        for (int i = 0; i < 60; i++) {
            push_level(game, voice, 0.5f, 882);
            rig_render(BLOCK_S);
        }
        assert_int_equal(samples_longest_gap(rig_output(first + BLOCK), 0.34), 0);
        foley_stop(game, voice, 0);
        rig_render(20 * BLOCK_S);
    }
    assert_int_equal(foley_stream_pcm(game, NULL, RATE, 1, 0.019).id, 0);
    assert_contains(foley_last_error(), "queue: it must be from 0.02");
}

TEST(stream_shorter_than_the_reserve_is_heard_whole_without_an_end)
{
    foley *game = rig_start("");
    foley_voice voice = foley_stream_pcm(game, NULL, RATE, 1, 0);
    for (int i = 1; i <= 2; i++) {
        push_level(game, voice, 0.5f, 100);
        struct samples output = rig_render(30 * BLOCK_S);
        assert_int_equal(samples_last(output, 0.4999 * CENTRED) - samples_onset(output, 0), 99);
        assert_near(position(game, voice), i * 100.0 / RATE, 0);
    }
}

TEST(live_stream_plays_every_frame_at_once_and_does_not_click_when_it_runs_out)
{
    foley *game = rig_start("");
    foley_voice voice = foley_stream_live(game, NULL, RATE, 1, 0.5);
    const int bursts[] = {1, 100, BLOCK, BLOCK + 20, 3000};
    for (size_t i = 0, total = 0; i < sizeof bursts / sizeof *bursts; i++) {
        total += push_level(game, voice, 0.5f, (size_t)bursts[i]);
        struct samples output = rig_render(24 * BLOCK_S);
        assert_near(samples_at(output, 0, LEFT), 0.5 * CENTRED, 1e-6);
        assert_int_equal(samples_last(output, 0.4999 * CENTRED), bursts[i] - 1);
        assert_between(samples_largest_step(output), 0, 0.005);
        assert_near(position(game, voice), (double)total / RATE, 0);
        assert_int_equal(foley_stream_room(game, voice), RATE / 2);
    }
}

TEST(position_follows_each_block_and_stands_still_in_a_pause)
{
    foley *game = rig_start("");
    foley_voice voice = foley_stream_pcm(game, NULL, 22050, 1, 1);
    push_level(game, voice, 0.5f, 22050);
    for (int i = 1; i <= 20; i++) {
        rig_render(BLOCK_S);
        assert_near(position(game, voice), i * BLOCK_S, 1e-6);
    }
    foley_set_paused(game, voice, true);
    rig_render(30 * BLOCK_S);
    assert_near(position(game, voice), 20 * BLOCK_S, 1e-6);
    foley_set_paused(game, voice, false);
    rig_render(5 * BLOCK_S);
    assert_near(position(game, voice), 25 * BLOCK_S, 1e-6);
}

TEST(live_stream_keeps_time_through_a_kill_and_goes_on_in_place)
{
    foley *game = rig_start("");
    foley_voice voice = foley_stream_live(game, NULL, RATE, 1, 2);
    foley_stream_push(game, voice, ruler_samples(2), (size_t)2 * RATE, FOLEY_F32);
    double now_s = 0;
    for (int i = 0; i < 3; i++) {
        struct samples output = rig_render(31 * BLOCK_S);
        assert_near(heard_position(output, 4800), now_s + 0.1, 1e-4);
        assert_int_equal(daemon_rings(), 1);
        rig_outage(0.25);
        now_s += 31 * BLOCK_S + 0.25;
        assert_near(position(game, voice), now_s, 1e-4);
        assert_near(foley_stream_room(game, voice), now_s * RATE, 4);
        rig_start("");
    }
}

TEST(thousand_streams_play_though_only_some_have_a_ring)
{
    foley *game = rig_start("");
    static foley_voice voices[1000];
    for (int i = 0; i < 1000; i++) {
        voices[i] = foley_stream_live(game, NULL, 8000, 1, 0.1);
        assert_int_equal(push_level(game, voices[i], 0.001f, 800), 800);
        if (i % 10 == 0)
            foley_wait_loaded(game, TIMEOUT_S);
    }
    assert_between(samples_peak(rig_render(0.15)), 0.01, 1);
    assert_int_equal(daemon_rings(), LIMIT_RINGS);
    for (int i = 0; i < 1000; i++)
        assert_near(position(game, voices[i]), 0.1, 0);

    /* The daemon still has the rings of the stopped streams, so it refuses the new stream's. */
    foley_stop_all(game, 0);
    push_level(game, foley_stream_live(game, NULL, RATE, 1, 0.5), 0.5f, RATE / 2);
    foley_wait_loaded(game, TIMEOUT_S);
    assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.5 * CENTRED, 1e-6);
    assert_int_equal(daemon_rings(), 0);
}

TEST(game_with_no_free_descriptor_feeds_through_the_socket)
{
    foley *game = rig_start("");
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, limit.rlim_max});
    foley_voice voice = foley_stream_pcm(game, NULL, RATE, 1, 0);
    foley_update(game);
    setrlimit(RLIMIT_NOFILE, &limit);
    push_level(game, voice, 0.5f, RATE);
    assert_near(samples_at(rig_render(0.1), 4000, LEFT), 0.5 * CENTRED, 1e-6);
    assert_int_equal(daemon_rings(), 0);
}

RUN_TESTS(RIGGED(push_is_heard_without_a_message_and_keeps_no_descriptor),
          RIGGED(queue_of_twenty_milliseconds_plays_without_a_gap),
          RIGGED(stream_shorter_than_the_reserve_is_heard_whole_without_an_end),
          RIGGED(live_stream_plays_every_frame_at_once_and_does_not_click_when_it_runs_out),
          RIGGED(position_follows_each_block_and_stands_still_in_a_pause),
          RIGGED(live_stream_keeps_time_through_a_kill_and_goes_on_in_place),
          RIGGED(thousand_streams_play_though_only_some_have_a_ring),
          RIGGED(game_with_no_free_descriptor_feeds_through_the_socket))
