using System;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace Tests
{
    // A stretch of the daemon's stereo output, and measurements of it.
    internal sealed class Samples
    {
        public const int Left = 0, Right = 1;

        private readonly float[] values;

        private Samples(float[] values) => this.values = values;

        public int Frames => values.Length / 2;

        public double Peak => values.Max(value => Math.Abs(value));

        public double Rms => Math.Sqrt(values.Average(value => (double)value * value));

        // The seconds until the first sample that is not silence, and until the last.
        public double Onset => Array.FindIndex(values, value => Math.Abs(value) > 0.01) / 2.0 / Rig.Rate;

        public double End => Array.FindLastIndex(values, value => Math.Abs(value) > 0.01) / 2.0 / Rig.Rate;

        // The daemon writes floats, and puts their chunk last.
        public static Samples Read(string path, int firstFrame = 0)
        {
            using (var file = new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite))
            {
                byte[] bytes = new BinaryReader(file).ReadBytes((int)file.Length);
                int chunk = 12;
                while (Encoding.ASCII.GetString(bytes, chunk, 4) != "data")
                    chunk += 8 + BitConverter.ToInt32(bytes, chunk + 4);
                var data = new Span<byte>(bytes).Slice(chunk + 8 + (8 * firstFrame));
                return new Samples(MemoryMarshal.Cast<byte, float>(data).ToArray());
            }
        }

        public static float[] Sine(double hz, double seconds, double peak = 0.25) =>
            Enumerable.Range(0, (int)Math.Round(seconds * Rig.Rate))
                .Select(i => (float)(peak * Math.Sin(2 * Math.PI * hz * i / Rig.Rate))).ToArray();

        public static short[] Shorts(float[] samples) => samples.Select(one => (short)(one * 32767)).ToArray();

        // The bytes of a mono WAV file.
        public static byte[] Wav(float[] samples)
        {
            var bytes = new MemoryStream();
            var writer = new BinaryWriter(bytes);
            writer.Write(Encoding.ASCII.GetBytes("RIFF"));
            writer.Write(36 + (2 * samples.Length));
            writer.Write(Encoding.ASCII.GetBytes("WAVEfmt "));
            foreach (int word in new[] { 16, 1 | (1 << 16), Rig.Rate, 2 * Rig.Rate, 2 | (16 << 16) })
                writer.Write(word);
            writer.Write(Encoding.ASCII.GetBytes("data"));
            writer.Write(2 * samples.Length);
            Array.ForEach(Shorts(samples), writer.Write);
            return bytes.ToArray();
        }

        public Samples Part(double from, double to)
        {
            int first = (int)Math.Round(from * Rig.Rate), frames = (int)Math.Round((to - from) * Rig.Rate);
            return new Samples(new Span<float>(values, 2 * first, 2 * frames).ToArray());
        }

        // The amplitude of one frequency in one speaker.
        public double Level(double hz, int speaker)
        {
            double real = 0, imaginary = 0;
            for (int i = 0; i < Frames; i++)
            {
                real += values[(2 * i) + speaker] * Math.Cos(2 * Math.PI * hz * i / Rig.Rate);
                imaginary += values[(2 * i) + speaker] * Math.Sin(2 * Math.PI * hz * i / Rig.Rate);
            }
            return 2 * Math.Sqrt((real * real) + (imaginary * imaginary)) / Frames;
        }

        // The amplitude that a centred mono tone had before it was shared between the speakers.
        public double Level(double hz) => Level(hz, Left) * Math.Sqrt(2);
    }
}
