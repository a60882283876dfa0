using System.IO;
using System.Linq;
using System.Text.RegularExpressions;

namespace Tests
{
    internal static class PackageTests
    {
        // This follows docs/csharp.md. Its first block of code is the program, and the others must compile too.
        public static void NewProjectInstallsThePackageAndPlaysAFile(Rig rig)
        {
            rig.Run("make nupkg");
            rig.Run("mkdir $HOME/packages; cp build/nupkg/*.nupkg $HOME/packages; cd $HOME\n" +
                "dotnet new console --output asteroids --no-restore --no-update-check");
            File.WriteAllText(rig.PathOf("asteroids/nuget.config"),
                Blocks("xml")[0].Replace("/path/to/foley/build/nupkg", rig.PathOf("packages")));
            string[] code = Blocks("csharp");
            var methods = code.Skip(1).Select((block, i) => $"static void Block{i}(Audio audio) {{\n{block}}}\n");
            File.WriteAllText(rig.PathOf("asteroids/Program.cs"), code[0]);
            File.WriteAllText(rig.PathOf("asteroids/Manual.cs"),
                $"using System.Numerics; using Foley; static class Manual {{ {string.Concat(methods)} }}");
            rig.Save("shot.wav", Samples.Wav(Samples.Sine(400, 0.5)));
            rig.Run("cd $HOME/asteroids; oggenc --quiet ../shot.wav --output=shot.ogg\n" +
                "export NUGET_PACKAGES=$HOME/installed\n" +
                "dotnet add package Foley --no-restore; dotnet build -warnaserror --output game");

            rig.Start("--clock real --rest never");
            Check.Equal(rig.Run("cd $HOME/asteroids; unset LD_LIBRARY_PATH; timeout 60 dotnet game/asteroids.dll"), "");
            Check.Eventually(() => rig.Output.Frames > (rig.Output.End + 0.1) * Rig.Rate, "the output is written");
            Samples heard = rig.Output;
            Check.Near(heard.End - heard.Onset, 0.5, 0.02);
            Check.Near(heard.Part(heard.Onset + 0.1, heard.Onset + 0.4).Level(400), 0.25, 0.02);
            Check.That(Directory.GetFiles(rig.PathOf("installed"), "Foley.xml", SearchOption.AllDirectories).Any(),
                "the package has no doc comments");
        }

        private static string[] Blocks(string language) =>
            Regex.Matches(File.ReadAllText("docs/csharp.md"), $"```{language}\n(.*?)```", RegexOptions.Singleline)
                .Cast<Match>().Select(block => block.Groups[1].Value).ToArray();
    }
}
