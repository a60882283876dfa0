/* The plugin's buffer, states and timing, as a program sees them through libasound. */
#include "protocol/base/clock.h"
#include "tests/alsa/program.h"

#include <signal.h>
#include <unistd.h>

enum { BUFFER = 9600, PERIOD = BUFFER / 4, LEAD = 576 };

/* The plugin plays mono at full level, where heard_position expects a centred sound. */
static double heard_frame(struct samples output, int64_t frame)
{
    return ((heard_position(output, frame) + 1) * CENTRED - 1) * RATE;
}

static void write_ruler(snd_pcm_t *pcm, int first, int frames)
{
    assert_int_equal(snd_pcm_writei(pcm, ruler_samples(1) + first, (snd_pcm_uframes_t)frames), frames);
}

static int latency_frames(void)
{
    return (int)lround(rig_status("output.latency") * RATE);
}

static struct samples render_blocks(int blocks)
{
    return rig_render(blocks * BLOCK_S);
}

TEST(start_threshold_avail_min_poll_and_delay_follow_the_sound)
{
    rig_start_daemon("");
    snd_pcm_t *pcm = open_pcm((struct setup){.mode = SND_PCM_NONBLOCK, .avail_min = 3000});
    assert_int_equal(events_of(pcm), POLLOUT);
    write_ruler(pcm, 0, BUFFER - 1);
    assert_int_equal(snd_pcm_state(pcm), SND_PCM_STATE_PREPARED);
    assert_int_equal(delay_of(pcm), BUFFER - 1);
    assert_int_equal(events_of(pcm), 0);
    write_ruler(pcm, BUFFER - 1, 1);
    assert_int_equal(snd_pcm_state(pcm), SND_PCM_STATE_RUNNING);
    await_starts(1);

    assert_near(heard_frame(render_blocks(9), 0), 0, 0.5);
    AWAIT(snd_pcm_avail(pcm) == 9 * BLOCK + LEAD);
    assert_int_equal(delay_of(pcm), BUFFER - 9 * BLOCK + latency_frames());
    assert_int_equal(snd_pcm_writei(pcm, ruler_samples(1), BUFFER), -EAGAIN);
    assert_int_equal(snd_pcm_wait(pcm, 0), 0);
    render_blocks(1);
    assert_int_equal(snd_pcm_wait(pcm, TIMEOUT_S * 1000), 1);
    assert_int_equal(events_of(pcm), POLLOUT);
    assert_int_equal(events_of(pcm), POLLOUT);
    assert_int_equal(snd_pcm_writei(pcm, ruler_samples(1) + BUFFER, BUFFER), 10 * BLOCK + LEAD);
    assert_int_equal(events_of(pcm), 0);
    assert_near(heard_frame(render_blocks(35), -1), 45 * BLOCK - 1, 0.5);
    snd_pcm_close(pcm);
}

TEST(buffer_of_twenty_milliseconds_plays_every_frame_though_refilled_at_the_last_moment)
{
    rig_start_daemon("");
    snd_pcm_t *pcm = open_pcm((struct setup){.buffer = 960, .period = 480});
    int written = 960;
    write_ruler(pcm, 0, written);
    await_starts(1);
    for (int played = 0; played < 60 * BLOCK; played += BLOCK) {
        AWAIT(delay_of(pcm) == written - played + latency_frames());
        for (; snd_pcm_avail(pcm) >= 900; written += 480)
            write_ruler(pcm, written, 480);
        render_blocks(1);
    }
    struct samples output = rig_output(0);
    for (int frame = 0; frame < output.frames; frame++)
        assert_near(heard_frame(output, frame), frame, 0.5);
    snd_pcm_close(pcm);
}

TEST(short_buffer_keeps_up_with_a_daemon_whose_block_is_far_longer)
{
    enum { LONG_BLOCK = 4096, SHORT_BUFFER = 960 };
    rig_start_daemon("--block 4096");
    snd_pcm_t *pcm = open_pcm((struct setup){.buffer = SHORT_BUFFER, .period = 480});
    write_ruler(pcm, 0, SHORT_BUFFER);
    await_starts(1);
    for (int block = 0, written = SHORT_BUFFER; block < 5; block++) {
        for (; written < (block + 2) * LONG_BLOCK; written += 480) {
            AWAIT(snd_pcm_avail(pcm) >= 480);
            write_ruler(pcm, written, 480);
        }
        render_blocks(LONG_BLOCK / BLOCK);
    }
    struct samples output = rig_output(0);
    for (int frame = 0; frame < output.frames; frame++)
        assert_near(heard_frame(output, frame), frame, 0.5);
    snd_pcm_close(pcm);
}

TEST(underrun_is_reported_once_all_is_heard_and_prepare_recovers)
{
    rig_start_daemon("");
    snd_pcm_t *pcm = open_pcm((struct setup){.start_threshold = 1, .avail_min = BUFFER});
    write_ruler(pcm, 0, 10 * BLOCK + 1);
    await_starts(1);
    render_blocks(10);
    AWAIT(delay_of(pcm) == 1 + latency_frames());
    assert_near(heard_frame(render_blocks(8), 0), 10 * BLOCK, 0.5);
    assert_int_equal(snd_pcm_wait(pcm, TIMEOUT_S * 1000), -EPIPE);
    assert_int_equal(snd_pcm_state(pcm), SND_PCM_STATE_XRUN);
    assert_int_equal(events_of(pcm), POLLOUT | POLLERR);
    assert_int_equal(snd_pcm_writei(pcm, ruler_samples(1), 100), -EPIPE);
    assert_int_equal(delay_of(pcm), -EPIPE);

    SUCCEEDS(snd_pcm_recover(pcm, -EPIPE, true));
    assert_int_equal(snd_pcm_avail(pcm), BUFFER);
    write_ruler(pcm, 5000, PERIOD);
    await_starts(2);
    assert_near(heard_frame(render_blocks(1), 0), 5000, 0.5);
    snd_pcm_close(pcm);
}

TEST(stop_threshold_makes_an_underrun_early_or_never)
{
    rig_start_daemon("");
    snd_pcm_t *early = open_pcm((struct setup){.stop_threshold = (snd_pcm_uframes_t)4 * BLOCK});
    write_ruler(early, 0, BUFFER);
    await_starts(1);
    render_blocks(3);
    AWAIT(snd_pcm_avail(early) == 3 * BLOCK + LEAD);
    render_blocks(1);
    AWAIT(snd_pcm_avail(early) == -EPIPE);
    snd_pcm_close(early);

    snd_pcm_t *never = open_pcm((struct setup){.start_threshold = 1, .stop_threshold = INT32_MAX});
    write_ruler(never, 0, PERIOD);
    await_starts(2);
    AWAIT(render_blocks(8).frames && delay_of(never) == 0);
    assert_int_equal(snd_pcm_avail(never), BUFFER);
    assert_int_equal(snd_pcm_state(never), SND_PCM_STATE_RUNNING);
    write_ruler(never, PERIOD, PERIOD);
    AWAIT(samples_peak(render_blocks(1)) > 0);
    snd_pcm_close(never);
}

static bool is_paused(void)
{
    return strstr(process_run(FOLEYCTL " voices --json").text, "\"paused\"");
}

/* The daemon shows a pause only once it has mixed a block with it. Returns the blocks before that one. */
static int render_until_paused(bool paused)
{
    int blocks = 0;
    AWAIT(render_blocks(1).frames && ++blocks && is_paused() == paused);
    return blocks - 1;
}

TEST(pause_holds_the_place_and_drop_forgets_the_buffer)
{
    rig_start_daemon("");
    snd_pcm_t *pcm = open_pcm((struct setup){.buffer = RATE});
    assert_int_equal(snd_pcm_pause(pcm, true), -EBADFD);
    write_ruler(pcm, 0, RATE);
    await_starts(1);
    render_blocks(4);
    AWAIT(snd_pcm_avail(pcm) == 4 * BLOCK + LEAD);
    SUCCEEDS(snd_pcm_pause(pcm, true));
    int played = 4 + render_until_paused(true);
    assert_near(samples_peak(samples_part(render_blocks(60), 0.05, 0.3)), 0, 0);
    assert_int_equal(snd_pcm_avail(pcm), 4 * BLOCK + LEAD);
    SUCCEEDS(snd_pcm_pause(pcm, false));
    render_until_paused(false);
    assert_near(heard_frame(render_blocks(7), -1), (played + 8) * BLOCK - 1, 0.5);

    SUCCEEDS(snd_pcm_drop(pcm));
    assert_int_equal(snd_pcm_writei(pcm, ruler_samples(1), 100), -EBADFD);
    AWAIT(rig_status("voices.stopped") == 1);
    assert_near(samples_peak(samples_part(render_blocks(20), 0.03, 0.1)), 0, 0);
    snd_pcm_close(pcm);
}

TEST(drain_starts_a_short_sound_and_ends_when_it_has_been_heard)
{
    rig_start_daemon("");
    snd_pcm_t *pcm = open_pcm((struct setup){.mode = SND_PCM_NONBLOCK});
    SUCCEEDS(snd_pcm_drain(pcm));
    SUCCEEDS(snd_pcm_prepare(pcm));
    write_ruler(pcm, 0, 300);
    assert_int_equal(snd_pcm_drain(pcm), -EAGAIN);
    await_starts(1);
    render_blocks(1);
    AWAIT(delay_of(pcm) == 300 - BLOCK + latency_frames());
    assert_int_equal(snd_pcm_drain(pcm), -EAGAIN);
    assert_int_equal(snd_pcm_state(pcm), SND_PCM_STATE_DRAINING);
    AWAIT(render_blocks(1).frames && events_of(pcm) == POLLOUT);
    assert_int_equal(snd_pcm_state(pcm), SND_PCM_STATE_SETUP);
    assert_near(heard_frame(rig_output(0), 299), 299, 0.5);
    assert_int_equal(rig_status("voices.finished"), 1);
    snd_pcm_close(pcm);
}

TEST(rewind_forward_and_reset_change_what_is_heard)
{
    rig_start_daemon("");
    snd_pcm_t *pcm = open_pcm((struct setup){0});
    write_ruler(pcm, 0, 2000);
    assert_int_equal(snd_pcm_rewind(pcm, 1000), 1000);
    assert_int_equal(delay_of(pcm), 1000);
    assert_int_equal(snd_pcm_forward(pcm, 24), 24);
    write_ruler(pcm, 1024, BUFFER - 1024);
    await_starts(1);
    struct samples output = render_blocks(8);
    assert_int_equal(samples_longest_gap(output, 1e-6), 24);
    assert_near(heard_frame(output, 1024), 1024, 0.5);

    AWAIT(snd_pcm_avail(pcm) == 8 * BLOCK + LEAD);
    assert_int_equal(snd_pcm_rewind(pcm, BUFFER - 4096), BUFFER - 4096);
    write_ruler(pcm, 20000, 4000);
    await_starts(2);
    output = render_blocks(12);
    assert_between(samples_largest_step(samples_part(output, 0, 0.04)), 0, 0.001);
    assert_near(heard_frame(output, 2047), 4095, 0.5);
    assert_near(heard_frame(output, 2048), 20000, 0.5);

    SUCCEEDS(snd_pcm_reset(pcm));
    write_ruler(pcm, 30000, 4000);
    await_starts(3);
    assert_near(heard_frame(render_blocks(8), 2000), 32000, 0.5);

    SUCCEEDS(snd_pcm_prepare(pcm));
    write_ruler(pcm, 0, 100);
    snd_pcm_rewind(pcm, 200);
    assert_int_equal(snd_pcm_avail(pcm), -EPIPE);
    snd_pcm_close(pcm);
}

/* Only the lower bound is asserted, since a busy machine may make it take any time longer. */
TEST(with_no_daemon_writing_and_draining_take_real_time)
{
    snd_pcm_t *pcm = open_pcm((struct setup){.stop_threshold = INT32_MAX});
    double start_s = monotonic_s();
    write_ruler(pcm, 0, 2 * BUFFER);
    assert_between(monotonic_s() - start_s, 0.18, TIMEOUT_S);
    SUCCEEDS(snd_pcm_drain(pcm));
    assert_between(monotonic_s() - start_s, 0.399, TIMEOUT_S);
    snd_pcm_close(pcm);
}

/* The plugin's clock is the manual one, so it stands still while there is no daemon. */
TEST(sound_goes_on_in_place_after_the_daemon_is_killed)
{
    rig_start_daemon("");
    snd_pcm_t *pcm = open_pcm((struct setup){0});
    write_ruler(pcm, 0, BUFFER);
    await_starts(1);
    render_blocks(11);
    AWAIT(snd_pcm_avail(pcm) == 11 * BLOCK + LEAD);
    rig_kill(SIGKILL);
    write_ruler(pcm, BUFFER, PERIOD);
    rig_start_daemon("");
    await_starts(1);
    assert_near(heard_frame(render_blocks(30), -1), 41 * BLOCK - 1, 0.5);
    AWAIT(snd_pcm_avail(pcm) == 41 * BLOCK + LEAD - PERIOD);
    snd_pcm_close(pcm);
}

TEST(buffer_that_is_longer_than_any_queue_plays_whole)
{
    rig_start_daemon("--rate 8000");
    enum { FRAMES = 12 * 8000 };
    snd_pcm_t *pcm =
        open_pcm((struct setup){.format = "U8", .rate = 8000, .buffer = FRAMES, .mode = SND_PCM_NONBLOCK});
    assert_int_equal(snd_pcm_writei(pcm, memset(keep(malloc(FRAMES)), 192, FRAMES), FRAMES), FRAMES);
    assert_int_equal(snd_pcm_drain(pcm), -EAGAIN);
    await_starts(1);
    rig_render(6);
    AWAIT(snd_pcm_avail(pcm) >= FRAMES / 2);
    AWAIT(rig_render(0.5).frames && events_of(pcm) == POLLOUT);
    assert_int_equal(samples_last(rig_output(0), 0.499), FRAMES - 1);
    snd_pcm_close(pcm);
}

TEST(stream_that_the_daemon_refuses_disconnects_the_device)
{
    rig_start_daemon("--client-memory 1KiB");
    snd_pcm_t *pcm = open_pcm((struct setup){0});
    write_ruler(pcm, 0, BUFFER);
    assert_int_equal(snd_pcm_writei(pcm, ruler_samples(1), BUFFER), -ENODEV);
    assert_int_equal(snd_pcm_state(pcm), SND_PCM_STATE_DISCONNECTED);
    snd_pcm_close(pcm);
}

RUN_TESTS(RIGGED(start_threshold_avail_min_poll_and_delay_follow_the_sound),
          RIGGED(buffer_of_twenty_milliseconds_plays_every_frame_though_refilled_at_the_last_moment),
          RIGGED(short_buffer_keeps_up_with_a_daemon_whose_block_is_far_longer),
          RIGGED(underrun_is_reported_once_all_is_heard_and_prepare_recovers),
          RIGGED(stop_threshold_makes_an_underrun_early_or_never),
          RIGGED(pause_holds_the_place_and_drop_forgets_the_buffer),
          RIGGED(drain_starts_a_short_sound_and_ends_when_it_has_been_heard),
          RIGGED(rewind_forward_and_reset_change_what_is_heard),
          RIGGED(with_no_daemon_writing_and_draining_take_real_time),
          RIGGED(sound_goes_on_in_place_after_the_daemon_is_killed),
          RIGGED(buffer_that_is_longer_than_any_queue_plays_whole),
          RIGGED(stream_that_the_daemon_refuses_disconnects_the_device))
