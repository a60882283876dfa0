using System;
using System.Collections.Generic;

namespace Foley.Interop
{
    // What generators have thrown, until the game polls the event of each one's voice or clip. The library
    // knows nothing of exceptions: it sees a stream that was stopped, or a clip without frames.
    internal sealed class Failures
    {
        // A game need not poll, so the oldest are forgotten.
        private const int Most = 256;

        private readonly List<(Voice Voice, Clip Clip, Exception Thrown)> waiting =
            new List<(Voice, Clip, Exception)>();

        private volatile bool hasAny;

        public void Add(Voice voice, Clip clip, Exception thrown)
        {
            lock (waiting)
            {
                if (waiting.Count == Most)
                    waiting.RemoveAt(0);
                waiting.Add((voice, clip, thrown));
                hasAny = true;
            }
        }

        public void Explain(ref AudioEvent next)
        {
            if (hasAny)
                Match(ref next);
        }

        private void Match(ref AudioEvent next)
        {
            lock (waiting)
            {
                for (int i = 0; i < waiting.Count; i++)
                {
                    bool isStream = waiting[i].Clip.IsNone;
                    if (isStream && next.Type == AudioEventType.Ended && next.Voice == waiting[i].Voice)
                        next.c.reason = (int)EndReason.Failed;
                    else if (isStream || next.Type != AudioEventType.Error || next.Clip != waiting[i].Clip)
                        continue;
                    next.Exception = waiting[i].Thrown;
                    waiting.RemoveAt(i);
                    hasAny = waiting.Count > 0;
                    return;
                }
            }
        }
    }
}
