using System;

namespace Foley
{
    /// <summary>Why a call failed.</summary>
    public enum FoleyResult
    {
        /// <summary>No error.</summary>
        Ok,
        /// <summary>An argument is NaN or out of range.</summary>
        Invalid,
        /// <summary>The daemon is too old for this call.</summary>
        Unsupported,
        /// <summary>There is no such clip, curve or file.</summary>
        NotFound,
        /// <summary>An id is already in use.</summary>
        Exists,
        /// <summary>The call would pass a limit, such as that on voices.</summary>
        Quota,
        /// <summary>Memory ran out.</summary>
        NoMemory,
        /// <summary>The data cannot be played.</summary>
        BadFile,
        /// <summary>This user is not allowed to do that.</summary>
        Denied,
        /// <summary>The call is not possible now.</summary>
        State,
        /// <summary>The operating system or the sound device failed.</summary>
        System,
        /// <summary>The library and the daemon could not read each other's bytes.</summary>
        Protocol,
        /// <summary>A wait ran out of time.</summary>
        Timeout,
    }

    /// <summary>
    /// What an <see cref="AudioEvent"/> reports, which says which of its properties are set.
    /// </summary>
    public enum AudioEventType
    {
        /// <summary>No event.</summary>
        None,
        /// <summary>
        /// A voice has ended, which it does once. This sets Voice, Reason and sometimes Message.
        /// </summary>
        Ended,
        /// <summary>
        /// A clip has loaded, or a stream's file is open. This sets Clip or Voice, and Duration, Rate and
        /// Channels. A Message is a warning.
        /// </summary>
        Loaded,
        /// <summary>
        /// Something failed after its call had returned. This sets Result, Message, and Clip or Voice.
        /// </summary>
        Error,
        /// <summary>The library has connected to a daemon.</summary>
        Connected,
        /// <summary>The library has lost its daemon, and Message says why.</summary>
        Disconnected,
        /// <summary>A voice with a tempo has come to a beat. This sets Voice, Bar, Beat and At.</summary>
        Beat,
        /// <summary>The list of sound devices has changed.</summary>
        Devices,
    }

    /// <summary>Why a voice ended.</summary>
    public enum EndReason
    {
        /// <summary>It played to its end.</summary>
        Finished,
        /// <summary>The game stopped it.</summary>
        Stopped,
        /// <summary>It was ended to make room for another voice.</summary>
        Stolen,
        /// <summary>A limit or a paused world did not let it start.</summary>
        Refused,
        /// <summary>Its sound cannot be played, or its generator threw.</summary>
        Failed,
        /// <summary>It has <see cref="WhenVirtual.End"/>, and it became virtual.</summary>
        Culled,
        /// <summary>It has <see cref="WhenVirtual.End"/>, and the daemon went away.</summary>
        Interrupted,
        /// <summary>The game cancelled its start.</summary>
        Cancelled,
        /// <summary>The operator stopped it.</summary>
        Operator,
    }

    /// <summary>What the bytes of a sound mean.</summary>
    public enum SoundFormat
    {
        /// <summary>They are a sound file, such as Ogg Vorbis, WAV, FLAC or MP3.</summary>
        Encoded,
        /// <summary>They are interleaved 16-bit samples.</summary>
        S16,
        /// <summary>They are interleaved floats, with full scale at 1.</summary>
        F32,
    }

    /// <summary>How far the loading of a clip has come.</summary>
    public enum ClipState
    {
        /// <summary>It is not decoded yet. Its voices wait for it.</summary>
        Loading,
        /// <summary>It is ready.</summary>
        Loaded,
        /// <summary>It cannot be played.</summary>
        Failed,
    }

    /// <summary>What a voice does while it is virtual, that is, while the daemon does not mix it.</summary>
    public enum WhenVirtual
    {
        /// <summary>It keeps time, and comes back where it would be by then.</summary>
        Run,
        /// <summary>It waits where it is, as dialogue should.</summary>
        Wait,
        /// <summary>It ends.</summary>
        End,
    }

    /// <summary>The shape of a voice's fade-in and fade-out.</summary>
    public enum FadeShape
    {
        /// <summary>The gain follows a straight line.</summary>
        Linear,
        /// <summary>The loudness of a crossfade stays constant.</summary>
        Power,
    }

    /// <summary>
    /// The law by which a voice's gain falls with its distance, d. These are OpenAL's distance models.
    /// </summary>
    public enum DistanceModel
    {
        /// <summary><see cref="Inverse"/>, with d clamped between Reference and Max.</summary>
        InverseClamped,
        /// <summary>Reference / (Reference + Rolloff * (d - Reference)).</summary>
        Inverse,
        /// <summary>1 - Rolloff * (d - Reference) / (Max - Reference), but at least 0.</summary>
        Linear,
        /// <summary><see cref="Linear"/>, with d clamped between Reference and Max.</summary>
        LinearClamped,
        /// <summary>Reference / d, to the power of Rolloff.</summary>
        Exponent,
        /// <summary><see cref="Exponent"/>, with d clamped between Reference and Max.</summary>
        ExponentClamped,
        /// <summary>Distance changes nothing.</summary>
        None,
    }

    /// <summary>What something waits for when it waits for a voice with a tempo.</summary>
    public enum Quantize
    {
        /// <summary>The next beat.</summary>
        Beat,
        /// <summary>The next bar.</summary>
        Bar,
    }

    /// <summary>What a voice is doing.</summary>
    public enum VoiceState
    {
        /// <summary>It is over, and its handle is stale.</summary>
        Ended,
        /// <summary>The daemon mixes it, so it is heard.</summary>
        Real,
        /// <summary>It is not heard, but keeps time.</summary>
        Virtual,
        /// <summary>It is held where it is.</summary>
        Paused,
        /// <summary>It waits for its data, its time to start or a place in the mix.</summary>
        Waiting,
    }

    /// <summary>What <see cref="Audio.ScheduleFade"/> changes.</summary>
    public enum VoiceProperty
    {
        /// <summary>The gain.</summary>
        Gain,
        /// <summary>The pitch.</summary>
        Pitch,
        /// <summary>The pan.</summary>
        Pan,
    }

    /// <summary>What <see cref="Audio.Cancel"/> cancels.</summary>
    [Flags]
    public enum Scheduled
    {
        /// <summary>A start that is waiting. The voice ends with <see cref="EndReason.Cancelled"/>.</summary>
        Start = 1,
        /// <summary>A scheduled stop, and the voice's fade-out in a crossfade that is waiting.</summary>
        Stop = 2,
        /// <summary>The scheduled fades.</summary>
        Fades = 4,
        /// <summary>All three.</summary>
        All = 7,
    }

    /// <summary>Whether to use HRTF, which is 3D sound for headphones.</summary>
    public enum Hrtf
    {
        /// <summary>It is on when the device is detected as headphones.</summary>
        Auto,
        /// <summary>It is on.</summary>
        On,
        /// <summary>It is off.</summary>
        Off,
    }

    /// <summary>
    /// The effects, which are those of OpenAL's EFX. docs/protocol.md lists their parameters.
    /// </summary>
    public enum EffectType
    {
        /// <summary>An empty slot.</summary>
        None,
        /// <summary>The reflections of a room.</summary>
        Reverb,
        /// <summary>Distinct repeats.</summary>
        Echo,
        /// <summary>Delayed copies that waver in pitch.</summary>
        Chorus,
        /// <summary>A sweeping comb filter.</summary>
        Flanger,
        /// <summary>Overdrive.</summary>
        Distortion,
        /// <summary>Four bands of gain.</summary>
        Equalizer,
        /// <summary>An automatic gain that evens out the level.</summary>
        Compressor,
        /// <summary>A tremolo or a robot's voice.</summary>
        RingModulator,
        /// <summary>A change of pitch at the same speed.</summary>
        PitchShifter,
        /// <summary>A filter that follows the level.</summary>
        Autowah,
        /// <summary>A shift of every frequency by the same amount.</summary>
        FrequencyShifter,
    }

    /// <summary>Which playing voice is ended to make room when a limit is reached.</summary>
    public enum Steal
    {
        /// <summary>None; the new voice is refused instead.</summary>
        None,
        /// <summary>The one that started first.</summary>
        Oldest,
        /// <summary>The one that is heard least.</summary>
        Quietest,
    }
}
