/* Which devices the plugin's configuration replaces, and what it leaves as it was. */
#include "tests/alsa/program.h"

static void write_settings(const char *text)
{
    file_write(formatted("%s/.asoundrc", getenv("HOME")), text, strlen(text));
    use_plugin();
}

/* Returns the kind of device that opens, or the error. */
static int kind_of(const char *name, snd_pcm_stream_t direction)
{
    snd_pcm_t *pcm;
    int error = snd_pcm_open(&pcm, name, direction, 0);
    if (error)
        return error;
    snd_pcm_type_t kind = snd_pcm_type(pcm);
    snd_pcm_close(pcm);
    return (int)kind;
}

#define assert_plays_through_foley(name) \
    assert_int_equal(kind_of(name, SND_PCM_STREAM_PLAYBACK), SND_PCM_TYPE_IOPLUG)

TEST(usual_devices_play_through_foley_with_or_without_a_card)
{
    write_settings("");
    const char *names[] = {"default", "sysdefault:CARD=PCH", "front:CARD=PCH,DEV=0", "plughw:1,0",
                           "dmix",    "surround51:0"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_plays_through_foley(names[i]);
    assert_int_equal(kind_of("plug:default", SND_PCM_STREAM_PLAYBACK), SND_PCM_TYPE_PLUG);
    assert_int_equal(kind_of("null", SND_PCM_STREAM_PLAYBACK), SND_PCM_TYPE_NULL);
}

/* PipeWire's package defines the default outright, and PulseAudio's does so from a hook. */
TEST(users_default_loses_playback_and_keeps_capture)
{
    const char *late = "pcm.!default { type null }";
    file_write(sandbox_path("late.conf"), late, strlen(late));
    const char *settings[] = {
        late, "pcm.!pulse { type null } pcm.!default pulse",
        "pcm.!default { type asym playback.pcm nowhere capture.pcm null }",
        formatted("@hooks [ { func load files [ \"%s\" ] } ]", sandbox_path("late.conf"))};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        write_settings(settings[i]);
        assert_plays_through_foley("default");
        assert_int_equal(kind_of("default", SND_PCM_STREAM_CAPTURE), SND_PCM_TYPE_NULL);
    }
}

TEST(capture_passes_its_arguments_on_even_if_the_configuration_is_listed_twice)
{
    write_settings("pcm.!front { @args [ CARD ] @args.CARD.type string type $CARD }");
    const char *path = formatted("%s", getenv("ALSA_CONFIG_PATH"));
    setenv("ALSA_CONFIG_PATH", formatted("%s%s", path, strchr(path, ':')), true);
    assert_plays_through_foley("front:null");
    assert_int_equal(kind_of("front:null", SND_PCM_STREAM_CAPTURE), SND_PCM_TYPE_NULL);
}

TEST(daemon_cannot_play_into_itself)
{
    write_settings("pcm.!default { type null }");
    setenv("FOLEY_INSIDE_DAEMON", "1", true);
    int usual = kind_of("default", SND_PCM_STREAM_PLAYBACK), own = kind_of("foley", SND_PCM_STREAM_PLAYBACK);
    unsetenv("FOLEY_INSIDE_DAEMON");
    assert_int_equal(usual, SND_PCM_TYPE_NULL);
    assert_int_equal(own, -ENODEV);
}

TEST(client_has_the_programs_name_unless_another_is_given)
{
    rig_start_daemon("");
    snd_pcm_t *plain = open_pcm((struct setup){0});
    setenv("FOLEY_NAME", "jukebox", true);
    snd_pcm_t *named = open_pcm((struct setup){0});
    unsetenv("FOLEY_NAME");
    AWAIT(strstr(process_run(FOLEYCTL " clients").text, "redirect_test"));
    AWAIT(strstr(process_run(FOLEYCTL " clients").text, "jukebox"));
    snd_pcm_close(plain);
    snd_pcm_close(named);
    assert_null(
        strstr(process_run("nm -D --defined-only '%s'", getenv("FOLEY_ALSA_PLUGIN")).text, " foley_"));
}

RUN_TESTS(RIGGED(usual_devices_play_through_foley_with_or_without_a_card),
          RIGGED(users_default_loses_playback_and_keeps_capture),
          RIGGED(capture_passes_its_arguments_on_even_if_the_configuration_is_listed_twice),
          RIGGED(daemon_cannot_play_into_itself),
          RIGGED(client_has_the_programs_name_unless_another_is_given))
