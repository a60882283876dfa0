#include "daemon/sandbox/decode_service.h"

#include "daemon/sandbox/file_server.h"
#include "protocol/base/list.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    STACK_BYTES = 512 * 1024,
    /* A client's streams and running loads are fewer. The rest is for threads that the disk holds up. */
    MAX_FILES = 384,
    MAX_SPARES = 16,
};

struct service {
    int socket;
    pthread_mutex_t lock; /* Guards the fields below, and each file's `next` and `next_fd`. */
    struct list files;
    /* Starting a thread costs more than decoding a small clip, so a few threads stay for the next files. */
    struct list spares;
    int spare_count;
    int users; /* The thread that reads the socket, and one for each file or spare. */
    bool is_ending;
};

/* A thread, and the file that it serves. */
struct file {
    struct service *service;
    struct list link;
    uint32_t id;
    atomic_bool closed;
    sem_t wakeup;
    struct decoder_request next;
    int next_fd;
};

static void leave(struct service *service)
{
    pthread_mutex_lock(&service->lock);
    bool is_last = --service->users == 0;
    pthread_mutex_unlock(&service->lock);
    if (!is_last)
        return;
    close(service->socket);
    free(service);
}

static void close_if_open(int fd)
{
    if (fd >= 0)
        close(fd);
}

/* Returns false if the thread is a spare, and the service has ended. */
static bool await_request(struct file *file, struct decoder_request *request, int *fd)
{
    while (sem_wait(&file->wakeup) != 0)
        continue;
    pthread_mutex_lock(&file->service->lock);
    bool has_file = !list_is_empty(&file->link);
    *request = file->next;
    *fd = file->next_fd;
    file->next_fd = -1;
    pthread_mutex_unlock(&file->service->lock);
    return has_file;
}

/* Returns whether the thread stays as a spare. */
static bool end_file(struct file *file, bool is_reusable)
{
    struct service *service = file->service;
    pthread_mutex_lock(&service->lock);
    int fd = file->next_fd;
    file->next_fd = -1;
    file->closed = false;
    while (sem_trywait(&file->wakeup) == 0)
        continue;
    bool stays = is_reusable && !service->is_ending && service->spare_count < MAX_SPARES;
    list_remove(&file->link);
    if (stays)
        list_append(&service->spares, &file->link);
    service->spare_count += stays;
    pthread_mutex_unlock(&service->lock);
    close_if_open(fd);
    return stays;
}

static void *run_file(void *argument)
{
    struct file *file = argument;
    struct service *service = file->service;
    const struct file_server unused = {.socket = service->socket, .closed = &file->closed};
    struct file_server server = unused;
    struct decoder_request request;
    for (int fd; await_request(file, &request, &fd);) {
        if (file_server_handle(&server, &request, fd))
            continue;
        if (!end_file(file, !server.has_low_priority))
            break;
        server = unused;
    }
    sem_destroy(&file->wakeup);
    free(file);
    leave(service);
    return NULL;
}

static struct file *start_thread(struct service *service)
{
    struct file *file = service->users <= MAX_FILES ? malloc(sizeof *file) : NULL;
    if (!file)
        return NULL;
    *file = (struct file){.service = service, .next_fd = -1};
    list_init(&file->link);
    sem_init(&file->wakeup, 0, 0);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    int error = pthread_create(&thread, &attributes, run_file, file);
    pthread_attr_destroy(&attributes);
    if (error) {
        free(file);
        return NULL;
    }
    service->users++;
    return file;
}

static struct file *add_file(struct service *service, uint32_t id)
{
    struct file *file =
        service->spare_count ? CONTAINER(service->spares.previous, struct file, link) : start_thread(service);
    if (!file)
        return NULL;
    service->spare_count -= service->spare_count > 0;
    file->id = id;
    list_append(&service->files, &file->link);
    return file;
}

static struct file *find_file(const struct service *service, uint32_t id)
{
    LIST_EACH (link, &service->files)
        if (CONTAINER(link, struct file, link)->id == id)
            return CONTAINER(link, struct file, link);
    return NULL;
}

/* A close leaves the request before it in place, so that the file's thread always sees its open first. */
static void pass_to_file(struct file *file, const struct decoder_request *request, int fd)
{
    if (request->kind == REQUEST_CLOSE) {
        file->closed = true;
    } else {
        file->next = *request;
        file->next_fd = fd;
    }
    sem_post(&file->wakeup);
}

static void dispatch(struct service *service, const struct decoder_request *request, int fd)
{
    bool opens = request->kind == REQUEST_OPEN || request->kind == REQUEST_OPEN_CLIP;
    pthread_mutex_lock(&service->lock);
    struct file *file = opens ? add_file(service, request->file) : find_file(service, request->file);
    if (file)
        pass_to_file(file, request, fd);
    pthread_mutex_unlock(&service->lock);
    if (file)
        return;
    close_if_open(fd);
    if (opens)
        file_server_refuse(service->socket, request);
}

/* Returns false at the end of the socket. `fd` is -1 if no descriptor came. */
static bool receive_request(int socket, struct decoder_request *request, int *fd)
{
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof(int))];
    } control;
    struct iovec part = {request, sizeof *request};
    struct msghdr message = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
    ssize_t size;
    while ((size = recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) < 0 && errno == EINTR)
        continue;
    *fd = -1;
    if (size > 0 && CMSG_FIRSTHDR(&message))
        memcpy(fd, CMSG_DATA(&control.header), sizeof *fd);
    return size == sizeof *request;
}

void decode_service_run(int socket)
{
    struct service *service = malloc(sizeof *service);
    if (!service) {
        close(socket);
        return;
    }
    *service = (struct service){.socket = socket, .lock = PTHREAD_MUTEX_INITIALIZER, .users = 1};
    list_init(&service->files);
    list_init(&service->spares);
    struct decoder_request request;
    for (int fd; receive_request(socket, &request, &fd);)
        dispatch(service, &request, fd);
    pthread_mutex_lock(&service->lock);
    service->is_ending = true;
    LIST_EACH (link, &service->spares) {
        list_remove(link);
        sem_post(&CONTAINER(link, struct file, link)->wakeup);
    }
    LIST_EACH (link, &service->files)
        pass_to_file(CONTAINER(link, struct file, link), &(struct decoder_request){.kind = REQUEST_CLOSE},
                     -1);
    pthread_mutex_unlock(&service->lock);
    leave(service);
}
