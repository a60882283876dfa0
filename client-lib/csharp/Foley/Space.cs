using System.Diagnostics.CodeAnalysis;
using System.Numerics;
using Foley.Interop;

namespace Foley
{
    /// <summary>
    /// The place from which positioned voices are heard. A new one is at the origin, and looks along -Z.
    /// </summary>
    public struct Listener
    {
        private foley_listener c;

        /// <summary>Where the listener is.</summary>
        public Vector3 Position { get => Read(this).position; set => Edit(ref this).position = value; }

        /// <summary>Where it looks. This must be neither zero nor parallel to <see cref="Up"/>.</summary>
        public Vector3 Forward { get => Read(this).forward; set => Edit(ref this).forward = value; }

        /// <summary>The direction of the top of its head.</summary>
        public Vector3 Up { get => Read(this).up; set => Edit(ref this).up = value; }

        /// <summary>In units a second, for doppler.</summary>
        public Vector3 Velocity { get => Read(this).velocity; set => Edit(ref this).velocity = value; }

        /// <summary>The game's scale. It affects only air absorption, reverb and doppler.</summary>
        public float MetresPerUnit
        {
            get => Read(this).metres_per_unit;
            set => Edit(ref this).metres_per_unit = value;
        }

        /// <summary>The strength of air absorption, from 0 to 10. The default is 1.</summary>
        public float Air { get => Read(this).air; set => Edit(ref this).air = value; }

        /// <summary>The strength of doppler, from 0 to 10. The default is 1.</summary>
        public float Doppler { get => Read(this).doppler; set => Edit(ref this).doppler = value; }

        /// <summary>In metres a second. 0 means 343.3, and a shift of at most two octaves.</summary>
        public float SpeedOfSound
        {
            get => Read(this).speed_of_sound;
            set => Edit(ref this).speed_of_sound = value;
        }

        internal static foley_listener Read(in Listener self) =>
            self.c.size == 0 ? Defaults.Listener : self.c;

        private static ref foley_listener Edit(ref Listener self)
        {
            if (self.c.size == 0)
                self.c = Defaults.Listener;
            return ref self.c;
        }
    }

    /// <summary>
    /// The place that a zone covers. Give <see cref="Radius"/> for a sphere or <see cref="Box"/> for a box.
    /// </summary>
    public struct ZoneArea
    {
        private foley_area c;

        /// <summary>The centre.</summary>
        public Vector3 Position { get => Read(this).position; set => Edit(ref this).position = value; }

        /// <summary>The radius of a sphere.</summary>
        public float Radius { get => Read(this).radius; set => Edit(ref this).radius = value; }

        /// <summary>The whole lengths of a box along X, Y and Z.</summary>
        public Vector3 Box { get => Read(this).box; set => Edit(ref this).box = value; }

        /// <summary>
        /// The distance beyond the surface over which the reverb fades out. The default is 2.
        /// </summary>
        public float Blend { get => Read(this).blend; set => Edit(ref this).blend = value; }

        internal static foley_area Read(in ZoneArea self) => self.c.size == 0 ? Defaults.Area : self.c;

        private static ref foley_area Edit(ref ZoneArea self)
        {
            if (self.c.size == 0)
                self.c = Defaults.Area;
            return ref self.c;
        }
    }

    /// <summary>
    /// A preset with any of its parameters replaced. A parameter that is null keeps the preset's value.
    /// docs/protocol.md lists the presets and the ranges.
    /// </summary>
    public struct Reverb
    {
        private foley_reverb c;

        /// <summary>A name such as "forest", "cave" or "room". Null means "generic".</summary>
        [AllowNull, MaybeNull]
        public string Preset { get; set; }

        /// <summary>How closely packed the room's resonances are.</summary>
        public float? Density { get => Own(Read(this).density); set => Edit(ref this).density = value ?? -1; }

        /// <summary>How smoothly the echoes run together.</summary>
        public float? Diffusion
        {
            get => Own(Read(this).diffusion);
            set => Edit(ref this).diffusion = value ?? -1;
        }

        /// <summary>The level of the whole reverb.</summary>
        public float? Gain { get => Own(Read(this).gain); set => Edit(ref this).gain = value ?? -1; }

        /// <summary>A further gain on its high frequencies.</summary>
        public float? GainHf { get => Own(Read(this).gain_hf); set => Edit(ref this).gain_hf = value ?? -1; }

        /// <summary>The seconds that the tail takes to die away.</summary>
        public float? DecayTime
        {
            get => Own(Read(this).decay_time);
            set => Edit(ref this).decay_time = value ?? -1;
        }

        /// <summary>The decay time of high frequencies, as a factor on <see cref="DecayTime"/>.</summary>
        public float? DecayHfRatio
        {
            get => Own(Read(this).decay_hf_ratio);
            set => Edit(ref this).decay_hf_ratio = value ?? -1;
        }

        /// <summary>The level of the first reflections.</summary>
        public float? ReflectionsGain
        {
            get => Own(Read(this).reflections_gain);
            set => Edit(ref this).reflections_gain = value ?? -1;
        }

        /// <summary>The seconds until the first reflections.</summary>
        public float? ReflectionsDelay
        {
            get => Own(Read(this).reflections_delay);
            set => Edit(ref this).reflections_delay = value ?? -1;
        }

        /// <summary>The level of the tail.</summary>
        public float? LateReverbGain
        {
            get => Own(Read(this).late_reverb_gain);
            set => Edit(ref this).late_reverb_gain = value ?? -1;
        }

        /// <summary>The seconds from the first reflections to the tail.</summary>
        public float? LateReverbDelay
        {
            get => Own(Read(this).late_reverb_delay);
            set => Edit(ref this).late_reverb_delay = value ?? -1;
        }

        /// <summary>The gain on high frequencies for each metre of air.</summary>
        public float? AirAbsorptionGainHf
        {
            get => Own(Read(this).air_absorption_gain_hf);
            set => Edit(ref this).air_absorption_gain_hf = value ?? -1;
        }

        /// <summary>How quickly the reverb falls with a voice's distance.</summary>
        public float? RoomRolloffFactor
        {
            get => Own(Read(this).room_rolloff_factor);
            set => Edit(ref this).room_rolloff_factor = value ?? -1;
        }

        /// <summary>Whether air absorption limits the decay time of high frequencies.</summary>
        public bool? DecayHfLimit
        {
            get => Read(this).decay_hf_limit == -1 ? (bool?)null : c.decay_hf_limit != 0;
            set => Edit(ref this).decay_hf_limit = value == null ? -1 : value.Value ? 1 : 0;
        }

        private static float? Own(float value) => value == -1 ? (float?)null : value;

        internal static foley_reverb Read(in Reverb self) => self.c.size == 0 ? Defaults.Reverb : self.c;

        private static ref foley_reverb Edit(ref Reverb self)
        {
            if (self.c.size == 0)
                self.c = Defaults.Reverb;
            return ref self.c;
        }
    }
}
