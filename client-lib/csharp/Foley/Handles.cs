using System;
using System.Diagnostics.CodeAnalysis;

namespace Foley
{
    /// <summary>A sound that is loaded into memory, and can be played any number of times.</summary>
    public readonly struct Clip : IEquatable<Clip>
    {
        /// <summary>The library's number for it, which is never given out twice in one process.</summary>
        public readonly ulong Id;

        /// <summary>Whether this is the default value, which names nothing.</summary>
        public bool IsNone => Id == 0;

        /// <summary>Whether both name the same thing.</summary>
        public static bool operator ==(Clip left, Clip right) => left.Id == right.Id;

        /// <summary>Whether they name different things.</summary>
        public static bool operator !=(Clip left, Clip right) => left.Id != right.Id;

        /// <inheritdoc/>
        public bool Equals(Clip other) => Id == other.Id;

        /// <inheritdoc/>
        public override bool Equals([AllowNull] object obj) => obj is Clip other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => $"Clip {Id}";
    }

    /// <summary>
    /// One playing of a clip or a stream. It needs no freeing: when it ends, its handle becomes stale, and
    /// calls that are given it do nothing.
    /// </summary>
    public readonly struct Voice : IEquatable<Voice>
    {
        /// <summary>The library's number for it, which is never given out twice in one process.</summary>
        public readonly ulong Id;

        /// <summary>Whether this is the default value, which names nothing.</summary>
        public bool IsNone => Id == 0;

        /// <summary>Whether both name the same thing.</summary>
        public static bool operator ==(Voice left, Voice right) => left.Id == right.Id;

        /// <summary>Whether they name different things.</summary>
        public static bool operator !=(Voice left, Voice right) => left.Id != right.Id;

        /// <inheritdoc/>
        public bool Equals(Voice other) => Id == other.Id;

        /// <inheritdoc/>
        public override bool Equals([AllowNull] object obj) => obj is Voice other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => $"Voice {Id}";
    }

    /// <summary>A curve that gives a voice's gain at each distance.</summary>
    public readonly struct FalloffCurve : IEquatable<FalloffCurve>
    {
        /// <summary>The library's number for it, which is never given out twice in one process.</summary>
        public readonly ulong Id;

        /// <summary>Whether this is the default value, which names nothing.</summary>
        public bool IsNone => Id == 0;

        /// <summary>Whether both name the same thing.</summary>
        public static bool operator ==(FalloffCurve left, FalloffCurve right) => left.Id == right.Id;

        /// <summary>Whether they name different things.</summary>
        public static bool operator !=(FalloffCurve left, FalloffCurve right) => left.Id != right.Id;

        /// <inheritdoc/>
        public bool Equals(FalloffCurve other) => Id == other.Id;

        /// <inheritdoc/>
        public override bool Equals([AllowNull] object obj) => obj is FalloffCurve other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => $"FalloffCurve {Id}";
    }

    /// <summary>An area with its own reverb.</summary>
    public readonly struct Zone : IEquatable<Zone>
    {
        /// <summary>The library's number for it, which is never given out twice in one process.</summary>
        public readonly ulong Id;

        /// <summary>Whether this is the default value, which names nothing.</summary>
        public bool IsNone => Id == 0;

        /// <summary>Whether both name the same thing.</summary>
        public static bool operator ==(Zone left, Zone right) => left.Id == right.Id;

        /// <summary>Whether they name different things.</summary>
        public static bool operator !=(Zone left, Zone right) => left.Id != right.Id;

        /// <inheritdoc/>
        public bool Equals(Zone other) => Id == other.Id;

        /// <inheritdoc/>
        public override bool Equals([AllowNull] object obj) => obj is Zone other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Id.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() => $"Zone {Id}";
    }

    /// <summary>A stream that the game fills with samples. It converts to its <see cref="Voice"/>.</summary>
    public readonly struct PcmStream
    {
        internal PcmStream(Voice voice, int channels)
        {
            Voice = voice;
            Channels = channels;
        }

        /// <summary>The voice that plays the stream.</summary>
        public Voice Voice { get; }

        /// <summary>The number of samples in each frame.</summary>
        public int Channels { get; }

        /// <summary>Returns the stream's voice.</summary>
        public static implicit operator Voice(PcmStream stream) => stream.Voice;
    }

    /// <summary>
    /// One voice that plays clips one after another without a gap. It converts to its <see cref="Voice"/>.
    /// </summary>
    public readonly struct ClipQueue
    {
        internal ClipQueue(Voice voice) => Voice = voice;

        /// <summary>The voice that plays the queue.</summary>
        public Voice Voice { get; }

        /// <summary>Returns the queue's voice.</summary>
        public static implicit operator Voice(ClipQueue queue) => queue.Voice;
    }
}
