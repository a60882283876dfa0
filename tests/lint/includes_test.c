/* Runs includes.py on small made-up trees. */
#include "tests/support/process.h"

/* Adds a line that includes `header` to a file of the tree. The file is made if it is not there. */
static void include(const char *file, const char *header)
{
    assert_int_equal(process_run("cd %s && mkdir -p $(dirname %s) && echo '#include %s' >>%s",
                                 sandbox_path(""), file, header, file)
                         .status,
                     0);
}

static void add(const char *file)
{
    include(file, "<stdint.h>");
}

/* Returns the mistakes that the check prints, or "" if it passes. */
static const char *mistakes(void)
{
    struct outcome outcome = process_run("cd %s && \"$OLDPWD\"/tests/lint/includes.py", sandbox_path(""));
    assert_int_equal(outcome.status, *outcome.text ? 1 : 0);
    return outcome.text;
}

TEST(tree_whose_includes_all_point_down_passes)
{
    add("client-lib/include/foley.h");
    include("protocol/base/clock.h", "<time.h>");
    add("daemon/scene/records/voice.h");
    include("daemon/scene/records/voice.c", "\"daemon/scene/records/voice.h\"");
    include("daemon/mixer/mixer.h", "\"daemon/scene/records/voice.h\"");
    include("daemon/mixer/mixer.c", "<AL/al.h>");
    include("daemon/engine/engine.c", "\"daemon/mixer/mixer.h\"");
    include("daemon/engine/engine.c", "\"protocol/base/clock.h\"");
    include("client-lib/src/model/voices.h", "\"foley.h\"");
    include("client-lib/src/api/play.c", "\"client-lib/src/model/voices.h\"");
    include("client-lib/foleyctl/play.c", "\"protocol/base/clock.h\"");
    include("client-lib/examples/demo.c", "<foley.h>");
    assert_string_equal(mistakes(), "");
}

TEST(upward_include_is_named_however_it_is_spelled)
{
    add("daemon/mixer/pool.h");
    include("daemon/scene/a.c", "\"daemon/mixer/pool.h\"");
    include("daemon/scene/b.c", "\"../mixer/pool.h\"");
    include("daemon/scene/c.c", "<daemon/mixer/pool.h>");
    assert_string_equal(
        mistakes(),
        "daemon/scene/a.c: includes daemon/mixer/pool.h, but daemon/mixer is not below daemon/scene\n"
        "daemon/scene/b.c: includes daemon/mixer/pool.h, but daemon/mixer is not below daemon/scene\n"
        "daemon/scene/c.c: includes daemon/mixer/pool.h, but daemon/mixer is not below daemon/scene\n");
}

TEST(daemon_library_protocol_and_examples_stay_apart)
{
    const char *pairs[][2] = {
        {"daemon/process/main.c", "client-lib/include/foley.h"},
        {"client-lib/src/api/play.c", "daemon/base/log.h"},
        {"protocol/wire/pack.c", "daemon/base/log.h"},
        {"protocol/wire/table.c", "client-lib/include/foley.h"},
        {"protocol/base/list.c", "protocol/rules/fade.h"},
        {"client-lib/src/model/records/mix.c", "client-lib/src/replica/link.h"},
        {"client-lib/examples/demo.c", "client-lib/src/model/voices.h"},
        {"client-lib/foleyctl/play.c", "client-lib/src/model/voices.h"},
        {"daemon/session/clips.c", "tests/support/rig.h"},
    };
    const size_t count = sizeof pairs / sizeof *pairs;
    for (size_t i = 0; i < count; i++) {
        add(pairs[i][1]);
        include(pairs[i][0], formatted("\"%s\"", pairs[i][1]));
    }
    const char *found = mistakes();
    for (size_t i = 0; i < count; i++)
        assert_contains(found, formatted("%s: includes %s,", pairs[i][0], pairs[i][1]));
}

/* No header includes another here, so the compiler sees nothing wrong. */
TEST(circle_of_three_modules_is_named_step_by_step)
{
    const char *modules[] = {"a", "b", "c", "a"};
    for (int i = 0; i < 3; i++) {
        add(formatted("daemon/scene/%s.h", modules[i]));
        include(formatted("daemon/scene/%s.c", modules[i]),
                formatted("\"daemon/scene/%s.h\"", modules[i + 1]));
    }
    const char *found = mistakes();
    assert_contains(found, "include circle:");
    for (int i = 0; i < 3; i++)
        assert_contains(
            found, formatted("daemon/scene/%s.c includes daemon/scene/%s.h", modules[i], modules[i + 1]));
}

TEST(unknown_folder_is_a_mistake)
{
    add("daemon/misc/odds.c");
    add("client-lib/src/loose.h");
    const char *found = mistakes();
    assert_contains(found, "daemon/misc/odds.c: daemon/misc is not a known folder");
    assert_contains(found, "client-lib/src/loose.h: client-lib/src is not a known folder");
}

TEST(openal_is_found_outside_the_mixer_even_through_a_header)
{
    include("daemon/mixer/source.h", "<AL/al.h>");
    include("daemon/output/openal/playback.c", "<AL/alc.h>");
    include("daemon/engine/block.c", "\"daemon/mixer/source.h\"");
    assert_string_equal(mistakes(), "daemon/engine/block.c -> daemon/mixer/source.h -> AL/al.h: "
                                    "only daemon/mixer and daemon/output may use OpenAL\n");
}

TEST(scene_may_use_neither_libuv_nor_a_clock)
{
    include("protocol/base/clock.h", "<time.h>");
    include("daemon/scene/records/voice.c", "\"protocol/base/clock.h\"");
    include("daemon/scene/records/world.c", "<uv.h>");
    assert_string_equal(
        mistakes(),
        "daemon/scene/records/voice.c -> protocol/base/clock.h -> time.h: the scene must not read a clock\n"
        "daemon/scene/records/world.c -> uv.h: the scene must not use libuv\n");
}

TEST(folder_with_no_sources_does_not_pass)
{
    assert_contains(mistakes(), "there are no sources here");
}

RUN_TESTS(SANDBOXED(tree_whose_includes_all_point_down_passes),
          SANDBOXED(upward_include_is_named_however_it_is_spelled),
          SANDBOXED(daemon_library_protocol_and_examples_stay_apart),
          SANDBOXED(circle_of_three_modules_is_named_step_by_step), SANDBOXED(unknown_folder_is_a_mistake),
          SANDBOXED(openal_is_found_outside_the_mixer_even_through_a_header),
          SANDBOXED(scene_may_use_neither_libuv_nor_a_clock), SANDBOXED(folder_with_no_sources_does_not_pass))
