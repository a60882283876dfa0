using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;
using System.Threading;
using System.Threading.Tasks;
using Foley;

namespace Tests
{
    // How the binding gets on with the garbage collector, exceptions, threads and the end of the program.
    internal static class RuntimeTests
    {
        public static void FrameAllocatesNothing(Rig rig)
        {
            Audio audio = rig.Start();
            Clip hum = rig.Tone(400), shot = rig.Tone(900, 0.01);
            Voice voice = audio.Loop(rig.Tone(200));
            Zone zone = audio.MakeZone(new ZoneArea { Radius = 1 }, null);
            PcmStream pushed = audio.StreamPcm(Rig.Rate, 1);
            audio.StreamGenerator(Steady(0.01f));
            audio.LimitClip(shot, 1);
            var emitters = new Emitter[64];
            var motions = new VoiceMotion[1];
            var gains = new[] { new ChannelGain(1, 0.5f) };
            var sends = new[] { new EffectSend { Effect = 1, Gain = 0 } };
            var delay = new[] { new EffectParameter("delay", 0.1) };
            var echo = new SlotEffect { Type = EffectType.Echo, Parameters = delay };
            var devices = new SoundDevice[4];
            float[] silence = new float[480];
            ClipGenerator render = (key, samples) => samples.Length;
            int ended = 0;
            Action<int> runFrame = frame =>
            {
                var place = new Vector3(frame % 3, 0, -2);
                for (int i = 0; i < emitters.Length; i++)
                {
                    emitters[i] = new Emitter { Key = (ulong)i, Clip = hum, Position = place, Gain = 0.01f };
                    emitters[i].Sound = new Sound { Priority = i % 2 }.Share();
                }
                motions[0] = new VoiceMotion(voice, place);
                audio.SetLoops(emitters);
                audio.MoveVoices(motions);
                audio.SetListener(new Listener { Velocity = place / 100 });
                audio.PlayAt(shot, place);
                audio.Play(new Sound { Clip = shot, Gain = 0.5f });
                audio.Play(audio.LoadKeyed(1, render, 0.01f));
                audio.SetGain(voice, audio.GetMeter().Peak + (float)audio.GetVoice(voice).Position / 100);
                audio.SetSends(voice, sends);
                audio.ScheduleStop(voice, 0, Moment.At(audio.Clock + 10));
                audio.SetState(!audio.Status.Connected, gains);
                audio.SetReverb(new Reverb { Preset = "room", DecayTime = 1 });
                audio.SetZone(zone, new ZoneArea { Position = place, Radius = 1 }, new Reverb { Preset = "cave" });
                audio.SetEffect(1, echo);
                audio.SetEffectParameter(1, "feedback", 0.1);
                audio.ListDevices(devices);
                audio.Push(pushed, silence);
                audio.Update();
                audio.WaitAdvance(480, Rig.Timeout);
                while (audio.PollEvent(out AudioEvent next))
                    ended += next.Type == AudioEventType.Ended ? 1 : 0;
            };
            for (int frame = 0; frame < 10; frame++)
                runFrame(frame);
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int frame = 10; frame < 60; frame++)
                runFrame(frame);
            long after = GC.GetAllocatedBytesForCurrentThread();
            Check.Equal(after - before, 0);
            // This shows that the runtime counts even one small object.
            GC.KeepAlive(new object());
            Check.Between(GC.GetAllocatedBytesForCurrentThread() - after, 1, 100000);
            Check.Between(ended, 150, 180);
            Check.Between(rig.Output.Peak, 0.1, 1);
        }

        public static void GeneratorsSurviveCollectionAndAreThenLetGo(Rig rig)
        {
            Audio audio = rig.Start();
            Voice voice = default(Voice);
            var generators = new WeakReference[2];
            // On a thread that has ended, no stale register or stack slot can keep the delegates alive.
            OnAnotherThread(() =>
            {
                Generator stream = Steady(0.1f), clip = Steady(0.2f);
                ClipGenerator render = (key, samples) => clip(samples);
                voice = audio.StreamGenerator(stream);
                audio.Loop(audio.LoadKeyed(1, render));
                generators[0] = new WeakReference(stream);
                generators[1] = new WeakReference(render);
            });
            for (int i = 0; i < 3; i++)
            {
                Collect();
                OnAnotherThread(() => Check.Near(rig.Settled().Rms, 0.3));
            }
            audio.Stop(voice);
            OnAnotherThread(() => Check.Near(rig.Settled().Rms, 0.2));
            Collect();
            Check.That(generators.All(generator => !generator.IsAlive), "a generator is still held");
        }

        public static void KeyedClipIsRenderedOnce(Rig rig)
        {
            Audio audio = rig.Start();
            int calls = 0;
            ClipGenerator render = (key, samples) =>
            {
                calls++;
                Samples.Sine(key, 0.5).CopyTo(samples);
                return Rig.Rate / 2;
            };
            Clip[] clips = new ulong[] { 200, 200, 300, 200, 300 }
                .Select(key => audio.LoadKeyed(key, render, seconds: 1, channels: 1)).ToArray();
            audio.Play(clips[3]);
            audio.Play(clips[4]);
            Samples heard = rig.Settled();
            Check.Near(heard.Level(200), 0.25);
            Check.Near(heard.Level(300), 0.25);
            Check.Equal((calls, clips.Distinct().Count(), audio.GetClip(clips[0]).Duration), (2, 2, 0.5));
        }

        public static void ExceptionEndsOnlyItsVoice(Rig rig) => ThrowInGenerators(rig);

        public static void ExceptionOnTheLibrarysThreadEndsOnlyItsVoice(Rig rig)
        {
            rig.UseThread();
            ThrowInGenerators(rig);
        }

        public static void GeneratorMayDisposeButNotWait(Rig rig)
        {
            Audio audio = rig.UseThread();
            rig.Start("--clock real");
            Voice waiter = audio.StreamGenerator(samples => audio.WaitLoaded() ? 1 : 0);
            Check.That(audio.Wait(waiter, Rig.Timeout), "the generator's wait was let through");
            Check.Contains(rig.Events(AudioEventType.Ended).Single().Message, "must not wait");
            var go = new ManualResetEventSlim();
            audio.StreamGenerator(samples =>
            {
                go.Wait();
                audio.Dispose();
                audio.Update();
                return 0;
            });
            Check.Contains(rig.Run("build/foleyctl clients"), "game");
            go.Set();
            Check.Eventually(() => !rig.Run("build/foleyctl clients").Contains("game"), "the game has gone");
        }

        public static void ProgramExitsWithoutDispose(Rig rig)
        {
            rig.Start("--clock real");
            foreach (string how in new[] { "return", "exit", "idle", "inside" })
                Check.Equal(rig.Run($"timeout -s KILL {Rig.Timeout} {Rig.Self} --child leave {how}"), "played\n");
            Check.Between(rig.Output.Peak, 0.09, 0.41);
        }

        public static void ForgottenAudioPlaysOn(Rig rig)
        {
            rig.Start();
            OnAnotherThread(() =>
            {
                var forgotten = new Audio("forgotten", socket: rig.PathOf("socket"));
                forgotten.Loop(forgotten.LoadPcm(Samples.Sine(400, 1), Rig.Rate, 1));
                forgotten.WaitLoaded(Rig.Timeout);
            });
            Collect();
            rig.Render(0.5);
            Check.Near(rig.Settled().Level(400), 0.25);
        }

        internal static Generator Steady(float level) => samples =>
        {
            samples.Fill(level);
            return samples.Length;
        };

        internal static void Collect()
        {
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);
            GC.WaitForPendingFinalizers();
            GC.Collect();
        }

        private static void ThrowInGenerators(Rig rig)
        {
            Audio audio = rig.Start();
            var broken = new bool[1];
            var nothing = new float[1][];
            audio.Loop(rig.Tone(400));
            Voice later = audio.StreamGenerator(samples =>
                Volatile.Read(ref broken[0]) ? nothing[0].Length : Steady(0.1f)(samples));
            Voice atOnce = audio.StreamGenerator(samples => throw new FormatException("at once"));
            Voice negative = audio.StreamGenerator(samples => -1);
            Clip clip = audio.LoadKeyed(1, (key, samples) => throw new FormatException("no clip"));
            Voice ofClip = audio.Play(clip);
            Check.Eventually(() => Math.Abs(rig.Settled().Level(0, Samples.Left) - 0.2) < 0.005, "the stream is heard");
            Volatile.Write(ref broken[0], true);
            Check.Eventually(() => rig.Render(0.05).Peak > 0 && audio.Status.Voices == 1, "the voices have ended");
            Samples heard = rig.Settled();
            Check.Near(heard.Level(400), 0.25);
            Check.Near(heard.Level(0, Samples.Left), 0);

            var events = new List<AudioEvent>();
            while (audio.PollEvent(out AudioEvent next))
                events.Add(next);
            var ends = events.Where(one => one.Type == AudioEventType.Ended).ToDictionary(one => one.Voice);
            Check.That(ends.Count == 4 && ends.Values.All(one => one.Reason == EndReason.Failed), "the ends are wrong");
            Check.That(ends[later].Exception is NullReferenceException, $"it gave {ends[later].Exception}");
            Check.Equal(ends[atOnce].Message, "at once");
            Check.Contains(ends[negative].Message, "-1 frames");
            Check.That(ends.ContainsKey(ofClip), "the clip's voice has not ended");
            Check.Equal(events.Single(one => one.Type == AudioEventType.Error && one.Clip == clip).Message, "no clip");
        }

        private static void OnAnotherThread(Action action)
        {
            var work = new Task(action);
            var thread = new Thread(() => work.RunSynchronously());
            thread.Start();
            thread.Join();
            work.Wait();
        }
    }
}
