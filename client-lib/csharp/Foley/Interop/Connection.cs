using System;
using System.Runtime.InteropServices;
using System.Threading;

namespace Foley.Interop
{
    // The library's `foley *`. The runtime counts the calls that are using a SafeHandle, so Dispose cannot
    // free it under one, and a later call throws ObjectDisposedException.
    internal sealed class Connection : SafeHandle
    {
        public Connection(IntPtr opened) : base(IntPtr.Zero, true)
        {
            SetHandle(opened);
            // Music must not stop because the game no longer refers to its Audio.
            GC.SuppressFinalize(this);
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        // Closing waits for the running generator to return, so that generator cannot do it.
        protected override bool ReleaseHandle()
        {
            IntPtr closing = handle;
            if (Callback.IsRunning)
                ThreadPool.QueueUserWorkItem(_ => Native.foley_close(closing));
            else
                Native.foley_close(closing);
            return true;
        }
    }
}
