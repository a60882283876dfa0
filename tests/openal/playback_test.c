/* What the drop-in does that OpenAL Soft cannot be the oracle for. */
#include "tests/openal/drop_in.h"

#include <signal.h>

TEST(of_4096_playing_sources_the_nearest_are_heard)
{
    enum { COUNT = 4096 };
    struct openal *al = open_drop_in();
    ALCint reported = 0;
    al->alcGetIntegerv(al->device, ALC_MONO_SOURCES, 1, &reported);
    assert_true(reported >= COUNT);
    ALuint far = openal_tone(al, 3000, 0.1, 0.001), near = openal_tone(al, 500, 0.1, 0.5), sources[COUNT];
    for (int i = 0; i < COUNT; i++) {
        sources[i] = play_loop(al, i == 1000 || i == COUNT - 1 ? near : far);
        al->alSource3f(sources[i], AL_POSITION, 0, 0, i == COUNT - 1 ? -1 : i == 1000 ? -5000 : -100);
    }
    openal_advance(al, RATE / 10);
    double level = samples_level(settled(al), LEFT, 500);
    assert_between(level, 0.2, 0.5);
    assert_int_equal(rig_status("voices.real") + rig_status("voices.virtual"), COUNT);
    al->alSource3f(sources[COUNT - 1], AL_POSITION, 0, 0, -5000);
    al->alSource3f(sources[1000], AL_POSITION, 0, 0, -2);
    openal_advance(al, RATE / 10);
    assert_near(samples_level(settled(al), LEFT, 500), level / 2, 0.01);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(state_of(al, sources[i]), AL_PLAYING);
}

TEST(a_source_is_a_voice_only_while_it_plays)
{
    struct openal *al = open_drop_in();
    ALuint source = openal_source(al, openal_tone(al, 500, 0.05, 0.5));
    openal_advance(al, BLOCK);
    assert_int_equal(rig_status("voices.started"), 0);
    al->alSourcePlay(source);
    openal_advance(al, RATE / 10);
    assert_int_equal(rig_status("voices.finished"), 1);
    assert_int_equal(rig_status("voices.real"), 0);
}

static void check_plays_on_in_place(struct openal *al, ALuint source)
{
    al->alSourcePlay(source);
    double first = samples_at(openal_render(al, 0.4), 0, LEFT);
    rig_kill(SIGKILL);
    rig_start_daemon(rig.flags);
    struct samples output = openal_render(al, 0.2);
    int offset = openal_source_int(al, source, AL_SAMPLE_OFFSET);
    assert_near(offset, 0.6 * RATE, 2 * BLOCK);
    assert_near((samples_at(output, output.frames - 1, LEFT) / first - 1) * RATE, offset, 2 * BLOCK);
}

TEST(a_static_source_plays_on_in_place_after_kill_9)
{
    struct openal *al = open_drop_in();
    check_plays_on_in_place(al, openal_source(al, buffer_of(al, ruler_samples(1), RATE)));
}

TEST(a_queue_plays_on_in_place_after_kill_9)
{
    struct openal *al = open_drop_in();
    check_plays_on_in_place(al, queue_of(al, ruler_samples(1), 4, RATE / 4));
}

static void check_time_passes(struct openal *al)
{
    const float *ruler = ruler_samples(1);
    ALuint one_shot = openal_source(al, buffer_of(al, ruler, RATE / 20)),
           loop = play_loop(al, buffer_of(al, ruler, RATE));
    /* This queue is longer than the stream's own, so the context's thread must top that up. */
    ALuint queued = queue_of(al, ruler, 6, RATE / 10);
    al->alSourcePlayv(2, (ALuint[]){one_shot, queued});
    AWAIT(state_of(al, one_shot) == AL_STOPPED);
    AWAIT(openal_source_int(al, loop, AL_SAMPLE_OFFSET) > 0);
    AWAIT(openal_source_int(al, queued, AL_BUFFERS_PROCESSED) > 0);
    AWAIT(state_of(al, queued) == AL_STOPPED);
    assert_int_equal(state_of(al, loop), AL_PLAYING);
}

TEST(time_passes_with_no_daemon_and_one_that_starts_later_plays_the_loops)
{
    check_time_passes(open_drop_in_as_a_game_does());
    rig_start_daemon("--clock real --output null");
    AWAIT(rig_status("voices.real") == 1);
}

TEST(time_passes_on_the_real_clock)
{
    rig_start_daemon("--clock real --output null");
    check_time_passes(open_drop_in_as_a_game_does());
}

TEST(changes_between_suspend_and_process_are_heard_together)
{
    struct openal *al = open_drop_in();
    ALuint low = play_loop(al, openal_tone(al, 500, 0.1, 0.3)),
           high = play_loop(al, openal_tone(al, 2000, 0.1, 0.3));
    double level = samples_level(settled(al), LEFT, 500);
    al->alcSuspendContext(al->context);
    al->alSourcef(low, AL_GAIN, 0.5f);
    al->alListenerf(AL_GAIN, 0.5f);
    assert_near(samples_level(settled(al), LEFT, 500), level, 0.001);
    al->alSourcef(high, AL_GAIN, 0);
    al->alcProcessContext(al->context);
    struct samples output = settled(al);
    assert_near(samples_level(output, LEFT, 500), level / 4, 0.001);
    assert_near(samples_level(output, LEFT, 2000), 0, 0.001);
}

TEST(a_stop_is_sent_though_the_context_stays_suspended)
{
    rig_start_daemon("--clock real --output null");
    struct openal *al = open_drop_in_as_a_game_does();
    ALuint source = play_loop(al, openal_tone(al, 500, 0.1, 0.3));
    AWAIT(rig_status("voices.real") == 1);
    al->alcSuspendContext(al->context);
    al->alSourceStop(source);
    AWAIT(rig_status("voices.real") == 0);
}

TEST(an_offset_never_steps_back_while_the_pitch_changes)
{
    rig_start_daemon("--clock real --output null");
    struct openal *al = open_drop_in_as_a_game_does();
    ALuint source = openal_source(al, openal_tone(al, 500, 1.5, 0.3));
    al->alSourcePlay(source);
    for (int round = 0, last = 0;; round++, await_pause()) {
        al->alSourcef(source, AL_PITCH, round % 8 < 4 ? 4 : 0.1f);
        int offset = openal_source_int(al, source, AL_SAMPLE_OFFSET);
        if (state_of(al, source) == AL_STOPPED)
            break;
        assert_true(offset >= last);
        last = offset;
    }
}

TEST(a_game_may_use_more_buffers_than_a_client_may_have_clips)
{
    struct openal *al = open_drop_in();
    ALuint source = openal_source(al, 0), early = openal_tone(al, 500, 0.1, 0.3);
    al->alSourcei(source, AL_BUFFER, (ALint)early);
    for (int i = 0; i < LIMIT_CLIPS; i++)
        al->alSourcei(source, AL_BUFFER, (ALint)buffer_of(al, &(float){0}, 1));
    play_loop(al, openal_tone(al, 2000, 0.1, 0.3));
    play_loop(al, early);
    struct samples output = settled(al);
    assert_true(samples_level(output, LEFT, 500) > 0.1 && samples_level(output, LEFT, 2000) > 0.1);
}

/* The two sounds are opposites, so they cancel only if they start on the same frame. A load often finishes
 * within a block, so it takes several tries to meet one that does not. */
TEST(sources_played_in_one_call_start_together_though_one_is_slow_to_load)
{
    enum { LONG = 20 * RATE, TRIES = 10 };
    rig_start_daemon("--clock real");
    struct openal *al = open_drop_in_as_a_game_does();
    float *samples = keep(calloc(LONG, sizeof(float)));
    for (int i = 0; i < BLOCK; i++)
        samples[i] = 0.5f;
    ALuint sources[2] = {openal_source(al, buffer_of(al, samples, 4 * BLOCK))};
    for (int i = 0; i < BLOCK; i++)
        samples[i] = -0.5f;
    for (int i = 0; i < TRIES; i++) {
        sources[1] = openal_source(al, buffer_of(al, samples, LONG));
        al->alSourcePlayv(2, sources);
        AWAIT(state_of(al, sources[0]) == AL_STOPPED);
    }
    assert_int_equal(rig_status("voices.started"), 2 * TRIES);
    assert_int_equal(rig_kill(SIGTERM), 0);
    assert_true(samples_peak(rig_output(0)) < 0.001);
}

TEST(contexts_share_buffers_and_a_name_but_not_their_listeners)
{
    setenv("FOLEY_NAME", "chess", 1);
    struct openal *al = open_drop_in();
    ALuint buffer = openal_tone(al, 500, 0.1, 0.3);
    play_loop(al, buffer);
    double level = samples_level(settled(al), LEFT, 500);
    ALCcontext *second = al->alcCreateContext(al->device, NULL);
    unsetenv("FOLEY_NAME");
    al->alcMakeContextCurrent(second);
    al->alSourcef(play_loop(al, buffer), AL_PITCH, 2);
    al->alListenerf(AL_GAIN, 0.5f);
    struct samples output = settled(al);
    assert_near(samples_level(output, LEFT, 500), level, 0.005);
    assert_near(samples_level(output, LEFT, 1000), level / 2, 0.005);
    const json_t *clients = json_object_get(rig_call("status", "{}"), "clients");
    for (size_t i = 1; i < 3; i++)
        assert_string_equal(json_string_value(json_object_get(json_array_get(clients, i), "name")), "chess");
    al->alcDestroyContext(second);
    AWAIT(samples_level(settled(al), LEFT, 1000) < 0.001);
    assert_near(samples_level(settled(al), LEFT, 500), level, 0.005);
}

TEST(a_paused_device_is_silent_and_goes_on_where_it_was)
{
    struct openal *al = open_drop_in();
    const float *ruler = ruler_samples(1);
    ALuint sources[] = {openal_source(al, buffer_of(al, ruler, RATE)), queue_of(al, ruler, 4, RATE / 4)};
    al->alSourcePlayv(2, sources);
    double first = samples_at(openal_render(al, 20 * BLOCK_S), 0, LEFT);
    al->alcDevicePauseSOFT(al->device);
    assert_true(samples_peak(settled(al)) < 1e-4);
    al->alcDeviceResumeSOFT(al->device);
    struct samples output = openal_render(al, 20 * BLOCK_S);
    assert_near((samples_at(output, output.frames - 1, LEFT) / first - 1) * RATE, 40 * BLOCK, 2 * BLOCK);
}

/* Speakers pan a sound on the right away from the left one, and a head lets a low sound reach both ears. */
static double left_over_right(struct openal *al)
{
    struct samples output = settled(al);
    return samples_rms(output, LEFT) / samples_rms(output, RIGHT);
}

TEST(resetting_the_device_turns_hrtf_on_and_off_for_sources_that_play)
{
    struct openal *al = openal_open(DROP_IN, (struct openal_setup){.daemon_flags = "--hrtf auto"});
    al->alSource3f(play_loop(al, openal_tone(al, 200, 0.1, 0.3)), AL_POSITION, 1, 0, 0);
    assert_true(left_over_right(al) < 0.2);
    assert_true(al->alcResetDeviceSOFT(al->device, (ALCint[]){ALC_HRTF_SOFT, ALC_TRUE, 0}));
    AWAIT(left_over_right(al) > 0.4);
    ALCint status = 0;
    al->alcGetIntegerv(al->device, ALC_HRTF_STATUS_SOFT, 1, &status);
    assert_int_equal(status, ALC_HRTF_ENABLED_SOFT);
    assert_string_equal(al->alcGetString(al->device, ALC_HRTF_SPECIFIER_SOFT),
                        al->alcGetStringiSOFT(al->device, ALC_HRTF_SPECIFIER_SOFT, 0));
    assert_true(al->alcResetDeviceSOFT(al->device, (ALCint[]){ALC_HRTF_SOFT, ALC_FALSE, 0}));
    AWAIT(left_over_right(al) < 0.2);
}

RUN_TESTS(WITH_OPENAL(of_4096_playing_sources_the_nearest_are_heard),
          WITH_OPENAL(a_source_is_a_voice_only_while_it_plays),
          WITH_OPENAL(a_static_source_plays_on_in_place_after_kill_9),
          WITH_OPENAL(a_queue_plays_on_in_place_after_kill_9),
          WITH_OPENAL(time_passes_with_no_daemon_and_one_that_starts_later_plays_the_loops),
          WITH_OPENAL(time_passes_on_the_real_clock),
          WITH_OPENAL(changes_between_suspend_and_process_are_heard_together),
          WITH_OPENAL(a_stop_is_sent_though_the_context_stays_suspended),
          WITH_OPENAL(an_offset_never_steps_back_while_the_pitch_changes),
          WITH_OPENAL(a_game_may_use_more_buffers_than_a_client_may_have_clips),
          WITH_OPENAL(sources_played_in_one_call_start_together_though_one_is_slow_to_load),
          WITH_OPENAL(contexts_share_buffers_and_a_name_but_not_their_listeners),
          WITH_OPENAL(a_paused_device_is_silent_and_goes_on_where_it_was),
          WITH_OPENAL(resetting_the_device_turns_hrtf_on_and_off_for_sources_that_play))
