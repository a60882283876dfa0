/* The daemon under the system's limits on descriptors and on address space. */
#include "tests/support/sound_server.h"
#include "tests/support/tone_file.h"

#include <sys/resource.h>
#include <unistd.h>

TEST(soft_limit_on_descriptors_is_raised)
{
    rig.prefix = "ulimit -Sn 64; ulimit -Hn 512;";
    rig_start_daemon("");
    struct rlimit limit;
    assert_int_equal(prlimit(rig.pid, RLIMIT_NOFILE, NULL, &limit), 0);
    assert_int_equal(limit.rlim_cur, 512);
}

TEST(daemon_plays_in_100_megabytes_of_address_space_and_names_that_limit)
{
    /* A sanitizer reserves terabytes of address space. */
    if (SANITIZED)
        skip();
    rig.prefix = "ulimit -v 100000;";
    foley *game = rig_start("");
    rig_game("game");
    load_and_play(save_tone("a.ogg", 500, 1));
    foley_data data = FOLEY_DATA_INIT;
    data.path = sandbox_path("huge.raw");
    data.format = FOLEY_S16;
    data.rate = RATE;
    data.channels = 2;
    file_write(data.path, "", 0);
    assert_int_equal(truncate(data.path, 200 << 20), 0);
    foley_load(game, &data);
    assert_true(samples_level(rig_render(0.1), LEFT, 500) > 0.16);
    assert_contains(next_event(game, FOLEY_EVENT_ERROR).message, "address space is limited to 98 MiB");
}

TEST(device_that_does_not_fit_the_address_space_names_that_limit)
{
    /* A sanitizer reserves terabytes of address space. */
    if (SANITIZED)
        skip();
    sound_server_start(PULSEAUDIO);
    sound_server_choose();
    rig.prefix = "ulimit -v 70000;";
    rig_start_daemon(ON_DEVICE);
    AWAIT(strstr(process_run(FOLEYCTL " status --check").text, "address space is limited to 68 MiB"));
}

RUN_TESTS(RIGGED(soft_limit_on_descriptors_is_raised),
          RIGGED(daemon_plays_in_100_megabytes_of_address_space_and_names_that_limit),
          RIGGED(device_that_does_not_fit_the_address_space_names_that_limit))
