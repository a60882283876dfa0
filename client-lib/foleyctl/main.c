/* Parses foleyctl's command line, and runs the command that it names. */
#include "client-lib/foleyctl/command.h"
#include "client-lib/foleyctl/keeper.h"

#include <getopt.h>
#include <limits.h>
#include <locale.h>

#define ALLOWS(name) (1U << FLAG_##name)

static const struct command {
    const char *name, *usage, *meaning;
    int (*run)(struct invocation *invocation);
    int least_words, most_words;
    unsigned flags;
    bool needs_session;
} commands[] = {
    {"run", "[--name NAME] -- COMMAND...", "runs an unmodified program with its sound through Foley",
     command_run, 1, INT_MAX, ALLOWS(name), false},
    {"status", "[--check] [--json]", "how the daemon is; --check fails when no device works", command_status,
     0, 0, ALLOWS(check) | ALLOWS(json), true},
    {"top", "", "a live view with meters, and keys to mix by", command_top, 0, 0, 0, true},
    {"clients", "[--json]", "who is connected", command_clients, 0, 0, ALLOWS(json), true},
    {"voices", "[CLIENT] [--json]", "each voice's gain, factor by factor, and why it is not heard",
     command_voices, 0, 1, ALLOWS(json), true},
    {"monitor", "[CLIENT] [--json]", "starts, ends, steals and refusals, as they happen", command_monitor, 0,
     1, ALLOWS(json), true},
    {"volume", "[CLIENT] [VOLUME] [--json]", "shows or sets the master's or a client's: 50%, -6dB, 5%+",
     command_volume, 0, 2, ALLOWS(json), true},
    {"volumes", "[--json]", "lists the saved volumes", command_volumes, 0, 0, ALLOWS(json), true},
    {"forget", "CLIENT [--json]", "removes a saved volume", command_forget, 1, 1, ALLOWS(json), true},
    {"mute", "[CLIENT [CHANNEL]] [on|off|toggle]", "silences the master, a client or a channel", command_mute,
     0, 3, ALLOWS(json), true},
    {"unmute", "[CLIENT [CHANNEL]]", "the same as mute off", command_unmute, 0, 2, ALLOWS(json), true},
    {"solo", "CLIENT CHANNEL [on|off|toggle]", "silences the client's other channels", command_solo, 2, 3,
     ALLOWS(json), true},
    {"unsolo", "CLIENT [CHANNEL]", "ends one solo, or all the client's", command_unsolo, 1, 2, 0, true},
    {"trim", "CLIENT CHANNEL [VOLUME]", "shows or sets a factor on a channel: -3dB, 1dB+", command_trim, 2, 3,
     ALLOWS(json), true},
    {"trims", "[CLIENT] [--code] [--json]", "lists the trims; --code prints them as C for the game",
     command_trims, 0, 1, ALLOWS(code) | ALLOWS(json), true},
    {"untrim", "CLIENT [CHANNEL]", "removes trims, with their mutes and solos", command_untrim, 1, 2, 0,
     true},
    {"stop", "CLIENT VOICE", "stops a voice, by its number or its sound's name", command_stop, 2, 2, 0, true},
    {"disconnect", "CLIENT", "cuts a program off, by its name or pid", command_disconnect, 1, 1, 0, true},
    {"readmit", "CLIENT", "lets a disconnected program back in", command_readmit, 1, 1, 0, true},
    {"devices", "[--json]", "lists the sound devices", command_devices, 0, 0, ALLOWS(json), true},
    {"device", "[NAME|NUMBER|default]", "shows or switches the device", command_device, 0, 1, 0, true},
    {"hrtf", "[auto|on|off]", "shows or sets 3D sound for headphones", command_hrtf, 0, 1, 0, true},
    {"restart", "", "hands over to a new daemon, with no break in the sound", command_restart, 0, 0, 0, true},
    {"record", "[CLIENT] FILE [--seconds N]", "records the mix or a client as .wav or .flac", command_record,
     1, 2, ALLOWS(seconds), true},
    {"play", "FILE... [OPTION...]", "plays files in turn; - is standard input", command_play, 1, INT_MAX,
     ALLOWS(loop) | ALLOWS(stream) | ALLOWS(gain) | ALLOWS(pitch) | ALLOWS(position) | ALLOWS(name), false},
    {"test", "", "walks a tone round the speakers", command_test, 0, 0, 0, true},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands, MEANING_COLUMN = 38 };

#define X(name, has_argument) {#name, has_argument, NULL, FLAG_##name},
static const struct option options[] = {FLAGS(X){0}};
#undef X

static int help(void)
{
    puts("Usage: foleyctl [--socket PATH] COMMAND\n\nControls foleyd, the sound daemon for games.\n");
    for (int i = 0; i < COMMAND_COUNT; i++) {
        int used = printf("  %-7s %s", commands[i].name, commands[i].usage);
        if (used >= MEANING_COLUMN) {
            putchar('\n');
            used = 0;
        }
        printf("%*s%s\n", MEANING_COLUMN - used, "", commands[i].meaning);
    }
    puts("\nOptions of play:\n"
         "  --loop            repeat until Ctrl-C\n"
         "  --stream          read the file as it plays, instead of loading it\n"
         "  --gain VOLUME     0.5, 50% or -6dB\n"
         "  --pitch FACTOR    2 is an octave up\n"
         "  --position X,Y,Z  in 3D: +x right, +y up, -z ahead\n"
         "  --name CLIENT     the name that volume and ducking go by\n"
         "\nExamples:\n"
         "  foleyctl run -- supertux2\n"
         "  foleyctl play shot.ogg --position -3,0,-1\n"
         "  espeak-ng --stdout hello | foleyctl play -\n"
         "  foleyctl volume asteroids -6dB\n"
         "  foleyctl volume 5%-\n"
         "  foleyctl trim asteroids music -3dB\n"
         "  foleyctl voices asteroids\n"
         "  foleyctl record mix.flac\n"
         "\nThe socket is --socket, else $FOLEY_SOCKET, else $XDG_RUNTIME_DIR/foley/socket or "
         "/run/foley/socket.");
    return 0;
}

/* Reads the options, and gathers the other arguments at the front of argv. An argument with a single dash,
 * such as -6dB, is not an option, except for -h. Nor is anything after the name of the program that "run" is
 * to run. Returns 0, or the exit status after a mistake. */
static int parse(struct invocation *invocation, int argc, char **argv)
{
    invocation->words = argv;
    opterr = 0;
    for (bool only_words = false; optind < argc;) {
        const char *word = argv[optind];
        if (strcmp(word, "--") == 0 && !only_words) {
            only_words = true;
            optind++;
        } else if (strcmp(word, "-h") == 0 && !only_words) {
            invocation->flags[FLAG_help] = argv[optind++];
        } else if (only_words || strncmp(word, "--", 2) != 0) {
            argv[invocation->word_count++] = argv[optind++];
            only_words |= invocation->word_count == 2 && strcmp(argv[0], "run") == 0;
        } else {
            int flag = getopt_long(argc, argv, "+:", options, NULL);
            if (flag >= FLAG_COUNT)
                return report_usage_error(flag == ':' ? "%s needs a value" : "there is no option %s", word);
            invocation->flags[flag] = optarg ? optarg : "";
        }
    }
    argv[invocation->word_count] = NULL;
    return 0;
}

static int run(const struct command *command, struct invocation *invocation)
{
    for (int flag = 0; flag < FLAG_socket; flag++)
        if (invocation->flags[flag] && !(command->flags & 1U << flag))
            return report_usage_error("%s has no option --%s", command->name, options[flag].name);
    if (invocation->word_count < command->least_words || invocation->word_count > command->most_words)
        return report_usage_error("usage: foleyctl %s %s", command->name, command->usage);
    bool ready = !command->needs_session || reconnect(invocation, 0);
    int status = ready ? command->run(invocation) : report_session_error(invocation);
    session_close(&invocation->session);
    return fflush(stdout) == 0 ? status : report_error("cannot write the output");
}

int main(int argc, char **argv)
{
    keeper_main(argc, argv);
    setlocale(LC_CTYPE, "");
    struct invocation invocation = {.session.fd = -1};
    int status = parse(&invocation, argc, argv);
    if (status)
        return status;
    if (invocation.flags[FLAG_version])
        return puts("foleyctl " FOLEY_RELEASE) < 0;
    if (invocation.flags[FLAG_help] || (invocation.word_count && strcmp(invocation.words[0], "help") == 0))
        return help();
    if (!invocation.word_count)
        return report_usage_error("give a command, such as status or play");
    const char *name = *invocation.words++;
    invocation.word_count--;
    for (int i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(commands[i].name, name) == 0)
            return run(&commands[i], &invocation);
    return report_usage_error("there is no command \"%s\"", name);
}
