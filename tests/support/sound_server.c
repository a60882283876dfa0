#include "tests/support/sound_server.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define NULL_SINK(name)                                                                       \
    "load-module module-null-sink sink_name=" name " rate=48000 format=float32le norewinds=1" \
    " sink_properties=device.description=" name "\n"

void sound_server_choose(void)
{
    setenv("ALSOFT_DRIVERS", "pulse", 1);
}

static pid_t start_logged(const char *command)
{
    return process_start("%s >>%s 2>&1", command, sandbox_path("server.log"));
}

static bool has_sinks(void)
{
    return strstr(process_run("pactl list short sinks").text, "second");
}

struct sound_server sound_server_start(enum server_kind kind)
{
    struct sound_server server = {0};
    sound_server_choose();
    if (kind == PULSEAUDIO) {
        const char *script = NULL_SINK("first")
            NULL_SINK("second") "load-module module-native-protocol-unix auth-anonymous=1\n";
        file_write(sandbox_path("pulse.pa"), script, strlen(script));
        server.pids[server.count++] = start_logged(formatted(
            "pulseaudio -n -F %s --daemonize=no --exit-idle-time=-1 --use-pid-file=no --disable-shm",
            sandbox_path("pulse.pa")));
        AWAIT(has_sinks());
        return server;
    }
    /* The session manager gets only its policy, so that it looks for no real card. */
    const char *policy = sandbox_path("policy");
    process_run("mkdir -p %s/main.lua.d %s/bluetooth.lua.d && cp -rn /usr/share/wireplumber/. %s && cd %s && "
                "sed -i '/monitor.enable/d' main.lua.d/90-* bluetooth.lua.d/90-* && sed -i '/load_module/d' "
                "main.lua.d/*flatpak*; "
                "sed -i '/bluetooth.lua/d' wireplumber.conf",
                policy, policy, policy, policy);
    unlink(sandbox_path("pipewire-0"));
    server.pids[server.count++] = start_logged("pipewire");
    AWAIT(access(sandbox_path("pipewire-0"), F_OK) == 0);
    server.pids[server.count++] =
        start_logged(formatted("env WIREPLUMBER_CONFIG_DIR=%s wireplumber", policy));
    server.pids[server.count++] = start_logged("pipewire-pulse");
    for (int i = 0; i < 2; i++) {
        const char *name = i ? "second" : "first";
        AWAIT(process_run(
                  "pactl load-module module-null-sink sink_name=%s sink_properties=device.description=%s",
                  name, name)
                  .status == 0);
    }
    AWAIT(has_sinks() && process_run("pactl set-default-sink first").status == 0);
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

struct take sound_server_heard(const char *recording, double last_s)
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
    return (struct take){samples, frames, 2, RATE};
}
