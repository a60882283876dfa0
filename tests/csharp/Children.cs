using System;
using System.Diagnostics;
using System.Globalization;
using System.Numerics;
using System.Runtime.InteropServices;
using System.Threading;
using Foley;

namespace Tests
{
    // The games that need a process of their own. Each finds its daemon through $FOLEY_SOCKET.
    internal static class Children
    {
        // These are as in tests/bench/bench.h.
        private const int Loops = 256, ShotsAFrame = 8, FrameRate = 60;

        public static int Run(string name, string argument)
        {
            if (name == "leave")
                Leave(argument);
            else
                TimeFrames(int.Parse(argument, CultureInfo.InvariantCulture));
            return 0;
        }

        // Ends without Dispose, after collecting garbage while a generator runs on the library's thread. With
        // "idle" its voice has ended by then, and with "inside" the generator is in the middle of a call.
        private static void Leave(string how)
        {
            var audio = new Audio(thread: true);
            var calls = new SemaphoreSlim(0);
            Voice voice = audio.StreamGenerator(samples =>
            {
                calls.Release();
                return RuntimeTests.Steady(0.1f)(samples);
            });
            while (audio.GetVoice(voice).Position < 0.1)
            {
                calls.Wait();
                GC.Collect();
            }
            if (how == "idle")
            {
                audio.Stop(voice);
                audio.Wait(voice);
            }
            if (how == "inside")
            {
                var entered = new ManualResetEventSlim();
                audio.StreamGenerator(samples =>
                {
                    entered.Set();
                    Thread.Sleep(Timeout.Infinite);
                    return 0;
                });
                entered.Wait();
            }
            Console.WriteLine("played");
            if (how == "exit")
                Environment.Exit(0);
        }

        // Plays the frame of tests/bench/calls.c, and prints the microseconds of CPU time that each took. The first
        // frames are left out, because .NET compiles a method fully only when it has run for a while.
        private static void TimeFrames(int frames)
        {
            const int WarmFrames = 3 * FrameRate;
            using (var audio = new Audio("game"))
            {
                Clip hum = audio.LoadPcm(Samples.Sine(220, 1, 0.01), Rig.Rate, 1);
                Clip shot = audio.LoadPcm(Samples.Sine(220, 0.05, 0.01), Rig.Rate, 1);
                Check.That(audio.WaitLoaded(Rig.Timeout), audio.Status.Problem);
                var emitters = new Emitter[Loops];
                double[] times = new double[WarmFrames + frames];
                int ended = 0;
                var clock = Stopwatch.StartNew();
                for (int frame = 0; frame < times.Length; frame++)
                {
                    Thread.Sleep((int)Math.Max(0, (1000 * frame / FrameRate) - clock.ElapsedMilliseconds));
                    Listener listener = Move(emitters, (float)frame / FrameRate, hum);
                    ThreadCpuUs();
                    double idle = ThreadCpuUs(), before = ThreadCpuUs();
                    ended += PlayFrame(audio, listener, emitters, shot);
                    times[frame] = ThreadCpuUs() - before - (before - idle);
                }
                Check.Between(ended, frames * ShotsAFrame, times.Length * ShotsAFrame);
                Check.That(Array.TrueForAll(emitters, one => audio.GetVoice(audio.GetLoopVoice(one.Key)).State ==
                    VoiceState.Real), "a loop is not heard");
                for (int frame = WarmFrames; frame < times.Length; frame++)
                    Console.WriteLine(times[frame].ToString(CultureInfo.InvariantCulture));
            }
        }

        private static int PlayFrame(Audio audio, in Listener listener, Emitter[] emitters, Clip shot)
        {
            audio.SetListener(listener);
            audio.SetLoops(emitters);
            Sound sound = shot;
            for (int i = 0; i < ShotsAFrame; i++)
                audio.PlayAt(sound, emitters[i].Position);
            audio.Update();
            int ended = 0;
            while (audio.PollEvent(out AudioEvent next))
                ended += next.Type == AudioEventType.Ended ? 1 : 0;
            return ended;
        }

        // This is moving_emitter and moving_listener of tests/bench/bench.c.
        private static Listener Move(Emitter[] emitters, float time, Clip clip)
        {
            for (int i = 0; i < emitters.Length; i++)
            {
                float radius = 5 + (i % 40), angle = i + (8 / radius * time);
                emitters[i] = new Emitter
                {
                    Key = (ulong)i,
                    Clip = clip,
                    Position = new Vector3((radius * MathF.Cos(angle)) + 3, 1, radius * MathF.Sin(angle)),
                    Velocity = new Vector3(-8 * MathF.Sin(angle), 0, 8 * MathF.Cos(angle)),
                    Gain = 0.5f,
                };
            }
            return new Listener
            {
                Position = new Vector3(MathF.Sin(time), 0, 0),
                Forward = new Vector3(MathF.Sin(time), 0, -MathF.Cos(time)),
                Velocity = new Vector3(MathF.Cos(time), 0, 0),
            };
        }

        private static double ThreadCpuUs()
        {
            const int ThreadCpuClock = 3;
            Check.That(clock_gettime(ThreadCpuClock, out Timespec now) == 0, "there is no clock");
            return (now.Seconds * 1e6) + (now.Nanoseconds / 1e3);
        }

        [DllImport("libc.so.6")]
        private static extern int clock_gettime(int clock, out Timespec time);

        [StructLayout(LayoutKind.Sequential)]
        private struct Timespec
        {
            public long Seconds, Nanoseconds;
        }
    }
}
