using System;

namespace Foley
{
    /// <summary>The library refused a call. The message is its own, and names the argument.</summary>
    public sealed class FoleyException : Exception
    {
        internal FoleyException(FoleyResult result, string message) : base(message) => Result = result;

        /// <summary>The kind of error.</summary>
        public FoleyResult Result { get; }
    }
}
