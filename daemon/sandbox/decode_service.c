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
};

struct service {
    int socket;
    pthread_mutex_t lock; /* Guards the fields below, and each file's `next` and `next_fd`. */
    struct list files;
    int users; /* The thread that reads the socket, and one for each file. */
};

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

static int await_request(struct file *file, struct decoder_request *request)
{
    while (sem_wait(&file->wakeup) != 0)
        continue;
    pthread_mutex_lock(&file->service->lock);
    int fd = file->next_fd;
    *request = file->next;
    file->next_fd = -1;
    pthread_mutex_unlock(&file->service->lock);
    return fd;
}

static void *run_file(void *argument)
{
    struct file *file = argument;
    struct service *service = file->service;
    struct file_server server = {.socket = service->socket, .closed = &file->closed};
    struct decoder_request request;
    for (bool is_open = true; is_open;) {
        int fd = await_request(file, &request);
        is_open = file_server_handle(&server, &request, fd);
    }
    pthread_mutex_lock(&service->lock);
    list_remove(&file->link);
    pthread_mutex_unlock(&service->lock);
    close_if_open(file->next_fd);
    sem_destroy(&file->wakeup);
    free(file);
    leave(service);
    return NULL;
}

static struct file *add_file(struct service *service, uint32_t id)
{
    struct file *file = service->users <= MAX_FILES ? malloc(sizeof *file) : NULL;
    if (!file)
        return NULL;
    *file = (struct file){.service = service, .id = id, .next_fd = -1};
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
    list_init(&file->link);
    list_append(&service->files, &file->link);
    service->users++;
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
    struct decoder_request request;
    for (int fd; receive_request(socket, &request, &fd);)
        dispatch(service, &request, fd);
    pthread_mutex_lock(&service->lock);
    LIST_EACH (link, &service->files)
        pass_to_file(CONTAINER(link, struct file, link), &(struct decoder_request){.kind = REQUEST_CLOSE},
                     -1);
    pthread_mutex_unlock(&service->lock);
    leave(service);
}
