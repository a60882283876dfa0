using System;
using System.Diagnostics.CodeAnalysis;
using Foley.Interop;
using static System.Runtime.InteropServices.MemoryMarshal;
using static Foley.Interop.Native;

namespace Foley
{
    // Listeners, falloff curves, reverb and zones.
    public sealed unsafe partial class Audio
    {
        /// <summary>Replaces the listener.</summary>
        public void SetListener(in Listener listener)
        {
            foley_listener c = Listener.Read(listener);
            Check(foley_set_listener(connection, &c));
        }

        /// <summary>
        /// For a split screen: replaces the listener with this index, from 0 to 3, or with null removes it.
        /// Each voice is heard once, from the nearest listener.
        /// </summary>
        public void SetListener(int index, Listener? listener)
        {
            foley_listener c = Listener.Read(listener.GetValueOrDefault());
            Check(foley_set_nth_listener(connection, index, listener.HasValue ? &c : null));
        }

        /// <summary>Asks for an HRTF mode. It counts only while the operator's setting is auto.</summary>
        public void SetHrtf(Hrtf mode) => Check(foley_set_hrtf(connection, (int)mode));

        /// <summary>
        /// Makes a falloff curve of 1 to 256 points, each at least as distant as the one before. Straight
        /// lines join them.
        /// </summary>
        public FalloffCurve MakeCurve(ReadOnlySpan<FalloffPoint> points)
        {
            fixed (FalloffPoint* first = &GetReference(points))
                return Check(foley_make_curve(connection, first, Count(points.Length)));
        }

        /// <summary>
        /// Makes a falloff curve from a function that gives the gain at each distance up to
        /// <paramref name="reach"/>. The function is called only during this call, and what it throws comes
        /// out of this call.
        /// </summary>
        public FalloffCurve SampleCurve(Func<float, float> falloff, float reach)
        {
            using (var sampler = new Sampler(falloff ?? throw new ArgumentNullException(nameof(falloff))))
            {
                FalloffCurve curve = foley_sample_curve(connection, Sampler.Function, sampler.User, reach);
                sampler.Rethrow();
                return Check(curve);
            }
        }

        /// <summary>Replaces a curve's points, and the voices that use the curve follow the change.</summary>
        public void SetCurve(FalloffCurve curve, ReadOnlySpan<FalloffPoint> points)
        {
            fixed (FalloffPoint* first = &GetReference(points))
                Check(foley_set_curve(connection, curve, first, Count(points.Length)));
        }

        /// <summary>Frees a curve. Voices that use it keep it until they end.</summary>
        public void FreeCurve(FalloffCurve curve) => foley_free_curve(connection, curve);

        /// <summary>
        /// Crossfades to a new reverb for the positioned voices, or with null to none. The old one's tail
        /// rings out. The reverb is effect slot 0.
        /// </summary>
        public void SetReverb(Reverb? reverb, double fade = 0)
        {
            using (var preset = new Utf8(reverb?.Preset, nameof(reverb)))
            {
                foley_reverb c;
                Check(foley_set_reverb(connection, Describe(reverb, preset, &c), fade));
            }
        }

        /// <summary>
        /// Does <see cref="SetReverb"/> with an unchanged preset, such as "cave". Null turns the reverb off.
        /// </summary>
        public void SetReverbPreset([AllowNull] string preset, double fade = 0)
        {
            using (var name = new Utf8(preset, nameof(preset)))
                Check(foley_set_reverb_preset(connection, name, fade));
        }

        /// <summary>
        /// Makes an area with its own reverb, or with null a place without any. A positioned voice has the
        /// reverb of its own place and that of its listener's.
        /// </summary>
        public Zone MakeZone(in ZoneArea area, Reverb? reverb)
        {
            using (var preset = new Utf8(reverb?.Preset, nameof(reverb)))
            {
                foley_area place = ZoneArea.Read(area);
                foley_reverb c;
                return Check(foley_make_zone(connection, &place, Describe(reverb, preset, &c)));
            }
        }

        /// <summary>Replaces a zone's area at once, and crossfades to its new reverb.</summary>
        public void SetZone(Zone zone, in ZoneArea area, Reverb? reverb, double fade = 0)
        {
            using (var preset = new Utf8(reverb?.Preset, nameof(reverb)))
            {
                foley_area place = ZoneArea.Read(area);
                foley_reverb c;
                Check(foley_set_zone(connection, zone, &place, Describe(reverb, preset, &c), fade));
            }
        }

        /// <summary>Removes a zone, and lets its tail ring out.</summary>
        public void FreeZone(Zone zone) => foley_free_zone(connection, zone);

        private static foley_reverb* Describe(Reverb? reverb, Utf8 preset, foley_reverb* c)
        {
            *c = Reverb.Read(reverb.GetValueOrDefault());
            c->preset = preset;
            return reverb.HasValue ? c : null;
        }
    }
}
