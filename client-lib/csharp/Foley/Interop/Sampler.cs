using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Foley.Interop
{
    // Lends a falloff function to the library for one call, and carries an exception around its frames.
    internal sealed unsafe class Sampler : IDisposable
    {
        private static readonly Native.falloff_callback SampleDelegate = Sample;

        private readonly Func<float, float> falloff;
        private GCHandle root;
        [AllowNull, MaybeNull]
        private ExceptionDispatchInfo failure;

        public Sampler(Func<float, float> falloff)
        {
            this.falloff = falloff;
            root = GCHandle.Alloc(this);
        }

        public static IntPtr Function { get; } = Marshal.GetFunctionPointerForDelegate(SampleDelegate);

        public void* User => (void*)GCHandle.ToIntPtr(root);

        public void Rethrow() => failure?.Throw();

        public void Dispose() => root.Free();

        // The library refuses a NaN, so it makes no curve after an exception.
        private static float Sample(void* user, float distance)
        {
            var self = GCHandle.FromIntPtr((IntPtr)user).Target as Sampler;
            if (self == null || self.failure != null)
                return float.NaN;
            try
            {
                return self.falloff(distance);
            }
            catch (Exception thrown)
            {
                self.failure = ExceptionDispatchInfo.Capture(thrown);
                return float.NaN;
            }
        }
    }
}
