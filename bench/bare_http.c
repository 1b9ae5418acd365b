/* The reference for the keep-alive benchmark: libmicrohttpd on one thread, which reads each request
 * and sends the same 1.5 kB. It listens on a free loopback port until it is killed. */
#include <arpa/inet.h>
#include <microhttpd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static enum MHD_Result handle_request(void *response, struct MHD_Connection *connection,
                                      const char *path, const char *method, const char *protocol,
                                      const char *upload, size_t *upload_size, void **state)
{
    (void)path, (void)method, (void)protocol, (void)upload;
    if (*state && !*upload_size)
        return MHD_queue_response(connection, MHD_HTTP_OK, response);
    *state = response;
    *upload_size = 0;
    return MHD_YES;
}

int main(void)
{
    char body[1500];
    memset(body, 'x', sizeof body);
    struct MHD_Response *response =
        MHD_create_response_from_buffer(sizeof body, body, MHD_RESPMEM_PERSISTENT);
    MHD_add_response_header(response, "Content-Type", "application/json");
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_TURBO, 0, NULL, NULL,
                         handle_request, response, MHD_OPTION_SOCK_ADDR, &address,
                         MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)16 * 1024, MHD_OPTION_END);
    if (!daemon)
        return 1;
    printf("listening on http://127.0.0.1:%d\n",
           MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    fflush(stdout);
    return pause();
}
