/* What earlier releases promised still holds. The fixtures list those promises, and only ever gain lines. */
#include "tests/support/rig.h"

TEST(protocol_symbols_and_layouts_are_only_added_to)
{
    if (sizeof(void *) != 8)
        skip();
    struct outcome described =
        process_run("tests/release/describe_release.sh " BUILD_DIR " >%s", sandbox_path("now"));
    assert_string_equal(described.text, "");
    assert_int_equal(described.status, 0);
    assert_string_equal(process_run("grep -vxFf %s tests/release/release.fixture", sandbox_path("now")).text,
                        "");
    /* Programs may rely on an addition too, so this fails until "make fixtures" has recorded it. */
    assert_string_equal(process_run("grep -vxFf tests/release/release.fixture %s", sandbox_path("now")).text,
                        "");
}

TEST(status_and_voices_keep_their_fields)
{
    foley *game = rig_start("");
    foley_loop(game, PLAIN(steady(game, 0.1, 1)));
    rig_render(0.01);
    json_t *replies =
        json_pack("{sO sO}", "status", rig_call("status", "{}"), "voices", rig_call("voices", "{}"));
    char *paths = file_text("tests/release/status.fixture");
    assert_true(*paths);
    for (char *path; (path = strsep(&paths, " \n"));)
        if (*path && !json_at(replies, path))
            fail_msg("%s has gone", path);
    json_decref(replies);
}

TEST(library_exports_only_its_own_versioned_names)
{
    assert_string_equal(process_run("nm -D --defined-only " BUILD_DIR
                                    "/libfoley.so | awk '$2 != \"A\" && $3 !~ /^foley_.*@FOLEY_/';"
                                    "nm -g --defined-only " BUILD_DIR
                                    "/libfoley.a | awk 'NF == 3 && $3 !~ /^foley_|asan/'")
                            .text,
                        "");
}

RUN_TESTS(RIGGED(protocol_symbols_and_layouts_are_only_added_to), RIGGED(status_and_voices_keep_their_fields),
          RIGGED(library_exports_only_its_own_versioned_names))
