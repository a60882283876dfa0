using System;
using System.IO;
using System.Linq;
using System.Numerics;
using Foley;

namespace Tests
{
    // A misuse throws, and what is not the game's fault does not.
    internal static class ErrorTests
    {
        public static void MisuseThrowsWithTheLibrarysMessage(Rig rig)
        {
            Audio audio = rig.Audio;
            Clip clip = rig.Tone(400);
            Voice voice = audio.Loop(clip);
            var thrown = Check.Throws<FoleyException>("gain", () => audio.SetGain(voice, float.NaN));
            Check.Equal(thrown.Result, FoleyResult.Invalid);
            Check.Throws<FoleyException>("channel", () => audio.Play(new Sound { Clip = clip, Channel = 64 }));
            Check.Throws<FoleyException>("pitch",
                () => audio.SetLoops(new[] { new Emitter { Pitch = 0, Clip = clip } }));
            Check.Throws<FoleyException>("cavé", () => audio.SetReverbPreset("cavé"));
            Check.Throws<FoleyException>("radius", () => audio.MakeZone(new ZoneArea(), null));
            Check.Throws<FoleyException>("reach", () => audio.SampleCurve(distance => 1, -1));
            Check.Throws<FoleyException>("at most 4 sends", () => audio.SetSends(voice, new EffectSend[1000]));
            Check.Throws<FoleyException>("no bytes to play", () => audio.LoadMemory(new byte[0]));
            Check.Throws<FoleyException>("channels", () => audio.LoadPcm(new float[4], Rig.Rate, 0));
            Check.Throws<FoleyException>("rate", () => audio.StreamGenerator(samples => 0, rate: 0));
            Check.Throws<FoleyException>("not a fed stream", () => audio.EndStream(voice));
            Check.Throws<FoleyException>("socket", () => new Audio(socket: new string('x', 5000)));
            audio.Unload(clip);
            Check.Equal(Check.Throws<FoleyException>("clip", () => audio.Play(clip)).Result, FoleyResult.NotFound);
            Check.Throws<FoleyException>("not loaded", () => audio.GetClip(clip));
            rig.Start("--clock real");
            Check.Equal(Check.Throws<FoleyException>("", () => audio.WaitAdvance(1)).Result, FoleyResult.State);
        }

        public static void WhatTheLibraryCannotSeeIsCheckedHere(Rig rig)
        {
            Audio audio = rig.Audio;
            foreach (var range in new[] { (0L, 11L), (11L, 0L), (-1L, 2L), (2L, -1L), (5L, long.MaxValue) })
            {
                var data = new SoundData { Start = range.Item1, Length = range.Item2 };
                Check.Throws<ArgumentOutOfRangeException>("10 bytes", () => audio.LoadMemory(new byte[10], data));
            }
            Check.Throws<ArgumentException>("whole frames", () => audio.LoadPcm(new float[3], Rig.Rate, 2));
            PcmStream stereo = audio.StreamPcm(Rig.Rate, 2);
            Check.Throws<ArgumentException>("whole frames", () => audio.Push(stereo, new short[3]));
            Check.Throws<ArgumentException>("NUL", () => audio.LoadFile("a\0b"));
            Check.Throws<ArgumentNullException>("path", () => audio.LoadFile((new string[1])[0]));
            Check.Throws<DivideByZeroException>("", () => audio.SampleCurve(distance => 1 / (int)distance, 10));
            audio.Dispose();
            audio.Dispose();
            Check.Throws<ObjectDisposedException>("", audio.Update);
        }

        public static void BadFilesAreReportedByEvents(Rig rig)
        {
            Audio audio = rig.Start();
            Clip clip = audio.LoadFile(rig.PathOf("missing.ogg"));
            Voice voice = audio.Play(clip);
            rig.Render(0.05);
            Check.That(audio.Wait(voice, Rig.Timeout), "the voice did not end");
            Check.Contains(rig.Events(AudioEventType.Error).First(one => one.Clip == clip).Message, "missing.ogg");
            Check.Equal(audio.GetClip(clip).State, ClipState.Failed);
            Check.Contains(audio.GetClip(clip).Error ?? "", "missing.ogg");
        }

        public static void MissingDaemonNeverThrows(Rig rig)
        {
            Audio audio = rig.Audio;
            Voice voice = audio.Loop(audio.LoadFile(rig.Save("a.wav", Samples.Wav(Samples.Sine(400, 1)))));
            Check.That(!audio.WaitConnected(0.01) && !audio.WaitLoaded(0) && !audio.WaitAdvance(1, 0), "a wait ended");
            Check.Contains(audio.Status.Problem, rig.PathOf("socket"));
            Check.Equal(audio.GetMeter().Peak + audio.GetVoiceLevel(voice) + audio.ListDevices(new SoundDevice[1]), 0);
            Check.That(audio.Wait(audio.PlayAt(rig.Tone(200, 0.01), Vector3.One), Rig.Timeout), "it never ends");
            Check.Contains(rig.Run($"readlink /proc/$PPID/fd/{audio.PollDescriptor}"), "eventpoll");
            audio.Update();
            Check.Between(audio.PollTimeoutMs, 0, 5000);
            Check.Contains(File.ReadAllText("Makefile"), $"VERSION := {Audio.Version}\n");
            rig.Start();
            Check.Near(rig.Settled().Level(400), 0.25);
        }

        public static void MissingDeviceNeverThrows(Rig rig)
        {
            // The rig's PulseAudio socket leads nowhere.
            Audio audio = rig.Start("--clock real --output device", drivers: "pulse");
            Check.That(audio.Wait(audio.Play(rig.Tone(400, 0.05)), Rig.Timeout), "the voice did not end");
            Check.Eventually(() => audio.WaitLoaded() && audio.Status.Problem != "", "the problem is known");
            Check.Contains(audio.Status.Problem, "device");
        }
    }
}
