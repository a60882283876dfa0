using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.InteropServices;

namespace Foley.Interop
{
    // One of the game's generators, while the library has it. A GCHandle keeps it from the collector until the
    // library calls `release`. No exception may pass through the library's frames, so each is caught here.
    internal sealed unsafe class Callback
    {
        // The library's function pointers are valid for as long as these delegates live.
        private static readonly Native.generate_callback GenerateDelegate = Generate;
        private static readonly Native.release_callback ReleaseDelegate = Release;
        private static readonly IntPtr GenerateFunction = Marshal.GetFunctionPointerForDelegate(GenerateDelegate);
        private static readonly IntPtr ReleaseFunction = Marshal.GetFunctionPointerForDelegate(ReleaseDelegate);

        [ThreadStatic]
        private static int depth;

        // The library releases the generator of a key that it knows at once. That one is used again, so that
        // asking for a known key allocates nothing.
        [ThreadStatic, AllowNull, MaybeNull]
        private static Callback spare;

        [AllowNull]
        private Audio audio;
        [AllowNull, MaybeNull]
        private Generator generate;
        [AllowNull]
        private ClipGenerator render;
        private ulong key;
        private int channels;
        private volatile bool isReleased;

        // The library's thread may run the generator before the call that took it has returned a handle. So
        // these three are set under a lock, and whichever thread completes them reports the failure.
        private Voice voice;
        private Clip clip;
        [AllowNull, MaybeNull]
        private Exception failure;

        // Whether this thread is inside a generator.
        public static bool IsRunning => depth > 0;

        public static Callback ForStream(Audio audio, Generator generate) =>
            new Callback { audio = audio, generate = generate };

        public static Callback ForClip(Audio audio, ulong key, ClipGenerator render)
        {
            Callback callback = spare ?? new Callback();
            spare = null;
            callback.audio = audio;
            callback.key = key;
            callback.render = render;
            callback.isReleased = false;
            return callback;
        }

        public foley_generator Lend(int rate, int channels, float seconds)
        {
            foley_generator c = Defaults.Generator;
            c.rate = rate;
            c.channels = this.channels = channels;
            c.seconds = seconds;
            c.generate = GenerateFunction;
            c.release = ReleaseFunction;
            c.user = (void*)GCHandle.ToIntPtr(GCHandle.Alloc(this));
            return c;
        }

        public void Made(Voice made)
        {
            lock (this)
            {
                voice = made;
                ReportFailure();
            }
        }

        public void Made(Clip made)
        {
            if (isReleased && failure == null)
            {
                audio = null;
                render = null;
                spare = this;
                return;
            }
            lock (this)
            {
                clip = made;
                ReportFailure();
            }
        }

        private static UIntPtr Generate(void* user, float* samples, UIntPtr frames)
        {
            var self = GCHandle.FromIntPtr((IntPtr)user).Target as Callback;
            if (self == null || self.failure != null)
                return UIntPtr.Zero;
            depth++;
            try
            {
                return (UIntPtr)(uint)self.Fill(new Span<float>(samples, checked((int)frames * self.channels)));
            }
            catch (Exception thrown)
            {
                self.Fail(thrown);
                return UIntPtr.Zero;
            }
            finally
            {
                depth--;
            }
        }

        private static void Release(void* user)
        {
            GCHandle root = GCHandle.FromIntPtr((IntPtr)user);
            if (root.Target is Callback self)
                self.isReleased = true;
            root.Free();
        }

        private int Fill(Span<float> samples)
        {
            int frames = generate != null ? generate(samples) : render(key, samples);
            if (frames < 0)
                throw new InvalidOperationException($"The generator returned {frames} frames.");
            return frames;
        }

        private void Fail(Exception thrown)
        {
            lock (this)
            {
                failure = thrown;
                ReportFailure();
            }
        }

        // A clip needs no stopping, because the library fails one whose generator gave no frames.
        private void ReportFailure()
        {
            if (failure == null || (voice.IsNone && clip.IsNone))
                return;
            audio.Failures.Add(voice, clip, failure);
            try
            {
                if (!voice.IsNone)
                    audio.Stop(voice);
            }
            catch (ObjectDisposedException)
            {
                // Closing ends every voice.
            }
        }
    }
}
