#include "tests/support/sound_server.h"

#include "protocol/base/clock.h"

#include <glob.h>
#include <libgen.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where "make setup test" unpacks the servers that this system lacks. */
#define PRIVATE "build/private"

const char *find_installed(const char *pattern)
{
    glob_t found;
    glob(formatted(PRIVATE "/root%s", pattern), 0, NULL, &found);
    glob(pattern, GLOB_APPEND, NULL, &found);
    const char *path = found.gl_pathc ? keep(realpath(found.gl_pathv[0], NULL)) : NULL;
    globfree(&found);
    if (!path)
        fail_msg("there is no %s; run \"make setup test\"", pattern);
    return path;
}

void find_program(const char *name)
{
    const char *launchers = formatted("%s/" PRIVATE "/bin:", (char *)keep(getcwd(NULL, 0)));
    const char *path = getenv("PATH");
    if (path && !strstr(path, launchers))
        setenv("PATH", formatted("%s%s", launchers, path), 1);
    if (process_run("command -v %s", name).status != 0)
        fail_msg("there is no %s; run \"make setup test\"", name);
}

void sound_server_choose(void)
{
    setenv("ALSOFT_DRIVERS", "pulse", 1);
}

void sound_server_route_alsa(void)
{
    const char *settings = "pcm.default { type pulse }\nctl.default { type pulse }\n";
    file_write(sandbox_path("alsa.conf"), settings, strlen(settings));
    setenv("ALSA_CONFIG_PATH", sandbox_path("alsa.conf"), 1);
    char *plugin = formatted("%s", find_installed("/usr/lib/*/alsa-lib/libasound_module_pcm_pulse.so"));
    setenv("ALSA_PLUGIN_DIR", dirname(plugin), 1);
}

static pid_t start_logged(const char *command)
{
    return process_start("%s >>%s 2>&1", command, sandbox_path("server.log"));
}

static const char *module_folder(void)
{
    return dirname(formatted("%s", find_installed("/usr/lib/*/pipewire-0.3/libpipewire-module-adapter.so")));
}

static const char *settings_folder(void)
{
    return dirname(formatted("%s", find_installed("/usr/share/pipewire/client.conf")));
}

void sound_server_prepare_libpipewire(void)
{
    setenv("PIPEWIRE_MODULE_DIR", module_folder(), 1);
    setenv("PIPEWIRE_CONFIG_DIR", settings_folder(), 1);
}

void sound_server_choose_natively(void)
{
    /* OpenAL must still have no way to a real card. */
    const char *settings = "[general]\ndrivers=pulse\n";
    file_write(sandbox_path("openal.conf"), settings, strlen(settings));
    unsetenv("ALSOFT_DRIVERS");
    rig.prefix = formatted("env PIPEWIRE_MODULE_DIR='%s' PIPEWIRE_CONFIG_DIR='%s'", module_folder(),
                           settings_folder());
}

/* Starts the session manager with only its linking policy, so that it looks for no real card. WirePlumber 0.5
 * ships a profile for that. 0.4, whose settings are in Lua, needs a list of components. */
pid_t sound_server_start_wireplumber(void)
{
    const char *shipped = find_installed("/usr/share/wireplumber");
    if (access(formatted("%s/policy.lua.d", shipped), F_OK) != 0)
        return start_logged(
            formatted("env WIREPLUMBER_CONFIG_DIR='%s' wireplumber --profile policy", shipped));
    const char *folder = sandbox_path("policy");
    const char *components =
        "context.properties = { support.dbus = false wireplumber.script-engine = lua-scripting }\n"
        "context.spa-libs = { audio.convert.* = audioconvert/libspa-audioconvert support.* = "
        "support/libspa-support }\n"
        "context.modules = [ { name = libpipewire-module-protocol-native } { name = "
        "libpipewire-module-client-node }\n"
        "  { name = libpipewire-module-adapter } { name = libpipewire-module-metadata }\n"
        "  { name = libpipewire-module-session-manager } ]\n"
        "wireplumber.components = [ { name = libwireplumber-module-lua-scripting type = module }\n"
        "  { name = libwireplumber-module-metadata type = module } { name = "
        "libwireplumber-module-default-nodes type = module }\n"
        "  { name = policy.lua type = config/lua } ]\n";
    process_run("mkdir -p %s && cp -rL '%s/policy.lua.d' %s", folder, shipped, folder);
    file_write(formatted("%s/wireplumber.conf", folder), components, strlen(components));
    return start_logged(formatted("env WIREPLUMBER_CONFIG_DIR=%s wireplumber", folder));
}

struct sound_server sound_server_start(enum server_kind kind)
{
    struct sound_server server = {0};
    sound_server_choose();
    find_program(kind == PULSEAUDIO ? "pulseaudio" : "pipewire-pulse");
    unsetenv("PULSE_RUNTIME_PATH"); /* the server would put its socket there, in place of the user's */
    if (kind == PULSEAUDIO) {
        server.pids[server.count++] =
            start_logged("pulseaudio -n -L 'module-native-protocol-unix auth-anonymous=1' --daemonize=no "
                         "--exit-idle-time=-1 --use-pid-file=no");
    } else {
        server.pids[server.count++] = start_logged("pipewire");
        AWAIT(process_run("pw-cli info 0").status == 0);
        server.pids[server.count++] = sound_server_start_wireplumber();
        server.pids[server.count++] = start_logged("pipewire-pulse");
    }
    /* A server moves a recorder of the default source when the default changes. So the default source is the
     * monitor of a third sink, which no test records. */
    AWAIT(process_run("pactl info").status == 0);
    server.sinks_s = monotonic_s();
    const char *names[] = {"first", "second", "spare"};
    for (int i = 0; i < 3; i++)
        AWAIT(process_run("pactl load-module module-null-sink sink_name=%s "
                          "sink_properties=device.description=%s rate=48000 "
                          "format=float32le %s",
                          names[i], names[i], kind == PULSEAUDIO ? "norewinds=1" : "")
                  .status == 0);
    AWAIT(process_run("pactl set-default-sink first && pactl set-default-source spare.monitor && pactl "
                      "get-default-sink | grep first")
              .status == 0);
    return server;
}

void sound_server_kill(struct sound_server *server)
{
    while (server->count)
        process_end(server->pids[--server->count], SIGKILL);
}

const char *sound_server_record(const char *sink)
{
    static int recordings;
    const char *path = sandbox_path(formatted("recording-%d.raw", recordings++));
    process_start("parec -d %s.monitor --raw --format=float32le --rate=48000 --channels=2 --latency-msec=20 "
                  ">%s 2>/dev/null",
                  sink, path);
    AWAIT(sound_server_heard(path, 1).frames > 0);
    return path;
}

struct samples sound_server_heard(const char *recording, double last_s)
{
    struct stat status = {0};
    stat(recording, &status);
    int64_t all = status.st_size / 8, frames = (int64_t)fmin((double)all, last_s * RATE);
    float *samples = keep(calloc((size_t)frames + 1, 8));
    FILE *file = fopen(recording, "re");
    if (file) {
        fseek(file, (all - frames) * 8, SEEK_SET);
        frames = (int64_t)fread(samples, 8, (size_t)frames, file);
        fclose(file);
    }
    return (struct samples){samples, frames, 2, RATE};
}

void refuse_priority_by_limits(void)
{
    rig.prefix = getuid() ? "ulimit -r 0;" : "ulimit -r 0; setpriv --bounding-set -sys_nice";
}

foley_voice start_test_tone(foley *game)
{
    return foley_loop(game, PLAIN(tone(game, 1000, 1, 0.5)));
}

bool plays_test_tone(foley *game, const char *recording)
{
    foley_update(game);
    struct samples output = sound_server_heard(recording, 0.05);
    return output.frames == RATE / 20 && fabs(samples_level(output, LEFT, 1000) - 0.5 * CENTRED) < 0.005;
}
