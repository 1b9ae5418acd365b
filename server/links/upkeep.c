/* Keeps the sessions in step with the registry, the rules and the clock. */
#include "server/links/state.h"

#define SWEEP_PERIOD (10 * SECOND)

enum {
    SWEPT_PER_BATCH = 4096,
};

bool rendezvous_is_banned(const struct rendezvous *rendezvous, const struct address *address)
{
    return rule_set_find(rendezvous->rule_set, RULE_DENY_ADDRESS,
                         &(struct rule_target){.address = address});
}

static void end_session(struct rendezvous *rendezvous, struct link_session *session)
{
    rendezvous_send(rendezvous, session, &(struct packet){PACKET_END});
    link_sessions_remove(&rendezvous->sessions, session);
}

bool rendezvous_check_session(struct rendezvous *rendezvous, struct link_session *session)
{
    const enum key_state state =
        peers_check_key(rendezvous->peers, session->handle, session->key_id, rendezvous->now);
    if (state == KEY_UNKNOWN) {
        end_session(rendezvous, session);
        return false;
    }
    session->is_awaited = state == KEY_AWAITED;
    if (session->is_awaited && session->is_live)
        peers_note_session(rendezvous->peers, session->key_id, rendezvous->now);
    if (state != KEY_REGISTERED) {
        session->list_version++;
        rendezvous_send_pong(rendezvous, session, 0);
    }
    return true;
}

void rendezvous_apply_changes(struct rendezvous *rendezvous)
{
    const struct rule_set *before = rendezvous->rule_set;
    rendezvous->rule_set = rules_hold(rendezvous->rules);
    if (before->kinds[RULE_DENY_ADDRESS].fingerprint !=
        rendezvous->rule_set->kinds[RULE_DENY_ADDRESS].fingerprint)
        rendezvous->sweep_due = rendezvous->sessions.last;
    snapshot_release(before);

    struct table changed = peers_take_changed_keys(rendezvous->peers);
    TABLE_EACH (slot, &changed) {
        struct link_session *session = link_sessions_find(&rendezvous->sessions, slot->key);
        if (session)
            rendezvous_check_session(rendezvous, session);
    }
    table_free(&changed);
}

/* A peer's UDP address may differ from that of its registration, so bans are checked here too. */
static void sweep_one(struct rendezvous *rendezvous, struct link_session *session)
{
    if (rendezvous_is_banned(rendezvous, &session->endpoint.address))
        end_session(rendezvous, session);
    else if (session->is_live && rendezvous->now.steady - session->heard * SECOND > SESSION_TIMEOUT)
        link_sessions_set_live(&rendezvous->sessions, session, false);
    else if (session->is_awaited)
        rendezvous_check_session(rendezvous, session);
}

bool rendezvous_sweep(struct rendezvous *rendezvous)
{
    const uint32_t count = rendezvous->sessions.last;
    const int64_t elapsed = MIN(rendezvous->now.steady - rendezvous->swept_at, SWEEP_PERIOD);
    if (elapsed >= SECOND) {
        const int64_t share = (count * elapsed + SWEEP_PERIOD - 1) / SWEEP_PERIOD;
        rendezvous->sweep_due = (uint32_t)MIN(rendezvous->sweep_due + share, count);
        rendezvous->swept_at = rendezvous->now.steady;
    }
    for (size_t i = 0; i < SWEPT_PER_BATCH && rendezvous->sweep_due; i++, rendezvous->sweep_due--) {
        rendezvous->sweep_next = rendezvous->sweep_next < count ? rendezvous->sweep_next + 1 : 1;
        struct link_session *session =
            link_sessions_get(&rendezvous->sessions, rendezvous->sweep_next);
        if (session)
            sweep_one(rendezvous, session);
    }
    return rendezvous->sweep_due > 0;
}
