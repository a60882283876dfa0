/* Builds the daemon as a system without libpipewire would. */
#include "tests/support/rig.h"

/* The build starts from a copy of this one's objects, less those that depend on libpipewire, to save time. */
TEST(daemon_builds_and_runs_without_libpipewire)
{
    if (strcmp(BUILD_DIR, "build") != 0)
        skip();
    const char *build = sandbox_path("build"), *hider = sandbox_path("pkg-config");
    const char *script = "#!/bin/sh\ncase \"$*\" in *libpipewire*) exit 1 ;; esac\nexec pkg-config \"$@\"\n";
    file_write(hider, script, strlen(script));
    struct outcome made = process_run(
        "chmod +x %2$s && mkdir -p %1$s/obj && cp -a build/obj/daemon build/obj/protocol %1$s/obj && "
        "for source in $(grep -rlE 'HAVE_PIPEWIRE|<pipewire/' daemon --include=*.c) "
        "daemon/output/pipewire/*.c; "
        "do rm -f %1$s/obj/${source%%.c}.o; done && make -s B=%1$s PKG_CONFIG=%2$s WERROR=1 %1$s/foleyd",
        build, hider);
    if (made.status)
        fail_msg("%s", made.text);
    assert_null(strstr(process_run("readelf -d %s/foleyd", build).text, "pipewire"));

    struct outcome refusal = process_run("%s/foleyd --backend pipewire", build);
    assert_int_equal(refusal.status, 2);
    assert_contains(refusal.text, "built without libpipewire");
    const char *settings = "[general]\ndrivers=null\n";
    file_write(sandbox_path("openal.conf"), settings, strlen(settings));
    process_start("env -u ALSOFT_DRIVERS %s/foleyd 2>/dev/null", build);
    AWAIT(strstr(process_run(FOLEYCTL " status").text, "back end openal"));
}

RUN_TESTS(SANDBOXED(daemon_builds_and_runs_without_libpipewire))
