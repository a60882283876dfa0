/* An account is who pays for a connection. Quotas and budgets belong to the account, so that a program gains
 * nothing by connecting many times. Loop thread only.
 *
 * Games usually run as the daemon's own user, so each process of that user, or of root, has its own account.
 * Any other user has one account for all its processes, because it could otherwise gain by forking. */
#pragma once

#include "daemon/scene/records/world.h"
#include "daemon/session/base/descriptor_quota.h"
#include "daemon/session/base/memory_quota.h"
#include "protocol/base/list.h"

#include <sys/types.h>

/* Who is at the other end of a socket, as the kernel reports it. */
struct credentials {
    pid_t pid;
    uid_t uid;
    bool is_operator; /* The user is the daemon's own, or root. */
};

/* The daemon's accounts, and its own quotas, which they all count toward. */
struct accounts {
    struct list all;
    struct descriptor_quota *descriptors;
    struct memory_quota *memory;
    int64_t memory_limit_bytes; /* This is the limit for each account. */
};

struct account;

/* Finds or makes the account for a peer. Returns NULL if memory has run out. */
struct account *account_acquire(struct accounts *accounts, const struct credentials *peer);
/* The last release frees the account. This accepts NULL. */
void account_release(struct account *account);

struct descriptor_quota *account_descriptors(const struct account *account);
struct memory_quota *account_memory(const struct account *account);
/* Only the audio thread may look inside this. */
struct scene_account *account_in_scene(struct account *account);

/* Returns the account that should give up a connection for `newcomer` when the daemon is full. That is the
 * one with the most, provided that it would be left with as many as the newcomer. Otherwise returns NULL. */
struct account *account_to_displace(const struct accounts *accounts, const struct account *newcomer);
