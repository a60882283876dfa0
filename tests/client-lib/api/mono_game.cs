// A Mono game for thread_test.c. It collects garbage while its generator runs on the library's thread, and then
// exits without foley_close, with the generator still running unless its argument is "idle".
using System;
using System.Runtime.InteropServices;
using System.Threading;

static class Game
{
    delegate UIntPtr Generate(IntPtr user, IntPtr samples, UIntPtr frames);

    struct Options
    {
        public int size, thread;
        public IntPtr socket;
    }

    struct Generator
    {
        public int size, rate, channels;
        public float seconds;
        public IntPtr generate, release, user;
    }

    [DllImport("libfoley.so.0")]
    static extern IntPtr foley_open(string name, ref Options options);

    [DllImport("libfoley.so.0")]
    static extern ulong foley_stream_generator(IntPtr audio, IntPtr sound, ref Generator generator);

    [DllImport("libfoley.so.0")]
    static extern int foley_stop(IntPtr audio, ulong voice, double fade);

    [DllImport("libfoley.so.0")]
    static extern int foley_wait_loaded(IntPtr audio, double timeout);

    static readonly SemaphoreSlim calls = new SemaphoreSlim(0);

    static readonly Generate steady = (user, samples, frames) =>
    {
        var level = new float[2 * (int)frames];
        for (int i = 0; i < level.Length; i++)
            level[i] = 0.25f;
        Marshal.Copy(level, 0, samples, level.Length);
        calls.Release();
        return frames;
    };

    static void Main(string[] arguments)
    {
        var options = new Options { size = Marshal.SizeOf(typeof(Options)), thread = 1, socket = IntPtr.Zero };
        var generator = new Generator
        {
            size = Marshal.SizeOf(typeof(Generator)), rate = 48000, channels = 2, seconds = 0.19f,
            generate = Marshal.GetFunctionPointerForDelegate(steady), release = IntPtr.Zero, user = IntPtr.Zero,
        };
        IntPtr audio = foley_open("mono", ref options);
        ulong voice = foley_stream_generator(audio, IntPtr.Zero, ref generator);
        for (int i = 0; i < 30; i++)
        {
            calls.Wait();
            GC.Collect();
        }
        if (arguments[0] == "idle")
        {
            foley_stop(audio, voice, 0);
            foley_wait_loaded(audio, -1);
        }
        Console.WriteLine("collected");
    }
}
