using System;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using Foley.Interop;
using static Foley.Interop.Native;

namespace Foley
{
    /// <summary>
    /// A connection to the foleyd daemon, together with the game's sound state. Calls change that state, and
    /// <see cref="Update"/> sends the changes. When the daemon restarts, the library rebuilds the state in
    /// the new one.
    /// </summary>
    /// <remarks>
    /// Any thread may call, and only the methods named Wait wait for the daemon. A misuse throws
    /// <see cref="FoleyException"/>, but a missing daemon or sound device never does. Times are seconds and
    /// gains are linear factors. An argument named <c>fade</c> is the seconds that a change takes.
    /// </remarks>
    public sealed unsafe partial class Audio : IDisposable
    {
        /// <summary>How many effect slots one voice can feed.</summary>
        public const int Sends = 4;

        /// <summary>How many effect slots a game has.</summary>
        public const int EffectSlots = 16;

        /// <summary>The timeout of a wait that never gives up.</summary>
        public const double Forever = -1;

        private readonly Connection connection;

        /// <summary>
        /// Opens a connection. This succeeds whether or not a daemon is running, and connects when one
        /// appears.
        /// </summary>
        /// <param name="name">What foleyctl calls the game. Null means the name of its assembly.</param>
        /// <param name="thread">
        /// Whether the library starts a thread that reconnects and runs generators while the game is busy. If
        /// the game never calls <see cref="Update"/>, that thread also sends each change within 2 ms.
        /// </param>
        /// <param name="socket">The daemon's socket. Null means $FOLEY_SOCKET, or the usual places.</param>
        public Audio([AllowNull] string name = null, bool thread = false, [AllowNull] string socket = null)
        {
            foley_options options;
            foley_options_init(&options, Count(sizeof(foley_options)));
            using (var title = new Utf8(name ?? Assembly.GetEntryAssembly()?.GetName().Name, nameof(name)))
            using (var path = new Utf8(socket, nameof(socket)))
            {
                options.thread = thread ? 1 : 0;
                options.socket = path;
                IntPtr opened = foley_open(title, &options);
                connection = opened != IntPtr.Zero ? new Connection(opened) : throw LastError();
            }
        }

        /// <summary>The release of libfoley, such as "1.2.0".</summary>
        public static string Version => Utf8.Decode(foley_version());

        /// <summary>
        /// The time on the mix clock, which counts the sound that the daemon has mixed. It is continuous
        /// across restarts.
        /// </summary>
        public double Clock => foley_clock(connection);

        /// <summary>How the connection is doing, from what the library knows.</summary>
        public AudioStatus Status
        {
            get
            {
                foley_status c;
                foley_status_init(&c, Count(sizeof(foley_status)));
                Check(foley_get_status(connection, &c));
                return new AudioStatus { c = c };
            }
        }

        /// <summary>
        /// For a program with a poll loop instead of frames: a file descriptor that is readable when
        /// <see cref="Update"/> has work to do. Do not read or close it.
        /// </summary>
        public int PollDescriptor => foley_fd(connection);

        /// <summary>
        /// The milliseconds after which a poll loop must call <see cref="Update"/> even if
        /// <see cref="PollDescriptor"/> is not readable, or -1 if there is no such time.
        /// </summary>
        public int PollTimeoutMs => foley_timeout_ms(connection);

        internal Failures Failures { get; } = new Failures();

        /// <summary>
        /// Does the library's work; call it once a frame. It sends all that has changed, so that it is heard
        /// from the same moment. It also reads events, reconnects if it must, and runs generators unless the
        /// library has a thread for that.
        /// </summary>
        public void Update() => foley_update(connection);

        /// <summary>Takes the oldest event, or returns false if there is none. A game need not poll.</summary>
        public bool PollEvent(out AudioEvent next)
        {
            next = default(AudioEvent);
            next.c.size = Defaults.Event.size;
            fixed (foley_event* c = &next.c)
            {
                if (foley_poll_event(connection, c) == 0)
                    return false;
            }
            Failures.Explain(ref next);
            return true;
        }

        /// <summary>
        /// Does the work of <see cref="Update"/> until the voice has ended. Returns false if the time runs
        /// out first. With no daemon to measure it, a sound file is taken to last 30 seconds.
        /// </summary>
        public bool Wait(Voice voice, double timeout = Forever) =>
            IsInTime(foley_wait_voice(ForWaiting(), voice, timeout));

        /// <summary>Waits until there is a daemon. Returns false if the time runs out first.</summary>
        public bool WaitConnected(double timeout = Forever) =>
            IsInTime(foley_wait_connected(ForWaiting(), timeout));

        /// <summary>
        /// Waits until a daemon has accepted every change so far, and each clip has loaded or failed. Returns
        /// false if the time runs out first.
        /// </summary>
        public bool WaitLoaded(double timeout = Forever) => IsInTime(foley_wait_loaded(ForWaiting(), timeout));

        /// <summary>
        /// For tests: makes a daemon that runs with <c>--clock manual</c> mix this many more frames, and waits
        /// until they are in its output. Returns false if the time runs out first.
        /// </summary>
        public bool WaitAdvance(ulong frames, double timeout = Forever) =>
            IsInTime(foley_wait_advance(ForWaiting(), frames, timeout));

        /// <summary>
        /// Closes the connection and frees all that it owns, and the game's sounds fade out. If a call is
        /// under way on another thread, that happens when it has returned.
        /// </summary>
        public void Dispose() => connection.Dispose();

        private Connection ForWaiting() =>
            Callback.IsRunning ? throw new InvalidOperationException("A generator must not wait.") : connection;

        private static bool IsInTime(FoleyResult result)
        {
            if (result == FoleyResult.Timeout)
                return false;
            Check(result);
            return true;
        }

        private static UIntPtr Count(int count) => (UIntPtr)(uint)count;

        // A number of channels below 1 is left for the library to refuse in its own words.
        private static UIntPtr Frames(int samples, int channels)
        {
            if (channels > 0 && samples % channels != 0)
            {
                throw new ArgumentException(
                    $"{samples} samples are not whole frames of {channels} channels.", nameof(samples));
            }
            return Count(samples / Math.Max(channels, 1));
        }

        private static FoleyException LastError() =>
            new FoleyException(foley_last_result(), Utf8.Decode(foley_last_error()));

        private static void Check(FoleyResult result)
        {
            if (result != FoleyResult.Ok)
                throw LastError();
        }

        private static Clip Check(Clip clip) => clip.IsNone ? throw LastError() : clip;

        private static Voice Check(Voice voice) => voice.IsNone ? throw LastError() : voice;

        private static FalloffCurve Check(FalloffCurve curve) => curve.IsNone ? throw LastError() : curve;

        private static Zone Check(Zone zone) => zone.IsNone ? throw LastError() : zone;
    }
}
