using System;
using System.Linq;
using System.Numerics;
using System.Runtime.InteropServices;
using Foley;
using static Tests.Samples;

namespace Tests
{
    // Each method reaches the daemon with its arguments in the right places, as the rendered samples show.
    internal static class SoundTests
    {
        private const int Rate = Rig.Rate;

        private static readonly Vector3 ToTheLeft = new Vector3(-2, 0, 0), Ahead = new Vector3(0, 0, -2);

        public static void ClipsLoadFromFilesBytesAndSamples(Rig rig)
        {
            Audio audio = rig.Start();
            byte[] packed = new byte[100].Concat(Wav(Sine(600, 1))).ToArray();
            byte[] raw = MemoryMarshal.AsBytes(new Span<float>(Sine(700, 1))).ToArray();
            Clip[] clips =
            {
                audio.LoadFile(rig.Save("größe 音.wav", Wav(Sine(200, 1)))),
                audio.LoadMemory(Wav(Sine(300, 1))),
                audio.LoadPcm(Sine(400, 1), Rate, 1),
                audio.LoadPcm(Shorts(Sine(500, 1)), Rate, 1),
                audio.LoadFile(rig.Save("pack", packed), new SoundData { Start = 100, Name = "entry" }),
                audio.LoadMemory(raw, new SoundData { Format = SoundFormat.F32, Rate = Rate, Channels = 1, Start = 8 }),
            };
            foreach (Clip clip in clips)
                audio.Play(new Sound { Clip = clip, Gain = 0.4f });
            Check.That(audio.WaitLoaded(Rig.Timeout), "the clips did not load");
            Samples heard = rig.Settled();
            for (int hz = 200; hz <= 700; hz += 100)
                Check.Near(heard.Level(hz), 0.1);
            ClipInfo info = audio.GetClip(clips[5]);
            Check.Equal((info.State, info.Rate, info.Channels, info.Frames), (ClipState.Loaded, Rate, 1, Rate - 2L));
            Check.Equal(rig.Events(AudioEventType.Loaded).Single(one => one.Clip == clips[0]).Duration, 1);
            Check.Contains(rig.Run("build/foleyctl voices"), "entry");
            Check.Equal((audio.Status.Connected, audio.Status.Voices, audio.Status.Problem), (true, 6, ""));
            Check.Near(audio.Clock, 0.25, 0.01);
        }

        public static void ReloadsReplaceTheSound(Rig rig)
        {
            Audio audio = rig.Start();
            Clip clip = audio.LoadFile(rig.Save("a.wav", Wav(Sine(200, 1))));
            audio.Loop(clip);
            Action<double> expect = hz =>
            {
                audio.WaitLoaded(Rig.Timeout);
                Check.Near(rig.Settled().Level(hz), 0.25);
            };
            expect(200);
            audio.ReloadFile(clip, rig.Save("b.wav", Wav(Sine(300, 1))));
            expect(300);
            rig.Save("b.wav", Wav(Sine(400, 2)));
            audio.Reload(clip);
            expect(400);
            audio.ReloadMemory(clip, Wav(Sine(500, 1)));
            expect(500);
        }

        public static void VariationsAndLimitsChooseWhatPlays(Rig rig)
        {
            Audio audio = rig.Start();
            Clip set = audio.MakeVariations(new[] { rig.Tone(200), rig.Tone(300) },
                new Variations { GainMin = 0.5f, GainMax = 0.5f });
            audio.LimitClip(set, 2);
            audio.LimitChannel(1, 1, Steal.Oldest);
            Voice[] voices = Enumerable.Range(0, 3).Select(_ => audio.Play(set)).ToArray();
            audio.Play(new Sound { Clip = rig.Tone(400), Channel = 1 });
            audio.Play(new Sound { Clip = rig.Tone(500), Channel = 1 });
            Samples heard = rig.Settled();
            Check.Near(heard.Level(200), 0.125);
            Check.Near(heard.Level(300), 0.125);
            Check.Near(heard.Level(400), 0);
            Check.Near(heard.Level(500), 0.25);
            AudioEvent end = rig.Events(AudioEventType.Ended).Single(one => one.Voice == voices[2]);
            Check.Equal(end.Reason, EndReason.Refused);
        }

        public static void VoicesChange(Rig rig)
        {
            Audio audio = rig.Start();
            Clip clip = rig.Tone(400, 10);
            Voice voice = audio.Play(clip);
            audio.SetGain(voice, 0.5f);
            audio.SetPitch(voice, 2);
            audio.SetPan(voice, 1);
            Check.Near(rig.Settled().Level(800, Right), 0.125);
            audio.SetSound(voice, new Sound { Gain = 2 });
            audio.SetFilter(voice, gain: 0.25f);
            Check.Near(rig.Settled().Level(400), 0.125);
            audio.SetPaused(voice, true);
            audio.Seek(voice, 9.9);
            Check.Near(rig.Settled().Peak, 0);
            Check.Equal(audio.GetVoice(voice).State, VoiceState.Paused);
            Check.Near(audio.GetVoice(voice).Position, 9.9, 0.02);
            audio.SetLooping(voice, true);
            audio.SetPaused(voice, false);
            Check.Near(rig.Settled().Level(400), 0.125);
            Voice next = audio.Play(rig.Tone(600));
            audio.Crossfade(voice, next, 0.05);
            Check.Near(rig.Settled().Level(400), 0);
            audio.Stop(next, fade: 0.4);
            // The crossfade has given this voice fades of constant power.
            Check.Near(rig.Render(0.3).Part(0.15, 0.25).Level(600), 0.25 * Math.Sqrt(0.5), 0.01);
        }

        public static void StopsTakeOnlyTheirVoices(Rig rig)
        {
            Audio audio = rig.Start();
            audio.Play(new Sound { Clip = rig.Tone(200), Channel = 1 });
            audio.Loop(new Sound { Clip = rig.Tone(300), Channel = 1 });
            audio.Loop(rig.Tone(400));
            audio.StopOneShots(1);
            Check.Equal(Tones(rig.Settled()), "300 400");
            audio.StopChannel(1);
            Check.Equal(Tones(rig.Settled()), "400");
            audio.StopAll();
            Check.Equal(Tones(rig.Settled()), "");
        }

        public static void VoicesAndListenersHavePlaces(Rig rig)
        {
            Audio audio = rig.Start();
            audio.SetHrtf(Hrtf.Off);
            var narrow = new Sound { Clip = rig.Tone(400, 10), ConeInner = 10, ConeOuter = 20 };
            Voice voice = audio.PlayAt(narrow, ToTheLeft);
            Check.Equal(Side(rig.Settled()), Left);
            audio.SetPosition(voice, -ToTheLeft);
            Check.Equal(Side(rig.Settled()), Right);
            audio.MoveVoices(new[] { new VoiceMotion(voice, ToTheLeft) });
            Check.Equal(Side(rig.Settled()), Left);
            audio.SetListener(new Listener { Forward = Vector3.UnitZ });
            Check.Equal(Side(rig.Settled()), Right);
            audio.SetListener(1, new Listener { Position = ToTheLeft * 0.75f });
            Check.Equal(Side(rig.Render(0.5).Part(0.4, 0.5)), Left);
            audio.SetListener(1, null);
            Check.Equal(Side(rig.Render(0.5).Part(0.4, 0.5)), Right);
            audio.SetSpread(voice, 1);
            double open = rig.Settled().Level(400, Left);
            Check.Between(open, 0.08, 0.25);
            audio.SetOcclusion(voice, 1);
            Check.Between(rig.Settled().Level(400, Left), 0.001, open / 1.5);
            audio.SetDirection(voice, ToTheLeft);
            Check.Near(rig.Settled().Peak, 0);
        }

        public static void CurvesGiveTheGain(Rig rig)
        {
            Audio audio = rig.Start();
            Clip clip = rig.Tone(400, 10);
            Voice plain = audio.PlayAt(clip, Ahead);
            double full = rig.Settled().Level(400);
            audio.Stop(plain);
            FalloffCurve drawn = audio.MakeCurve(new[] { new FalloffPoint(0, 1), new FalloffPoint(4, 0) });
            Voice voice = audio.PlayAt(new Sound { Clip = clip, Curve = drawn }, Ahead);
            Check.Near(rig.Settled().Level(400) / full, 0.5);
            audio.SetCurve(drawn, new[] { new FalloffPoint(0, 0.1f) });
            Check.Near(rig.Settled().Level(400) / full, 0.1);
            audio.Stop(voice);
            audio.FreeCurve(drawn);
            Check.Throws<FoleyException>("curve", () => audio.SetCurve(drawn, new[] { new FalloffPoint(0, 1) }));
            audio.PlayAt(new Sound { Clip = clip, Curve = audio.SampleCurve(distance => 0.5f / distance, 10) }, Ahead);
            Check.Near(rig.Settled().Level(400) / full, 0.25);
        }

        public static void EmittersFollowTheSet(Rig rig)
        {
            Audio audio = rig.Start();
            var emitters = new Emitter[2];
            emitters[0] = new Emitter { Key = 1, Clip = rig.Tone(200), Flat = true };
            emitters[1] = new Emitter { Key = 2, Gain = 0, Clip = rig.Tone(300), Flat = true };
            audio.SetLoops(emitters);
            Check.Near(rig.Settled().Level(200), 0.25);
            Check.Equal(Tones(rig.Settled()), "200");
            Check.That(!audio.GetLoopVoice(1).IsNone && audio.GetLoopVoice(3).IsNone, "the keys' voices are wrong");

            var ships = new Ship[2];
            ships[0].Engine = new Emitter { Key = 3, Clip = rig.Tone(400), Flat = true };
            ships[1].Engine = new Emitter { Key = 4, Clip = rig.Tone(250), Pitch = 2, Flat = true };
            ships[1].Engine.Sound = new Sound { Pan = -1 }.Share();
            Check.Equal(new Sound { Pan = -1 }.Share(), ships[1].Engine.Sound);
            GC.Collect();
            audio.SetLoops<Ship>(ships, ref ships[0].Engine);
            Samples heard = rig.Settled();
            Check.Equal(Tones(heard), "400 500");
            Check.Near(heard.Level(500, Right), 0);
            Check.Throws<ArgumentException>("first entity", () => audio.SetLoops<Ship>(ships, ref ships[1].Engine));
            audio.SetLoops(new Emitter[0]);
            Check.Equal(Tones(rig.Settled()), "");
        }

        public static void StreamsPlayFromFilesBytesAndPushes(Rig rig)
        {
            Audio audio = rig.Start();
            var quiet = new Sound { Gain = 0.4f };
            audio.StreamFile(rig.Save("a.wav", Wav(Sine(200, 1))), quiet);
            byte[] packed = new byte[9].Concat(Wav(Sine(300, 1))).ToArray();
            audio.StreamFile(rig.Save("pack", packed), quiet, new SoundData { Start = 9 });
            audio.StreamMemory(Wav(Sine(400, 1)), quiet);
            PcmStream stereo = audio.StreamPcm(Rate, 2, queue: 1), live = audio.StreamLive(Rate, 1, quiet, 1);
            int room = audio.GetRoom(stereo);
            Check.Equal(audio.Push(stereo, Sine(500, 0.4).SelectMany(one => new[] { 0, one }).ToArray()), 19200);
            Check.Equal(audio.GetRoom(stereo), room - 19200);
            Check.Equal(audio.Push(live, Shorts(Sine(600, 0.4))), 19200);
            audio.EndStream(stereo);
            audio.WaitLoaded(Rig.Timeout);
            Samples heard = rig.Settled();
            foreach (int hz in new[] { 200, 300, 400, 600 })
                Check.Near(heard.Level(hz), 0.1);
            Check.Near(heard.Level(500, Left), 0);
            Check.Near(heard.Level(500, Right), 0.25);
            rig.Render(0.25);
            Check.That(audio.Wait(stereo, 0) && !audio.Wait(live, 0), "the wrong stream has ended");
        }

        public static void QueuesPlayClipsInTurn(Rig rig)
        {
            Audio audio = rig.Start();
            ClipQueue queue = audio.Queue(rig.Tone(200, 0.3));
            audio.Enqueue(queue, rig.Tone(300, 0.3));
            Check.Equal(audio.GetQueued(queue), 2);
            audio.WaitLoaded(Rig.Timeout);
            Check.Equal(Tones(rig.Settled()), "200");
            Check.Equal(Tones(rig.Settled()), "300");
        }

        public static void MomentsFallOnTheirTimesAndBeats(Rig rig)
        {
            Audio audio = rig.Start();
            Voice first = audio.Loop(rig.Tone(200)), timed = audio.Loop(rig.Tone(400));
            Voice spared = audio.Loop(rig.Tone(500));
            audio.SetTempo(first, 240, beats: 2);
            rig.Render(0.1);
            audio.ScheduleCrossfade(first, audio.Loop(rig.Tone(300)), 0.01, Moment.NextBar(first));
            audio.ScheduleFade(timed, VoiceProperty.Pitch, 1.5f, 0, Moment.NextBeat(first));
            audio.ScheduleStop(timed, 0, Moment.At(0.75));
            audio.ScheduleStop(spared, 0, Moment.At(0.75));
            audio.Cancel(spared, Scheduled.Stop);
            rig.Render(0.9);
            var heard = new[] { 0.1, 0.35, 0.6, 0.85 }.Select(from => Tones(rig.Output.Part(from, from + 0.1)));
            Check.Equal(string.Join(", ", heard), "200 400 500, 200 500 600, 300 500 600, 300 500");
            AudioEvent beat = rig.Events(AudioEventType.Beat).First(one => one.Beat == 1);
            Check.Equal((beat.Voice, beat.Bar), (first, 0));
            Check.Near(beat.At, 0.25);
        }

        public static void ChannelFadesWaitForTheirMoments(Rig rig)
        {
            Audio audio = rig.Start();
            audio.Loop(new Sound { Clip = rig.Tone(200), Channel = 1 });
            audio.Loop(new Sound { Clip = rig.Tone(300), Channel = 2 });
            audio.ScheduleChannelGain(1, 0.5f, 0, Moment.At(0.3));
            audio.ScheduleChannelGain(2, 0.5f, 0, Moment.At(0.3));
            audio.CancelChannelGain(2);
            Check.Near(rig.Settled().Level(200), 0.25);
            Samples later = rig.Settled();
            Check.Near(later.Level(200), 0.125);
            Check.Near(later.Level(300), 0.25);
        }

        public static void ReverbsAndZonesLeaveTails(Rig rig)
        {
            Audio audio = rig.Start();
            Clip shot = rig.Tone(400, 0.05);
            Func<bool> rings = () =>
            {
                rig.Render(0.6);
                audio.PlayAt(shot, Ahead);
                return rig.Render(0.2).Part(0.1, 0.2).Peak > 0.0005;
            };
            var brief = new Reverb { Preset = "cave", DecayTime = 0.3f };
            audio.SetReverb(brief);
            Check.That(rings(), "the reverb is not heard");
            audio.SetReverb(null);
            Check.That(!rings(), "the reverb is still heard");
            Zone zone = audio.MakeZone(new ZoneArea { Radius = 10 }, brief);
            Check.That(rings(), "the zone is not heard");
            audio.SetZone(zone, new ZoneArea { Radius = 10 }, null);
            audio.SetReverbPreset("cave");
            Check.That(!rings(), "the dry zone has a reverb");
            audio.FreeZone(zone);
            Check.That(rings(), "the preset is not heard");
        }

        public static void EffectsTakeSendsAndChannels(Rig rig)
        {
            Audio audio = rig.Start();
            EffectParameter[] parameters = { new EffectParameter("delay", 0.2), new EffectParameter("feedback", 0) };
            audio.SetEffect(3, new SlotEffect { Type = EffectType.Echo, Parameters = parameters });
            var wet = new Sound { Clip = rig.Tone(400, 0.02), DirectGain = 0 };
            audio.SetSends(audio.Play(wet), new[] { new EffectSend { Effect = 3 } });
            Check.Near(rig.Render(0.5).Onset, 0.2, 0.02);
            audio.SetEffectParameter(3, "delay", 0.1);
            rig.Render(0.5);
            wet.Send2 = new EffectSend { Effect = 3 };
            audio.Play(wet);
            Check.Near(rig.Render(0.5).Onset, 0.1, 0.02);
            audio.SetChannelEffect(0, 3, wet: 1, dry: 0);
            rig.Render(0.1);
            audio.Play(wet.Clip);
            Check.Near(rig.Render(0.5).Onset, 0.1, 0.02);
        }

        public static void ChannelsShapeTheMix(Rig rig)
        {
            Audio audio = rig.Start();
            audio.Loop(new Sound { Clip = rig.Tone(2500), Channel = 2 });
            audio.SetChannelName(2, "engines");
            audio.SetChannelParent(2, 1);
            audio.SetChannelGain(1, 0.5f);
            audio.SetChannelPitch(2, 2);
            double full = rig.Settled().Level(5000);
            Check.Near(full, 0.125, 0.01);
            audio.SetChannelLowpass(2, 0.5f);
            Check.Near(rig.Settled().Level(5000) / full, 0.5, 0.05);
            audio.SetChannelLowpass(2, 1);
            audio.SetChannelLowpassHz(2, 500);
            Check.Near(rig.Settled().Level(5000) / full, 0.01, 0.01);
            audio.SetChannelLowpassHz(2, 0);
            audio.SetChannelHighpassHz(2, 5000);
            Check.Near(rig.Settled().Level(5000) / full, 0.7, 0.05);
            audio.SetChannelHighpassHz(2, 0);
            audio.SetChannelPausable(1, false);
            audio.SetState(true, new[] { new ChannelGain(2, 0.5f) });
            Check.Near(rig.Settled().Level(5000) / full, 0.5);
            audio.SetState(false);
            audio.Duck(2, by: 3, gain: 0.2f, attack: 0.01f, release: 5);
            audio.Loop(new Sound { Clip = rig.Tone(200), Channel = 3 });
            Check.Near(rig.Settled().Level(5000) / full, 0.2);
            audio.SetChannelPaused(2, true);
            Check.Near(rig.Settled().Level(5000), 0, 0.001);
            Check.Contains(rig.Run("build/foleyctl voices"), "engines");
        }

        public static void MetersReadWhatIsHeard(Rig rig)
        {
            Audio audio = rig.Start();
            Voice voice = audio.Loop(new Sound { Clip = rig.Tone(400), Gain = 0.5f, Channel = 4 });
            Check.Equal(audio.GetMeter().Peak + audio.GetChannelLevel(4) + audio.GetVoiceLevel(voice), 0);
            double peak = rig.Render(0.5).Peak;
            Check.Eventually(() => rig.Render(0.02).Peak > 0 && audio.GetMeter().Peak > 0, "there is a reading");
            Check.Near(audio.GetMeter().Peak, peak, 0.01);
            Check.Near(audio.GetChannelLevel(4), 0.125, 0.04);
            Check.Near(audio.GetVoiceLevel(voice), 0.25, 0.02);
        }

        public static void DevicesAreListedAndChosen(Rig rig)
        {
            Audio audio = rig.Start("--clock real --output device");
            var devices = new SoundDevice[8];
            Check.Eventually(() => audio.WaitLoaded() && audio.ListDevices(devices) > 1, "the devices are listed");
            Check.Equal((devices[0].Name, devices[0].Chosen, devices[1].Chosen), ("", true, false));
            audio.SetDevice(devices[1].Name);
            Check.Eventually(() => audio.WaitLoaded() && audio.ListDevices(devices) > 1 && devices[1].Chosen,
                "the device is chosen");
        }

        // Which multiples of 100 Hz are heard.
        private static string Tones(Samples heard) =>
            string.Join(" ", Enumerable.Range(1, 8).Select(i => 100 * i).Where(hz => heard.Level(hz) > 0.02));

        private static int Side(Samples heard)
        {
            double left = heard.Level(400, Left), right = heard.Level(400, Right);
            return left > 3 * right ? Left : right > 3 * left ? Right : -1;
        }

        [StructLayout(LayoutKind.Sequential)]
        private struct Ship
        {
            public Vector3 Heading;
            public Emitter Engine;
            public int Health;
        }
    }
}
