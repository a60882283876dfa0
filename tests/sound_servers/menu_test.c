/* A game's menu of sound devices, on a private PulseAudio or PipeWire. */
#include "tests/support/sound_server.h"

#include <grp.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST = 8, NOBODY = 65534 };

/* Returns the entry of that name, or one that is all zero. */
static foley_device entry(foley *game, const char *name)
{
    foley_device devices[MOST];
    foley_update(game);
    size_t count = foley_list_devices(game, devices, MOST);
    for (size_t i = 0; i < count && i < MOST; i++)
        if (strcmp(devices[i].name, name) == 0)
            return devices[i];
    return (foley_device){0};
}

static foley_event await_event(foley *game, foley_event_type type)
{
    foley_event event;
    AWAIT((foley_update(game), event = next_event(game, type), event.type));
    return event;
}

/* The list is read only after an event, and never after so long a pause that the library would ask afresh. */
static void await_presence(foley *game, const char *name, bool is_present)
{
    AWAIT((entry(game, ""),
           next_event(game, FOLEY_EVENT_DEVICES).type && entry(game, name).present == is_present));
}

static void check_menu(enum server_kind kind)
{
    sound_server_start(kind);
    if (kind == PIPEWIRE)
        sound_server_choose_natively();
    const char *second = sound_server_record("second");
    foley *game = rig_start(ON_DEVICE);
    start_test_tone(game);
    assert_int_equal(foley_list_devices(game, NULL, 0), 0);
    await_presence(game, "second", true);
    AWAIT(entry(game, "first").in_use);
    assert_true(entry(game, "").chosen && entry(game, "second").may_choose);

    assert_int_equal(foley_set_device(game, "second"), FOLEY_OK);
    AWAIT(plays_test_tone(game, second));
    AWAIT(entry(game, "second").in_use);
    assert_true(entry(game, "second").chosen && !entry(game, "").chosen && !entry(game, "first").in_use);

    long module = strtol(process_run("pactl load-module module-null-sink sink_name=third "
                                     "sink_properties=device.description=third")
                             .text,
                         NULL, 10);
    await_presence(game, "third", true);
    foley_set_device(game, "third");
    AWAIT(entry(game, "third").in_use);
    process_run("pactl unload-module %ld", module);
    await_presence(game, "third", false);
    assert_true(entry(game, "third").chosen);
    foley_set_device(game, NULL);
    AWAIT(entry(game, "").chosen && entry(game, "first").in_use && !*entry(game, "third").name);

    /* The next daemon has no saved settings, so only the game can bring the choice back. */
    AWAIT(!plays_test_tone(game, second));
    rig_outage(0);
    assert_int_equal(foley_list_devices(game, NULL, 0), 0);
    foley_set_device(game, "second");
    rig_start(ON_DEVICE " --state none");
    AWAIT(entry(game, "second").chosen);
    rig_kill(SIGKILL);
    rig_start(ON_DEVICE " --state none");
    AWAIT(entry(game, "second").in_use && plays_test_tone(game, second));
}

TEST(game_lists_and_chooses_devices_on_pulseaudio)
{
    check_menu(PULSEAUDIO);
}

#ifdef HAVE_PIPEWIRE
TEST(game_lists_and_chooses_devices_on_pipewire)
{
    check_menu(PIPEWIRE);
}
#define ON_PIPEWIRE RIGGED(game_lists_and_chooses_devices_on_pipewire),
#else
#define ON_PIPEWIRE
#endif

static const char *wanted(void)
{
    return text_at(rig_call("status", "{}"), "output.wanted");
}

TEST(choice_is_saved_and_gives_way_to_a_later_one)
{
    foley *game = rig_start("");
    rig_call("output", "{'device':'old'}");
    foley_set_device(game, "");
    assert_int_equal(foley_wait_loaded(game, TIMEOUT_S), FOLEY_OK);
    assert_string_equal(wanted(), "");
    AWAIT(entry(game, "").chosen);
    AWAIT(process_run("grep -rqw old --include='*state*' %s", sandbox_path("")).status == 1);
    rig_call("output", "{'device':'later'}");
    AWAIT(entry(game, "later").chosen);
    rig_kill(SIGKILL);
    rig_start("");
    assert_string_equal(wanted(), "later");
}

TEST(unknown_and_overlong_names_are_refused)
{
    foley *game = rig_start("");
    assert_int_equal(foley_set_device(game, formatted("%256s", "")), FOLEY_ERROR_INVALID);
    assert_int_equal(foley_set_device(game, "nowhere"), FOLEY_OK);
    foley_event event = await_event(game, FOLEY_EVENT_ERROR);
    assert_int_equal(event.result, FOLEY_ERROR_NOT_FOUND);
    assert_contains(event.message, "no device \"nowhere\"");
    assert_string_equal(wanted(), "");
}

TEST(user_who_is_not_the_operator_may_list_but_not_choose)
{
    const struct group *group = getgrgid(NOBODY);
    if (geteuid() != 0 || !group)
        skip();
    chmod(sandbox_path(""), 0711);
    rig_start_daemon(formatted("--group %s", group ? group->gr_name : ""));
    rig_call("output", "{'device':'mine'}");
    pid_t child = fork();
    if (child == 0) {
        if (setgid(NOBODY) != 0 || setuid(NOBODY) != 0)
            _exit(1);
        foley *game = foley_open("guest", NULL);
        foley_set_device(game, NULL);
        foley_wait_loaded(game, TIMEOUT_S);
        foley_device mine = entry(game, "mine");
        _exit(next_event(game, FOLEY_EVENT_ERROR).result != FOLEY_ERROR_DENIED ? 2
              : !mine.chosen || mine.may_choose                                ? 3
                                                                               : 0);
    }
    assert_int_equal(process_end(child, 0), 0);
    assert_string_equal(wanted(), "mine");
}

RUN_TESTS(RIGGED(game_lists_and_chooses_devices_on_pulseaudio),
          ON_PIPEWIRE RIGGED(choice_is_saved_and_gives_way_to_a_later_one),
          RIGGED(unknown_and_overlong_names_are_refused),
          RIGGED(user_who_is_not_the_operator_may_list_but_not_choose))
