using System;
using static Foley.Interop.Native;

namespace Foley.Interop
{
    // The library's own defaults. C# fills a new struct with zeros, so a public struct of settings reads these
    // while its `size` is 0, and copies them in when it is first changed.
    internal static unsafe class Defaults
    {
        public static readonly foley_area Area;
        public static readonly foley_data Data;
        public static readonly foley_effect Effect;
        public static readonly foley_emitter Emitter;
        public static readonly foley_event Event;
        public static readonly foley_generator Generator;
        public static readonly foley_listener Listener;
        public static readonly foley_reverb Reverb;
        public static readonly foley_send Send;
        public static readonly foley_variations Variations;

        // Mono's compiler cannot return a reference to a readonly field.
        public static foley_sound Sound;

        static Defaults()
        {
            fixed (foley_area* c = &Area)
                foley_area_init(c, (UIntPtr)sizeof(foley_area));
            fixed (foley_data* c = &Data)
                foley_data_init(c, (UIntPtr)sizeof(foley_data));
            fixed (foley_effect* c = &Effect)
                foley_effect_init(c, (UIntPtr)sizeof(foley_effect));
            fixed (foley_emitter* c = &Emitter)
                foley_emitter_init(c);
            fixed (foley_event* c = &Event)
                foley_event_init(c, (UIntPtr)sizeof(foley_event));
            fixed (foley_generator* c = &Generator)
                foley_generator_init(c, (UIntPtr)sizeof(foley_generator));
            fixed (foley_listener* c = &Listener)
                foley_listener_init(c, (UIntPtr)sizeof(foley_listener));
            fixed (foley_reverb* c = &Reverb)
                foley_reverb_init(c, (UIntPtr)sizeof(foley_reverb));
            fixed (foley_send* c = &Send)
                foley_send_init(c);
            fixed (foley_sound* c = &Sound)
                foley_sound_init(c, (UIntPtr)sizeof(foley_sound));
            fixed (foley_variations* c = &Variations)
                foley_variations_init(c, (UIntPtr)sizeof(foley_variations));
        }
    }
}
