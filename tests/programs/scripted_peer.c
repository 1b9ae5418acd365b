/* A game that a test drives through libmuster's public functions. It reads commands from standard
 * input, prints a line for each callback, and closes at the end of its input.
 *
 *     scripted_peer SERVER [id=UUID] [port=N] [channel=NAME] [version=V] [max_links=N]
 * [relay_only=1]
 *
 * A line is written before its callback returns, so it stands for what a game saves. */
#include "client/lib/muster.h"

#include "base/text/span.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_WORDS = 8,
    MAX_CODES = 64,
    MAX_SHOWN_BYTES = 200,
    CODE_BYTES = 20000,
};

struct game {
    struct muster *muster;
    char codes[MAX_CODES][MUSTER_HASH_SIZE];
    size_t code_count;
    char state[32];
};

static const char *const path_names[] = {"none", "relayed", "direct"};

static void on_lease(void *user UNUSED, const struct muster_lease *lease)
{
    printf("lease %s %" PRId64 "\n", lease->handle, lease->peers);
}

static void on_error(void *user UNUSED, const struct muster_error *error)
{
    printf("error %s %s %s\n", error->doing, error->code, error->detail);
}

static void on_contacts(void *user UNUSED, const char *const *handles, size_t count)
{
    printf("contacts %zu", count);
    for (size_t i = 0; i < count; i++)
        printf(" %s", handles[i]);
    puts("");
}

static void on_link(void *user UNUSED, const struct muster_link *link)
{
    printf("link %s %s %s\n", link->handle, path_names[link->path], link->path ? "" : link->reason);
}

/* A long message is shown as its hash. */
static void on_message(void *user UNUSED, const struct muster_message *message)
{
    char hash[MUSTER_HASH_SIZE];
    muster_hash(message->bytes, message->length, hash);
    printf("message %s %zu %s\n", message->from, message->length,
           message->length > MAX_SHOWN_BYTES ? hash : (const char *)message->bytes);
}

/* A creature's name says where the receiver refuses it, if anywhere. */
static enum muster_answer on_offer(void *user, const struct muster_arrival *arrival)
{
    const struct game *game = user;
    if (strcmp(arrival->name, "refused_offer") == 0)
        return MUSTER_REFUSE;
    for (size_t i = 0; i < game->code_count; i++)
        if (strcmp(game->codes[i], arrival->code_hash) == 0)
            return MUSTER_HAVE_CODE;
    return MUSTER_NEED_CODE;
}

static bool on_code(void *user, const struct muster_arrival *arrival)
{
    struct game *game = user;
    if (strcmp(arrival->name, "refused_code") == 0 || game->code_count == MAX_CODES)
        return false;
    muster_hash(arrival->code, arrival->code_length, game->codes[game->code_count++]);
    printf("code %s\n", arrival->name);
    return true;
}

static bool on_arrival(void *user UNUSED, const struct muster_arrival *arrival)
{
    if (strcmp(arrival->name, "refused_state") == 0)
        return false;
    printf("arrived %s %s %s\n", (const char *)arrival->state, arrival->name, arrival->from);
    return true;
}

static bool on_departure(void *user, struct muster_departure *departure)
{
    struct game *game = user;
    if (strcmp(departure->name, "called_off") == 0)
        return false;
    departure->state = game->state;
    departure->state_length =
        (size_t)snprintf(game->state, sizeof game->state, "%" PRIu64, departure->tag);
    printf("departed %s\n", game->state);
    return true;
}

static void on_outcome(void *user UNUSED, const struct muster_outcome *outcome)
{
    static const char *const names[] = {"", "delivered", "not_delivered", "unknown"};
    printf("outcome %" PRIu64 " %s %s %s\n", outcome->tag, names[outcome->delivery],
           outcome->state ? (const char *)outcome->state : "-",
           outcome->reason ? outcome->reason : outcome->to);
}

/* Prints "done" and the error's code, if there is one. Otherwise the caller goes on. */
static bool has_failed(const struct muster_error *error)
{
    printf("done%s%s", error ? " failed " : "", error ? error->code : "");
    if (error)
        puts("");
    return error != NULL;
}

static void on_done(void *context UNUSED, const struct muster_error *error)
{
    if (!has_failed(error))
        puts("");
}

static void on_servers(void *context UNUSED, const struct muster_error *error,
                       const struct muster_servers *servers)
{
    if (has_failed(error))
        return;
    for (size_t i = 0; i < servers->count; i++) {
        const struct muster_server *each = servers->items[i];
        printf(" %s,%s,%d/%d,%s=%s,%s", each->handle, each->name, each->players, each->max_players,
               each->properties[0].name, each->properties[0].value.string,
               each->address ? each->address : "hidden");
    }
    puts("");
}

static void on_catalogue(void *context UNUSED, const struct muster_error *error,
                         const struct muster_catalogue *catalogue)
{
    if (has_failed(error))
        return;
    for (size_t i = 0; i < catalogue->count; i++) {
        const struct muster_species *each = catalogue->items[i];
        printf(" %s,%s,%zu,%s", each->name, each->author, each->code_length,
               each->extinct ? "extinct" : "alive");
    }
    printf(" %s\n", catalogue->next ? catalogue->next : "end");
}

static void on_fetched(void *context UNUSED, const struct muster_error *error, const void *code,
                       size_t length)
{
    if (!has_failed(error))
        printf(" %zu %s\n", length, (const char *)code);
}

static void on_messages(void *context UNUSED, const struct muster_error *error,
                        const struct muster_messages *messages)
{
    if (!has_failed(error))
        printf(" %s|%s\n", messages->welcome, messages->message_of_the_day);
}

static long number(const char *word)
{
    return word ? strtol(word, NULL, 10) : 0;
}

/* The caller frees the text, repeated to that length. */
static char *repeated(const char *text, size_t length)
{
    char *bytes = memory_alloc(length + 1, 1);
    for (size_t i = 0, period = strlen(text); i < length; i++)
        bytes[i] = text[i % period];
    return bytes;
}

/* HANDLE TEXT [LENGTH] */
static enum muster_status send_message(struct muster *muster, char **words, bool reliable)
{
    const size_t length = words[2] ? (size_t)number(words[2]) : strlen(words[1]);
    char *bytes = repeated(words[1], length);
    const enum muster_status status = muster_send(muster, words[0], bytes, length, reliable);
    free(bytes);
    return status;
}

/* HANDLE|any NAME TAG. The code follows from the name. */
static enum muster_status teleport(struct muster *muster, char **words)
{
    char *code = repeated(words[1], CODE_BYTES);
    const enum muster_status status = muster_teleport(
        muster, &(struct muster_creature){sizeof(struct muster_creature),
                                          strcmp(words[0], "any") == 0 ? NULL : words[0], words[1],
                                          code, CODE_BYTES, (uint64_t)number(words[2])});
    free(code);
    return status;
}

/* [NAME PLAYERS MAP] */
static enum muster_status set_listing(struct muster *muster, char **words)
{
    const struct muster_property map = {"map", {MUSTER_STRING, .string = words[2]}};
    const struct muster_listing listing = {sizeof listing, words[0], (int)number(words[1]), 16,
                                           &map,           1};
    return muster_set_listing(muster, words[0] ? &listing : NULL);
}

static enum muster_status call_server(struct muster *muster, struct span verb, char **words)
{
    const struct muster_server_query servers = {
        sizeof servers, .properties = (const char *[]){words[0]}, .property_count = !!words[0]};
    const struct muster_species_query species = {sizeof species, .limit = (int)number(words[0]),
                                                 .cursor = words[1]};
    const struct muster_new_species introduced = {sizeof introduced,
                                                  words[0],
                                                  "Herbivore",
                                                  "Wren",
                                                  NULL,
                                                  words[1],
                                                  words[1] ? strlen(words[1]) : 0};
    if (span_is(verb, "find"))
        return muster_find_servers(muster, &servers, on_servers, NULL);
    if (span_is(verb, "species"))
        return muster_list_species(muster, &species, on_catalogue, NULL);
    if (span_is(verb, "introduce"))
        return muster_introduce_species(muster, &introduced, on_done, NULL);
    if (span_is(verb, "get_code"))
        return muster_get_code(muster, words[0], on_fetched, NULL);
    if (span_is(verb, "reintroduce"))
        return muster_reintroduce_species(muster, words[0], on_fetched, NULL);
    if (span_is(verb, "messages"))
        return muster_get_messages(muster, on_messages, NULL);
    if (span_is(verb, "crash"))
        return muster_report_crash(muster, words[0], words[1], on_done, NULL);
    return span_is(verb, "bug") ? muster_report_bug(muster, words[0], words[1], on_done, NULL)
                                : MUSTER_INVALID;
}

static enum muster_status obey(struct muster *muster, struct span verb, char **words)
{
    if (span_is(verb, "connect"))
        return muster_connect(muster, words[0]);
    if (span_is(verb, "disconnect"))
        return muster_disconnect(muster, words[0], (int)number(words[1]));
    if (span_is(verb, "send") || span_is(verb, "unreliable"))
        return send_message(muster, words, span_is(verb, "send"));
    if (span_is(verb, "teleport"))
        return teleport(muster, words);
    if (span_is(verb, "list"))
        return set_listing(muster, words);
    if (!span_is(verb, "status"))
        return call_server(muster, verb, words);
    double round_trip;
    const enum muster_path path = muster_path_to(muster, words[0], &round_trip);
    printf("status %s %.3f %" PRIu64 "\n", path_names[path], round_trip,
           muster_dropped_datagrams(muster));
    return MUSTER_OK;
}

/* Returns false at the end of the input. */
static bool read_command(struct muster *muster)
{
    char line[2048];
    if (!fgets(line, sizeof line, stdin))
        return false;
    char *words[MAX_WORDS] = {0};
    char *rest = NULL;
    for (size_t i = 0; i < MAX_WORDS; i++)
        words[i] = strtok_r(i ? NULL : line, " \n", &rest);
    const enum muster_status status = obey(muster, span_of(words[0]), words + 1);
    if (status)
        printf("refused %s: %s\n", words[0], muster_status_text(status));
    return true;
}

static const char *option(char **words, const char *prefix)
{
    for (; *words; words++)
        if (strncmp(*words, prefix, strlen(prefix)) == 0)
            return *words + strlen(prefix);
    return NULL;
}

int main(int count UNUSED, char **words)
{
    setvbuf(stdin, NULL, _IONBF, 0);
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct game game = {0};
    const char *version = option(words, "version=");
    const struct muster_options options = {words[1],
                                           version ? version : "1.4.0",
                                           (uint16_t)number(option(words, "port=")),
                                           option(words, "channel="),
                                           option(words, "id="),
                                           .user = &game,
                                           .on_lease = on_lease,
                                           .on_error = on_error};
    const struct muster_link_options links = {sizeof links,
                                              option(words, "relay_only=") != NULL,
                                              (int)number(option(words, "max_links=")),
                                              on_contacts,
                                              on_link,
                                              on_message,
                                              on_offer,
                                              on_code,
                                              on_arrival,
                                              on_departure,
                                              on_outcome};
    char error[MUSTER_ERROR_SIZE];
    game.muster = muster_open_linked(&options, &links, error);
    if (!game.muster) {
        fprintf(stderr, "%s\n", error);
        return 1;
    }
    struct pollfd input = {.events = POLLIN};
    do
        muster_poll(game.muster);
    while (poll(&input, 1, 2) == 0 || read_command(game.muster));
    muster_close(game.muster);
    return 0;
}
