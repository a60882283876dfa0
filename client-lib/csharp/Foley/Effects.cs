using System;
using System.Diagnostics.CodeAnalysis;
using Foley.Interop;

namespace Foley
{
    /// <summary>
    /// The effect that one of the game's slots applies. The default value is an empty slot.
    /// </summary>
    public struct SlotEffect
    {
        private foley_effect c;

        /// <summary>Which effect it is.</summary>
        public EffectType Type
        {
            get => (EffectType)Read(this).type;
            set => Edit(ref this).type = (int)value;
        }

        /// <summary>The gain of the effect's output, from 0 to 1. The default is 1.</summary>
        public float Gain { get => Read(this).gain; set => Edit(ref this).gain = value; }

        /// <summary>Whether a reverb turns down the voices that are far away. By default it does.</summary>
        public bool AutoSend
        {
            get => Read(this).auto_send != 0;
            set => Edit(ref this).auto_send = value ? 1 : 0;
        }

        /// <summary>Only for a reverb: as in <see cref="Reverb.Preset"/>.</summary>
        [AllowNull, MaybeNull]
        public string Preset { get; set; }

        /// <summary>The parameters that differ from the type's defaults, or from the preset.</summary>
        public ReadOnlyMemory<EffectParameter> Parameters { get; set; }

        internal static foley_effect Read(in SlotEffect self) => self.c.size == 0 ? Defaults.Effect : self.c;

        private static ref foley_effect Edit(ref SlotEffect self)
        {
            if (self.c.size == 0)
                self.c = Defaults.Effect;
            return ref self.c;
        }
    }

    /// <summary>One parameter of an effect. docs/protocol.md lists them.</summary>
    public struct EffectParameter
    {
        /// <summary>A name such as "feedback" or "late_reverb_pan.x".</summary>
        public string Name;

        /// <summary>The value. A flag is 0 or 1.</summary>
        public double Value;

        /// <summary>Sets every field.</summary>
        public EffectParameter(string name, double value)
        {
            Name = name;
            Value = value;
        }
    }

    /// <summary>Feeds a voice into one of the game's effect slots.</summary>
    public struct EffectSend
    {
        private foley_send c;
        private bool isSet;

        internal EffectSend(foley_send send)
        {
            c = send;
            isSet = true;
        }

        /// <summary>The slot, from 0 to 15. The default, -1, means that this send is unused.</summary>
        public int Effect { get => Read(this).effect; set => Edit(ref this).effect = value; }

        /// <summary>From 0 to 100. The default is 1.</summary>
        public float Gain { get => Read(this).gain; set => Edit(ref this).gain = value; }

        /// <summary>A further gain above 5 kHz, from 0 to 1.</summary>
        public float GainHf { get => Read(this).gain_hf; set => Edit(ref this).gain_hf = value; }

        /// <summary>A further gain below 250 Hz, from 0 to 1.</summary>
        public float GainLf { get => Read(this).gain_lf; set => Edit(ref this).gain_lf = value; }

        /// <summary>
        /// Whether the voice's cone, and a reverb's decay over the distance, lower the send.
        /// </summary>
        public bool AutoGain
        {
            get => Read(this).auto_gain != 0;
            set => Edit(ref this).auto_gain = value ? 1 : 0;
        }

        /// <summary>Whether <see cref="Sound.ConeGainHf"/> dulls the send.</summary>
        public bool AutoGainHf
        {
            get => Read(this).auto_gain_hf != 0;
            set => Edit(ref this).auto_gain_hf = value ? 1 : 0;
        }

        internal static foley_send Read(in EffectSend self) => self.isSet ? self.c : Defaults.Send;

        private static ref foley_send Edit(ref EffectSend self)
        {
            if (!self.isSet)
                self = new EffectSend(Defaults.Send);
            return ref self.c;
        }
    }
}
