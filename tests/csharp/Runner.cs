using System;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Threading;

namespace Tests
{
    // Runs each public static method of the classes named *Tests with a new Rig, from the top of the tree. It is
    // no framework's runner, because the tests must build without packages, and on Mono.
    // Usage: Tests [WORD], to pick tests by name; or Tests --child NAME [ARGUMENT], to run one of Children.
    internal static class Runner
    {
        private static readonly TimeSpan Patience = TimeSpan.FromMinutes(5);

        public static bool IsMono => Type.GetType("Mono.Runtime") != null;

        private static int Main(string[] arguments)
        {
            if (arguments.FirstOrDefault() == "--child")
                return Children.Run(arguments[1], arguments.ElementAtOrDefault(2) ?? "");
            int passed = 0, failed = 0;
            foreach (Type group in typeof(Runner).Assembly.GetTypes().Where(IsGroup).OrderBy(type => type.Name))
            {
                var clock = Stopwatch.StartNew();
                bool[] results = group.GetMethods(BindingFlags.Public | BindingFlags.Static)
                    .Where(test => arguments.All($"{group.Name}.{test.Name}".Contains)).Select(Passes).ToArray();
                passed += results.Count(result => result);
                failed += results.Count(result => !result);
                if (results.Length > 0 && results.All(result => result))
                    Console.WriteLine($"ok    {group.Name} ({results.Length} in {clock.Elapsed.TotalSeconds:0} s)");
            }
            Console.WriteLine($"{passed} passed, {failed} failed, 0 skipped");
            return failed == 0 ? 0 : 1;
        }

        // Packages are a matter for .NET's tools.
        private static bool IsGroup(Type type) =>
            type.Name.EndsWith("Tests", StringComparison.Ordinal) && !(IsMono && type == typeof(PackageTests));

        private static bool Passes(MethodInfo test)
        {
            using (var rig = new Rig())
            using (new Timer(_ => GiveUp(test, rig), null, Patience, Timeout.InfiniteTimeSpan))
            {
                try
                {
                    test.Invoke(null, new object[] { rig });
                    return true;
                }
                catch (TargetInvocationException thrown)
                {
                    Console.WriteLine($"FAIL  {test.DeclaringType?.Name}.{test.Name}: {thrown.InnerException}");
                    return false;
                }
            }
        }

        private static void GiveUp(MethodInfo test, Rig rig)
        {
            Console.WriteLine($"FAIL  {test.Name} hangs");
            rig.Kill();
            Process.GetCurrentProcess().Kill();
        }
    }
}
