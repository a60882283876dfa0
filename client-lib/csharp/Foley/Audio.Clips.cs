using System;
using Foley.Interop;
using static System.Runtime.InteropServices.MemoryMarshal;
using static Foley.Interop.Native;

namespace Foley
{
    // Clips and variation sets.
    public sealed unsafe partial class Audio
    {
        /// <summary>
        /// Starts loading a sound file. You may play the clip at once, and its voices then wait for it. A
        /// file that is missing or damaged does not throw: an <see cref="AudioEventType.Error"/> gives the
        /// cause. The file must stay where it is, because it is opened again after a restart of the daemon.
        /// </summary>
        public Clip LoadFile(string path)
        {
            using (var file = Utf8.Required(path, nameof(path)))
                return Check(foley_load_file(connection, file));
        }

        /// <summary>
        /// Starts loading a part of a file, a file of raw samples, or one with new loop points.
        /// </summary>
        public Clip LoadFile(string path, in SoundData data)
        {
            using (var described = new DescribedData(path, data))
            {
                foley_data c = described.Data;
                return Check(foley_load(connection, &c));
            }
        }

        /// <summary>Starts loading the bytes of a sound file, which the library copies.</summary>
        public Clip LoadMemory(ReadOnlySpan<byte> bytes)
        {
            fixed (byte* first = &GetReference(bytes))
                return Check(foley_load_memory(connection, DescribedData.NotNull(first), Count(bytes.Length)));
        }

        /// <summary>
        /// Starts loading bytes that <paramref name="data"/> describes, which the library copies.
        /// </summary>
        public Clip LoadMemory(ReadOnlySpan<byte> bytes, in SoundData data)
        {
            fixed (byte* first = &GetReference(bytes))
            {
                using (var described = new DescribedData(first, bytes.Length, data))
                {
                    foley_data c = described.Data;
                    return Check(foley_load(connection, &c));
                }
            }
        }

        /// <summary>
        /// Makes a clip of interleaved samples with full scale at 1, which the library copies.
        /// </summary>
        public Clip LoadPcm(ReadOnlySpan<float> samples, int rate, int channels)
        {
            fixed (float* first = &GetReference(samples))
                return LoadPcm(first, samples.Length, SoundFormat.F32, rate, channels);
        }

        /// <summary>Makes a clip of interleaved 16-bit samples, which the library copies.</summary>
        public Clip LoadPcm(ReadOnlySpan<short> samples, int rate, int channels)
        {
            fixed (short* first = &GetReference(samples))
                return LoadPcm(first, samples.Length, SoundFormat.S16, rate, channels);
        }

        /// <summary>
        /// Returns the clip that has this key, a number of the game's choosing. If there is none yet, the
        /// library makes it with one call of <paramref name="render"/>, in the next <see cref="Update"/> or
        /// on its own thread. So a game may call this each time it plays a synthesised sound. If
        /// <paramref name="render"/> throws, the clip fails, and its <see cref="AudioEventType.Error"/> has
        /// the exception.
        /// </summary>
        public Clip LoadKeyed(ulong key, ClipGenerator render, float seconds = 0.19f, int rate = 48000,
            int channels = 2)
        {
            var callback = Callback.ForClip(this, key, render ?? throw new ArgumentNullException(nameof(render)));
            foley_generator generator = callback.Lend(rate, channels, seconds);
            Clip clip = foley_load_keyed(connection, key, &generator);
            callback.Made(clip);
            return Check(clip);
        }

        /// <summary>
        /// Makes a variation set of 1 to 64 clips, which is played and unloaded like a clip. Each play picks
        /// one of them at random, but never the same one twice in a row.
        /// </summary>
        public Clip MakeVariations(ReadOnlySpan<Clip> clips, Variations variations = default)
        {
            foley_variations c = Variations.Read(variations);
            fixed (Clip* first = &GetReference(clips))
            {
                c.clips = first;
                c.count = (uint)clips.Length;
                return Check(foley_make_variations(connection, &c));
            }
        }

        /// <summary>
        /// Reads a clip's file again, and keeps its handle. Its voices crossfade to the new sound when that
        /// has loaded. If it cannot be loaded, the clip keeps its old sound.
        /// </summary>
        public void Reload(Clip clip) => Check(foley_reload(connection, clip, null));

        /// <summary>Does <see cref="Reload"/> from another file.</summary>
        public void ReloadFile(Clip clip, string path, SoundData data = default)
        {
            using (var described = new DescribedData(path, data))
            {
                foley_data c = described.Data;
                Check(foley_reload(connection, clip, &c));
            }
        }

        /// <summary>Does <see cref="Reload"/> from bytes, which the library copies.</summary>
        public void ReloadMemory(Clip clip, ReadOnlySpan<byte> bytes, SoundData data = default)
        {
            fixed (byte* first = &GetReference(bytes))
            {
                using (var described = new DescribedData(first, bytes.Length, data))
                {
                    foley_data c = described.Data;
                    Check(foley_reload(connection, clip, &c));
                }
            }
        }

        /// <summary>Frees a clip or a variation set. Voices that use it play on.</summary>
        public void Unload(Clip clip) => foley_unload(connection, clip);

        /// <summary>
        /// Returns what is known about a clip. It throws for one that was unloaded, but not for one that has
        /// failed.
        /// </summary>
        public ClipInfo GetClip(Clip clip)
        {
            foley_clip_info c;
            foley_clip_info_init(&c, Count(sizeof(foley_clip_info)));
            FoleyResult result = foley_get_clip(connection, clip, &c);
            var info = new ClipInfo { c = c };
            if (info.State == ClipState.Failed)
                info.Error = Utf8.Decode(foley_last_error());
            else
                Check(result);
            return info;
        }

        /// <summary>
        /// Limits a clip or a variation set to <paramref name="instances"/> voices at once, or with 0 to any
        /// number, with at least <paramref name="interval"/> seconds between starts.
        /// </summary>
        public void LimitClip(Clip clip, int instances, Steal steal = Steal.None, double interval = 0) =>
            Check(foley_limit_clip(connection, clip, instances, (int)steal, interval));

        private Clip LoadPcm(void* samples, int length, SoundFormat format, int rate, int channels) =>
            Check(foley_load_pcm(connection, DescribedData.NotNull(samples), Frames(length, channels),
                (int)format, rate, channels));
    }
}
