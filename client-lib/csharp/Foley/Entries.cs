// The library reads spans of these in place, so each has the layout of its struct in foley.h.
using System.Numerics;

namespace Foley
{
    /// <summary>One point of a falloff curve.</summary>
    public struct FalloffPoint
    {
        /// <summary>The distance from the listener.</summary>
        public float Distance;

        /// <summary>The gain at that distance.</summary>
        public float Gain;

        /// <summary>Sets every field.</summary>
        public FalloffPoint(float distance, float gain)
        {
            Distance = distance;
            Gain = gain;
        }
    }

    /// <summary>One voice's entry for <see cref="Audio.MoveVoices"/>.</summary>
    public struct VoiceMotion
    {
        /// <summary>The voice to move.</summary>
        public Voice Voice;

        /// <summary>Where it is now.</summary>
        public Vector3 Position;

        /// <summary>In units a second, for doppler.</summary>
        public Vector3 Velocity;

        /// <summary>Sets every field.</summary>
        public VoiceMotion(Voice voice, Vector3 position, Vector3 velocity = default)
        {
            Voice = voice;
            Position = position;
            Velocity = velocity;
        }
    }

    /// <summary>One channel's entry for <see cref="Audio.SetState"/>.</summary>
    public struct ChannelGain
    {
        /// <summary>The channel, from 0 to 63.</summary>
        public int Channel;

        /// <summary>An extra factor on the channel's gain.</summary>
        public float Factor;

        /// <summary>Sets every field.</summary>
        public ChannelGain(int channel, float factor)
        {
            Channel = channel;
            Factor = factor;
        }
    }
}
