#include "daemon/session/account.h"

#include <stdlib.h>

struct account {
    struct list link;
    struct credentials holder;
    int references;
    struct descriptor_quota *descriptors;
    struct memory_quota *memory;
    struct scene_account in_scene;
};

static bool belongs_to(const struct account *account, const struct credentials *peer)
{
    return account->holder.uid == peer->uid && (!peer->is_operator || account->holder.pid == peer->pid);
}

struct account *account_acquire(struct accounts *accounts, const struct credentials *peer)
{
    LIST_EACH (link, &accounts->all) {
        struct account *account = CONTAINER(link, struct account, link);
        if (belongs_to(account, peer)) {
            account->references++;
            return account;
        }
    }
    struct account *account = malloc(sizeof *account);
    if (!account)
        return NULL;
    *account = (struct account){.holder = *peer, .references = 1};
    scene_account_init(&account->in_scene);
    list_init(&account->link);
    list_append(&accounts->all, &account->link);
    if ((account->descriptors = descriptor_quota_open(accounts->descriptors)) &&
        (account->memory = memory_quota_open(accounts->memory, accounts->memory_limit_bytes)))
        return account;
    account_release(account);
    return NULL;
}

void account_release(struct account *account)
{
    if (!account || --account->references)
        return;
    list_remove(&account->link);
    descriptor_quota_free(account->descriptors);
    memory_quota_free(account->memory);
    free(account);
}

struct descriptor_quota *account_descriptors(const struct account *account)
{
    return account->descriptors;
}

struct memory_quota *account_memory(const struct account *account)
{
    return account->memory;
}

struct scene_account *account_in_scene(struct account *account)
{
    return &account->in_scene;
}

struct account *account_to_displace(const struct accounts *accounts, const struct account *newcomer)
{
    struct account *largest = NULL;
    int most = descriptor_quota_connections(newcomer->descriptors) + 1;
    LIST_EACH (link, &accounts->all) {
        struct account *account = CONTAINER(link, struct account, link);
        if (descriptor_quota_connections(account->descriptors) > most) {
            largest = account;
            most = descriptor_quota_connections(account->descriptors);
        }
    }
    return largest;
}
