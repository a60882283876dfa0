using System.Diagnostics.CodeAnalysis;
using Foley.Interop;

namespace Foley
{
    /// <summary>Says which bytes of a file or a span are a sound, and what they mean.</summary>
    public struct SoundData
    {
        private foley_data c;

        /// <summary>What the bytes are. By default they are a sound file.</summary>
        public SoundFormat Format
        {
            get => (SoundFormat)Read(this).format;
            set => Edit(ref this).format = (int)value;
        }

        /// <summary>The first byte to use, such as that of an entry in a pack file.</summary>
        public long Start { get => (long)Read(this).start; set => Edit(ref this).start = (ulong)value; }

        /// <summary>How many bytes to use. The default, 0, means all the rest.</summary>
        public long Length { get => (long)Read(this).length; set => Edit(ref this).length = (ulong)value; }

        /// <summary>The frames a second. Only raw samples need it.</summary>
        public int Rate { get => Read(this).rate; set => Edit(ref this).rate = value; }

        /// <summary>The samples in a frame. Only raw samples need it.</summary>
        public int Channels { get => Read(this).channels; set => Edit(ref this).channels = value; }

        /// <summary>The first frame of the loop. If both loop points are -1, the file's own apply.</summary>
        public long LoopStart { get => Read(this).loop_start; set => Edit(ref this).loop_start = value; }

        /// <summary>The frame after the last of the loop, or 0 for the end of the sound.</summary>
        public long LoopEnd { get => Read(this).loop_end; set => Edit(ref this).loop_end = value; }

        /// <summary>What messages and foleyctl call the sound. Null means the file's name.</summary>
        [AllowNull, MaybeNull]
        public string Name { get; set; }

        internal static foley_data Read(in SoundData self) => self.c.size == 0 ? Defaults.Data : self.c;

        private static ref foley_data Edit(ref SoundData self)
        {
            if (self.c.size == 0)
                self.c = Defaults.Data;
            return ref self.c;
        }
    }

    /// <summary>The random factors that a variation set puts on each voice. All are 1 by default.</summary>
    public struct Variations
    {
        private foley_variations c;

        /// <summary>The lowest factor on the gain.</summary>
        public float GainMin { get => Read(this).gain_min; set => Edit(ref this).gain_min = value; }

        /// <summary>The highest factor on the gain.</summary>
        public float GainMax { get => Read(this).gain_max; set => Edit(ref this).gain_max = value; }

        /// <summary>The lowest factor on the pitch.</summary>
        public float PitchMin { get => Read(this).pitch_min; set => Edit(ref this).pitch_min = value; }

        /// <summary>The highest factor on the pitch.</summary>
        public float PitchMax { get => Read(this).pitch_max; set => Edit(ref this).pitch_max = value; }

        /// <summary>The same seed gives the same sequence of choices.</summary>
        public ulong Seed { get => Read(this).seed; set => Edit(ref this).seed = value; }

        internal static foley_variations Read(in Variations self) =>
            self.c.size == 0 ? Defaults.Variations : self.c;

        private static ref foley_variations Edit(ref Variations self)
        {
            if (self.c.size == 0)
                self.c = Defaults.Variations;
            return ref self.c;
        }
    }
}
