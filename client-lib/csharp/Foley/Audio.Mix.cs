using System;
using System.Diagnostics.CodeAnalysis;
using Foley.Interop;
using static System.Runtime.InteropServices.MemoryMarshal;
using static Foley.Interop.Native;

namespace Foley
{
    // Effects, channels and the mix.
    public sealed unsafe partial class Audio
    {
        /// <summary>
        /// Crossfades one of the slots 0 to 15 to a new effect, and lets the old one's tail ring out. The
        /// default value empties the slot.
        /// </summary>
        public void SetEffect(int slot, in SlotEffect effect, double fade = 0)
        {
            using (var preset = new Utf8(effect.Preset, nameof(effect)))
            using (var parameters = new ParameterList(effect.Parameters.Span))
            {
                foley_effect c = SlotEffect.Read(effect);
                c.preset = preset;
                c.parameters = parameters.First;
                c.count = (uint)effect.Parameters.Length;
                Check(foley_set_effect(connection, slot, &c, fade));
            }
        }

        /// <summary>Changes one parameter of the slot's effect, and keeps the others.</summary>
        public void SetEffectParameter(int slot, string name, double value)
        {
            using (var text = Utf8.Required(name, nameof(name)))
                Check(foley_set_effect_parameter(connection, slot, text, value));
        }

        /// <summary>Names a channel, for foleyctl to show. A game has the channels 0 to 63.</summary>
        public void SetChannelName(int channel, string name)
        {
            using (var text = Utf8.Required(name, nameof(name)))
                Check(foley_set_channel_name(connection, channel, text));
        }

        /// <summary>
        /// Puts the channel within <paramref name="parent"/>, or with -1 within none. The parent's gain,
        /// pitch, filters and effect then cover it too.
        /// </summary>
        public void SetChannelParent(int channel, int parent) =>
            Check(foley_set_channel_parent(connection, channel, parent));

        /// <summary>Sets a factor on the gain of the channel's voices.</summary>
        public void SetChannelGain(int channel, float gain, double fade = 0) =>
            Check(foley_set_channel_gain(connection, channel, gain, fade));

        /// <summary>Sets a factor on the pitch of the channel's voices, as for slow motion.</summary>
        public void SetChannelPitch(int channel, float pitch, double fade = 0) =>
            Check(foley_set_channel_pitch(connection, channel, pitch, fade));

        /// <summary>
        /// Muffles the channel's voices. <paramref name="gain"/> is that at 5 kHz: 1 means no filtering, and
        /// 0.05 is dull.
        /// </summary>
        public void SetChannelLowpass(int channel, float gain, double fade = 0) =>
            Check(foley_set_channel_lowpass(connection, channel, gain, fade));

        /// <summary>Sets a cut-off above which the channel loses 12 dB an octave, or with 0 none.</summary>
        public void SetChannelLowpassHz(int channel, float hz, double fade = 0) =>
            Check(foley_set_channel_lowpass_hz(connection, channel, hz, fade));

        /// <summary>Sets a cut-off below which the channel loses 12 dB an octave, or with 0 none.</summary>
        public void SetChannelHighpassHz(int channel, float hz, double fade = 0) =>
            Check(foley_set_channel_highpass_hz(connection, channel, hz, fade));

        /// <summary>
        /// Sends the channel's voices to an effect slot at the gain <paramref name="wet"/>, from 0 to 4.
        /// <paramref name="dry"/>, from 0 to 1, is the gain of their direct sound. A slot of -1 takes the
        /// effect off again.
        /// </summary>
        public void SetChannelEffect(int channel, int slot, float wet = 1, float dry = 1, double fade = 0) =>
            Check(foley_set_channel_effect(connection, channel, slot, wet, dry, fade));

        /// <summary>Holds all the channel's voices, streams included, or lets them go on.</summary>
        public void SetChannelPaused(int channel, bool paused) =>
            Check(foley_set_channel_paused(connection, channel, paused ? 1 : 0));

        /// <summary>With false, the channel plays on in a paused world, as a menu's sounds should.</summary>
        public void SetChannelPausable(int channel, bool pausable) =>
            Check(foley_set_channel_pausable(connection, channel, pausable ? 1 : 0));

        /// <summary>
        /// Sets the mix state for a mode of the game, such as being in a menu. Each call replaces the last. A
        /// paused world holds one-shots and loops and drops new one-shots, while streams play on.
        /// <paramref name="gains"/> puts an extra factor on some channels, and leaves their own gains
        /// untouched.
        /// </summary>
        public void SetState(bool paused, ReadOnlySpan<ChannelGain> gains = default, double fade = 0)
        {
            fixed (ChannelGain* first = &GetReference(gains))
                Check(foley_set_state(connection, paused ? 1 : 0, first, Count(gains.Length), fade));
        }

        /// <summary>
        /// Does <see cref="LimitClip"/> for the voices of a channel and of the channels within it.
        /// </summary>
        public void LimitChannel(int channel, int instances, Steal steal = Steal.None, double interval = 0) =>
            Check(foley_limit_channel(connection, channel, instances, (int)steal, interval));

        /// <summary>
        /// Lowers <paramref name="channel"/> by the factor <paramref name="gain"/> while the channel
        /// <paramref name="by"/> sounds. It takes <paramref name="attack"/> seconds to go down and
        /// <paramref name="release"/> seconds to come back. A gain of 1 removes the rule.
        /// </summary>
        public void Duck(int channel, int by, float gain, float attack, float release) =>
            Check(foley_duck(connection, channel, by, gain, attack, release));

        /// <summary>
        /// Returns the level of all the game's sound. The daemon measures only what a game reads, so the
        /// first call gives silence and turns the meter on. A daemon that is too old to measure gives
        /// silence.
        /// </summary>
        public MeterReading GetMeter()
        {
            foley_meter c;
            foley_meter_init(&c, Count(sizeof(foley_meter)));
            CheckReading(foley_get_meter(connection, &c));
            return new MeterReading { c = c };
        }

        /// <summary>
        /// Returns an estimate of a channel's present peak. The first call gives 0, as with
        /// <see cref="GetMeter"/>.
        /// </summary>
        public float GetChannelLevel(int channel)
        {
            float level;
            CheckReading(foley_get_channel_level(connection, channel, &level));
            return level;
        }

        /// <summary>
        /// Returns the present peak of a voice's own sound, from 0 to 1, for lip sync. The first call gives
        /// 0, as with <see cref="GetMeter"/>. The levels of 16 voices can be read at once.
        /// </summary>
        public float GetVoiceLevel(Voice voice)
        {
            float level;
            CheckReading(foley_get_voice_level(connection, voice, &level));
            return level;
        }

        /// <summary>
        /// Copies as many entries of the list of devices as fit, and returns how many it has, which is at
        /// most 258. The first call returns 0 and asks the daemon. <see cref="AudioEventType.Devices"/> then
        /// comes with the answer, and after each change.
        /// </summary>
        public int ListDevices(Span<SoundDevice> devices)
        {
            fixed (SoundDevice* first = &GetReference(devices))
                return (int)foley_list_devices(connection, (foley_device*)first, Count(devices.Length));
        }

        /// <summary>
        /// Moves the sound of all games to this device, or with "" or null to the system's default. A refusal
        /// comes as an <see cref="AudioEventType.Error"/>.
        /// </summary>
        public void SetDevice([AllowNull] string name)
        {
            using (var text = new Utf8(name, nameof(name)))
                Check(foley_set_device(connection, text));
        }

        // The age of the player's daemon is no mistake of the game's.
        private static void CheckReading(FoleyResult result)
        {
            if (result != FoleyResult.Unsupported)
                Check(result);
        }
    }
}
