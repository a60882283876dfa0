using Foley.Interop;
using static Foley.Interop.Native;

namespace Foley
{
    // Beats, and changes that wait for a moment.
    public sealed unsafe partial class Audio
    {
        /// <summary>
        /// Changes the voice's tempo; see <see cref="Sound.Tempo"/>. A tempo of 0 takes its beats away.
        /// </summary>
        public void SetTempo(Voice voice, double tempo, int beats = 4, double firstBeat = 0) =>
            Check(foley_set_tempo(connection, voice, tempo, beats, firstBeat));

        /// <summary>
        /// Does <see cref="Stop"/> at a moment, on the exact sample. This replaces an earlier scheduled stop.
        /// </summary>
        public void ScheduleStop(Voice voice, double fade, Moment when) =>
            Check(foley_schedule_stop(connection, voice, fade, when.c));

        /// <summary>
        /// Does <see cref="Crossfade"/> at a moment, on the exact sample. That becomes the start of
        /// <paramref name="to"/>.
        /// </summary>
        public void ScheduleCrossfade(Voice from, Voice to, double fade, Moment when) =>
            Check(foley_schedule_crossfade(connection, from, to, fade, when.c));

        /// <summary>
        /// Changes the gain, pitch or pan at a moment. A voice may have 16 such fades waiting.
        /// </summary>
        public void ScheduleFade(Voice voice, VoiceProperty property, float value, double fade, Moment when) =>
            Check(foley_schedule_fade(connection, voice, (int)property, value, fade, when.c));

        /// <summary>
        /// Does <see cref="SetChannelGain"/> at a moment, to within about 10 ms. This replaces the channel's
        /// earlier scheduled fade.
        /// </summary>
        public void ScheduleChannelGain(int channel, float gain, double fade, Moment when) =>
            Check(foley_schedule_channel_gain(connection, channel, gain, fade, when.c));

        /// <summary>Cancels the channel's scheduled fade, unless it has begun.</summary>
        public void CancelChannelGain(int channel) => Check(foley_cancel_channel_gain(connection, channel));

        /// <summary>Cancels what is scheduled for the voice. What has begun goes on.</summary>
        public void Cancel(Voice voice, Scheduled what = Scheduled.All) =>
            Check(foley_cancel(connection, voice, (int)what));
    }
}
