#include "client-lib/alsa/redirect.h"

/* The replaced definitions are moved under this key, where a list of devices does not show them. */
#define REPLACED "foley_replaced"

#pragma GCC visibility push(default)
int snd_config_hook_foley(snd_config_t *root, snd_config_t *hook, snd_config_t **result,
                          snd_config_t *unused);
SND_DLSYM_BUILD_VERSION(snd_config_hook_foley, SND_CONFIG_DLSYM_VERSION_HOOK)
#pragma GCC visibility pop

/* Takes over the child, even if it fails. */
static int add(snd_config_t *parent, snd_config_t *child)
{
    int error = snd_config_add(parent, child);
    if (error < 0)
        snd_config_delete(child);
    return error;
}

static int replace(snd_config_t *devices, snd_config_t *kept, const char *name, snd_config_t *replacement)
{
    snd_config_t *old, *copy, *note;
    if (snd_config_search(devices, name, &old) < 0)
        return 0;
    int error;
    if ((error = snd_config_remove(old)) < 0 || (error = add(kept, old)) < 0 ||
        (error = snd_config_copy(&copy, replacement)) < 0 || (error = add(devices, copy)) < 0 ||
        (error = snd_config_set_id(copy, name)) < 0 ||
        (error = snd_config_imake_string(&note, "replaces", name)) < 0)
        return error;
    return add(copy, note);
}

int snd_config_hook_foley(snd_config_t *root, snd_config_t *hook, snd_config_t **result, snd_config_t *unused)
{
    (void)unused;
    *result = NULL;
    snd_config_t *devices, *names, *replacement, *kept;
    /* The hook runs twice if its file is listed twice. */
    if (is_inside_daemon() || snd_config_search(root, REPLACED, &kept) == 0)
        return 0;
    int error;
    if ((error = snd_config_search(root, "pcm", &devices)) < 0 ||
        (error = snd_config_search(hook, "devices", &names)) < 0 ||
        (error = snd_config_search(hook, "replacement", &replacement)) < 0 ||
        (error = snd_config_make_compound(&kept, REPLACED, 0)) < 0 || (error = add(root, kept)) < 0)
        return error;
    snd_config_iterator_t entry, next;
    snd_config_for_each(entry, next, names)
    {
        const char *name;
        if ((error = snd_config_get_string(snd_config_iterator_entry(entry), &name)) < 0 ||
            (error = replace(devices, kept, name, replacement)) < 0)
            return error;
    }
    return 0;
}

const char *redirect_replaced_name(snd_config_t *definition)
{
    snd_config_t *note;
    const char *name;
    return snd_config_search(definition, "replaces", &note) == 0 && snd_config_get_string(note, &name) == 0
               ? name
               : NULL;
}

int redirect_open_capture(snd_pcm_t **pcm, const char *name, snd_config_t *root, const char *replaced,
                          int mode)
{
    const char *arguments = name ? strchrnul(name, ':') : "";
    char *key;
    if (asprintf(&key, REPLACED ".%s%s", replaced, arguments) < 0)
        return -ENOMEM;
    int error = snd_pcm_open_lconf(pcm, key, SND_PCM_STREAM_CAPTURE, mode, root);
    free(key);
    return error;
}
