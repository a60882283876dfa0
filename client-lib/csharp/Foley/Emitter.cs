using System;
using System.Collections.Generic;
using System.Numerics;
using System.Runtime.InteropServices;
using Foley.Interop;

namespace Foley
{
    /// <summary>Describes one loop for <see cref="Audio.SetLoops(ReadOnlySpan{Emitter})"/>.</summary>
    public unsafe struct Emitter
    {
        // The library reads a span of emitters in place, so this is the only field. Until the clip, the gain
        // or the pitch is set, all bits of the pitch are 0, which stands for the defaults.
        private foley_emitter c;

        /// <summary>The game's own name for the loop, such as an entity's id.</summary>
        public ulong Key { get => c.key; set => c.key = value; }

        /// <summary>The clip to play. The loop restarts if this changes.</summary>
        public Clip Clip { get => c.clip; set => Edit(ref this).clip = value; }

        /// <summary>Where the loop is.</summary>
        public Vector3 Position { get => c.position; set => c.position = value; }

        /// <summary>In units a second, for doppler.</summary>
        public Vector3 Velocity { get => c.velocity; set => c.velocity = value; }

        /// <summary>A linear factor on the level. The default is 1.</summary>
        public float Gain { get => IsNew ? Defaults.Emitter.gain : c.gain; set => Edit(ref this).gain = value; }

        /// <summary>A factor on the speed. The default is 1.</summary>
        public float Pitch
        {
            get => IsNew ? Defaults.Emitter.pitch : c.pitch;
            set => Edit(ref this).pitch = value == 0 ? NegativeZero : value;
        }

        /// <summary>The loop's channel, from 0 to 63. The loop restarts if this changes.</summary>
        public int Channel { get => c.channel; set => c.channel = value; }

        /// <summary>Whether the loop is a 2D sound.</summary>
        public bool Flat { get => c.flat != 0; set => c.flat = value ? 1 : 0; }

        /// <summary>
        /// The falloff, the priority and all other settings, which are read when the loop starts. They come
        /// from <see cref="Sound.Share"/>.
        /// </summary>
        public SharedSound Sound { get => new SharedSound(c.sound); set => c.sound = value.c; }

        private static float NegativeZero => BitConverter.Int32BitsToSingle(int.MinValue);

        private bool IsNew => BitConverter.SingleToInt32Bits(c.pitch) == 0;

        private static ref foley_emitter Edit(ref Emitter self)
        {
            if (self.IsNew)
            {
                self.c.gain = Defaults.Emitter.gain;
                self.c.pitch = Defaults.Emitter.pitch;
            }
            return ref self.c;
        }
    }

    /// <summary>
    /// A <see cref="Sound"/> that emitters can refer to, from <see cref="Sound.Share"/>. It needs no freeing.
    /// </summary>
    public readonly unsafe struct SharedSound
    {
        // An emitter holds only an address, which the collector cannot follow. So no copy is ever freed, and
        // equal sounds have the same copy.
        private static readonly Dictionary<foley_sound, IntPtr> Copies =
            new Dictionary<foley_sound, IntPtr>(new SameBytes());

        internal readonly foley_sound* c;

        internal SharedSound(foley_sound* sound) => c = sound;

        internal SharedSound(Sound sound)
        {
            foley_sound wanted = Sound.Read(sound);
            IntPtr copy;
            lock (Copies)
            {
                if (!Copies.TryGetValue(wanted, out copy))
                {
                    copy = Marshal.AllocHGlobal(sizeof(foley_sound));
                    *(foley_sound*)copy = wanted;
                    Copies.Add(wanted, copy);
                }
            }
            c = (foley_sound*)copy;
        }

        private sealed class SameBytes : IEqualityComparer<foley_sound>
        {
            public bool Equals(foley_sound x, foley_sound y) => BytesOf(&x).SequenceEqual(BytesOf(&y));

            public int GetHashCode(foley_sound sound)
            {
                int hash = 0;
                foreach (byte next in BytesOf(&sound))
                    hash = unchecked((hash * 31) + next);
                return hash;
            }

            private static ReadOnlySpan<byte> BytesOf(foley_sound* sound) =>
                new ReadOnlySpan<byte>(sound, sizeof(foley_sound));
        }
    }
}
