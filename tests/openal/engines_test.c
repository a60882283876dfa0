/* The ways in which real engines and players stream through OpenAL, each run on both sides. The stream is one
 * long sine, so a lost, repeated or late frame shows as a step in the output. */
#include "tests/openal/harness.h"

#define HZ 440
#define PEAK 0.25

enum { MOST_FRAMES = 8192 };

struct habit {
    int rate, channels, buffers, buffer_frames;
    int period_blocks; /* The engine looks at its queue this often. */
    bool makes_new_buffers;
    /* It changes the pitch a little with each buffer, to follow the pace of its video. */
    bool trims_pitch;
};

struct stream {
    const struct habit *habit;
    struct openal *al;
    ALuint source;
    int64_t written_frames, unqueued_frames;
};

static void queue_next(struct stream *stream, ALuint buffer)
{
    const struct habit *habit = stream->habit;
    struct openal *al = stream->al;
    static int16_t samples[2 * MOST_FRAMES];
    for (int i = 0; i < habit->buffer_frames * habit->channels; i++) {
        int64_t frame = stream->written_frames + i / habit->channels;
        samples[i] = (int16_t)lround(32767 * PEAK * sin(2 * M_PI * HZ * (double)frame / habit->rate));
    }
    stream->written_frames += habit->buffer_frames;
    if (!buffer)
        al->alGenBuffers(1, &buffer);
    al->alBufferData(buffer, habit->channels == 1 ? AL_FORMAT_MONO16 : AL_FORMAT_STEREO16, samples,
                     habit->buffer_frames * habit->channels * 2, habit->rate);
    al->alSourceQueueBuffers(stream->source, 1, &buffer);
}

/* LÖVE learns the length of a buffer from how far the offset falls when it is unqueued. */
static void refill(struct stream *stream)
{
    struct openal *al = stream->al;
    assert_int_equal(openal_source_int(al, stream->source, AL_SOURCE_STATE), AL_PLAYING);
    for (int left = openal_source_int(al, stream->source, AL_BUFFERS_PROCESSED); left > 0; left--) {
        ALuint buffer = 0;
        int before = openal_source_int(al, stream->source, AL_SAMPLE_OFFSET);
        al->alSourceUnqueueBuffers(stream->source, 1, &buffer);
        stream->unqueued_frames += before - openal_source_int(al, stream->source, AL_SAMPLE_OFFSET);
        if (stream->habit->makes_new_buffers)
            al->alDeleteBuffers(1, &buffer);
        queue_next(stream, stream->habit->makes_new_buffers ? 0 : buffer);
        if (stream->habit->trims_pitch)
            al->alSourcef(stream->source, AL_PITCH, 1 + 0.002f * sinf((float)stream->written_frames));
    }
    assert_int_equal(al->alGetError(), AL_NO_ERROR);
}

static void check_habit(enum openal_side side, const struct habit *habit)
{
    struct stream stream = {habit, openal_open(side, (struct openal_setup){0}), 0, 0, 0};
    struct openal *al = stream.al;
    stream.source = openal_source(al, 0);
    for (int i = 0; i < habit->buffers; i++)
        queue_next(&stream, 0);
    al->alSourcePlay(stream.source);
    int period_frames = habit->period_blocks * BLOCK, frames = 0;
    float *heard = keep(calloc(2 * (size_t)(RATE + period_frames), sizeof(float)));
    for (; frames < RATE; frames += period_frames) {
        memcpy(heard + 2 * frames, openal_render(al, (double)period_frames / RATE).values,
               2 * (size_t)period_frames * sizeof(float));
        refill(&stream);
    }
    struct samples output = samples_part((struct samples){heard, frames, 2, RATE}, 0.01, 1);
    double peak = samples_peak(output);
    assert_between(peak, PEAK / 2, PEAK * 1.05);
    assert_between(samples_largest_step(output), 0, 1.25 * peak * 2 * M_PI * HZ / RATE);
    assert_near(samples_pitch(output, LEFT), HZ, 1);
    int64_t place = stream.unqueued_frames + openal_source_int(al, stream.source, AL_SAMPLE_OFFSET);
    /* The drop-in reports the place of a short queue up to 40 ms ahead. */
    bool is_short = (habit->buffers - 1) * habit->buffer_frames < 0.04 * habit->rate;
    assert_between((double)place / habit->rate - (double)frames / RATE, -0.005, is_short ? 0.04 : 0.005);
}

#define HABIT(name, ...)                                         \
    TEST(name)                                                   \
    {                                                            \
        for (enum openal_side side = REAL; side < SIDES; side++) \
            check_habit(side, &(struct habit){__VA_ARGS__});     \
    }

HABIT(music_in_a_few_large_buffers_is_whole, 44100, 2, 4, 8192, .period_blocks = 9)
HABIT(speech_in_many_small_buffers_is_whole, 11025, 1, 32, 100, .period_blocks = 3)
HABIT(a_stream_of_buffers_that_are_made_and_deleted_is_whole, 44100, 2, 3, 1024, .period_blocks = 3,
      .makes_new_buffers = true)
HABIT(an_emulators_three_buffers_of_a_video_frame_are_whole, 32000, 2, 3, 534, .period_blocks = 3,
      .trims_pitch = true)
HABIT(two_buffers_of_ten_milliseconds_are_whole, 48000, 2, 2, 480, .period_blocks = 1)

RUN_TESTS(WITH_OPENAL(music_in_a_few_large_buffers_is_whole),
          WITH_OPENAL(speech_in_many_small_buffers_is_whole),
          WITH_OPENAL(a_stream_of_buffers_that_are_made_and_deleted_is_whole),
          WITH_OPENAL(an_emulators_three_buffers_of_a_video_frame_are_whole),
          WITH_OPENAL(two_buffers_of_ten_milliseconds_are_whole))
