using System;

namespace Foley
{
    /// <summary>
    /// Computes the next part of a stream. Generators are called one at a time, and may call the library,
    /// except to wait.
    /// </summary>
    /// <param name="samples">Silence, to overwrite with interleaved samples at a full scale of 1.</param>
    /// <returns>
    /// How many frames it wrote. <c>samples.Length</c> also means all of them. A generator that has too
    /// little ready may return fewer, and is asked again later.
    /// </returns>
    public delegate int Generator(Span<float> samples);

    /// <summary>Computes the whole of the clip that has this key.</summary>
    /// <param name="key">The key that was given to <see cref="Audio.LoadKeyed"/>.</param>
    /// <param name="samples">Silence, to overwrite with interleaved samples at a full scale of 1.</param>
    /// <returns>How many frames long the clip is. <c>samples.Length</c> also means all of them.</returns>
    public delegate int ClipGenerator(ulong key, Span<float> samples);
}
