#include "daemon/config/option_parser.h"

#include "daemon/config/ini_file.h"
#include "daemon/config/option_table.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* The values that getopt_long returns. Row N of the option table is FLAG_ROW + N, which is above the letter
 * of any short option. */
enum { FLAG_ROW = 256, FLAG_CONFIG = FLAG_ROW + OPTION_COUNT, FLAG_CHECK, FLAG_HELP, FLAG_VERSION };

/* One source of options, either the flags or foley.conf, and a record of which options it gave. */
struct option_source {
    struct options *options;
    bool given[OPTION_COUNT];
    const char *config;
};

static bool gave(const struct option_source *source, const char *name)
{
    return source->given[option_find(name) - option_table];
}

static bool apply(struct option_source *source, const struct option_row *row, const char *dashes,
                  const char *value, struct fault *fault)
{
    struct fault cause;
    source->given[row - option_table] = true;
    return row->parse(source->options, value, &cause) ||
           fault_set(fault, cause.code, "%s%s: %s", dashes, row->name, cause.message);
}

/* Builds the path of a file under an XDG base folder, or leaves "" if there is no such folder. The XDG
 * specification says to ignore a relative path. */
static void xdg_path(char path[PATH_MAX], const char *variable, const char *in_home, const char *file)
{
    const char *base = getenv(variable), *home = getenv("HOME");
    int length = PATH_MAX;
    if (base && base[0] == '/')
        length = snprintf(path, PATH_MAX, "%s/foley/%s", base, file);
    else if (home && home[0] == '/')
        length = snprintf(path, PATH_MAX, "%s/%s/foley/%s", home, in_home, file);
    if (length >= PATH_MAX)
        path[0] = '\0';
}

void options_init(struct options *options)
{
    memset(options, 0, sizeof *options);
    struct fault unused;
    for (int i = 0; i < OPTION_COUNT; i++)
        if (option_table[i].initial)
            option_table[i].parse(options, option_table[i].initial, &unused);
    xdg_path(options->state, "XDG_STATE_HOME", ".local/state", "state");
}

static void print_help(void)
{
    puts("Usage: foleyd [OPTION]...\n"
         "The Foley sound daemon: it mixes and plays what games send it. Defaults are in brackets.\n");
    for (const struct option_row *row = option_table; row < option_table + OPTION_COUNT; row++) {
        printf("  --%s %s\n        %s", row->name, row->argument, row->help);
        if (row->initial)
            printf(" (%s)", row->initial);
        putchar('\n');
    }
    puts("  --config FILE\n"
         "        the configuration file ($XDG_CONFIG_HOME/foley/foley.conf, if it exists)\n"
         "  --check\n"
         "        name each mistake in the flags, the configuration and the saved settings, and exit\n"
         "  -h, --help\n"
         "  -V, --version\n\n"
         "The file takes the same options, one a line, like \"voices = 256\".\n"
         "Flags beat saved settings, which beat the file.\n\n"
         "A RULE is by=NAME, the client that is to be heard, and any of these, with commas:\n"
         "client=NAME (*, all others), gain=VOLUME (25%), attack=SECONDS (0.05) and\n"
         "release=SECONDS (0.5).\n\n"
         "Examples:\n"
         "  foleyd --block 128                           lower latency, for more CPU\n"
         "  foleyd --speakers 5.1 --rest never           a cabinet with an amplifier\n"
         "  foleyd --clock manual --output file:mix.wav  the same samples on every run\n"
         "  foleyd --duck client=music,by=chat,gain=-12dB");
}

static bool refuse_word(const char *word, struct fault *fault)
{
    return fault_set(fault, FAULT_INVALID, "\"%s\" is not an option; to play a file, use \"foleyctl play\"",
                     word);
}

/* Returns false if it has printed the help or the version. */
static bool read_flags(struct option_source *source, int argc, char **argv, struct config_errors *errors)
{
    struct option flags[OPTION_COUNT + 5] = {
        [OPTION_COUNT] = {"config", required_argument, NULL, FLAG_CONFIG},
        {"check", no_argument, NULL, FLAG_CHECK},
        {"help", no_argument, NULL, FLAG_HELP},
        {"version", no_argument, NULL, FLAG_VERSION},
    };
    for (int i = 0; i < OPTION_COUNT; i++)
        flags[i] = (struct option){option_table[i].name, required_argument, NULL, FLAG_ROW + i};

    enum { WORD = 1 }; /* getopt_long returns this for an argument that is not a flag. */
    optind = 0;
    for (int flag, last = 0, at = 1; (flag = getopt_long(argc, argv, "-:hV", flags, NULL)) != -1;
         at = optind, last = flag) {
        struct fault fault;
        bool good = true;
        if (flag == 'h' || flag == FLAG_HELP) {
            print_help();
            return false;
        }
        if (flag == 'V' || flag == FLAG_VERSION) {
            puts("foleyd " FOLEY_RELEASE);
            return false;
        }
        if (flag == WORD) /* A word after an unknown flag is taken as its value, not as a second error. */
            good = last == '?' || refuse_word(optarg, &fault);
        else if (flag < FLAG_ROW)
            good = fault_set(&fault, FAULT_INVALID, "%s %s; try \"foleyd --help\"", argv[at],
                             flag == ':' ? "needs a value" : "is not an option");
        else if (flag == FLAG_CONFIG)
            source->config = optarg;
        else if (flag == FLAG_CHECK)
            source->options->only_check = true;
        else
            good = apply(source, &option_table[flag - FLAG_ROW], "--", optarg, &fault);
        if (!good)
            config_errors_add(errors, &fault);
    }
    struct fault fault;
    if (optind < argc && !refuse_word(argv[optind], &fault))
        config_errors_add(errors, &fault);
    return true;
}

/* Section names are ignored. No key has two meanings, so people may group their keys as they like. */
static bool take_key(void *user, const struct ini_setting *setting, struct fault *fault)
{
    const char *key = setting->key, *value = setting->value;
    const struct option_row *row = option_find(key + strspn(key, "-"));
    if (row)
        return apply(user, row, "", value, fault);
    char names[FAULT_MESSAGE_BYTES], *end = names;
    for (int i = 0; i < OPTION_COUNT; i++)
        end = stpcpy(stpcpy(end, i ? ", " : ""), option_table[i].name);
    return fault_set(fault, FAULT_INVALID, "there is no key \"%.80s\"; the keys are %s", key, names);
}

static bool read_file(struct option_source *source, const char *named, struct config_errors *errors,
                      struct fault *fault)
{
    char usual[PATH_MAX];
    xdg_path(usual, "XDG_CONFIG_HOME", ".config", "foley.conf");
    const char *path = named ? named : usual;
    FILE *file = fopen(path, "re");
    if (!file)
        return (!named && (errno == ENOENT || errno == ENOTDIR)) ||
               fault_set(fault, FAULT_SYSTEM,
                         "%s: %s; name a readable file with --config, or /dev/null for none", path,
                         strerror(errno));
    bool good = ini_file_read(file, path, take_key, source, errors, fault);
    fclose(file);
    return good;
}

/* The manual clock cannot drive a device, so the output becomes null. That is an error only if the device was
 * asked for by a flag, or if foley.conf asked for both. */
static bool reconcile_output(struct options *options, const struct option_source *flags,
                             const struct option_source *file, struct fault *fault)
{
    if (!options->manual_clock || options->output != OUTPUT_DEVICE)
        return true;
    if (gave(flags, "output") || (gave(file, "output") && !gave(flags, "clock")))
        return fault_set(fault, FAULT_INVALID,
                         "a device keeps its own time, so the clock cannot be manual; "
                         "set the output to null or file:PATH, or the clock to real");
    options->output = OUTPUT_NULL;
    return true;
}

bool options_parse(struct options *options, int argc, char **argv, struct config_errors *errors)
{
    /* The flags are read twice: first to find --config, and again after the file so that they override it. */
    struct options scratch = *options;
    struct option_source flags = {.options = &scratch}, file = {.options = options};
    if (!read_flags(&flags, argc, argv, &(struct config_errors){0}))
        return false;
    struct fault fault;
    if (!read_file(&file, flags.config, errors, &fault))
        config_errors_add(errors, &fault);
    flags.options = options;
    read_flags(&flags, argc, argv, errors);

    options->device_is_flag = gave(&flags, "device");
    options->hrtf_is_flag = gave(&flags, "hrtf");
    options->volume_is_flag = gave(&flags, "volume");
    if (!reconcile_output(options, &flags, &file, &fault))
        config_errors_add(errors, &fault);
    return true;
}
