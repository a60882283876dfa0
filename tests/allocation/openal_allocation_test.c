/* Counts every allocation on the audio thread, including those inside OpenAL, which the linker cannot wrap.
 */
#include "daemon/base/openal.h"
#include "tests/support/embedded.h"
#include "tests/support/rig.h"

#include <poll.h>

/* The embedded daemon renders on the test's own thread, and counting is on only while it does. */
static _Thread_local long allocations;
static struct {
    long all, in_queueing, in_starts;
    long uploads;
} counts;

#include "tests/allocation/counted_malloc.h"

#define COUNT_IN(count, name, parameters, arguments) \
    void __real_##name parameters;                   \
    void __wrap_##name parameters                    \
    {                                                \
        long before = allocations;                   \
        __real_##name arguments;                     \
        counts.count += allocations - before;        \
    }

/* clang-format off */
COUNT_IN(all, engine_run_pending, (struct engine *engine), (engine))
COUNT_IN(in_queueing, alSourceQueueBuffers, (ALuint id, ALsizei n, const ALuint *buffers), (id, n, buffers))
/* OpenAL Soft 1.25 also allocates when a source starts, and when its queue is emptied for the next voice. */
COUNT_IN(in_starts, alSourcePlayv, (ALsizei n, const ALuint *ids), (n, ids))
COUNT_IN(in_starts, alSourcei, (ALuint id, ALenum name, ALint value), (id, name, value))
/* clang-format on */

void __real_alBufferData(ALuint buffer, ALenum format, const void *samples, ALsizei bytes, ALsizei rate);
void __wrap_alBufferData(ALuint buffer, ALenum format, const void *samples, ALsizei bytes, ALsizei rate)
{
    counts.uploads++;
    __real_alBufferData(buffer, format, samples, bytes, rate);
}

int __wrap_ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
    (void)fds, (void)count, (void)timeout, (void)mask;
    embedded_pump();
    return 0;
}

static size_t generate(void *user, float *samples, size_t frames)
{
    (void)user;
    for (size_t i = 0; i < frames; i++)
        samples[i] = 0.001f;
    return frames;
}

/* Plays for some seconds, and counts only the last, when every source has been used before. */
static void count_a_second(foley *game, const char *what, const foley_clip *shots)
{
    for (int frame = 0; frame < 4 * 60; frame++) {
        if (frame == 3 * 60)
            memset(&counts, 0, sizeof counts);
        for (int i = 0; shots && i < 4; i++)
            foley_play(game,
                       WITH(sound_at(shots[(frame + i) % 3], 1, 0, 0), s.positioned = i % 2, s.pitch = 1.1f));
        assert_int_equal(foley_wait_advance(game, RATE / 60, TIMEOUT_S), FOLEY_OK);
    }
    print_message("%s: %ld allocations a second, %ld to queue chunks and %ld to start and end voices\n", what,
                  counts.all, counts.in_queueing, counts.in_starts);
    assert_int_equal(counts.all, counts.in_queueing + (shots ? counts.in_starts : 0));
    foley_stop_all(game, 0);
}

TEST(audio_thread_allocates_only_where_openal_queues_a_chunk_or_starts_a_voice)
{
    /* TSan does not report the aligned allocations that OpenAL makes. */
    if (UNDER_TSAN)
        skip();
    embedded_start(128);
    foley *game = foley_open("game", NULL);
    foley_set_reverb_preset(game, "cave", 0);
    foley_clip clip = steady(game, 0.001, 0.3);
    for (int i = 0; i < 128; i++)
        foley_loop(game, PLAIN(clip));
    count_a_second(game, "128 plain loops", NULL);
    assert_int_equal(counts.all, 0);
    for (int i = 0; i < 128; i++)
        foley_loop(game, WITH(sound_at(clip, (float)i / 8, 0, -1), s.pitch = 0.9f + (float)i / 640));
    count_a_second(game, "128 loops in 3D", NULL);
    assert_true(counts.all > 0); /* So the counter does see inside OpenAL. */
    const foley_generator generator = {sizeof generator, 44100, 1, 0.1f, generate, NULL, NULL};
    for (int i = 0; i < 16; i++)
        foley_stream_generator(game, NULL, &generator);
    count_a_second(game, "16 resampled streams", NULL);
    assert_between(counts.all, 0, 16 * 50); /* A whole chunk lasts more than 20 ms. */
    const foley_clip shots[] = {clip, steady(game, 0.001, 0.05), steady(game, 0.001, 0.11)};
    count_a_second(game, "240 shots in 2D and 3D", shots);
    foley_close(game);
    embedded_stop();
}

TEST(shot_that_is_played_over_and_over_is_given_to_openal_once)
{
    embedded_start(128);
    foley *game = foley_open("game", NULL);
    foley_clip clip = steady(game, 0.001, 0.1);
    for (int round = 0; round < 3; round++) {
        counts.uploads = 0;
        for (int i = 0; i < 10; i++)
            foley_play(game, AT(clip, (float)i, 0, -1));
        assert_int_equal(foley_wait_advance(game, 30 * BLOCK, TIMEOUT_S), FOLEY_OK);
        assert_between(counts.uploads, round ? 0 : 5, round ? 0 : 6);
    }
    foley_close(game);
    embedded_stop();
}

RUN_TESTS(RIGGED(shot_that_is_played_over_and_over_is_given_to_openal_once),
          RIGGED(audio_thread_allocates_only_where_openal_queues_a_chunk_or_starts_a_voice))
