/* A game that calls every function of the first released header, and prints what it is told.
 * It stands for games that are already built, so it must not follow changes to the header.
 *
 *     game SERVER PLATFORM */
#include <muster.h>

#include <poll.h>
#include <stdio.h>
#include <string.h>

enum {
    LINE_SIZE = 512
};

/* Callbacks come in any order, so each keeps its line until all have come. */
struct heard {
    char lease[LINE_SIZE];
    char update[LINE_SIZE];
    char error[LINE_SIZE];
    bool reported;
};

static void on_lease(void *user, const struct muster_lease *lease)
{
    struct heard *heard = user;
    snprintf(heard->lease, LINE_SIZE, "lease: %s %s a handle, %d peers, %d contact at %s port %d",
             lease->address, lease->handle[0] ? "with" : "without", (int)lease->peers,
             (int)lease->contact_count, lease->contacts[0].address, lease->contacts[0].port);
}

static void on_report(void *user, struct muster_report *report)
{
    struct heard *heard = user;
    muster_report_species(report, "Fern", 180);
    muster_report_counter(report, "births", 7);
    heard->reported = true;
}

static void on_update(void *user, const struct muster_update *update)
{
    struct heard *heard = user;
    snprintf(heard->update, LINE_SIZE, "update: %s, critical %d, notes \"%s\", %s", update->version,
             update->critical, update->notes, update->url);
}

static void on_error(void *user, const struct muster_error *error)
{
    struct heard *heard = user;
    snprintf(heard->error, LINE_SIZE, "error: %s %s %s a reason and %s wait", error->doing,
             error->code, error->detail[0] ? "with" : "without", error->retry_in > 0 ? "a" : "no");
}

static void run_frame(struct muster *muster)
{
    muster_poll(muster);
    poll(NULL, 0, 5);
}

/* It plays until its standard input ends. */
static void play(const char *server, const char *platform)
{
    struct heard heard = {0};
    struct muster_options options = {
        .server = server,
        .port = 50000,
        .channel = "pvp",
        .id = "6f1c0e0a-5b1d-4c57-9d0e-3a1f6b7c8d90",
        .location = &(struct muster_location){35.7, 139.7},
        .platform = platform,
        .track = "beta",
        .install = "00000000-0000-4000-8000-000000000001",
        .user = &heard,
        .on_lease = on_lease,
        .on_report = on_report,
        .on_update = on_update,
        .on_error = on_error,
    };
    char error[MUSTER_ERROR_SIZE] = "";
    if (!muster_open(&options, error) && strstr(error, "version"))
        puts("open without a version: refused with a reason");

    options.version = "1.4.0";
    struct muster *muster = muster_open(&options, NULL);
    while (!heard.error[0] && !(heard.lease[0] && heard.update[0] && heard.reported))
        run_frame(muster);
    printf("%s\n%s\n%s", heard.lease, heard.update, heard.error);
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    muster_close(muster);
}

/* The server allows another port only. */
static void be_refused(const char *server)
{
    struct heard heard = {0};
    const struct muster_options options = {
        .server = server, .version = "1.4.0", .port = 1, .user = &heard, .on_error = on_error};
    struct muster *muster = muster_open(&options, NULL);
    while (!heard.error[0])
        run_frame(muster);
    muster_close(muster);
    puts(heard.error);
}

static void on_tag(void *context, const struct muster_tag *tag)
{
    FILE *out = context;
    fprintf(out, "tag: %s %s", tag->name, tag->type);
    for (const struct muster_value *value = tag->values; value < tag->values + tag->count; value++)
        if (value->kind == MUSTER_STRING)
            fprintf(out, ", string %s", value->string);
        else if (value->kind == MUSTER_NUMBER)
            fprintf(out, ", number %g", value->number);
        else
            fprintf(out, ", %s %d", value->kind == MUSTER_BOOLEAN ? "boolean" : "integer",
                    (int)value->integer);
    fputc('\n', out);
}

static void write_and_read_tags(void)
{
    const struct muster_value values[] = {
        {.kind = MUSTER_INTEGER, .integer = 3756},
        {.kind = MUSTER_STRING, .string = "X"},
        {.kind = MUSTER_NUMBER, .number = 1.5},
        {.kind = MUSTER_BOOLEAN, .integer = 1},
    };
    const struct muster_tag tag = {"OBJ", "PROP", values, 4};
    char text[40] = "";
    if (!muster_tag_write(text, sizeof text, &tag))
        printf("written: %s\n", text);
    if (muster_tag_write(text, sizeof text, &tag))
        puts("too long: refused");

    struct muster_tag_reader *reader = muster_tag_reader_new();
    for (const char *byte = text; *byte; byte++)
        muster_tag_reader_feed(reader, byte, 1, on_tag, stdout);
    bool finished = muster_tag_reader_finish(reader);
    const char *error = muster_tag_reader_error(reader, NULL);
    printf("finished %d, error %s\n", finished, error ? error : "none");
    muster_tag_reader_free(reader);

    uint64_t offset = 0;
    reader = muster_tag_reader_new();
    muster_tag_reader_feed(reader, "       {CMD|", 12, on_tag, stdout);
    finished = muster_tag_reader_finish(reader);
    if (muster_tag_reader_error(reader, &offset))
        printf("unfinished: finished %d, error at %d\n", finished, (int)offset);
    muster_tag_reader_free(reader);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    play(arguments[1], arguments[2]);
    be_refused(arguments[1]);
    write_and_read_tags();
    return 0;
}
