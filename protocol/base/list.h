/* An intrusive, circular, doubly linked list. Each member holds its own link, so adding and removing a member
 * allocate nothing. Only one thread at a time may use a list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* This struct serves both as a list's head and as a member's link. A link that is in no list points at
 * itself. */
struct list {
    struct list *previous, *next;
};

/* Gives the struct that holds a link, as in CONTAINER(link, struct voice, link). */
#define CONTAINER(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Loops over the links of a list. The loop's body may remove the current member, but no other. */
#define LIST_EACH(link, head)                                                         \
    for (struct list *link = (head)->next, *link##_next = link->next; link != (head); \
         link = link##_next, link##_next = link->next)

static inline void list_init(struct list *list)
{
    list->previous = list->next = list;
}

/* For a head, says whether the list is empty. For a member's link, says whether it is in no list. */
static inline bool list_is_empty(const struct list *list)
{
    return list->next == list;
}

/* Removes a link from its list. It does nothing to a link that is in no list. */
static inline void list_remove(struct list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}

/* Takes the link out of any list that it is in, and puts it just before `place`. When `place` is a list's
 * head, that is the end of the list. */
static inline void list_append(struct list *place, struct list *link)
{
    list_remove(link);
    link->previous = place->previous;
    link->next = place;
    place->previous->next = link;
    place->previous = link;
}

/* Appends the link unless it is in a list already. */
static inline void list_join(struct list *head, struct list *link)
{
    if (list_is_empty(link))
        list_append(head, link);
}

/* Moves all the members of `from` to the end of `to`. */
static inline void list_splice(struct list *to, struct list *from)
{
    if (list_is_empty(from))
        return;
    from->next->previous = to->previous;
    to->previous->next = from->next;
    from->previous->next = to;
    to->previous = from->previous;
    list_init(from);
}
