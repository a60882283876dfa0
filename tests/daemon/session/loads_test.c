/* The order in which a client's files load, and the memory that they take while they do. */
#include "tests/support/decoders.h"
#include "tests/support/soundfile.h"
#include "tests/support/tone_file.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

TEST(stream_and_wanted_short_clip_do_not_queue_behind_long_loads)
{
    enum { LONG_CLIPS = 28 };
    rig_start_daemon("--clock real --client-memory 32GiB --total-memory 32GiB");
    const char *slow = save_slow_file("slow.wav", 10), *path = save_tone("a.ogg", 500, 3);
    for (int clip = 1; clip <= LONG_CLIPS + 8; clip++)
        send_file(&rig.wire, "clip", slow, "{'clip': %d}", clip);
    for (int clip = 1; clip <= LONG_CLIPS; clip++)
        rig_call("play", "{'voice': %d, 'clip': %d, 'offset': 35000}", clip, clip);
    AWAIT(rig_status("memory_bytes") > LONG_CLIPS * 576e6);
    send_file(&rig.wire, "clip", path, "{'clip': 100}");
    rig_call("play", "{'voice': 100, 'clip': 100}");
    assert_int_equal(number_at(rig_event("loaded"), "clip"), 100);
    send_file(&rig.wire, "stream", path, "{'voice': 101}");
    assert_int_equal(number_at(rig_event("loaded"), "voice"), 101);
    assert_int_equal(rig_status("clients.0.loading"), LONG_CLIPS + 8);
}

/* Ends the daemon, and returns its output from the first sound on. */
static struct samples heard_in_real_time(void)
{
    assert_int_equal(rig_kill(SIGTERM), 0);
    int64_t onset = samples_onset(rig_output(0), 0);
    assert_true(onset >= 0);
    return rig_output(onset);
}

TEST(long_clip_is_heard_from_where_its_voice_is_before_it_has_loaded)
{
    rig_start_daemon("--clock real");
    send_file(&rig.wire, "clip", save_long_file("long.wav", 5000, 4999.95, 0.05), "{'clip': 1}");
    rig_call("play", "{'voice': 1, 'clip': 1, 'offset': 4999.95}");
    assert_string_equal(text_at(rig_event("ended"), "reason"), "finished");
    assert_int_equal(rig_status("clients.0.loading"), 1);
    struct samples output = heard_in_real_time();
    assert_near(heard_position(output, samples_last(output, 0)), 0.05, 1e-4);
}

TEST(voice_that_started_early_plays_on_without_a_seam_when_its_clip_has_loaded)
{
    rig_start_daemon("--clock real");
    send_file(&rig.wire, "clip", save_long_file("long.wav", 100, 0, 45), "{'clip': 1}");
    rig_call("play", "{'voice': 1, 'clip': 1}");
    rig_event("loaded");
    double loaded_s = rig_status("clock");
    AWAIT(rig_status("clock") > loaded_s + 0.3);
    struct samples output = heard_in_real_time();
    for (int64_t frame = 0; frame < samples_last(output, 0) - RATE / 10; frame += 7)
        assert_near(heard_position(output, frame), (double)frame / RATE, 1e-5);
}

TEST(clip_that_is_known_to_be_too_long_is_refused_before_it_is_decoded)
{
    rig_start_daemon("");
    send_file(&rig.wire, "stream", save_tone("a.ogg", 500, 1), "{'voice': 1}"); /* This keeps the decoder. */
    pid_t decoder = await_decoder("a.ogg");
    send_file(&rig.wire, "clip", save_slow_file("huge.wav", 100), "{'clip': 1}");
    assert_contains(text_at(rig_event("error"), "message"),
                    "huge.wav: it passes the memory limit of 1024 MiB for one client; stream it");
    long read_bytes = strtol(file_text(formatted("/proc/%d/io", (int)decoder)) + strlen("rchar:"), NULL, 10);
    assert_between((double)read_bytes, 1, 2 << 20);
}

TEST(running_load_gives_way_when_another_client_needs_its_share_of_memory)
{
    /* Ten hours at 8 kHz take 549.3 MiB, and the other clip takes 0.73 MiB. */
    rig_start_daemon("--clock real --output null --total-memory 550MiB");
    send_file(&rig.wire, "clip", save_slow_file("slow.wav", 10), "{'clip': 1}");
    AWAIT(rig_status("memory_bytes") > 549 << 20);
    soundfile_save(&(struct soundfile){SOUNDFILE_WAV_FLOAT, .channels = 8, .frames = RATE / 2},
                   sandbox_path("a.wav"));
    struct outcome outcome = process_run(FOLEYCTL " play %s", sandbox_path("a.wav"));
    assert_string_equal(outcome.text, "");
    assert_int_equal(outcome.status, 0);
    assert_contains(text_at(rig_event("error"), "message"),
                    "slow.wav: it passes the memory limit of 550 MiB for all clients");
}

static int count_lines(const char *text)
{
    int count = 0;
    while ((text = strchr(text, '\n')) && text++)
        count++;
    return count;
}

TEST(loaded_clips_hold_no_descriptor_and_short_ones_no_mapping)
{
    foley *game = rig_start("");
    const char *maps = formatted("/proc/%d/maps", (int)rig.pid), *path = sandbox_path("short.wav");
    int descriptors = process_descriptors(rig.pid), mappings = count_lines(process_run("cat %s", maps).text);
    soundfile_save(&(struct soundfile){.frames = 480}, path);
    for (int i = 0; i < 2000; i++)
        foley_load_file(game, path);
    foley_load_file(game, save_tone("long.ogg", 500, 5));
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    assert_int_equal(rig_status("clients.1.clips"), 2001);
    AWAIT(process_descriptors(rig.pid) == descriptors);
    assert_between(count_lines(process_run("cat %s", maps).text) - mappings, 1, 500);
}

TEST(long_clips_memfd_is_sealed_once_it_has_loaded)
{
    rig_start_daemon("");
    send_file(&rig.wire, "clip", save_slow_file("slow.wav", 0.5), "{'clip': 1}");
    pid_t decoder = await_decoder("slow.wav");
    AWAIT(rig_status("memory_bytes") > 1 << 20);
    kill(decoder, SIGSTOP);
    const char *link =
        process_run("find /proc/%d/fd -lname '*foley-clip*' -printf %%p 2>/dev/null", (int)rig.pid).text;
    int memfd = open(link, O_RDWR | O_CLOEXEC);
    assert_int_equal(fcntl(memfd, F_GET_SEALS), F_SEAL_SHRINK | F_SEAL_GROW);
    kill(decoder, SIGCONT);
    rig_event("loaded");
    assert_int_equal(fcntl(memfd, F_GET_SEALS), F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE | F_SEAL_SEAL);
    close(memfd);
}

TEST(long_clip_loads_under_a_limit_on_file_size_that_forbids_its_memfd)
{
    const char *path = save_long_file("ruler.wav", 10, 0, 10);
    rig.prefix = LIMIT_FILES(512);
    rig_start_daemon("");
    send_file(&rig.wire, "clip", path, "{'clip': 1}");
    rig_call("play", "{'voice': 1, 'clip': 1, 'offset': 9}");
    assert_near(heard_position(rig_render(0.2), 4800), 9.1, 1e-5);
}

static struct samples render_many_files(void)
{
    rig_start_daemon("");
    for (int i = 1; i <= 24; i++) {
        const char *path = sandbox_path(formatted("%d.opus", i % 6));
        if (i % 4) {
            send_file(&rig.wire, "clip", path, "{'clip': %d}", i);
            session_send(&rig.wire, false, "loop", rig_args(formatted("{'voice': %d, 'clip': %d}", i, i)),
                         -1);
        } else {
            send_file(&rig.wire, "stream", path, "{'voice': %d, 'offset': 0.3, 'loop': true}", i);
        }
    }
    rig_render(1);
    rig_call("set", "{'voice': 4, 'offset': 0.1}");
    rig_render(2);
    assert_int_equal(rig_kill(SIGTERM), 0);
    return rig_output(0);
}

TEST(manual_clock_gives_the_same_samples_whichever_file_loads_first)
{
    for (int i = 0; i < 6; i++)
        soundfile_save(&(struct soundfile){SOUNDFILE_OPUS, .frames = (i + 1) * RATE / 2, .hz = 311 + 97 * i,
                                           .peak = 0.03},
                       sandbox_path(formatted("%d.opus", i)));
    struct samples first = render_many_files();
    assert_true(samples_rms(first, LEFT) > 0.01);
    for (int run = 0; run < FEWER_UNDER_TSAN(4, 1); run++)
        assert_near(samples_difference(render_many_files(), first), 0, 0);
}

RUN_TESTS(RIGGED(stream_and_wanted_short_clip_do_not_queue_behind_long_loads),
          RIGGED(long_clip_is_heard_from_where_its_voice_is_before_it_has_loaded),
          RIGGED(voice_that_started_early_plays_on_without_a_seam_when_its_clip_has_loaded),
          RIGGED(clip_that_is_known_to_be_too_long_is_refused_before_it_is_decoded),
          RIGGED(running_load_gives_way_when_another_client_needs_its_share_of_memory),
          RIGGED(loaded_clips_hold_no_descriptor_and_short_ones_no_mapping),
          RIGGED(long_clips_memfd_is_sealed_once_it_has_loaded),
          RIGGED(long_clip_loads_under_a_limit_on_file_size_that_forbids_its_memfd),
          RIGGED(manual_clock_gives_the_same_samples_whichever_file_loads_first))
