// The structs of foley.h, under their C names. tests/csharp/HeaderTests.cs compares them with it.
#pragma warning disable 649 // The library writes the fields that the binding does not.
using System;
using System.Numerics;

namespace Foley.Interop
{
    internal unsafe struct foley_options
    {
        public uint size;
        public int thread;
        public byte* socket;
    }

    internal unsafe struct foley_status
    {
        public uint size;
        public int connected, rate, voices, loading, loaded;
        public double latency;
        public ulong dropped_events;
        public fixed byte problem[512];
        public double block;
    }

    internal unsafe struct foley_event
    {
        public uint size;
        public int type;
        public Voice voice;
        public Clip clip;
        public int reason, result;
        public double duration;
        public int rate, channels;
        public fixed byte message[512];
        public int bar, beat;
        public double at;
    }

    internal unsafe struct foley_data
    {
        public uint size;
        public int format;
        public byte* path;
        public void* bytes;
        public ulong start, length;
        public int rate, channels;
        public long loop_start, loop_end;
        public byte* name;
    }

    internal unsafe struct foley_generator
    {
        public uint size;
        public int rate, channels;
        public float seconds;
        public IntPtr generate, release;
        public void* user;
    }

    internal unsafe struct foley_variations
    {
        public uint size;
        public uint count;
        public Clip* clips;
        public float gain_min, gain_max, pitch_min, pitch_max;
        public ulong seed;
    }

    internal struct foley_clip_info
    {
        public uint size;
        public int state, rate, channels;
        public long frames, loop_start, loop_end;
        public double duration;
    }

    internal struct foley_send
    {
        public int effect;
        public float gain, gain_hf, gain_lf;
        public int auto_gain, auto_gain_hf;
    }

    // This stands for foley_send[FOLEY_SENDS], since a fixed buffer can hold only numbers.
    internal struct foley_sends
    {
        public foley_send send0, send1, send2, send3;
    }

    internal struct foley_sound
    {
        public uint size;
        public int channel;
        public Clip clip;
        public float gain, pitch, pan;
        public int positioned, relative;
        public Vector3 position, velocity, direction;
        public float reference, max, rolloff, cull;
        public FalloffCurve curve;
        public float cone_inner, cone_outer, cone_gain, occlusion, obstruction, send;
        public int priority, when_virtual, paused, hold, repeat, fade_shape;
        public double fade, offset, at;
        public Voice after;
        public long loop_start, loop_end;
        public int model;
        public float min_gain, max_gain, cone_gain_hf, air, doppler, room_rolloff;
        public int virtual_speakers;
        public float direct_gain, direct_gain_hf, direct_gain_lf;
        public int direct_auto_gain_hf;
        public foley_sends sends;
        public float spread, radius, width;
        public uint reserved;
        public double tempo, first_beat;
        public int beats, quantize;
        public Voice sync;
    }

    internal unsafe struct foley_emitter
    {
        public ulong key;
        public Clip clip;
        public Vector3 position, velocity;
        public float gain, pitch;
        public int channel, flat;
        public foley_sound* sound;
    }

    internal struct foley_voice_info
    {
        public uint size;
        public int state;
        public double position, offset, duration;
    }

    internal struct foley_moment
    {
        public double at;
        public Voice sync;
        public int quantize;
        public uint reserved;
    }

    internal struct foley_listener
    {
        public uint size;
        public Vector3 position, forward, up, velocity;
        public float metres_per_unit, air, doppler, speed_of_sound;
    }

    internal unsafe struct foley_reverb
    {
        public uint size;
        public int decay_hf_limit;
        public byte* preset;
        public float density, diffusion, gain, gain_hf, decay_time, decay_hf_ratio, reflections_gain;
        public float reflections_delay, late_reverb_gain, late_reverb_delay, air_absorption_gain_hf;
        public float room_rolloff_factor;
    }

    internal struct foley_area
    {
        public uint size;
        public Vector3 position;
        public float radius;
        public Vector3 box;
        public float blend;
    }

    internal unsafe struct foley_parameter
    {
        public byte* name;
        public double value;
    }

    internal unsafe struct foley_effect
    {
        public uint size;
        public int type;
        public byte* preset;
        public foley_parameter* parameters;
        public uint count;
        public float gain;
        public int auto_send;
        public uint reserved;
    }

    internal struct foley_meter
    {
        public uint size;
        public float peak, rms, max_peak, momentary, short_term, integrated, seconds;
    }

    internal unsafe struct foley_device
    {
        public fixed byte name[256];
        public int chosen, in_use, present, may_choose;
    }
}
