/* Queued buffers, as games really use them. The sound is a ruler, so each sample tells where it came from. */
#include "tests/openal/drop_in.h"

#include <stdatomic.h>

static atomic_long allocations;

#include "tests/allocation/counted_malloc.h"

/* Returns the frame of the ruler that was heard, given that its first frame was heard as `first`. */
static double frame_heard(struct samples output, int64_t frame, double first)
{
    return ((double)samples_at(output, frame, LEFT) / first - 1) * RATE;
}

static void check_ruler(struct samples output, int64_t from, int64_t to, int64_t wanted, double first)
{
    for (int64_t frame = from; frame < to; frame++)
        assert_near(frame_heard(output, frame, first), (double)(wanted + frame - from), 0.3);
}

/* The level at which the first frame of a ruler is heard. */
static double measure_first_frame(struct openal *al)
{
    al->alSourcePlay(openal_source(al, buffer_of(al, ruler_samples(0.01), BLOCK)));
    return samples_at(openal_render(al, 8 * BLOCK_S), 0, LEFT);
}

/* Does what a game does in each frame. Returns where in `samples` it has got to. */
static const float *refill(struct openal *al, ALuint source, const float *samples, int frames)
{
    for (int count = openal_source_int(al, source, AL_BUFFERS_PROCESSED); count--; samples += frames) {
        ALuint buffer;
        al->alSourceUnqueueBuffers(source, 1, &buffer);
        al->alBufferData(buffer, AL_FORMAT_MONO_FLOAT32, samples, frames * (ALsizei)sizeof(float), RATE);
        al->alSourceQueueBuffers(source, 1, &buffer);
    }
    return samples;
}

/* The daemon mixes 1,024 frames at a time here, as for a device with a long period. That is more than the
 * whole queue. */
TEST(three_tiny_buffers_play_without_a_gap_and_the_latency_shows_their_lead)
{
    struct openal *al = open_drop_in();
    double first = measure_first_frame(al);
    const float *ruler = ruler_samples(1), *next = ruler + 3 * BLOCK;
    ALuint source = queue_of(al, ruler, 3, BLOCK);
    al->alSourcePlay(source);
    int64_t start = rig.frames_read;
    for (int burst = 0; burst < 20; burst++) {
        for (int poll = 0; poll < 5; poll++) {
            openal_advance(al, 0);
            next = refill(al, source, next, BLOCK);
        }
        openal_advance(al, 4 * BLOCK);
        assert_int_equal(state_of(al, source), AL_PLAYING);
    }
    check_ruler(rig_output(start), 0, 80 * BLOCK, 0, first);
    for (int poll = 0; poll < 5; poll++)
        next = refill(al, source, next, BLOCK);
    double offset[2];
    al->alGetSourcedvSOFT(source, AL_SEC_OFFSET_LATENCY_SOFT, offset);
    double counted_s = (double)(next - ruler - 3 * BLOCK) / RATE + offset[0];
    assert_between(offset[1], 0.02, 0.05);
    assert_near(counted_s - offset[1], 80 * BLOCK_S, 0.003);
}

TEST(tiny_buffers_keep_up_with_a_daemon_whose_block_is_far_longer)
{
    enum { LONG_BLOCK = 4096 };
    struct openal *al = openal_open(DROP_IN, (struct openal_setup){.daemon_flags = "--block 4096"});
    openal_advance(al, LONG_BLOCK - (int)rig.frames_read);
    ALCint refresh_hz = 0;
    al->alcGetIntegerv(al->device, ALC_REFRESH, 1, &refresh_hz);
    assert_int_equal(refresh_hz, RATE / LONG_BLOCK);
    const float *ruler = ruler_samples(1), *next = ruler + 3 * BLOCK;
    ALuint source = queue_of(al, ruler, 3, BLOCK);
    al->alSourcePlay(source);
    int64_t start = rig.frames_read;
    for (int block = 0; block < 5; block++) {
        for (int poll = 0; poll < 30; poll++) {
            openal_advance(al, 0);
            next = refill(al, source, next, BLOCK);
        }
        openal_advance(al, LONG_BLOCK);
    }
    struct samples output = rig_output(start);
    check_ruler(output, 0, 5 * LONG_BLOCK, 0, samples_at(output, 0, LEFT));
}

TEST(all_of_one_short_buffer_is_heard_before_it_counts_as_processed)
{
    struct openal *al = open_drop_in();
    double first = measure_first_frame(al);
    ALuint source = queue_of(al, ruler_samples(1), 1, 600);
    al->alSourcePlay(source);
    int64_t start = rig.frames_read;
    for (int block = 0; block < 3; block++) {
        assert_int_equal(openal_source_int(al, source, AL_BUFFERS_PROCESSED), 0);
        openal_advance(al, BLOCK);
    }
    assert_int_equal(state_of(al, source), AL_STOPPED);
    al->alDeleteSources(1, &source);
    openal_advance(al, 8 * BLOCK);
    check_ruler(rig_output(start), 0, 600, 0, first);
    assert_int_equal(rig_status("voices.real"), 0);
}

TEST(a_queue_of_seconds_plays_with_no_call_from_the_game)
{
    struct openal *al = open_drop_in();
    double first = measure_first_frame(al);
    ALuint source = queue_of(al, ruler_samples(2), 2, RATE);
    al->alSourcePlay(source);
    check_ruler(openal_render(al, 1.6), 0, 300 * BLOCK, 0, first);
    assert_int_equal(openal_source_int(al, source, AL_BUFFERS_PROCESSED), 1);
    assert_int_equal(openal_source_int(al, source, AL_SAMPLE_OFFSET), 300 * BLOCK);
}

TEST(a_queue_that_has_run_dry_stops_and_can_be_filled_and_played_again)
{
    struct openal *al = open_drop_in();
    double first = measure_first_frame(al);
    const float *ruler = ruler_samples(1);
    ALuint source = queue_of(al, ruler, 2, 10 * BLOCK);
    al->alSourcePlay(source);
    openal_advance(al, 30 * BLOCK);
    assert_int_equal(state_of(al, source), AL_STOPPED);
    refill(al, source, ruler + 20 * BLOCK, 10 * BLOCK);
    assert_true(samples_peak(openal_render(al, 4 * BLOCK_S)) < 1e-4);
    al->alSourcePlay(source);
    check_ruler(openal_render(al, 20 * BLOCK_S), 0, 20 * BLOCK, 20 * BLOCK, first);
}

TEST(a_looping_queue_repeats_and_ends_with_its_round_when_looping_is_turned_off)
{
    struct openal *al = open_drop_in();
    double first = measure_first_frame(al);
    ALuint source = queue_of(al, ruler_samples(1), 2, 10 * BLOCK);
    al->alSourcei(source, AL_LOOPING, AL_TRUE);
    al->alSourcePlay(source);
    struct samples output = openal_render(al, 45 * BLOCK_S);
    check_ruler(output, 20 * BLOCK, 40 * BLOCK, 0, first);
    al->alSourcei(source, AL_LOOPING, AL_FALSE);
    output = openal_render(al, 30 * BLOCK_S);
    check_ruler(output, 4 * BLOCK, 15 * BLOCK, 9 * BLOCK, first);
    assert_between(samples_last(output, 1e-4), 15 * BLOCK - 1, 18 * BLOCK);
    assert_int_equal(state_of(al, source), AL_STOPPED);
}

TEST(a_buffer_added_to_a_looping_queue_plays_in_the_present_round)
{
    struct openal *al = open_drop_in();
    double first = measure_first_frame(al);
    const float *ruler = ruler_samples(1);
    ALuint source = queue_of(al, ruler, 1, 10 * BLOCK);
    al->alSourcei(source, AL_LOOPING, AL_TRUE);
    al->alSourcePlay(source);
    openal_advance(al, 12 * BLOCK);
    al->alSourceQueueBuffers(source, 1, &(ALuint){buffer_of(al, ruler + 10 * BLOCK, 10 * BLOCK)});
    check_ruler(openal_render(al, 18 * BLOCK_S), 4 * BLOCK, 18 * BLOCK, 6 * BLOCK, first);
}

TEST(a_queue_seeks_pauses_and_resumes_in_place)
{
    struct openal *al = open_drop_in();
    double first = measure_first_frame(al);
    ALuint source = queue_of(al, ruler_samples(1), 4, RATE / 4);
    al->alSourcePlay(source);
    openal_advance(al, 4 * BLOCK);
    al->alSourcei(source, AL_SAMPLE_OFFSET, 30000);
    assert_int_equal(openal_source_int(al, source, AL_BUFFERS_PROCESSED), 2);
    check_ruler(openal_render(al, 8 * BLOCK_S), 4 * BLOCK, 8 * BLOCK, 30000 + 4 * BLOCK, first);
    al->alSourcePause(source);
    assert_true(samples_peak(samples_part(openal_render(al, 16 * BLOCK_S), 0.04, 0.08)) < 1e-4);
    assert_int_equal(openal_source_int(al, source, AL_SAMPLE_OFFSET), 30000 + 8 * BLOCK);
    al->alSourcePlay(source);
    assert_near(frame_heard(openal_render(al, 9 * BLOCK_S), 8 * BLOCK, first), 30000 + 16 * BLOCK, BLOCK + 1);
}

TEST(a_queue_keeps_up_when_its_pitch_rises)
{
    struct openal *al = open_drop_in();
    ALuint source = openal_source(al, 0);
    al->alSourceQueueBuffers(source, 1, &(ALuint){openal_tone(al, 200, 3, 0.5)});
    al->alSourcePlay(source);
    openal_advance(al, BLOCK);
    al->alSourcef(source, AL_PITCH, 8);
    struct samples output = samples_part(openal_render(al, 0.32), 0.02, 0.32);
    assert_near(samples_pitch(output, LEFT), 1600, 2);
    assert_true(samples_longest_gap(output, 0.01) < 4);
    assert_near(openal_source_int(al, source, AL_SAMPLE_OFFSET), BLOCK + 8 * 0.32 * RATE, 8 * BLOCK);
}

static long allocations_while_streaming(struct openal *al, ALuint source, const float *samples)
{
    long before = allocations;
    for (int frame = 0; frame < 200; frame++) {
        al->alSource3f(source, AL_POSITION, (float)frame, 0, 0);
        refill(al, source, samples, 2 * BLOCK);
        openal_advance(al, BLOCK);
    }
    assert_int_equal(state_of(al, source), AL_PLAYING);
    return allocations - before;
}

/* The count is of the whole process. The context's thread makes its first allocations whenever it first gets
 * to run, so the test waits for the steady state. */
TEST(streaming_allocates_nothing_in_the_steady_state)
{
    struct openal *al = open_drop_in();
    const float *ruler = ruler_samples(1);
    ALuint source = queue_of(al, ruler, 4, 2 * BLOCK);
    al->alSourcePlay(source);
    assert_true(allocations_while_streaming(al, source, ruler) > 0);
    AWAIT(allocations_while_streaming(al, source, ruler) == 0);
}

RUN_TESTS(WITH_OPENAL(three_tiny_buffers_play_without_a_gap_and_the_latency_shows_their_lead),
          WITH_OPENAL(tiny_buffers_keep_up_with_a_daemon_whose_block_is_far_longer),
          WITH_OPENAL(all_of_one_short_buffer_is_heard_before_it_counts_as_processed),
          WITH_OPENAL(a_queue_of_seconds_plays_with_no_call_from_the_game),
          WITH_OPENAL(a_queue_that_has_run_dry_stops_and_can_be_filled_and_played_again),
          WITH_OPENAL(a_looping_queue_repeats_and_ends_with_its_round_when_looping_is_turned_off),
          WITH_OPENAL(a_buffer_added_to_a_looping_queue_plays_in_the_present_round),
          WITH_OPENAL(a_queue_seeks_pauses_and_resumes_in_place),
          WITH_OPENAL(a_queue_keeps_up_when_its_pitch_rises),
          WITH_OPENAL(streaming_allocates_nothing_in_the_steady_state))
