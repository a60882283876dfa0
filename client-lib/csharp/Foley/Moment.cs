using Foley.Interop;

namespace Foley
{
    /// <summary>
    /// Says when something is to happen: at a time, or on the next beat or bar of a voice with a tempo. If
    /// that voice ends first, the wait is over at once.
    /// </summary>
    public readonly struct Moment
    {
        internal readonly foley_moment c;

        private Moment(foley_moment moment) => c = moment;

        /// <summary>A time on <see cref="Audio.Clock"/>. A negative one means now.</summary>
        public static Moment At(double time) => new Moment(Native.foley_at_time(time));

        /// <summary>The voice's next beat.</summary>
        public static Moment NextBeat(Voice voice) => new Moment(Native.foley_next_beat(voice));

        /// <summary>The voice's next bar.</summary>
        public static Moment NextBar(Voice voice) => new Moment(Native.foley_next_bar(voice));
    }
}
