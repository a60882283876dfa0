using System;
using System.Numerics;
using Foley.Interop;
using static System.Runtime.InteropServices.MemoryMarshal;
using static Foley.Interop.Native;

namespace Foley
{
    // Starting, changing and stopping voices.
    public sealed unsafe partial class Audio
    {
        /// <summary>
        /// Starts a voice that plays a clip, or a <see cref="Sound"/> that says how to play one. A voice that
        /// a limit or a paused world refuses does not throw, but ends with <see cref="EndReason.Refused"/>.
        /// </summary>
        public Voice Play(in Sound sound)
        {
            fixed (foley_sound* c = &Sound.Read(sound))
                return Check(foley_play(connection, c));
        }

        /// <summary>
        /// Does <see cref="Play"/> with the sound positioned at <paramref name="position"/>.
        /// </summary>
        public Voice PlayAt(in Sound sound, Vector3 position)
        {
            fixed (foley_sound* c = &Sound.Read(sound))
                return Check(foley_play_at(connection, c, position));
        }

        /// <summary>Does <see cref="Play"/>, but the voice repeats until it is stopped.</summary>
        public Voice Loop(in Sound sound)
        {
            fixed (foley_sound* c = &Sound.Read(sound))
                return Check(foley_loop(connection, c));
        }

        /// <summary>
        /// Says which loops should be playing, so that the game need not keep their voices. The emitters
        /// replace those of the last call: a new key starts a loop, a missing key stops one, and the other
        /// loops take on their new values. A bad emitter throws, but the others still apply.
        /// </summary>
        public void SetLoops(ReadOnlySpan<Emitter> emitters)
        {
            fixed (Emitter* first = &GetReference(emitters))
                Check(foley_set_loops(connection, (foley_emitter*)first, Count(emitters.Length)));
        }

        /// <summary>
        /// Does the same for emitters that are fields of the game's entities, which are structs without
        /// references. <paramref name="first"/> is that field of the first entity, as in
        /// <c>SetLoops&lt;Ship&gt;(ships, ref ships[0].Engine)</c>.
        /// </summary>
        public void SetLoops<T>(ReadOnlySpan<T> entities, ref Emitter first) where T : struct
        {
            int stride = entities.IsEmpty ? sizeof(Emitter) : AsBytes(entities.Slice(0, 1)).Length;
            fixed (byte* start = &GetReference(AsBytes(entities)))
            fixed (Emitter* field = &first)
            {
                if (!entities.IsEmpty && ((byte*)field < start || (byte*)(field + 1) > start + stride))
                    throw new ArgumentException("It is not a field of the first entity.", nameof(first));
                Check(foley_set_loops_strided(connection, (foley_emitter*)field, Count(entities.Length),
                    Count(stride)));
            }
        }

        /// <summary>
        /// Returns the voice that plays an emitter's key now, or the default value if there is none.
        /// </summary>
        public Voice GetLoopVoice(ulong key) => foley_loop_voice(connection, key);

        /// <summary>Changes the voice's gain, which is from 0 to 100.</summary>
        public void SetGain(Voice voice, float gain, double fade = 0) =>
            Check(foley_set_gain(connection, voice, gain, fade));

        /// <summary>Changes the voice's pitch, and with it the speed. It is from 0.001 to 100.</summary>
        public void SetPitch(Voice voice, float pitch, double fade = 0) =>
            Check(foley_set_pitch(connection, voice, pitch, fade));

        /// <summary>Moves a 2D voice between the left, at -1, and the right, at 1.</summary>
        public void SetPan(Voice voice, float pan, double fade = 0) =>
            Check(foley_set_pan(connection, voice, pan, fade));

        /// <summary>Changes how much of the space around the listener a voice fills, from 0 to 1.</summary>
        public void SetSpread(Voice voice, float spread, double fade = 0) =>
            Check(foley_set_spread(connection, voice, spread, fade));

        /// <summary>
        /// Changes <see cref="Sound.Occlusion"/> and <see cref="Sound.Obstruction"/>, over at least 0.1 s.
        /// </summary>
        public void SetOcclusion(Voice voice, float occlusion, float obstruction = 0, double fade = 0) =>
            Check(foley_set_occlusion(connection, voice, occlusion, obstruction, fade));

        /// <summary>
        /// Moves the voice, and sets its velocity for doppler. A 2D voice becomes positioned.
        /// </summary>
        public void SetPosition(Voice voice, Vector3 position, Vector3 velocity = default) =>
            Check(foley_set_position(connection, voice, position, velocity));

        /// <summary>
        /// Does <see cref="SetPosition"/> for many voices, which is the cheapest way to move them in every
        /// frame. A bad entry throws, but the others still apply.
        /// </summary>
        public void MoveVoices(ReadOnlySpan<VoiceMotion> motions)
        {
            fixed (VoiceMotion* first = &GetReference(motions))
                Check(foley_move_voices(connection, first, Count(motions.Length)));
        }

        /// <summary>Points the voice's cone.</summary>
        public void SetDirection(Voice voice, Vector3 direction) =>
            Check(foley_set_direction(connection, voice, direction));

        /// <summary>
        /// Changes the filter on the voice's direct sound; see <see cref="Sound.DirectGain"/>.
        /// </summary>
        public void SetFilter(Voice voice, float gain = 1, float gainHf = 1, float gainLf = 1) =>
            Check(foley_set_filter(connection, voice, gain, gainHf, gainLf));

        /// <summary>
        /// Replaces all the voice's sends with these, of which there may be up to <see cref="Sends"/>.
        /// </summary>
        public void SetSends(Voice voice, ReadOnlySpan<EffectSend> sends)
        {
            // The library refuses too long a list by its length, without reading it.
            foley_send* c = stackalloc foley_send[Sends];
            for (int i = 0; i < Math.Min(sends.Length, Sends); i++)
                c[i] = EffectSend.Read(sends[i]);
            Check(foley_set_sends(connection, voice, c, Count(sends.Length)));
        }

        /// <summary>Holds the voice where it is, or lets it go on.</summary>
        public void SetPaused(Voice voice, bool paused) =>
            Check(foley_set_paused(connection, voice, paused ? 1 : 0));

        /// <summary>
        /// Changes all the voice's settings at once, except those that only a start uses: the clip, the
        /// channel, the repeats and loop points, the fade-in, and when and where in the sound it starts.
        /// </summary>
        public void SetSound(Voice voice, in Sound sound, double fade = 0)
        {
            fixed (foley_sound* c = &Sound.Read(sound))
                Check(foley_set_sound(connection, voice, c, fade));
        }

        /// <summary>
        /// Makes the voice repeat without end, or finish its present pass and play on into its ending.
        /// </summary>
        public void SetLooping(Voice voice, bool looping) =>
            Check(foley_set_looping(connection, voice, looping ? 1 : 0));

        /// <summary>
        /// Jumps to <paramref name="offset"/> seconds into the sound, counting every repeat.
        /// </summary>
        public void Seek(Voice voice, double offset) => Check(foley_seek(connection, voice, offset));

        /// <summary>Fades the voice out and ends it. It does not click, even with a fade of 0.</summary>
        public void Stop(Voice voice, double fade = 0) => Check(foley_stop(connection, voice, fade));

        /// <summary>
        /// Fades <paramref name="from"/> out and <paramref name="to"/> in at constant power, from when
        /// <paramref name="to"/> starts, and then ends <paramref name="from"/>.
        /// </summary>
        public void Crossfade(Voice from, Voice to, double fade) =>
            Check(foley_crossfade(connection, from, to, fade));

        /// <summary>Stops the one-shots of a channel and of the channels within it.</summary>
        public void StopOneShots(int channel, double fade = 0) =>
            Check(foley_stop_one_shots(connection, channel, fade));

        /// <summary>Stops every voice of a channel and of the channels within it.</summary>
        public void StopChannel(int channel, double fade = 0) =>
            Check(foley_stop_channel(connection, channel, fade));

        /// <summary>Stops every voice.</summary>
        public void StopAll(double fade = 0) => Check(foley_stop_all(connection, fade));

        /// <summary>Returns the voice's state and position, without asking the daemon.</summary>
        public VoiceInfo GetVoice(Voice voice)
        {
            foley_voice_info c;
            foley_voice_info_init(&c, Count(sizeof(foley_voice_info)));
            foley_get_voice(connection, voice, &c);
            return new VoiceInfo { c = c };
        }
    }
}
