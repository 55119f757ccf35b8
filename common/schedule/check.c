/* Each rank's rounds are replayed against the set of blocks that it holds. Sends are matched with
 * receives by a 64-bit digest per receiver: senders add to it, and the receiver subtracts. Since
 * both ends agree on the round, a message depends only on earlier rounds and cannot deadlock. */
#include "common/schedule/check.h"

#include "common/base/random.h"
#include "common/schedule/block_index.h"
#include "common/schedule/buffer_blocks.h"

/* A bit per block, all clear between ranks. Bits form a matrix of origins by parts, except for
 * edge blocks, whose parts are unbounded and are hashed instead. */
struct block_set {
    uint64_t *bits;
    int origin_count, part_count;
    size_t row_bits;
    struct block_index *edge_index; /* null for the matrix */
};

struct checker {
    int rank_count;
    uint64_t *digest_by_receiver;
    uint32_t *sequence_by_peer; /* MPI matches the messages of a pair of ranks in order */
    uint64_t config_digest;     /* of the first rank's segment and barrier counts */
    bool has_config;
    struct block_set matrix;
};

struct checker *checker_create(int rank_count)
{
    struct checker *checker = allocate_array(1, sizeof *checker);
    checker->rank_count = rank_count;
    checker->digest_by_receiver = allocate_array((size_t)rank_count, sizeof(uint64_t));
    checker->sequence_by_peer = allocate_array((size_t)rank_count, sizeof(uint32_t));
    return checker;
}

void checker_free(struct checker *checker)
{
    free(checker->digest_by_receiver);
    free(checker->sequence_by_peer);
    free(checker->matrix.bits);
    free(checker);
}

static inline bool is_valid_block(const struct block_set *set, struct block block)
{
    return (unsigned)block.origin < (unsigned)set->origin_count &&
           (unsigned)block.part < (unsigned)set->part_count;
}

/* Sets whether `block` is held, and returns the previous state. */
static inline bool exchange_held_bit(const struct block_set *set, struct block block, bool is_held)
{
    size_t bit = set->edge_index ? block_index_lookup(set->edge_index, block)
                                 : (size_t)block.origin * set->row_bits + (size_t)block.part;
    uint64_t mask = UINT64_C(1) << (bit % 64);
    uint64_t word = set->bits[bit / 64];
    set->bits[bit / 64] = is_held ? word | mask : word & ~mask;
    return word & mask;
}

static bool digest_messages(struct checker *checker, int rank, const struct schedule *schedule,
                            bool is_send, struct error *error)
{
    const struct message_list *list = is_send ? &schedule->sends : &schedule->recvs;
    for (size_t m = 0; m < list->messages.count; m++) {
        const struct message *message = &list->messages.items[m];
        const struct block *blocks = get_message_blocks(list, message);
        int peer = message->peer;
        if (peer < 0 || peer >= checker->rank_count || peer == rank || message->round < 0)
            return FAIL(error, "has an invalid message with rank %d in round %d", peer,
                        message->round);
        if (schedule->segment_count > 1 && message->count > 1)
            return FAIL(error, "has %zu segments in one message; expected 1", message->count);
        uint64_t digest =
            hash_combine(hash_combine((uint64_t)message->round, checker->sequence_by_peer[peer]++),
                         (uint64_t)(is_send ? rank : peer));
        for (size_t i = 0; i < message->count; i++) {
            uint64_t key = (uint64_t)blocks[i].origin << 32 | (uint32_t)blocks[i].part;
            digest = (digest ^ (digest >> 29) ^ key) * GOLDEN_RATIO_64;
        }
        checker->digest_by_receiver[is_send ? peer : rank] +=
            is_send ? hash_u64(digest) : 0 - hash_u64(digest);
    }
    for (size_t m = 0; m < list->messages.count; m++)
        checker->sequence_by_peer[list->messages.items[m].peer] = 0;
    return true;
}

/* A sent block must be held, and a received block must not be. `set` is passed by value so that
 * stores to its bits cannot alias its fields. */
static bool replay_message(struct block_set set, const struct message_list *list, size_t index,
                           bool is_send, bool is_held_after, struct error *error)
{
    const struct message message = list->messages.items[index];
    const struct block *blocks = get_message_blocks(list, &message);
    for (size_t i = 0; i < message.count; i++)
        if (!is_valid_block(&set, blocks[i]) ||
            exchange_held_bit(&set, blocks[i], is_held_after) != is_send)
            return FAIL(error, "%s block (%d, %d) in round %d, %s", is_send ? "sends" : "receives",
                        blocks[i].origin, blocks[i].part, message.round,
                        is_send ? "which it does not hold" : "which is a duplicate or invalid");
    return true;
}

static bool replay_rounds(const struct block_set *set, const struct schedule *schedule,
                          bool keeps_sent_blocks, struct error *error)
{
    for (struct round round = {}; advance_round(schedule, &round);) {
        for (size_t m = round.first_send; m < round.end_send; m++)
            if (!replay_message(*set, &schedule->sends, m, true, keeps_sent_blocks, error))
                return false;
        for (size_t m = round.first_recv; m < round.end_recv; m++)
            if (!replay_message(*set, &schedule->recvs, m, false, true, error))
                return false;
    }
    return true;
}

static bool check_personalized_blocks(const struct block_set *set, const struct problem *problem,
                                      const struct schedule *schedule, struct error *error)
{
    struct block *send_blocks = list_send_blocks(problem);
    struct block *recv_blocks = list_recv_blocks(problem);
    size_t held_count = schedule->recvs.blocks.count - schedule->sends.blocks.count;
    for (int i = 0; i < get_send_block_count(problem); i++)
        if (send_blocks[i].origin >= 0)
            held_count += !exchange_held_bit(set, send_blocks[i], true);
    bool ok = replay_rounds(set, schedule, false, error);
    for (int i = 0; ok && i < get_recv_block_count(problem); i++) {
        if (recv_blocks[i].origin < 0)
            continue;
        ok = exchange_held_bit(set, recv_blocks[i], false) ||
             FAIL(error, "never receives the block of rank %d", recv_blocks[i].origin);
        held_count--;
    }
    free(send_blocks);
    free(recv_blocks);
    return ok && (held_count == 0 ||
                  FAIL(error, "ends with %zu blocks destined for other ranks", held_count));
}

/* The parts of a personalized neighborhood block name edges, so each rank gets a new hashed set. */
static bool check_edge_blocks(const struct problem *problem, const struct schedule *schedule,
                              struct error *error)
{
    size_t capacity = (size_t)get_send_block_count(problem) + schedule->recvs.blocks.count + 1;
    struct block_index index = block_index_create(capacity);
    struct block_set set = {.bits = allocate_array(capacity / 64 + 1, sizeof(uint64_t)),
                            .origin_count = problem->rank_count,
                            .part_count = INT_MAX,
                            .edge_index = &index};
    bool ok = check_personalized_blocks(&set, problem, schedule, error);
    free(set.bits);
    block_index_free(&index);
    return ok;
}

/* Returns whether all segments of the block of `origin` were held. */
static bool exchange_segment_bits(const struct block_set *set, int origin, bool is_held)
{
    bool were_held = true;
    for (int part = 0; part < set->part_count; part++)
        were_held &=
            exchange_held_bit(set, (struct block){.origin = origin, .part = part}, is_held);
    return were_held;
}

static bool check_gather_blocks(const struct block_set *set, const struct problem *problem,
                                const struct schedule *schedule, struct error *error)
{
    exchange_segment_bits(set, problem->rank, true);
    if (!replay_rounds(set, schedule, true, error))
        return false;
    for (int i = 0; i < get_recv_block_count(problem); i++) {
        int origin = get_recv_block_origin(problem, i);
        if (origin >= 0 && !exchange_segment_bits(set, origin, true))
            return FAIL(error, "never receives the block of rank %d", origin);
    }
    for (size_t i = 0; i < schedule->recvs.blocks.count; i++)
        exchange_held_bit(set, schedule->recvs.blocks.items[i], false);
    exchange_segment_bits(set, problem->rank, false);
    return true;
}

static struct block_set create_block_matrix(int origin_count, int part_count)
{
    /* A cache line of padding keeps rows of a power-of-two size out of a single cache set. */
    size_t row_bits = (size_t)part_count + (part_count >= 512 ? 512 : 0);
    return (struct block_set){
        .bits = allocate_array((size_t)origin_count * row_bits / 64 + 1, sizeof(uint64_t)),
        .origin_count = origin_count,
        .part_count = part_count,
        .row_bits = row_bits};
}

static bool check_blocks(struct checker *checker, const struct problem *problem,
                         const struct schedule *schedule, struct error *error)
{
    bool gathers = is_gather(problem->collective);
    if (!gathers && is_neighborhood(problem->collective))
        return check_edge_blocks(problem, schedule, error);
    if (!checker->matrix.bits)
        checker->matrix = create_block_matrix(problem->rank_count, gathers ? schedule->segment_count
                                                                           : problem->rank_count);
    return gathers ? check_gather_blocks(&checker->matrix, problem, schedule, error)
                   : check_personalized_blocks(&checker->matrix, problem, schedule, error);
}

static bool check_config(struct checker *checker, const struct problem *problem,
                         const struct schedule *schedule, struct error *error)
{
    bool allows_segments =
        is_gather(problem->collective) && !has_variable_counts(problem->collective);
    if (schedule->segment_count > 1 && !allows_segments)
        return FAIL(error, "has %d segments per block, which requires a gather with fixed counts",
                    schedule->segment_count);
    uint64_t barrier_count = schedule->lockstep ? (uint64_t)schedule->round_count : 0;
    uint64_t digest = hash_combine((uint64_t)schedule->segment_count, barrier_count);
    if (!checker->has_config)
        checker->config_digest = digest;
    checker->has_config = true;
    return digest == checker->config_digest ||
           FAIL(error, "has a different segment count or barrier count than the first rank");
}

bool checker_add(struct checker *checker, const struct problem *problem,
                 const struct schedule *schedule, struct error *error)
{
    bool ok = check_config(checker, problem, schedule, error) &&
              digest_messages(checker, problem->rank, schedule, true, error) &&
              digest_messages(checker, problem->rank, schedule, false, error) &&
              check_blocks(checker, problem, schedule, error);
    return ok || FAIL_IN(error, "rank %d", problem->rank);
}

bool checker_verify_messages(const struct checker *checker, struct error *error)
{
    for (int rank = 0; rank < checker->rank_count; rank++)
        if (checker->digest_by_receiver[rank] != 0)
            return FAIL(error, "rank %d: its receives do not match the messages sent to it", rank);
    return true;
}
