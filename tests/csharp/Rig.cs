using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using Foley;

namespace Tests
{
    // A temporary folder, a game, and a real foleyd that writes its mix to a file. The daemon runs on the manual
    // clock unless a test says otherwise, so the test decides when time passes.
    internal sealed class Rig : IDisposable
    {
        public const int Rate = 48000;
        public const double Timeout = 30;

        private readonly string folder = $"/tmp/foley-test-{Guid.NewGuid():N}";
        private readonly List<Process> processes = new List<Process>();
        private int framesRead;

        public Rig()
        {
            Directory.CreateDirectory(folder);
            Audio = new Audio("game", socket: PathOf("socket"));
        }

        public Audio Audio { get; private set; }

        public Samples Output => Samples.Read(PathOf("mix.wav"));

        // The command that starts this program again.
        public static string Self => $"{(Runner.IsMono ? "mono" : "dotnet")} '{typeof(Rig).Assembly.Location}'";

        public string PathOf(string name) => Path.Combine(folder, name);

        public string Save(string name, byte[] bytes)
        {
            File.WriteAllBytes(PathOf(name), bytes);
            return PathOf(name);
        }

        public Audio UseThread()
        {
            Audio.Dispose();
            return Audio = new Audio("game", thread: true, socket: PathOf("socket"));
        }

        // Starts a daemon, or another after Kill, and waits until it has all the game's state.
        public Audio Start(string flags = "", string drivers = "null")
        {
            framesRead = 0;
            Shell($"export ALSOFT_DRIVERS={drivers}\n" +
                $"exec build/foleyd --clock manual --output file:$HOME/mix.wav {flags} 2>>$HOME/log");
            Check.That(Audio.WaitLoaded(Timeout), Audio.Status.Problem);
            return Audio;
        }

        // Sends SIGKILL to the daemon, and to any other process of this rig.
        public void Kill()
        {
            foreach (Process process in processes.Where(process => !process.HasExited))
            {
                process.Kill();
                process.WaitForExit();
            }
        }

        // Sends what the game has changed, advances the clock, and returns the samples of that time.
        public Samples Render(double seconds)
        {
            int frames = (int)Math.Round(seconds * Rate);
            Check.That(Audio.WaitAdvance((ulong)frames, Timeout), "the daemon did not advance");
            var output = Samples.Read(PathOf("mix.wav"), framesRead);
            Check.Equal(output.Frames, frames);
            framesRead += frames;
            return output;
        }

        // Renders until a change has settled, and returns a tenth of a second.
        public Samples Settled() => Render(0.25).Part(0.15, 0.25);

        public Clip Tone(double hz, double seconds = 1) => Audio.LoadPcm(Samples.Sine(hz, seconds), Rate, 1);

        // Takes all the waiting events, and returns those of one type.
        public List<AudioEvent> Events(AudioEventType type)
        {
            var events = new List<AudioEvent>();
            while (Audio.PollEvent(out AudioEvent next))
                events.Add(next);
            return events.FindAll(one => one.Type == type);
        }

        // Runs a shell command that must succeed, and returns all that it printed.
        public string Run(string command)
        {
            Process process = Shell($"exec >$HOME/printed 2>&1; {command}");
            process.WaitForExit();
            string printed = File.ReadAllText(PathOf("printed"));
            Check.That(process.ExitCode == 0, $"{command} exited with {process.ExitCode}: {printed}");
            return printed;
        }

        public void Dispose()
        {
            Audio.Dispose();
            Kill();
            processes.ForEach(process => process.Dispose());
            Directory.Delete(folder, recursive: true);
        }

        // The environment keeps the command from the user's settings, daemon and sound devices.
        private Process Shell(string command)
        {
            string script = PathOf($"command{processes.Count}.sh");
            File.WriteAllText(script, $@"set -e
                export HOME={folder} XDG_RUNTIME_DIR={folder} XDG_STATE_HOME={folder} FOLEY_SOCKET={folder}/socket
                export XDG_CONFIG_HOME={folder} XDG_CONFIG_DIRS={folder} ALSOFT_CONF=/dev/null
                export PULSE_SERVER=unix:{folder}/pulse PIPEWIRE_REMOTE={folder}/pipewire
                export DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled:
                unset FOLEY_DEBUG NOTIFY_SOCKET WATCHDOG_USEC LISTEN_FDS MAKEFLAGS
                {command}");
            var process = new Process { StartInfo = { FileName = "sh", Arguments = script, UseShellExecute = false } };
            process.Start();
            processes.Add(process);
            return process;
        }
    }
}
