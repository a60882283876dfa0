using System;
using System.Numerics;
using Foley;

namespace Example
{
    public enum Bus { Master, Effects, Ambience, Music, Menu }

    public enum Sfx { Shot, Engine, Click }

    // The audio layer of a small engine. Nothing in it deals with voices running out or the daemon restarting.
    public sealed class GameAudio
    {
        private const int Rate = 48000;
        private const double NoteSeconds = 0.5;

        // Each sound's frequency, its length, and how fast it dies away.
        private static readonly (double Hz, float Seconds, double Decay)[] Recipes =
            { (900, 0.2f, 20), (110, 1, 0), (1800, 0.05f, 60) };
        private static readonly ClipGenerator Synthesiser = Synthesise;
        private static readonly ChannelGain[] PausedMix =
            { new ChannelGain((int)Bus.Music, 0.25f), new ChannelGain((int)Bus.Ambience, 0) };

        private readonly Audio audio;
        private readonly SharedSound loopSound = new Sound { Reference = 4, Cull = 80 }.Share();
        private Emitter[] loops = new Emitter[64];
        private int loopCount;
        private Voice music, wind;

        public GameAudio(Audio audio)
        {
            this.audio = audio;
            for (Bus bus = Bus.Master; bus <= Bus.Menu; bus++)
            {
                audio.SetChannelName((int)bus, bus.ToString());
                audio.SetChannelParent((int)bus, bus == Bus.Master ? -1 : (int)Bus.Master);
            }
            audio.SetChannelPausable((int)Bus.Menu, false);
        }

        public void SetVolume(Bus bus, float gain) => audio.SetChannelGain((int)bus, gain, fade: 0.05);

        // A paused world holds its sounds, while the music goes on quietly and the menu still clicks.
        public void SetPaused(bool paused) => audio.SetState(paused, paused ? PausedMix : null, fade: 0.1);

        public Zone AddRegion(Vector3 centre, Vector3 size, string preset) =>
            audio.MakeZone(new ZoneArea { Position = centre, Box = size }, new Reverb { Preset = preset });

        public void Play(Sfx sfx, Vector3 position) =>
            audio.PlayAt(new Sound { Clip = ClipOf(sfx), Channel = (int)Bus.Effects }, position);

        public void PlayInMenu(Sfx sfx) => audio.Play(new Sound { Clip = ClipOf(sfx), Channel = (int)Bus.Menu });

        // An entity calls this in each frame in which it should be heard. It keeps no handle, and stops nothing.
        public void KeepLooping(ulong entity, Sfx sfx, Vector3 position, Vector3 velocity)
        {
            if (loopCount == loops.Length)
                Array.Resize(ref loops, 2 * loops.Length);
            loops[loopCount++] = new Emitter
            {
                Key = entity,
                Clip = ClipOf(sfx),
                Position = position,
                Velocity = velocity,
                Channel = (int)Bus.Effects,
                Sound = loopSound,
            };
        }

        // Crossfades to a tune, whose notes are given in hertz.
        public void PlayMusic(params double[] notes)
        {
            long frame = 0;
            Voice next = audio.StreamGenerator(samples =>
            {
                for (int i = 0; i < samples.Length; i++, frame++)
                {
                    double time = (double)frame / Rate, inNote = time % NoteSeconds;
                    double hz = notes[(long)(time / NoteSeconds) % notes.Length];
                    double envelope = Math.Min(1, 100 * Math.Min(inNote, NoteSeconds - inNote));
                    samples[i] = (float)(0.2 * envelope * Math.Sin(2 * Math.PI * hz * inNote));
                }
                return samples.Length;
            }, new Sound { Channel = (int)Bus.Music }, Rate, channels: 1);
            if (!music.IsNone)
                audio.Crossfade(music, next, fade: 1);
            music = next;
        }

        // Wind is noise with its treble taken off.
        public void SetWind(float strength)
        {
            audio.Stop(wind, fade: 1);
            var random = new Random(1);
            float level = 0;
            wind = audio.StreamGenerator(samples =>
            {
                for (int i = 0; i < samples.Length; i++)
                    samples[i] = level += 0.02f * ((float)random.NextDouble() - 0.5f - level);
                return samples.Length;
            }, new Sound { Channel = (int)Bus.Ambience, Gain = strength, Fade = 0.2 }, Rate, channels: 1);
        }

        public void EndFrame(Vector3 camera, Vector3 forward)
        {
            audio.SetListener(new Listener { Position = camera, Forward = forward });
            audio.SetLoops(new ReadOnlySpan<Emitter>(loops, 0, loopCount));
            loopCount = 0;
            audio.Update();
            while (audio.PollEvent(out AudioEvent next))
            {
                if (next.Type == AudioEventType.Error || next.Reason == EndReason.Failed)
                    Console.Error.WriteLine($"audio: {next.Message}");
            }
        }

        // The library keeps each sound by its key, so it is computed only the first time that it is needed.
        private Clip ClipOf(Sfx sfx) =>
            audio.LoadKeyed((ulong)sfx, Synthesiser, Recipes[(int)sfx].Seconds, Rate, channels: 1);

        private static int Synthesise(ulong key, Span<float> samples)
        {
            double hz = Recipes[key].Hz, decay = Recipes[key].Decay;
            for (int i = 0; i < samples.Length; i++)
                samples[i] = (float)(0.3 * Math.Exp(-decay * i / Rate) * Math.Sin(2 * Math.PI * hz * i / Rate));
            return samples.Length;
        }
    }
}
