using System;
using System.IO;
using System.Numerics;
using Example;
using Foley;
using static Tests.Samples;

namespace Tests
{
    internal static class ExampleTests
    {
        // The frequencies of the example's sounds, and of the tune that it is given here.
        private const double Shot = 900, Engine = 110, Click = 1800;
        private static readonly double[] Tune = { 2000, 2200, 2400, 2600, 2800, 3000, 3200, 3400 };
        private static readonly Vector3 Cave = new Vector3(0, 0, -100);

        public static void AudioLayerIsUnder150Lines(Rig rig) =>
            Check.Between(File.ReadAllLines("client-lib/csharp/Example/GameAudio.cs").Length, 1, 149);

        public static void EverythingPlaysOnThroughAKillAndACollection(Rig rig)
        {
            var game = new Game(rig);
            game.Sound.SetVolume(Bus.Music, 0.5f);
            game.Sound.SetWind(1);
            game.Sound.PlayMusic(Tune);
            game.Player = Cave;
            game.HasShip = true;
            game.Sound.Play(Sfx.Shot, Cave);
            Samples before = game.Run(1.1).Part(0.6, 0.9);
            Check.Near(before.Level(Tune[1]), 0.1);
            Check.Between(before.Level(Engine, Left), 0.15, 0.5);
            Check.Between(before.Level(Engine, Right), 0, before.Level(Engine, Left) / 2);

            rig.Kill();
            RuntimeTests.Collect();
            game.EndFrame();
            Check.That(!rig.Audio.Status.Connected, "the daemon lives");
            rig.Start();
            RuntimeTests.Collect();

            // The tune goes on from its third note, at the player's volume.
            Samples after = game.Run(0.9);
            Check.Near(after.Part(0.1, 0.3).Level(Tune[2]), 0.1);
            Check.Near(after.Part(0.5, 0.8).Level(Tune[3]), 0.1);
            Check.Near(after.Part(0.6, 0.9).Level(Engine, Left), before.Level(Engine, Left), 0.05);
            Check.Between(game.TailOfAShot(), 0.002, 0.1);
            game.Sound.SetVolume(Bus.Music, 0);
            game.Sound.SetVolume(Bus.Effects, 0);
            game.Run(4);
            Check.Between(game.Run(0.3).Rms, 0.012, 0.03);
            game.Sound.SetVolume(Bus.Master, 0);
            Check.Near(game.Run(0.3).Part(0.2, 0.3).Peak, 0, 0.001);
        }

        public static void OnlyTheCaveRingsAndALoopEndsWhenItIsNotPosted(Rig rig)
        {
            var game = new Game(rig) { HasShip = true };
            Check.Between(game.Run(0.2).Part(0.1, 0.2).Level(Engine, Left), 0.15, 0.35);
            game.HasShip = false;
            Check.Near(game.Run(0.2).Part(0.1, 0.2).Peak, 0, 0.0001);
            Check.Near(game.TailOfAShot(), 0, 0.0001);
            game.Player = Cave;
            game.Run(0.2);
            Check.Between(game.TailOfAShot(), 0.002, 0.1);
        }

        public static void PauseHoldsTheWorldButNotTheMenuEvenAcrossAKill(Rig rig)
        {
            var game = new Game(rig) { HasShip = true };
            game.Sound.SetWind(1);
            game.Sound.PlayMusic(Tune[0]);
            double engine = game.Run(0.3).Part(0.1, 0.3).Level(Engine, Left);
            game.Sound.SetPaused(true);
            game.Run(0.2);
            rig.Kill();
            rig.Start();
            game.Sound.Play(Sfx.Shot, game.Player);
            game.Sound.PlayInMenu(Sfx.Click);
            Samples paused = game.Run(0.5);
            Check.Between(paused.Part(0, 0.1).Level(Click), 0.02, 0.1);
            Check.Near(paused.Part(0, 0.1).Level(Shot), 0);
            Check.Near(paused.Part(0.2, 0.4).Level(Tune[0]), 0.05, 0.002);
            Check.Near(paused.Part(0.2, 0.4).Rms, 0.025, 0.001);
            game.Sound.SetPaused(false);
            Samples resumed = game.Run(0.4).Part(0.2, 0.4);
            Check.Near(resumed.Level(Engine, Left), engine, 0.02);
            Check.Near(resumed.Level(Tune[0]), 0.2);
        }

        private sealed class Game
        {
            private readonly Rig rig;

            public Game(Rig rig)
            {
                this.rig = rig;
                Sound = new GameAudio(rig.Start());
                Sound.AddRegion(Cave, new Vector3(40, 40, 40), "cave");
            }

            public GameAudio Sound { get; }

            public Vector3 Player { get; set; }

            public bool HasShip { get; set; }

            public void EndFrame()
            {
                if (HasShip)
                    Sound.KeepLooping(7, Sfx.Engine, Player - (3 * Vector3.UnitX), Vector3.Zero);
                Sound.EndFrame(Player, -Vector3.UnitZ);
            }

            public Samples Run(double seconds)
            {
                const int FrameRate = 50;
                double start = (double)rig.Output.Frames / Rig.Rate;
                for (int frame = 0; frame < Math.Round(seconds * FrameRate); frame++)
                {
                    EndFrame();
                    Check.That(rig.Audio.WaitAdvance(Rig.Rate / FrameRate, Rig.Timeout), "the daemon did not advance");
                }
                return rig.Output.Part(start, start + seconds);
            }

            // Fires a shot, which must be heard, and returns the level of its pitch after it has ended.
            public double TailOfAShot()
            {
                Sound.Play(Sfx.Shot, Player - Vector3.UnitZ);
                Samples heard = Run(0.4);
                Check.Between(heard.Part(0, 0.1).Level(Shot), 0.05, 0.3);
                return heard.Part(0.3, 0.4).Level(Shot);
            }
        }
    }
}
