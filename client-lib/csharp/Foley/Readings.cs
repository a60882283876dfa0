// What the library reports. Text is decoded only when it is read, so that a reading allocates nothing.
#pragma warning disable 649 // The library writes the fields.
using System;
using System.Diagnostics.CodeAnalysis;
using Foley.Interop;

namespace Foley
{
    /// <summary>How the connection is doing.</summary>
    public struct AudioStatus
    {
        internal foley_status c;

        /// <summary>Whether the library is connected to a daemon.</summary>
        public bool Connected => c.connected != 0;

        /// <summary>A sentence that says why nothing is heard, or "" when all is well.</summary>
        public unsafe string Problem
        {
            get
            {
                fixed (byte* text = c.problem)
                    return Utf8.Decode(text);
            }
        }

        /// <summary>The sample rate of the mix, or 0 until a daemon has answered.</summary>
        public int Rate => c.rate;

        /// <summary>The seconds that the daemon mixes at a time, or 0 until a daemon has answered.</summary>
        public double Block => c.block;

        /// <summary>The seconds from the mix clock to the speaker.</summary>
        public double Latency => c.latency;

        /// <summary>How many voices the game has.</summary>
        public int Voices => c.voices;

        /// <summary>How many clips and file streams are still loading, for a progress bar.</summary>
        public int Loading => c.loading;

        /// <summary>How many have loaded or failed.</summary>
        public int Loaded => c.loaded;

        /// <summary>How many events were lost because the game did not poll them.</summary>
        public ulong DroppedEvents => c.dropped_events;
    }

    /// <summary>
    /// Something that has happened. <see cref="Type"/> says which other properties are set.
    /// </summary>
    public struct AudioEvent
    {
        internal foley_event c;

        /// <summary>What has happened.</summary>
        public AudioEventType Type => (AudioEventType)c.type;

        /// <summary>The voice concerned, if any.</summary>
        public Voice Voice => c.voice;

        /// <summary>The clip concerned, if any.</summary>
        public Clip Clip => c.clip;

        /// <summary>Why the voice ended.</summary>
        public EndReason Reason => (EndReason)c.reason;

        /// <summary>The kind of error.</summary>
        public FoleyResult Result => (FoleyResult)c.result;

        /// <summary>The length in seconds of the sound that has loaded.</summary>
        public double Duration => c.duration;

        /// <summary>Its frames a second.</summary>
        public int Rate => c.rate;

        /// <summary>Its samples in a frame.</summary>
        public int Channels => c.channels;

        /// <summary>The bar's number in the sound, from 0.</summary>
        public int Bar => c.bar;

        /// <summary>The beat's number in its bar, from 0.</summary>
        public int Beat => c.beat;

        /// <summary>The time of the beat, on <see cref="Audio.Clock"/>.</summary>
        public double At => c.at;

        /// <summary>The cause or the warning, or "" if there is none.</summary>
        public unsafe string Message
        {
            get
            {
                fixed (byte* text = c.message)
                    return Exception?.Message ?? Utf8.Decode(text);
            }
        }

        /// <summary>What the generator of the voice or the clip threw, or null.</summary>
        [AllowNull, MaybeNull]
        public Exception Exception { get; internal set; }
    }

    /// <summary>What is known about a clip.</summary>
    public struct ClipInfo
    {
        internal foley_clip_info c;

        /// <summary>Whether it has loaded.</summary>
        public ClipState State => (ClipState)c.state;

        /// <summary>Its frames a second.</summary>
        public int Rate => c.rate;

        /// <summary>Its samples in a frame.</summary>
        public int Channels => c.channels;

        /// <summary>Its length in frames.</summary>
        public long Frames => c.frames;

        /// <summary>Its length in seconds.</summary>
        public double Duration => c.duration;

        /// <summary>The first frame of its loop.</summary>
        public long LoopStart => c.loop_start;

        /// <summary>The frame after the last of its loop.</summary>
        public long LoopEnd => c.loop_end;

        /// <summary>Why the clip has failed, or null if it has not.</summary>
        [AllowNull, MaybeNull]
        public string Error { get; internal set; }
    }

    /// <summary>Where a voice is in its sound.</summary>
    public struct VoiceInfo
    {
        internal foley_voice_info c;

        /// <summary>What it is doing.</summary>
        public VoiceState State => (VoiceState)c.state;

        /// <summary>How many seconds into the sound it is.</summary>
        public double Position => c.position;

        /// <summary>The same, but counting every repeat.</summary>
        public double Offset => c.offset;

        /// <summary>The length of the sound with no repeats, or 0 while that is unknown.</summary>
        public double Duration => c.duration;
    }

    /// <summary>
    /// The level of all the game's sound as it reaches the speakers. A loudness is by EBU R 128, in LUFS, and
    /// is negative infinity in silence.
    /// </summary>
    public struct MeterReading
    {
        internal foley_meter c;

        /// <summary>The largest recent sample, where 1 is full scale. It falls by 29 dB a second.</summary>
        public float Peak => c.peak;

        /// <summary>The root mean square of the last sixtieth of a second.</summary>
        public float Rms => c.rms;

        /// <summary>The largest sample since the meter started.</summary>
        public float MaxPeak => c.max_peak;

        /// <summary>The loudness of the last 0.4 s.</summary>
        public float Momentary => c.momentary;

        /// <summary>The loudness of the last 3 s.</summary>
        public float ShortTerm => c.short_term;

        /// <summary>The loudness since the meter started.</summary>
        public float Integrated => c.integrated;

        /// <summary>How long the meter has run. It starts afresh when the daemon restarts.</summary>
        public float Seconds => c.seconds;
    }

    /// <summary>One line of a menu of devices.</summary>
    public struct SoundDevice
    {
        internal foley_device c;

        /// <summary>Its name. The empty name stands for the system's default.</summary>
        public unsafe string Name
        {
            get
            {
                fixed (byte* text = c.name)
                    return Utf8.Decode(text);
            }
        }

        /// <summary>Whether it is the operator's choice, which is exactly one of the list.</summary>
        public bool Chosen => c.chosen != 0;

        /// <summary>Whether the sound goes to it.</summary>
        public bool InUse => c.in_use != 0;

        /// <summary>False for a chosen device that is unplugged.</summary>
        public bool Present => c.present != 0;

        /// <summary>Whether this game is allowed to call <see cref="Audio.SetDevice"/>.</summary>
        public bool MayChoose => c.may_choose != 0;
    }
}
