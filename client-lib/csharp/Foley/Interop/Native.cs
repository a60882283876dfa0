// The functions of foley.h, under their C names. tests/csharp/HeaderTests.cs compares them with it.
using System;
using System.Numerics;
using System.Runtime.InteropServices;

namespace Foley.Interop
{
    internal static unsafe class Native
    {
        private const string Library = "libfoley.so";

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        public delegate UIntPtr generate_callback(void* user, float* samples, UIntPtr frames);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        public delegate void release_callback(void* user);

        [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
        public delegate float falloff_callback(void* user, float distance);

        [DllImport(Library)]
        public static extern byte* foley_last_error();

        [DllImport(Library)]
        public static extern FoleyResult foley_last_result();

        [DllImport(Library)]
        public static extern byte* foley_version();

        [DllImport(Library)]
        public static extern IntPtr foley_open(byte* name, foley_options* options);

        [DllImport(Library)]
        public static extern void foley_close(IntPtr audio);

        [DllImport(Library)]
        public static extern void foley_update(Connection audio);

        [DllImport(Library)]
        public static extern int foley_fd(Connection audio);

        [DllImport(Library)]
        public static extern int foley_timeout_ms(Connection audio);

        [DllImport(Library)]
        public static extern double foley_clock(Connection audio);

        [DllImport(Library)]
        public static extern FoleyResult foley_get_status(Connection audio, foley_status* status);

        [DllImport(Library)]
        public static extern int foley_poll_event(Connection audio, foley_event* @event);

        [DllImport(Library)]
        public static extern Clip foley_load(Connection audio, foley_data* data);

        [DllImport(Library)]
        public static extern Clip foley_load_file(Connection audio, byte* path);

        [DllImport(Library)]
        public static extern Clip foley_load_memory(Connection audio, void* bytes, UIntPtr length);

        [DllImport(Library)]
        public static extern Clip foley_load_pcm(Connection audio, void* samples, UIntPtr frames, int format,
            int rate, int channels);

        [DllImport(Library)]
        public static extern Clip foley_load_keyed(Connection audio, ulong key, foley_generator* generator);

        [DllImport(Library)]
        public static extern Clip foley_make_variations(Connection audio, foley_variations* variations);

        [DllImport(Library)]
        public static extern FoleyResult foley_reload(Connection audio, Clip clip, foley_data* data);

        [DllImport(Library)]
        public static extern void foley_unload(Connection audio, Clip clip);

        [DllImport(Library)]
        public static extern FoleyResult foley_get_clip(Connection audio, Clip clip, foley_clip_info* info);

        [DllImport(Library)]
        public static extern FalloffCurve foley_make_curve(Connection audio, FalloffPoint* points,
            UIntPtr count);

        [DllImport(Library)]
        public static extern FalloffCurve foley_sample_curve(Connection audio, IntPtr falloff, void* user,
            float reach);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_curve(Connection audio, FalloffCurve curve,
            FalloffPoint* points, UIntPtr count);

        [DllImport(Library)]
        public static extern void foley_free_curve(Connection audio, FalloffCurve curve);

        [DllImport(Library)]
        public static extern Voice foley_play(Connection audio, foley_sound* sound);

        [DllImport(Library)]
        public static extern Voice foley_play_at(Connection audio, foley_sound* sound, Vector3 position);

        [DllImport(Library)]
        public static extern Voice foley_loop(Connection audio, foley_sound* sound);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_loops(Connection audio, foley_emitter* emitters,
            UIntPtr count);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_loops_strided(Connection audio, foley_emitter* emitters,
            UIntPtr count, UIntPtr stride);

        [DllImport(Library)]
        public static extern Voice foley_loop_voice(Connection audio, ulong key);

        [DllImport(Library)]
        public static extern Voice foley_stream(Connection audio, foley_sound* sound, foley_data* data);

        [DllImport(Library)]
        public static extern Voice foley_stream_file(Connection audio, foley_sound* sound, byte* path);

        [DllImport(Library)]
        public static extern Voice foley_stream_generator(Connection audio, foley_sound* sound,
            foley_generator* generator);

        [DllImport(Library)]
        public static extern Voice foley_stream_pcm(Connection audio, foley_sound* sound, int rate,
            int channels, double queue);

        [DllImport(Library)]
        public static extern Voice foley_stream_live(Connection audio, foley_sound* sound, int rate,
            int channels, double queue);

        [DllImport(Library)]
        public static extern UIntPtr foley_stream_room(Connection audio, Voice stream);

        [DllImport(Library)]
        public static extern UIntPtr foley_stream_push(Connection audio, Voice stream, void* samples,
            UIntPtr frames, int format);

        [DllImport(Library)]
        public static extern FoleyResult foley_stream_end(Connection audio, Voice stream);

        [DllImport(Library)]
        public static extern Voice foley_queue(Connection audio, foley_sound* sound);

        [DllImport(Library)]
        public static extern FoleyResult foley_enqueue(Connection audio, Voice queue, Clip clip);

        [DllImport(Library)]
        public static extern UIntPtr foley_queued(Connection audio, Voice queue);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_gain(Connection audio, Voice voice, float gain,
            double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_pitch(Connection audio, Voice voice, float pitch,
            double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_pan(Connection audio, Voice voice, float pan, double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_spread(Connection audio, Voice voice, float spread,
            double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_occlusion(Connection audio, Voice voice, float occlusion,
            float obstruction, double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_position(Connection audio, Voice voice, Vector3 position,
            Vector3 velocity);

        [DllImport(Library)]
        public static extern FoleyResult foley_move_voices(Connection audio, VoiceMotion* motions,
            UIntPtr count);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_direction(Connection audio, Voice voice,
            Vector3 direction);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_filter(Connection audio, Voice voice, float gain,
            float gain_hf, float gain_lf);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_sends(Connection audio, Voice voice, foley_send* sends,
            UIntPtr count);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_paused(Connection audio, Voice voice, int paused);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_sound(Connection audio, Voice voice, foley_sound* sound,
            double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_looping(Connection audio, Voice voice, int looping);

        [DllImport(Library)]
        public static extern FoleyResult foley_seek(Connection audio, Voice voice, double offset);

        [DllImport(Library)]
        public static extern FoleyResult foley_stop(Connection audio, Voice voice, double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_crossfade(Connection audio, Voice from, Voice to, double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_stop_one_shots(Connection audio, int channel, double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_stop_channel(Connection audio, int channel, double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_stop_all(Connection audio, double fade);

        [DllImport(Library)]
        public static extern int foley_get_voice(Connection audio, Voice voice, foley_voice_info* info);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_tempo(Connection audio, Voice voice, double tempo,
            int beats, double first_beat);

        [DllImport(Library)]
        public static extern foley_moment foley_at_time(double at);

        [DllImport(Library)]
        public static extern foley_moment foley_next_beat(Voice voice);

        [DllImport(Library)]
        public static extern foley_moment foley_next_bar(Voice voice);

        [DllImport(Library)]
        public static extern FoleyResult foley_schedule_stop(Connection audio, Voice voice, double fade,
            foley_moment when);

        [DllImport(Library)]
        public static extern FoleyResult foley_schedule_crossfade(Connection audio, Voice from, Voice to,
            double fade, foley_moment when);

        [DllImport(Library)]
        public static extern FoleyResult foley_schedule_fade(Connection audio, Voice voice, int property,
            float value, double fade, foley_moment when);

        [DllImport(Library)]
        public static extern FoleyResult foley_schedule_channel_gain(Connection audio, int channel, float gain,
            double fade, foley_moment when);

        [DllImport(Library)]
        public static extern FoleyResult foley_cancel_channel_gain(Connection audio, int channel);

        [DllImport(Library)]
        public static extern FoleyResult foley_cancel(Connection audio, Voice voice, int what);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_listener(Connection audio, foley_listener* listener);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_nth_listener(Connection audio, int index,
            foley_listener* listener);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_reverb(Connection audio, foley_reverb* reverb,
            double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_reverb_preset(Connection audio, byte* preset, double fade);

        [DllImport(Library)]
        public static extern Zone foley_make_zone(Connection audio, foley_area* area, foley_reverb* reverb);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_zone(Connection audio, Zone zone, foley_area* area,
            foley_reverb* reverb, double fade);

        [DllImport(Library)]
        public static extern void foley_free_zone(Connection audio, Zone zone);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_hrtf(Connection audio, int mode);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_effect(Connection audio, int slot, foley_effect* effect,
            double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_effect_parameter(Connection audio, int slot, byte* name,
            double value);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_channel_name(Connection audio, int channel, byte* name);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_channel_parent(Connection audio, int channel, int parent);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_channel_gain(Connection audio, int channel, float gain,
            double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_channel_pitch(Connection audio, int channel, float pitch,
            double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_channel_lowpass(Connection audio, int channel, float gain,
            double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_channel_lowpass_hz(Connection audio, int channel, float hz,
            double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_channel_highpass_hz(Connection audio, int channel,
            float hz, double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_channel_effect(Connection audio, int channel, int slot,
            float wet, float dry, double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_channel_paused(Connection audio, int channel, int paused);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_channel_pausable(Connection audio, int channel,
            int pausable);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_state(Connection audio, int paused, ChannelGain* gains,
            UIntPtr count, double fade);

        [DllImport(Library)]
        public static extern FoleyResult foley_limit_clip(Connection audio, Clip clip, int instances,
            int steal, double interval);

        [DllImport(Library)]
        public static extern FoleyResult foley_limit_channel(Connection audio, int channel, int instances,
            int steal, double interval);

        [DllImport(Library)]
        public static extern FoleyResult foley_duck(Connection audio, int channel, int by, float gain,
            float attack, float release);

        [DllImport(Library)]
        public static extern FoleyResult foley_get_meter(Connection audio, foley_meter* meter);

        [DllImport(Library)]
        public static extern FoleyResult foley_get_channel_level(Connection audio, int channel, float* level);

        [DllImport(Library)]
        public static extern FoleyResult foley_get_voice_level(Connection audio, Voice voice, float* level);

        [DllImport(Library)]
        public static extern UIntPtr foley_list_devices(Connection audio, foley_device* devices,
            UIntPtr capacity);

        [DllImport(Library)]
        public static extern FoleyResult foley_set_device(Connection audio, byte* name);

        [DllImport(Library)]
        public static extern FoleyResult foley_wait_connected(Connection audio, double timeout);

        [DllImport(Library)]
        public static extern FoleyResult foley_wait_loaded(Connection audio, double timeout);

        [DllImport(Library)]
        public static extern FoleyResult foley_wait_voice(Connection audio, Voice voice, double timeout);

        [DllImport(Library)]
        public static extern FoleyResult foley_wait_advance(Connection audio, ulong frames, double timeout);

        [DllImport(Library)]
        public static extern void foley_options_init(foley_options* options, UIntPtr size);

        [DllImport(Library)]
        public static extern void foley_status_init(foley_status* status, UIntPtr size);

        [DllImport(Library)]
        public static extern void foley_event_init(foley_event* @event, UIntPtr size);

        [DllImport(Library)]
        public static extern void foley_data_init(foley_data* data, UIntPtr size);

        [DllImport(Library)]
        public static extern void foley_generator_init(foley_generator* generator, UIntPtr size);

        [DllImport(Library)]
        public static extern void foley_variations_init(foley_variations* variations, UIntPtr size);

        [DllImport(Library)]
        public static extern void foley_clip_info_init(foley_clip_info* info, UIntPtr size);

        [DllImport(Library)]
        public static extern void foley_sound_init(foley_sound* sound, UIntPtr size);

        [DllImport(Library)]
        public static extern void foley_emitter_init(foley_emitter* emitter);

        [DllImport(Library)]
        public static extern void foley_meter_init(foley_meter* meter, UIntPtr size);

        [DllImport(Library)]
        public static extern void foley_voice_info_init(foley_voice_info* info, UIntPtr size);

        [DllImport(Library)]
        public static extern void foley_listener_init(foley_listener* listener, UIntPtr size);

        [DllImport(Library)]
        public static extern void foley_send_init(foley_send* send);

        [DllImport(Library)]
        public static extern void foley_effect_init(foley_effect* effect, UIntPtr size);

        [DllImport(Library)]
        public static extern void foley_area_init(foley_area* area, UIntPtr size);

        [DllImport(Library)]
        public static extern void foley_reverb_init(foley_reverb* reverb, UIntPtr size);
    }
}
