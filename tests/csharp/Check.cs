using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;

namespace Tests
{
    // The assertions. Each throws if it does not hold.
    internal static class Check
    {
        public static void That(bool condition, string complaint)
        {
            if (!condition)
                throw new InvalidOperationException(complaint);
        }

        public static void Equal<T>(T found, T wanted) =>
            That(EqualityComparer<T>.Default.Equals(found, wanted), $"found {found}, and not {wanted}");

        public static void Between(double found, double low, double high) =>
            That(found >= low && found <= high, $"{found} is not between {low} and {high}");

        public static void Near(double found, double wanted, double tolerance = 0.005) =>
            Between(found, wanted - tolerance, wanted + tolerance);

        public static void Contains(string text, string part) =>
            That(text.Contains(part), $"\"{part}\" is not in: {text}");

        public static T Throws<T>(string part, Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T thrown)
            {
                Contains(thrown.Message, part);
                return thrown;
            }
            throw new InvalidOperationException($"nothing threw {typeof(T).Name} about \"{part}\"");
        }

        // For what has no event to wait for.
        public static void Eventually(Func<bool> condition, string what)
        {
            for (var clock = Stopwatch.StartNew(); !condition(); Thread.Sleep(2))
                That(clock.Elapsed.TotalSeconds < Rig.Timeout, $"timed out waiting until {what}");
        }
    }
}
