/* Under "foleyctl run", games get Foley's OpenAL however they are shipped, and foleyd never does. */
#include "tests/support/on_demand.h"

#include <signal.h>
#include <unistd.h>

#define RUN "$FOLEYCTL run "

/* The game exits with 0 if its OpenAL is Foley's. It opens the library that its argument names, if it has
 * one. */
static const char game[] =
    "#include <dlfcn.h>\n"
    "int main(int argc, char **argv) {\n"
    "    void *openal = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_DEEPBIND) : 0;\n"
    "    return argc > 1 && !openal ? 2 : !dlsym(openal, \"foley_openal_drop_in\"); }\n";

/* Moves into the sandbox for one command line. */
#define IN_SANDBOX(format, ...) process_run("cd %s; " format, sandbox_path(""), ##__VA_ARGS__)

static void compile(const char *source, const char *words)
{
    file_write(sandbox_path("source.c"), source, strlen(source));
    assert_string_equal(IN_SANDBOX("cc source.c -Wl,--no-as-needed %s", words).text, "");
}

/* A library that is built with a sanitizer cannot be loaded into a plain program. */
static void prepare(void)
{
    if (strcmp(BUILD_DIR, "build") != 0)
        skip();
    setenv("FOLEYCTL", keep(realpath(FOLEYCTL, NULL)), true);
    setenv("BUILD", keep(realpath(BUILD_DIR, NULL)), true);
}

static void ship_own_openal(void)
{
    IN_SANDBOX("mkdir lib; ln -s libopenal.so.1 lib/libopenal.so; ln -s libopenal.so.1 lib/libopenal64.so");
    compile("int alGetError;", "-shared -Wl,-soname,libopenal.so.1 -o lib/libopenal.so.1");
}

static void check_redirected(const char *command)
{
    assert_int_equal(IN_SANDBOX("%s", command).status, 1);
    struct outcome outcome = IN_SANDBOX(RUN "%s", command);
    assert_string_equal(outcome.text, "");
    assert_int_equal(outcome.status, 0);
}

TEST(game_that_links_to_its_own_openal_gets_foleys)
{
    prepare();
    ship_own_openal();
    compile(game, "-Llib -lopenal -Wl,--disable-new-dtags,-rpath,'$ORIGIN/lib' -o rpath");
    check_redirected("./rpath");
    compile(game, "-Llib -lopenal -Wl,--enable-new-dtags,-rpath,'$ORIGIN/lib' -o runpath");
    check_redirected("./runpath");
    check_redirected("sh -c 'LD_LIBRARY_PATH=$PWD/lib LD_PRELOAD= exec ./runpath'");
    check_redirected("sh -c 'LD_PRELOAD=$PWD/lib/libopenal.so.1 exec ./runpath'");
}

TEST(game_that_opens_its_own_openal_gets_foleys)
{
    prepare();
    ship_own_openal();
    compile(game, "-Wl,-rpath,'$ORIGIN/lib' -o game");
    const char *names[] = {"libopenal.so.1", "libopenal.so", "$PWD/lib/libopenal.so", "lib/libopenal64.so"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        check_redirected(formatted("./game %s", names[i]));
    assert_int_equal(IN_SANDBOX(RUN "./game libm.so.6").status, 1);
}

/* This is as much as jemalloc has. */
TEST(library_with_much_static_thread_storage_still_loads)
{
    prepare();
    compile("__thread char cache[2700]; char *get(void) { return cache; }",
            "-shared -fPIC -ftls-model=initial-exec -o libcache.so");
    compile("int main(void) { return 0; }", "./libcache.so -o game");
    assert_string_equal(IN_SANDBOX(RUN "./game").text, "");
}

static void check_warning(const char *command, const char *warning)
{
    struct outcome outcome = IN_SANDBOX(RUN "%s", command);
    assert_contains(outcome.text, warning);
    assert_int_equal(outcome.status, 5);
}

TEST(programs_that_cannot_be_served_are_named_and_run_anyway)
{
    prepare();
    compile("int main(void) { return 5; }", "-static -o static");
    check_warning("./static", "./static is linked statically");
    compile("char inside[] = \"ALSA_CONFIG_PATH\"; int main(void) { return 5; }", "-static -o static");
    check_warning("./static", "has ALSA linked in statically");
    compile("char inside[] = \"ALSOFT_LOGLEVEL\"; int main(void) { return 5; }", "-o inside");
    check_warning("./inside", "has OpenAL linked in statically and cannot use ALSA");
    compile("char opens[] = \"libpulse.so.0\"; int main(void) { return 5; }", "-o pulse");
    check_warning("./pulse", "seems to use PulseAudio");
    IN_SANDBOX("echo 'exit 5' >flatpak; chmod +x flatpak");
    check_warning("./flatpak", "starts a container");
    if (geteuid() == 0) {
        IN_SANDBOX("chgrp 12345 pulse; chmod g+s pulse");
        check_warning("./pulse", "is set-uid, set-gid");
    }
}

/* Having no C library, this needs no 32-bit packages but the loader. It prints its environment. */
static const char game_32[] =
    "__asm__(\".globl _start; _start: push %esp; call start\");\n"
    "void start(char **stack) {\n"
    "    for (char **entry = stack + (int)stack[0] + 2; *entry; entry++) {\n"
    "        int length = 0, call = 4;\n"
    "        while ((*entry)[length]) length++;\n"
    "        __asm__ volatile(\"int $0x80\" : \"+a\"(call) : \"b\"(1), \"c\"(*entry), \"d\"(length + 1)); }\n"
    "    __asm__ volatile(\"int $0x80\" : : \"a\"(1), \"b\"(5)); }\n";

TEST(a_32_bit_game_keeps_the_users_sound_and_is_named_once)
{
    prepare();
    if (access("/lib/ld-linux.so.2", X_OK) != 0)
        skip();
    compile("", "-m32 -nostdlib -shared -o libopenal.so.1");
    compile(game_32, "-m32 -nostdlib -fno-stack-protector ./libopenal.so.1 -o game");
    if (IN_SANDBOX("./game >/dev/null").status != 5)
        skip();
    const char *commands[] = {"./game", "sh -c ./game"};
    for (int i = 0; i < 2; i++) {
        struct outcome outcome = IN_SANDBOX("SDL_AUDIODRIVER=mine " RUN "%s | tr '\\0' '\\n' | "
                                            "grep -e ^SDL_AUDIO -e ^ALSA_",
                                            commands[i]);
        assert_string_equal(
            outcome.text,
            formatted("foleyctl: %sgame is a 32-bit program, so its sound does not go through Foley\n"
                      "SDL_AUDIODRIVER=mine\n",
                      i ? "" : "./"));
    }
}

/* Starts a daemon of its own after some words, and returns its environment once it answers. */
static const char *environment_of_daemon(const char *words)
{
    const char *socket = sandbox_path("inner");
    pid_t daemon = process_start("%s " FOLEYD " --socket %s --output null 2>/dev/null", words, socket);
    AWAIT(process_run(FOLEYCTL " --socket %s status", socket).status == 0);
    assert_string_equal(process_run("grep /foley/lib /proc/%d/maps", daemon).text, "");
    const char *environment =
        process_run("tr '\\0' '\\n' </proc/%d/environ | grep -v ^_= | sort", daemon).text;
    assert_int_equal(process_end(daemon, SIGTERM), 0);
    return environment;
}

TEST(daemon_gets_the_users_own_environment_and_openal_back)
{
    prepare();
    const char *plain = environment_of_daemon("env LD_PRELOAD=libm.so.6");
    const char *ways[] = {
        "env LD_PRELOAD=libm.so.6 " RUN, "env LD_PRELOAD=libm.so.6 " RUN "--name game " RUN,
        "env LD_PRELOAD=\"$BUILD/foley/libopenal.so.1 libm.so.6\"",
        "env LD_PRELOAD=libm.so.6 LD_LIBRARY_PATH=$BUILD/foley",
        ("env LD_PRELOAD=libm.so.6 FOLEY_ALSA_PLUGIN=$BUILD/foley/libasound_module_pcm_foley.so "
         "ALSA_CONFIG_PATH=$BUILD/foley/alsa.conf")};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        assert_string_equal(environment_of_daemon(ways[i]), plain);
}

TEST(daemon_that_cannot_shed_the_drop_in_refuses_to_start)
{
    prepare();
    struct outcome outcome =
        process_run("$(readelf -l " FOLEYD " | sed -n 's/.*interpreter: \\(.*\\)]/\\1/p') "
                    "--library-path $BUILD/foley " FOLEYD " --exit-when-idle 0.1");
    assert_contains(outcome.text, "would play into itself");
    assert_int_equal(outcome.status, 2);
}

RUN_TESTS(ON_DEMAND(game_that_links_to_its_own_openal_gets_foleys),
          ON_DEMAND(game_that_opens_its_own_openal_gets_foleys),
          ON_DEMAND(library_with_much_static_thread_storage_still_loads),
          ON_DEMAND(programs_that_cannot_be_served_are_named_and_run_anyway),
          ON_DEMAND(a_32_bit_game_keeps_the_users_sound_and_is_named_once),
          ON_DEMAND(daemon_gets_the_users_own_environment_and_openal_back),
          ON_DEMAND(daemon_that_cannot_shed_the_drop_in_refuses_to_start))
