/* What a contact that keeps to no rule can make a game hold or do. */
#include "base/big_endian.h"
#include "tests/support/node_pair.h"
#include "tests/support/unit.h"

#include <sodium.h>

/* What the honest game has seen. */
struct game {
    struct node_pair pair;
    const char *ending;
    size_t message_bytes;
    int hesitations;
    int codes;
    int arrivals;
    enum muster_delivery delivery;
    bool is_back;
};

static void on_link(void *user, const struct muster_link *link)
{
    ((struct game *)user)->ending = link->reason;
}

static void on_message(void *user, const struct muster_message *message)
{
    ((struct game *)user)->message_bytes += message->length;
}

static enum muster_answer on_offer(void *user, const struct muster_arrival *arrival UNUSED)
{
    return ((struct game *)user)->hesitations-- > 0 ? MUSTER_ASK_AGAIN : MUSTER_NEED_CODE;
}

static bool on_code(void *user, const struct muster_arrival *arrival UNUSED)
{
    return ++((struct game *)user)->codes;
}

static bool on_arrival(void *user, const struct muster_arrival *arrival UNUSED)
{
    return ++((struct game *)user)->arrivals;
}

static bool on_departure(void *user UNUSED, struct muster_departure *departure)
{
    departure->state = "state";
    departure->state_length = strlen("state");
    return true;
}

static void on_outcome(void *user, const struct muster_outcome *outcome)
{
    ((struct game *)user)->delivery = outcome->delivery;
    ((struct game *)user)->is_back = outcome->state;
}

static void start(struct game *game)
{
    const struct muster_link_options callbacks = {.on_link = on_link,
                                                  .on_message = on_message,
                                                  .on_offer = on_offer,
                                                  .on_code = on_code,
                                                  .on_arrival = on_arrival,
                                                  .on_departure = on_departure,
                                                  .on_outcome = on_outcome};
    *game = (struct game){0};
    pair_open(&game->pair, &callbacks, game);
}

static void send_frame(struct game *game, struct packet frame)
{
    stream_add(pair_link(&game->pair, 1), &frame);
    pair_run(&game->pair, 100);
}

static void send_bytes(struct game *game, const void *bytes, size_t length)
{
    association_write(pair_link(&game->pair, 1)->association, span_of_bytes(bytes, length));
    pair_run(&game->pair, 100);
}

static void announce_frame(struct game *game, size_t length)
{
    uint8_t head[4];
    big_endian_put(head, sizeof head, length);
    send_bytes(game, head, sizeof head);
}

static struct packet offer_of(uint64_t number, const char *code)
{
    struct packet offer = {PACKET_OFFER, .number = number, .size = (uint32_t)strlen(code),
                           .rest = span_of("Hare")};
    crypto_hash_sha256(offer.hash, (const uint8_t *)code, strlen(code));
    return offer;
}

static void assert_cut_off(struct game *game, const char *reason)
{
    struct link_node *node = game->pair.sides[0].node;
    assert_non_null(game->ending);
    assert_string_equal(game->ending, reason);
    assert_int_equal(link_node_connect(node, 1), MUSTER_BLOCKED);
    assert_int_equal(node->held_bytes + node->queued_bytes + (size_t)game->arrivals, 0);
    pair_close(&game->pair);
}

TEST(code_with_the_wrong_hash_never_reaches_the_game)
{
    struct game game;
    start(&game);
    send_frame(&game, offer_of(1, "hop()"));
    send_frame(&game, (struct packet){PACKET_CODE, .number = 1, .rest = span_of("hop()")});
    send_frame(&game, offer_of(2, "run()"));
    send_frame(&game, (struct packet){PACKET_CODE, .number = 2, .rest = span_of("die()")});
    assert_int_equal(game.codes, 1);
    assert_cut_off(&game, "it sent code with the wrong hash");
}

TEST(state_before_the_code_is_not_taken)
{
    struct game game;
    start(&game);
    send_frame(&game, offer_of(1, "hop()"));
    send_frame(&game, (struct packet){PACKET_STATE, .number = 1, .rest = span_of("state")});
    assert_cut_off(&game, "it sent what was not asked for");
}

TEST(offers_are_limited_in_number_and_in_time)
{
    struct game game;
    start(&game);
    for (uint64_t number = 1; number <= MAX_OFFERS_PER_LINK + 1; number++)
        send_frame(&game, offer_of(number, "hop()"));
    assert_cut_off(&game, "it offered too many creatures at once");

    start(&game);
    send_frame(&game, offer_of(1, "hop()"));
    pair_run(&game.pair, 29 * SECOND);
    assert_null(game.ending);
    pair_run(&game.pair, 2 * SECOND);
    assert_cut_off(&game, "it did not send the code that it offered");
}

TEST(game_may_take_ten_seconds_over_an_offer)
{
    struct game game;
    start(&game);
    for (int number = 1; number <= 2; number++) {
        game.hesitations = number == 1 ? 1000 : 50;
        send_frame(&game, offer_of((uint64_t)number, "hop()"));
        pair_run(&game.pair, 12 * SECOND);
        send_frame(&game, (struct packet){PACKET_CODE, .number = (uint64_t)number,
                                          .rest = span_of("hop()")});
        assert_int_equal(game.codes, number - 1);
    }
    pair_close(&game.pair);
}

TEST(message_that_is_too_large_is_refused_by_its_length)
{
    struct game game;
    start(&game);
    announce_frame(&game, UINT32_MAX);
    assert_cut_off(&game, "it sent more than a message may hold");
}

TEST(contact_that_trickles_a_message_is_cut_off)
{
    struct game game;
    start(&game);
    announce_frame(&game, MUSTER_MAX_BYTES);
    int seconds = 0;
    for (; seconds < 40 && !game.ending; seconds++) {
        send_bytes(&game, "@", 1);
        pair_run(&game.pair, 900);
    }
    assert_in_range(seconds, 29, 31);
    assert_cut_off(&game, "it stalled in the middle of a message");
}

TEST(game_that_does_not_poll_holds_little_and_loses_nothing_reliable)
{
    enum {
        SIZE = 1000,
        COUNT = 8000
    };
    static const char message[SIZE];
    struct game game;
    start(&game);
    game.pair.sides[0].is_paused = true;
    for (int i = 0; i < COUNT; i++)
        link_node_send(game.pair.sides[1].node, 0, (struct span){message, SIZE}, true);
    pair_run(&game.pair, 3 * SECOND);
    for (int i = 0; i < 1000; i++)
        link_node_send(game.pair.sides[1].node, 0, (struct span){message, SIZE}, false);
    pair_run(&game.pair, MINUTE);
    assert_in_range(game.pair.sides[0].node->held_bytes, MAX_HELD_PER_LINK,
                    MAX_HELD_PER_LINK + 2 * SIZE);
    game.pair.sides[0].is_paused = false;
    pair_run(&game.pair, 10 * SECOND);
    assert_int_equal(game.message_bytes, SIZE * COUNT);
    assert_null(game.ending);
    pair_close(&game.pair);
}

TEST(address_that_a_contact_claims_gets_a_few_probes_at_most)
{
    struct game game;
    start(&game);
    for (uint16_t round = 0; round < 300; round++) {
        uint8_t list[ENDPOINT_BYTES];
        packet_write_endpoint(&(struct endpoint){address_of_ipv4((uint8_t[]){198, 51, 100, 7}),
                                                 (uint16_t)(1 + round % 20)},
                              list);
        peer_link_send(
            pair_link(&game.pair, 1),
            &(struct packet){PACKET_ADDRESSES, .rest = span_of_bytes(list, sizeof list)});
        pair_run(&game.pair, 400);
    }
    assert_in_range(game.pair.sides[0].sent_elsewhere, 1, 24);
    pair_close(&game.pair);
}

/* The contact's node refuses every offer by itself, so it is kept from reading. */
static void depart(struct game *game)
{
    struct peer_link *theirs = pair_link(&game->pair, 1);
    struct link_node *node = game->pair.sides[0].node;
    theirs->held_bytes = MAX_HELD_PER_LINK;
    link_node_teleport(node, &(uint64_t){1}, &(struct muster_creature){.name = "Hare", .code = ""});
    pair_run(&game->pair, 100);
    send_frame(game, (struct packet){PACKET_READY, .number = node->serial});
}

TEST(creature_whose_state_has_gone_without_an_answer_stays_away)
{
    struct game game;
    start(&game);
    depart(&game);
    pair_run(&game.pair, 59 * SECOND);
    assert_int_equal(game.delivery, 0);
    pair_run(&game.pair, 2 * SECOND);
    assert_true(game.delivery == MUSTER_UNKNOWN && !game.is_back);
    pair_close(&game.pair);

    start(&game);
    depart(&game);
    peer_link_send(pair_link(&game.pair, 1), &(struct packet){PACKET_GOODBYE});
    pair_run(&game.pair, 100);
    assert_true(game.delivery == MUSTER_UNKNOWN && !game.is_back);
    pair_close(&game.pair);
}

RUN_TESTS(cmocka_unit_test(code_with_the_wrong_hash_never_reaches_the_game),
          cmocka_unit_test(state_before_the_code_is_not_taken),
          cmocka_unit_test(offers_are_limited_in_number_and_in_time),
          cmocka_unit_test(game_may_take_ten_seconds_over_an_offer),
          cmocka_unit_test(message_that_is_too_large_is_refused_by_its_length),
          cmocka_unit_test(contact_that_trickles_a_message_is_cut_off),
          cmocka_unit_test(game_that_does_not_poll_holds_little_and_loses_nothing_reliable),
          cmocka_unit_test(address_that_a_contact_claims_gets_a_few_probes_at_most),
          cmocka_unit_test(creature_whose_state_has_gone_without_an_answer_stays_away))
