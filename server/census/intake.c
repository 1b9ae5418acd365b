/* The path of a report or a leaving: its job, which tests and writes it, and the subscriber that
 * counts it after the commit. */
#include "server/census/evidence.h"
#include "server/census/exclusions.h"
#include "server/census/pending.h"
#include "server/census/state.h"
#include "server/census/validate.h"

enum {
    /* Smaller reports need no budget: peers.max_per_address and census.min_gap bound their sum. */
    LARGE_REPORT_BYTES = 2048,
    KEPT_SCRATCH_BYTES = 64 * 1024,
};

/* One report or leaving on its way through the store. It lives in the caller's arena. */
struct intake {
    struct job job;
    struct census *census;
    struct report_row row;
    struct reporter_state state_after; /* what later jobs of the transaction see of the peer */

    /* A leaving has none of these. */
    const struct report *report;
    struct caller caller;
    struct receipt *receipt;
    struct arena *arena;
    struct validated_report validated;
};

/* Finds the peer's last report in memory or on disk, and tells the attempt about it. */
static bool find_last_report(const struct intake *intake, const struct reporter_state *state,
                             const struct transaction *transaction, struct attempt *attempt,
                             struct last_report *last)
{
    if (state) {
        *last = state->last;
        attempt->since_last = transaction->now.steady - state->seen;
    } else if (db_reporters_find(transaction->db, intake->row.peer, last)) {
        /* A peer is moved to disk only after census.min_gap has passed, so it may report again even
         * if the wall clock has since gone back. */
        attempt->since_last = MAX(transaction->now.wall - last->at,
                                  services_settings(intake->census->services)->census.min_gap);
    } else {
        return false;
    }
    attempt->last_tick = last->tick;
    return attempt->since_last < MAX_REPORT_LIFETIME;
}

/* Runs the rules, and fills the receipt. A repeat of the peer's last report passes untested. */
static struct problem test_report(struct intake *intake, const struct pending_reporters *reporters,
                                  const struct reporter_state *state,
                                  const struct transaction *transaction)
{
    const struct census *census = intake->census;
    const struct settings *settings = services_settings(census->services);
    const struct rule_set *rule_set = rules_current(census->rules);
    const struct name *channel = settings_channel(settings, &intake->report->channel);
    const uint64_t network = address_network(&intake->row.address);
    const bool has_slot = state && state->holds_slot && state->network == network;
    struct attempt attempt = {
        .action = ACTION_REPORT,
        .target = {&intake->row.address, &intake->row.peer, channel->key, NULL},
        .version = &intake->report->version,
        .peers_on_network = has_slot ? -1 : pending_reporters_on_network(reporters, network),
        .report = intake->report,
    };
    struct last_report last;
    attempt.has_reported = find_last_report(intake, state, transaction, &attempt, &last);
    const struct stored_report *stored = &intake->validated.stored;
    intake->receipt->duplicate =
        attempt.has_reported && last.tick == stored->tick && last.digest == stored->digest;
    if (!intake->receipt->duplicate) {
        if (rule_set_has(rule_set, RULE_DENY_WORDS))
            evidence_add_names(&attempt, settings, transaction->db, intake->arena);
        if (rule_set_has(rule_set, RULE_MAX_GROWTH) && attempt.has_reported)
            evidence_add_last_report(&attempt, &census->log->counters, last.position,
                                     transaction->db, intake->arena);
        TRY(rules_test(rule_set, settings, &attempt));
    }
    exclusions_report_back(rule_set, &attempt, intake->arena, intake->receipt);
    return NO_PROBLEM;
}

/* Finds the report's names that are in memory. Returns how many of the others the database lacks.
 */
static int64_t find_names(struct intake *intake, struct db *db)
{
    const struct settings *settings = services_settings(intake->census->services);
    const struct report *report = intake->report;
    const struct names *names = &intake->census->log->names;
    struct stored_report *stored = &intake->validated.stored;
    int64_t new_names = 0;

    const char *channel = settings_channel(settings, &report->channel)->key;
    stored->channel = names_find(names, names_hash(names, NAME_CHANNEL, channel));
    new_names += !stored->channel && !db_names_find(db, NAME_CHANNEL, channel).id;

    char text[VERSION_TEXT_SIZE];
    const char *line = settings_line_key(settings, &stored->version, text);
    stored->line = line ? names_find(names, names_hash(names, NAME_LINE, line)) : NULL;
    new_names += line && !stored->line && !db_names_find(db, NAME_LINE, line).id;

    for (size_t i = 0; i < stored->species.count; i++) {
        struct known_name *known = names_find(names, intake->validated.name_hashes[i]);
        stored->species.items[i].species = known;
        new_names +=
            !known && !db_names_find(db, NAME_SPECIES, report->species.items[i].name.key).id;
    }
    return new_names;
}

static struct problem spend_budgets(struct intake *intake, struct transaction *transaction)
{
    const struct settings *settings = services_settings(intake->census->services);
    const int64_t bytes = intake->validated.bytes;
    const struct budget_charge charge = {
        &intake->caller,
        {[BUDGET_NAMES] = find_names(intake, transaction->db),
         [BUDGET_BYTES] = bytes > LARGE_REPORT_BYTES ? bytes : 0},
        {[BUDGET_NAMES] = settings->census.new_names_per_week,
         [BUDGET_BYTES] = settings->census.large_reports_per_day},
    };
    return budgets_spend(&intake->census->budgets, transaction, &charge);
}

/* Adds the names that find_names() did not find. Returns their disk space. */
static int64_t intern_names(struct intake *intake, struct transaction *transaction)
{
    const struct settings *settings = services_settings(intake->census->services);
    const struct report *report = intake->report;
    struct names *names = &intake->census->log->names;
    struct stored_report *stored = &intake->validated.stored;
    const int64_t bytes_before = names->bytes_added;
    if (!stored->channel)
        stored->channel = names_intern(names, transaction, NAME_CHANNEL,
                                       settings_channel(settings, &report->channel));
    if (!stored->line)
        stored->line = stored_report_line(names, transaction, settings, &stored->version);
    for (size_t i = 0; i < stored->species.count; i++)
        if (!stored->species.items[i].species)
            stored->species.items[i].species =
                names_intern(names, transaction, NAME_SPECIES, &report->species.items[i].name);
    return names->bytes_added - bytes_before;
}

/* Skips the look-up if the peer's last report came from the same address. */
static uint16_t find_country(const struct intake *intake, const struct reporter_state *state)
{
    const struct address *address = &intake->row.address;
    if (state && state->country && state->network == address_network(address) &&
        state->host == reporters_host_of(address))
        return state->country;
    return geo_locate(intake->census->services->geo, address).country;
}

static struct problem write_report(void *context, struct transaction *transaction)
{
    struct intake *intake = context;
    struct census *census = intake->census;
    struct pending_reporters *reporters = pending_reporters_of(transaction, &census->reporters);
    const struct reporter_state *state = pending_reporters_latest(reporters, intake->row.peer);
    TRY(test_report(intake, reporters, state, transaction));
    if (intake->receipt->duplicate)
        return NO_PROBLEM;
    TRY(spend_budgets(intake, transaction));

    const struct stored_report *stored = &intake->validated.stored;
    intake->row.country = find_country(intake, state);
    report_log_append(census->log, transaction, &intake->row, stored,
                      intern_names(intake, transaction));
    intake->state_after = reporters_state_after(&intake->row, stored, transaction->now.steady);
    pending_reporters_set(reporters, intake->row.peer, state, &intake->state_after);
    return NO_PROBLEM;
}

static struct problem write_leaving(void *context, struct transaction *transaction)
{
    struct intake *intake = context;
    struct census *census = intake->census;
    struct pending_reporters *reporters = pending_reporters_of(transaction, &census->reporters);
    const struct reporter_state *state = pending_reporters_latest(reporters, intake->row.peer);
    if (!state || !state->present)
        return NO_PROBLEM;
    report_log_append(census->log, transaction, &intake->row, NULL, 0);
    intake->state_after = *state;
    intake->state_after.present = false;
    pending_reporters_set(reporters, intake->row.peer, state, &intake->state_after);
    return NO_PROBLEM;
}

void census_apply_report(void *context, const struct change *change)
{
    struct census *census = context;
    struct stored_report report;
    const struct report_row row =
        report_log_unpack_change(census->log, change, &census->scratch, &report);

    pthread_mutex_lock(&census->lock);
    if (row.body.data) {
        struct reporter_state state = reporters_state_after(&row, &report, change->now.steady);
        state.country = row.country;
        report.vote = reporters_vote(&census->reporters, row.peer, state.network);
        reporters_add_report(
            &census->reporters, row.peer, &state,
            exclusions_count(rules_current(census->rules), &row, &report, &census->totals, true));
    } else {
        reporters_add_leaving(&census->reporters, row.peer);
    }
    pthread_mutex_unlock(&census->lock);
    arena_reset(&census->scratch, KEPT_SCRATCH_BYTES);
}

static struct intake *new_intake(struct census *census, job_function *write,
                                 const struct uuid *peer, const struct caller *caller,
                                 struct arena *arena, struct completion *completion)
{
    struct intake *intake = arena_alloc(arena, 1, sizeof *intake);
    intake->job = (struct job){write, intake, completion};
    intake->census = census;
    intake->row.peer = secret_handle(&census->services->secret, peer);
    intake->row.address = caller->address;
    return intake;
}

void census_report(struct census *census, const struct report *report, const struct caller *caller,
                   struct arena *arena, struct receipt *receipt, struct completion *completion)
{
    struct intake *intake =
        new_intake(census, write_report, &report->peer, caller, arena, completion);
    intake->job.batchable = true;
    intake->report = report;
    intake->caller = *caller;
    intake->receipt = receipt;
    intake->arena = arena;
    const int64_t interval = services_settings(census->services)->census.interval;
    *receipt = (struct receipt){.accepted = true, .next_in = interval / SECOND};

    const struct problem problem =
        validate_report(census->log, report, arena, receipt, &intake->validated);
    if (problem.code)
        completion_finish(completion, problem);
    else
        store_submit(census->services->store, &intake->job);
}

void census_leave(struct census *census, const struct uuid *peer, const struct caller *caller,
                  struct arena *arena, struct completion *completion)
{
    struct intake *intake = new_intake(census, write_leaving, peer, caller, arena, completion);
    store_submit(census->services->store, &intake->job);
}
