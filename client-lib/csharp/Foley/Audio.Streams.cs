using System;
using Foley.Interop;
using static System.Runtime.InteropServices.MemoryMarshal;
using static Foley.Interop.Native;

namespace Foley
{
    // Streams and queues of clips.
    public sealed unsafe partial class Audio
    {
        /// <summary>
        /// Plays a file while the daemon reads it, so the sound goes on even if the game is frozen. A file
        /// that is missing or damaged does not throw: the voice ends with <see cref="EndReason.Failed"/>.
        /// </summary>
        public Voice StreamFile(string path, Sound sound = default)
        {
            foley_sound c = Sound.Read(sound);
            using (var file = Utf8.Required(path, nameof(path)))
                return Check(foley_stream_file(connection, &c, file));
        }

        /// <summary>Streams a part of a file, a file of raw samples, or one with new loop points.</summary>
        public Voice StreamFile(string path, in Sound sound, in SoundData data)
        {
            using (var described = new DescribedData(path, data))
                return Stream(Sound.Read(sound), described.Data);
        }

        /// <summary>
        /// Streams bytes, which the library copies. They stay encoded until they are played.
        /// </summary>
        public Voice StreamMemory(ReadOnlySpan<byte> bytes, Sound sound = default, SoundData data = default)
        {
            fixed (byte* first = &GetReference(bytes))
            {
                using (var described = new DescribedData(first, bytes.Length, data))
                    return Stream(Sound.Read(sound), described.Data);
            }
        }

        /// <summary>
        /// Starts a stream whose queue of <paramref name="seconds"/> the library keeps full by calling
        /// <paramref name="generate"/>, in <see cref="Update"/> or on its own thread. The delegate is kept
        /// alive until the voice ends. If it throws, only this voice ends, and its
        /// <see cref="AudioEventType.Ended"/> has the exception.
        /// </summary>
        public Voice StreamGenerator(Generator generate, Sound sound = default, int rate = 48000,
            int channels = 2, float seconds = 0.19f)
        {
            var callback = Callback.ForStream(this, generate ?? throw new ArgumentNullException(nameof(generate)));
            foley_sound c = Sound.Read(sound);
            foley_generator generator = callback.Lend(rate, channels, seconds);
            Voice voice = Check(foley_stream_generator(connection, &c, &generator));
            callback.Made(voice);
            return voice;
        }

        /// <summary>
        /// Starts a stream that the game pushes samples into. <paramref name="queue"/> is from 0.02 to 10
        /// seconds, or 0 for 0.19. If the queue runs short, the stream fades out, and it goes on when more
        /// samples come.
        /// </summary>
        public PcmStream StreamPcm(int rate, int channels, Sound sound = default, double queue = 0)
        {
            foley_sound c = Sound.Read(sound);
            return new PcmStream(Check(foley_stream_pcm(connection, &c, rate, channels, queue)), channels);
        }

        /// <summary>
        /// Does <see cref="StreamPcm"/> for a stream that behaves like a sound card, as the sound of a video
        /// should. Its <see cref="VoiceInfo.Position"/> is a smooth clock, which keeps real time even without
        /// a daemon.
        /// </summary>
        public PcmStream StreamLive(int rate, int channels, Sound sound = default, double queue = 0)
        {
            foley_sound c = Sound.Read(sound);
            return new PcmStream(Check(foley_stream_live(connection, &c, rate, channels, queue)), channels);
        }

        /// <summary>
        /// Returns how many frames the stream would accept now, which is 0 once it has ended.
        /// </summary>
        public int GetRoom(PcmStream stream) => (int)foley_stream_room(connection, stream.Voice);

        /// <summary>
        /// Copies as many frames of these interleaved samples as fit, and returns how many that was.
        /// </summary>
        public int Push(PcmStream stream, ReadOnlySpan<float> samples)
        {
            fixed (float* first = &GetReference(samples))
                return Push(stream, first, samples.Length, SoundFormat.F32);
        }

        /// <summary>Does the same for 16-bit samples.</summary>
        public int Push(PcmStream stream, ReadOnlySpan<short> samples)
        {
            fixed (short* first = &GetReference(samples))
                return Push(stream, first, samples.Length, SoundFormat.S16);
        }

        /// <summary>
        /// Says that nothing more will come for a pushed stream, a generator's stream or a queue of clips, so
        /// the voice finishes when it has played what it has.
        /// </summary>
        public void EndStream(Voice stream) => Check(foley_stream_end(connection, stream));

        /// <summary>
        /// Starts a queue with its first clip. When it runs out it waits for more, until
        /// <see cref="EndStream"/>.
        /// </summary>
        public ClipQueue Queue(in Sound sound)
        {
            foley_sound c = Sound.Read(sound);
            return new ClipQueue(Check(foley_queue(connection, &c)));
        }

        /// <summary>
        /// Adds a clip, which must have the rate and channels of the first. A queue holds 256.
        /// </summary>
        public void Enqueue(ClipQueue queue, Clip clip) =>
            Check(foley_enqueue(connection, queue.Voice, clip));

        /// <summary>
        /// Returns how many of a queue's clips have yet to finish, counting the playing one.
        /// </summary>
        public int GetQueued(ClipQueue queue) => (int)foley_queued(connection, queue.Voice);

        private Voice Stream(foley_sound sound, foley_data data) =>
            Check(foley_stream(connection, &sound, &data));

        private int Push(PcmStream stream, void* samples, int length, SoundFormat format) =>
            (int)foley_stream_push(connection, stream.Voice, samples, Frames(length, stream.Channels),
                (int)format);
    }
}
