/* Queues of clips, from the library's calls to the rendered samples. */
#include "tests/support/rig.h"
#include "tests/support/soundfile.h"

#include <signal.h>

/* Loads the part of a ruler between two frames. */
static foley_clip piece(foley *game, int64_t first, int64_t end)
{
    return foley_load_pcm(game, ruler_samples(4) + first, (size_t)(end - first), FOLEY_F32, RATE, 1);
}

/* Queues a ruler in pieces of the lengths given, and unloads each at once. */
static foley_voice queue_ruler(foley *game, const int *lengths, int count)
{
    foley_voice queue = {0};
    for (int i = 0, first = 0; i < count; first += lengths[i++]) {
        foley_clip clip = piece(game, first, first + lengths[i]);
        if (i)
            assert_int_equal(foley_enqueue(game, queue, clip), FOLEY_OK);
        else
            queue = foley_queue(game, PLAIN(clip));
        foley_unload(game, clip);
    }
    return queue;
}

static float last_sample(struct samples heard)
{
    return samples_at(heard, heard.frames - 1, LEFT);
}

TEST(pieces_of_any_length_sound_as_the_whole_and_are_freed_once_played)
{
    foley *game = rig_start("");
    foley_clip whole = piece(game, 0, 24000);
    foley_play(game, PLAIN(whole));
    foley_unload(game, whole);
    struct samples wanted = rig_render(120 * BLOCK_S);
    double idle_bytes = rig_status("memory_bytes");
    foley_voice queue = queue_ruler(game, (int[]){7001, 1, 2, 300, 9000, 7696}, 6);
    foley_stream_end(game, queue);
    assert_int_equal(foley_queued(game, queue), 6);
    int64_t start = rig.frames_read;
    rig_render(0.2);
    assert_int_equal(foley_queued(game, queue), 2);
    rig_render(0.4);
    struct samples heard = rig_output(start);
    for (int64_t frame = 0; frame < 24000; frame++)
        assert_near(samples_at(heard, frame, LEFT), samples_at(wanted, frame, LEFT), 1e-6);
    assert_int_equal(end_of(game, queue), FOLEY_END_FINISHED);
    AWAIT(rig_render(0.01).frames && rig_status("memory_bytes") == idle_bytes);
}

TEST(queue_that_has_run_dry_waits_and_plays_the_next_clip_from_its_start)
{
    foley *game = rig_start("");
    foley_voice queue = foley_queue(game, PLAIN(steady(game, 0.5, 0.05)));
    rig_render(0.1);
    assert_near(samples_peak(rig_render(0.1)), 0, 0);
    assert_int_equal(foley_queued(game, queue), 0);
    assert_int_equal(end_of(game, queue), -1);
    foley_enqueue(game, queue, steady(game, 0.25, 0.05));
    struct samples heard = rig_render(0.1);
    int64_t onset = samples_onset(heard, 0.01);
    assert_near(samples_at(heard, onset, LEFT), 0.25 * CENTRED, 1e-4);
    assert_near(samples_at(heard, onset + 2399, LEFT), 0.25 * CENTRED, 1e-4);
    assert_near(last_sample(heard), 0, 0);
}

TEST(queue_keeps_time_in_an_outage_and_goes_on_in_place)
{
    foley *game = rig_start("");
    foley_voice queue = queue_ruler(game, (int[]){RATE / 2, RATE / 2, RATE / 2, RATE}, 4);
    rig_render(0.3);
    rig_outage(0.9);
    assert_int_equal(foley_queued(game, queue), 2);
    rig_start("");
    assert_near(heard_position(rig_render(0.1), -1), 1.3, 0.015);
    assert_near(heard_position(rig_render(0.5), -1), 1.8, 0.015);
    rig_outage(2);
    rig_start("");
    assert_near(samples_peak(rig_render(0.1)), 0, 0);
    foley_enqueue(game, queue, steady(game, 0.25, 1));
    assert_near(last_sample(rig_render(0.1)), 0.25 * CENTRED, 1e-4);
}

TEST(clip_that_fails_or_has_another_format_is_skipped_with_an_error)
{
    foley *game = rig_start("");
    soundfile_save(&(struct soundfile){SOUNDFILE_OPUS, .channels = 2, .frames = RATE, .hz = 440, .peak = 0.5},
                   sandbox_path("stereo.opus"));
    foley_voice queue = foley_queue(game, PLAIN(steady(game, 0.5, 0.05)));
    foley_clip stereo = foley_load_file(game, sandbox_path("stereo.opus"));
    assert_int_equal(foley_enqueue(game, queue, stereo), FOLEY_OK);
    foley_enqueue(game, queue, foley_load_memory(game, "not a sound file", 16));
    foley_enqueue(game, queue, steady(game, 0.25, 0.05));
    assert_near(last_sample(rig_render(0.08)), 0.25 * CENTRED, 1e-4);
    foley_event event;
    while ((event = next_event(game, FOLEY_EVENT_ERROR)).type && event.clip.id != stereo.id)
        continue;
    assert_contains(event.message, "2 channels, but its queue has 48000 and 1");
    assert_int_equal(foley_enqueue(game, queue, stereo), FOLEY_ERROR_INVALID);
    foley_voice doomed = foley_queue(game, PLAIN(foley_load_memory(game, "not a sound file", 16)));
    rig_render(0.01);
    assert_int_equal(end_of(game, doomed), FOLEY_END_FAILED);
}

TEST(full_queue_refuses_more_until_some_have_played)
{
    foley *game = rig_start("");
    foley_clip clip = steady(game, 0.5, 0.001);
    foley_voice queue = foley_queue(game, PLAIN(clip));
    for (int round = 0; round < 4; round++) {
        while (foley_enqueue(game, queue, clip) == FOLEY_OK)
            continue;
        assert_int_equal(foley_last_result(), FOLEY_ERROR_QUOTA);
        assert_int_equal(foley_queued(game, queue), LIMIT_QUEUED);
        struct samples heard = rig_render(0.2);
        assert_near(samples_rms(heard, LEFT), 0.5 * CENTRED, 1e-4);
    }
    assert_int_equal(next_event(game, FOLEY_EVENT_ERROR).type, FOLEY_EVENT_NONE);
    assert_int_equal(foley_stream_push(game, queue, (float[1]){0}, 1, FOLEY_F32), 0);
    assert_int_equal(foley_enqueue(game, foley_loop(game, PLAIN(clip)), clip), FOLEY_ERROR_INVALID);
}

TEST(daemon_refuses_what_it_cannot_queue)
{
    rig_start_daemon("");
    rig_wire_tone(1, 440, 0.1, 0.5);
    rig_call("variations", "{'clip': 2, 'clips': [1]}");
    rig_call("loop", "{'voice': 2, 'clip': 1}");
    assert_contains(rig_refusal("queue", "{'voice': 1, 'clip': 9}"), "there is no clip 9");
    assert_contains(rig_refusal("queue", "{'voice': 1, 'clip': 2}"), "is a variation set");
    assert_contains(rig_refusal("queue", "{'voice': 1, 'clip': 1, 'loop': true}"), "cannot loop");
    assert_contains(rig_refusal("enqueue", "{'voice': 2, 'clip': 1}"), "not a queue of clips");
    rig_call("queue", "{'voice': 1, 'clip': 1, 'offset': 5}");
    assert_contains(rig_refusal("feed", "{'voice': 1, 'end': true}"), "not a fed stream");
    for (int i = 0; i < LIMIT_QUEUED; i++)
        rig_call("enqueue", "{'voice': 1, 'clip': 1}");
    assert_contains(rig_refusal("enqueue", "{'voice': 1, 'clip': 1}"), "at most 256 clips");
    rig_call("enqueue", "{'voice': 1, 'end': true}");
    assert_contains(rig_refusal("enqueue", "{'voice': 1, 'clip': 1}"), "given its end");
}

RUN_TESTS(RIGGED(pieces_of_any_length_sound_as_the_whole_and_are_freed_once_played),
          RIGGED(queue_that_has_run_dry_waits_and_plays_the_next_clip_from_its_start),
          RIGGED(queue_keeps_time_in_an_outage_and_goes_on_in_place),
          RIGGED(clip_that_fails_or_has_another_format_is_skipped_with_an_error),
          RIGGED(full_queue_refuses_more_until_some_have_played), RIGGED(daemon_refuses_what_it_cannot_queue))
