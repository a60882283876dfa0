// Native copies of arguments, each of which lasts for one call. None uses the managed heap.
using System;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.InteropServices;
using System.Text;

namespace Foley.Interop
{
    // A C string, or NULL.
    internal readonly unsafe struct Utf8 : IDisposable
    {
        private readonly byte* bytes;

        public Utf8([AllowNull] string text, string argument)
        {
            bytes = null;
            if (text == null)
                return;
            int size = SizeOf(text, argument);
            bytes = (byte*)Marshal.AllocHGlobal(size);
            Write(text, bytes, size);
        }

        public static implicit operator byte*(Utf8 text) => text.bytes;

        public static Utf8 Required(string text, string argument) =>
            new Utf8(text ?? throw new ArgumentNullException(argument), argument);

        // This counts the NUL at the end.
        public static int SizeOf(string text, string argument)
        {
            if (text.IndexOf('\0') >= 0)
                throw new ArgumentException("The text contains a NUL character.", argument);
            return Encoding.UTF8.GetByteCount(text) + 1;
        }

        // Returns the address after the NUL.
        public static byte* Write(string text, byte* to, int room)
        {
            fixed (char* first = text)
                to += Encoding.UTF8.GetBytes(first, text.Length, to, room);
            *to = 0;
            return to + 1;
        }

        public static string Decode(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text) ?? "";

        public void Dispose() => Marshal.FreeHGlobal((IntPtr)bytes);
    }

    // A foley_data together with its strings.
    internal readonly unsafe struct DescribedData : IDisposable
    {
        public readonly foley_data Data;

        public DescribedData(string path, SoundData data)
        {
            Data = SoundData.Read(data);
            Data.path = Utf8.Required(path, nameof(path));
            try
            {
                Data.name = new Utf8(data.Name, nameof(data));
            }
            catch
            {
                Dispose();
                throw;
            }
        }

        // The library cannot know where the span ends, so the range is checked here.
        public DescribedData(byte* bytes, int length, SoundData data)
        {
            if (data.Start < 0 || data.Start > length || data.Length < 0 || data.Length > length - data.Start)
            {
                throw new ArgumentOutOfRangeException(nameof(data),
                    $"Start {data.Start} and Length {data.Length} do not lie within the {length} bytes.");
            }
            Data = SoundData.Read(data);
            Data.name = new Utf8(data.Name, nameof(data));
            Data.bytes = NotNull(bytes);
            Data.length = (ulong)(data.Length > 0 ? data.Length : length - data.Start);
        }

        // An empty span has no address. With one, the library says that there is nothing to play, and not
        // that a pointer is missing. It reads nothing from there.
        public static void* NotNull(void* bytes) => bytes != null ? bytes : (void*)1;

        public void Dispose()
        {
            Marshal.FreeHGlobal((IntPtr)Data.path);
            Marshal.FreeHGlobal((IntPtr)Data.name);
        }
    }

    // An array of foley_parameter, with the names after it in the same block.
    internal readonly unsafe struct ParameterList : IDisposable
    {
        public readonly foley_parameter* First;

        public ParameterList(ReadOnlySpan<EffectParameter> parameters)
        {
            int size = checked(parameters.Length * sizeof(foley_parameter));
            for (int i = 0; i < parameters.Length; i++)
                size = checked(size + Utf8.SizeOf(parameters[i].Name ?? "", nameof(parameters)));
            First = (foley_parameter*)Marshal.AllocHGlobal(size);
            byte* name = (byte*)(First + parameters.Length), end = (byte*)First + size;
            for (int i = 0; i < parameters.Length; i++)
            {
                First[i] = new foley_parameter { name = name, value = parameters[i].Value };
                name = Utf8.Write(parameters[i].Name ?? "", name, (int)(end - name));
            }
        }

        public void Dispose() => Marshal.FreeHGlobal((IntPtr)First);
    }
}
