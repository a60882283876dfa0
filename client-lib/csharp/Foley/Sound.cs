using System.Numerics;
using Foley.Interop;

namespace Foley
{
    /// <summary>
    /// Describes how to play a sound. One value may start any number of voices. A new one has the library's
    /// defaults, and a <see cref="Clip"/> converts to one.
    /// </summary>
    public struct Sound
    {
        private foley_sound c;

        /// <summary>The clip or variation set to play. Streams ignore it.</summary>
        public Clip Clip { get => Read(this).clip; set => Edit(ref this).clip = value; }

        /// <summary>The group of voices that this one belongs to, from 0 to 63.</summary>
        public int Channel { get => Read(this).channel; set => Edit(ref this).channel = value; }

        /// <summary>A linear factor on the level, from 0 to 100. The default is 1.</summary>
        public float Gain { get => Read(this).gain; set => Edit(ref this).gain = value; }

        /// <summary>A factor on the speed, where 2 is an octave up. The default is 1.</summary>
        public float Pitch { get => Read(this).pitch; set => Edit(ref this).pitch = value; }

        /// <summary>Only for a 2D sound: -1 is left and 1 is right.</summary>
        public float Pan { get => Read(this).pan; set => Edit(ref this).pan = value; }

        /// <summary>
        /// Whether <see cref="Position"/> counts. By default it does not, and the sound is 2D: it has no
        /// falloff, doppler, air absorption or reverb.
        /// </summary>
        public bool Positioned
        {
            get => Read(this).positioned != 0;
            set => Edit(ref this).positioned = value ? 1 : 0;
        }

        /// <summary>Whether the position, velocity and direction are relative to the listener.</summary>
        public bool Relative
        {
            get => Read(this).relative != 0;
            set => Edit(ref this).relative = value ? 1 : 0;
        }

        /// <summary>
        /// Where a <see cref="Positioned"/> sound is, with +X to the right, +Y up and -Z ahead.
        /// </summary>
        public Vector3 Position { get => Read(this).position; set => Edit(ref this).position = value; }

        /// <summary>In units a second. It causes doppler, but does not move the voice.</summary>
        public Vector3 Velocity { get => Read(this).velocity; set => Edit(ref this).velocity = value; }

        /// <summary>Where the cone points. A zero vector means no cone.</summary>
        public Vector3 Direction { get => Read(this).direction; set => Edit(ref this).direction = value; }

        /// <summary>The distance within which the sound has its full gain. The default is 2.</summary>
        public float Reference { get => Read(this).reference; set => Edit(ref this).reference = value; }

        /// <summary>The distance beyond which the gain stops falling. The default is 60.</summary>
        public float Max { get => Read(this).max; set => Edit(ref this).max = value; }

        /// <summary>How quickly the gain falls with distance. The default is 1.</summary>
        public float Rolloff { get => Read(this).rolloff; set => Edit(ref this).rolloff = value; }

        /// <summary>The distance at which the voice has faded to silence, or 0 for none.</summary>
        public float Cull { get => Read(this).cull; set => Edit(ref this).cull = value; }

        /// <summary>A curve that replaces the distance model.</summary>
        public FalloffCurve Curve { get => Read(this).curve; set => Edit(ref this).curve = value; }

        /// <summary>The law by which the gain falls with distance.</summary>
        public DistanceModel Model
        {
            get => (DistanceModel)Read(this).model;
            set => Edit(ref this).model = (int)value;
        }

        /// <summary>The least that the product of the gain, the falloff and the cone may be.</summary>
        public float MinGain { get => Read(this).min_gain; set => Edit(ref this).min_gain = value; }

        /// <summary>The most that the product of the gain, the falloff and the cone may be.</summary>
        public float MaxGain { get => Read(this).max_gain; set => Edit(ref this).max_gain = value; }

        /// <summary>
        /// The angle in degrees, from side to side, within which the sound has its full gain.
        /// </summary>
        public float ConeInner { get => Read(this).cone_inner; set => Edit(ref this).cone_inner = value; }

        /// <summary>
        /// The angle in degrees, from side to side, outside which <see cref="ConeGain"/> applies.
        /// </summary>
        public float ConeOuter { get => Read(this).cone_outer; set => Edit(ref this).cone_outer = value; }

        /// <summary>The gain outside the outer cone.</summary>
        public float ConeGain { get => Read(this).cone_gain; set => Edit(ref this).cone_gain = value; }

        /// <summary>A further gain at 5 kHz outside the outer cone, from 0 to 1.</summary>
        public float ConeGainHf
        {
            get => Read(this).cone_gain_hf;
            set => Edit(ref this).cone_gain_hf = value;
        }

        /// <summary>
        /// The size of a positioned sound, from 0 for a point to 1 for all around the listener.
        /// </summary>
        public float Spread { get => Read(this).spread; set => Edit(ref this).spread = value; }

        /// <summary>The distance within which the spread opens further by itself.</summary>
        public float Radius { get => Read(this).radius; set => Edit(ref this).radius = value; }

        /// <summary>How much of its width a positioned stereo sound keeps, from 0 to 1.</summary>
        public float Width { get => Read(this).width; set => Edit(ref this).width = value; }

        /// <summary>A factor on the listener's air absorption, from 0 to 10.</summary>
        public float Air { get => Read(this).air; set => Edit(ref this).air = value; }

        /// <summary>A factor on the listener's doppler, from 0 to 10.</summary>
        public float Doppler { get => Read(this).doppler; set => Edit(ref this).doppler = value; }

        /// <summary>From 0 to 1. It muffles both the direct sound and its reverb, as a wall does.</summary>
        public float Occlusion { get => Read(this).occlusion; set => Edit(ref this).occlusion = value; }

        /// <summary>From 0 to 1. It muffles only the direct sound, as a pillar does.</summary>
        public float Obstruction { get => Read(this).obstruction; set => Edit(ref this).obstruction = value; }

        /// <summary>How much of the voice goes into the reverb, from 0 to 1. The default is 1.</summary>
        public float Send { get => Read(this).send; set => Edit(ref this).send = value; }

        /// <summary>Like <see cref="Rolloff"/>, for the voice's reverb.</summary>
        public float RoomRolloff
        {
            get => Read(this).room_rolloff;
            set => Edit(ref this).room_rolloff = value;
        }

        /// <summary>Whether a 2D sound plays from simulated speakers, so that HRTF applies to it.</summary>
        public bool VirtualSpeakers
        {
            get => Read(this).virtual_speakers != 0;
            set => Edit(ref this).virtual_speakers = value ? 1 : 0;
        }

        /// <summary>A gain on the direct sound, from 0 to 4. With 0, only the effects are heard.</summary>
        public float DirectGain { get => Read(this).direct_gain; set => Edit(ref this).direct_gain = value; }

        /// <summary>A further gain on the direct sound above 5 kHz, from 0 to 1.</summary>
        public float DirectGainHf
        {
            get => Read(this).direct_gain_hf;
            set => Edit(ref this).direct_gain_hf = value;
        }

        /// <summary>A further gain on the direct sound below 250 Hz, from 0 to 1.</summary>
        public float DirectGainLf
        {
            get => Read(this).direct_gain_lf;
            set => Edit(ref this).direct_gain_lf = value;
        }

        /// <summary>Whether <see cref="ConeGainHf"/> dulls the direct sound.</summary>
        public bool DirectAutoGainHf
        {
            get => Read(this).direct_auto_gain_hf != 0;
            set => Edit(ref this).direct_auto_gain_hf = value ? 1 : 0;
        }

        /// <summary>When the daemon cannot mix every voice, one of higher priority comes first.</summary>
        public int Priority { get => Read(this).priority; set => Edit(ref this).priority = value; }

        /// <summary>What the voice does while the daemon does not mix it.</summary>
        public WhenVirtual WhenVirtual
        {
            get => (WhenVirtual)Read(this).when_virtual;
            set => Edit(ref this).when_virtual = (int)value;
        }

        /// <summary>Whether the voice is held where it is.</summary>
        public bool Paused { get => Read(this).paused != 0; set => Edit(ref this).paused = value ? 1 : 0; }

        /// <summary>
        /// Whether a paused world holds this voice. Otherwise a stream would play on, and a new one-shot
        /// would be dropped.
        /// </summary>
        public bool Hold { get => Read(this).hold != 0; set => Edit(ref this).hold = value ? 1 : 0; }

        /// <summary>
        /// How many times the voice plays its loop, or 0 for without end. The default is 1.
        /// </summary>
        public int Repeat { get => Read(this).repeat; set => Edit(ref this).repeat = value; }

        /// <summary>The seconds of the fade-in.</summary>
        public double Fade { get => Read(this).fade; set => Edit(ref this).fade = value; }

        /// <summary>The shape of the fade-in and the fade-out.</summary>
        public FadeShape FadeShape
        {
            get => (FadeShape)Read(this).fade_shape;
            set => Edit(ref this).fade_shape = (int)value;
        }

        /// <summary>How many seconds into the sound to start, counting every repeat.</summary>
        public double Offset { get => Read(this).offset; set => Edit(ref this).offset = value; }

        /// <summary>
        /// The exact time of the start, on <see cref="Audio.Clock"/>. The default, -1, means now.
        /// </summary>
        public double At { get => Read(this).at; set => Edit(ref this).at = value; }

        /// <summary>A voice at whose end this one starts, without a gap.</summary>
        public Voice After { get => Read(this).after; set => Edit(ref this).after = value; }

        /// <summary>The first frame of the loop. If both loop points are -1, the clip's own apply.</summary>
        public long LoopStart { get => Read(this).loop_start; set => Edit(ref this).loop_start = value; }

        /// <summary>The frame after the last of the loop, or 0 for the end of the sound.</summary>
        public long LoopEnd { get => Read(this).loop_end; set => Edit(ref this).loop_end = value; }

        /// <summary>The sound's beats a minute at pitch 1, or 0 if it has no beats.</summary>
        public double Tempo { get => Read(this).tempo; set => Edit(ref this).tempo = value; }

        /// <summary>How many seconds into the sound the first beat of the first bar lies.</summary>
        public double FirstBeat { get => Read(this).first_beat; set => Edit(ref this).first_beat = value; }

        /// <summary>The beats in a bar. The default is 4.</summary>
        public int Beats { get => Read(this).beats; set => Edit(ref this).beats = value; }

        /// <summary>A voice on whose next beat or bar this one starts.</summary>
        public Voice Sync { get => Read(this).sync; set => Edit(ref this).sync = value; }

        /// <summary>Whether <see cref="Sync"/> waits for a beat or for a bar.</summary>
        public Quantize Quantize
        {
            get => (Quantize)Read(this).quantize;
            set => Edit(ref this).quantize = (int)value;
        }

        /// <summary>
        /// The first effect that the voice feeds, whether it is positioned or not. No two sends may name the
        /// same slot, and one that names slot 0 replaces <see cref="Send"/>.
        /// </summary>
        public EffectSend Send0
        {
            get => new EffectSend(Read(this).sends.send0);
            set => Edit(ref this).sends.send0 = EffectSend.Read(value);
        }

        /// <summary>The second effect; see <see cref="Send0"/>.</summary>
        public EffectSend Send1
        {
            get => new EffectSend(Read(this).sends.send1);
            set => Edit(ref this).sends.send1 = EffectSend.Read(value);
        }

        /// <summary>The third effect; see <see cref="Send0"/>.</summary>
        public EffectSend Send2
        {
            get => new EffectSend(Read(this).sends.send2);
            set => Edit(ref this).sends.send2 = EffectSend.Read(value);
        }

        /// <summary>The fourth effect; see <see cref="Send0"/>.</summary>
        public EffectSend Send3
        {
            get => new EffectSend(Read(this).sends.send3);
            set => Edit(ref this).sends.send3 = EffectSend.Read(value);
        }

        /// <summary>Returns a sound that plays this clip with the defaults.</summary>
        public static implicit operator Sound(Clip clip) => new Sound { Clip = clip };

        /// <summary>
        /// Returns this sound in the form that an <see cref="Emitter"/> takes. Each distinct sound that is
        /// shared keeps 1 KB until the program ends, so share one for each kind of emitter, and not one with
        /// new values in every frame.
        /// </summary>
        public SharedSound Share() => new SharedSound(this);

        // A play is frequent and the struct is large, so this one is not copied.
        internal static ref readonly foley_sound Read(in Sound self)
        {
            if (self.c.size == 0)
                return ref Defaults.Sound;
            return ref self.c;
        }

        private static ref foley_sound Edit(ref Sound self)
        {
            if (self.c.size == 0)
                self.c = Defaults.Sound;
            return ref self.c;
        }
    }
}
