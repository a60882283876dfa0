using System;
using System.Diagnostics;
using System.Numerics;
using System.Threading;
using Foley;

namespace Example
{
    // Twelve seconds of a game: a ship circles the player, who walks into a cave and then opens the menu.
    internal static class Program
    {
        private const int FrameRate = 60;

        private static void Main()
        {
            using (var audio = new Audio("example"))
            {
                if (!audio.WaitConnected(timeout: 1))
                    Console.Error.WriteLine(audio.Status.Problem);
                var sound = new GameAudio(audio);
                sound.AddRegion(new Vector3(0, 0, -30), new Vector3(40, 10, 40), "cave");
                sound.SetWind(0.5f);
                sound.PlayMusic(220, 262, 330, 392);
                var clock = Stopwatch.StartNew();
                for (int frame = 0; frame < 12 * FrameRate; frame++)
                {
                    RunFrame(sound, frame);
                    Thread.Sleep((int)Math.Max(0, (1000 * frame / FrameRate) - clock.ElapsedMilliseconds));
                }
            }
        }

        private static void RunFrame(GameAudio sound, int frame)
        {
            float time = (float)frame / FrameRate;
            var player = new Vector3(0, 0, -2.5f * time);
            var outward = new Vector3(MathF.Cos(time), 0, MathF.Sin(time));
            sound.KeepLooping(1, Sfx.Engine, player + (6 * outward), 6 * Vector3.Cross(outward, Vector3.UnitY));
            if (frame % FrameRate == 0)
                sound.Play(Sfx.Shot, player - Vector3.UnitZ);
            if (frame == 8 * FrameRate || frame == 10 * FrameRate)
            {
                sound.SetPaused(frame == 8 * FrameRate);
                sound.PlayInMenu(Sfx.Click);
            }
            sound.EndFrame(player, -Vector3.UnitZ);
        }
    }
}
