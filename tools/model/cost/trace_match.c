/* Matches the receives of a trace with its sends. A sender outside the sample is replaced by the
 * sampled rank with the same local rank, which behaves identically if the nodes are symmetric. */
#include "tools/model/cost/trace.h"

struct message_key {
    int major, minor, message;
};

NAMED_ARRAY(message_key_list, struct message_key);

static int compare_keys(const void *left, const void *right)
{
    const struct message_key *a = left;
    const struct message_key *b = right;
    if (a->major != b->major)
        return a->major - b->major;
    return a->minor != b->minor ? a->minor - b->minor : a->message - b->message;
}

/* The non-empty sends or receives, keyed by (rank index, round), which is the trace's order. */
static struct message_key_list list_by_round(const struct trace *trace, bool is_send)
{
    struct message_key_list keys = {};
    for (int i = 0; i < (int)trace->messages.count; i++) {
        const struct trace_message *message = &trace->messages.items[i];
        if (message->is_send == is_send && message->multiplicity > 0)
            APPEND(keys, (struct message_key){
                             .major = message->rank_index, .minor = message->round, .message = i});
    }
    return keys;
}

/* The non-empty sends or receives, sorted by (sender, receiver). */
static struct message_key_list list_by_rank_pair(const struct trace *trace, bool is_send)
{
    struct message_key_list keys = list_by_round(trace, is_send);
    for (size_t i = 0; i < keys.count; i++) {
        struct message_key *key = &keys.items[i];
        const struct trace_message *message = &trace->messages.items[key->message];
        int rank = trace->ranks.items[message->rank_index].rank;
        key->major = is_send ? rank : message->peer;
        key->minor = is_send ? message->peer : rank;
    }
    if (keys.count > 0)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
    return keys;
}

static void link_recv_to_send(struct trace *trace, int recv, int send)
{
    struct trace_message *messages = trace->messages.items;
    messages[recv].next_recv = messages[send].next_recv;
    messages[recv].is_matched = true;
    messages[send].next_recv = recv;
}

/* MPI matches the messages between two ranks in order. */
static void match_by_rank_pair(struct trace *trace)
{
    struct message_key_list sends = list_by_rank_pair(trace, true);
    struct message_key_list recvs = list_by_rank_pair(trace, false);
    for (size_t i = 0; i < MIN(sends.count, recvs.count); i++)
        link_recv_to_send(trace, recvs.items[i].message, sends.items[i].message);
    free(sends.items);
    free(recvs.items);
}

static size_t find_lower_bound(const struct message_key_list *keys, int rank_index, int round)
{
    struct message_key target = {.major = rank_index, .minor = round, .message = NO_MESSAGE};
    size_t low = 0;
    for (size_t high = keys->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_keys(&keys->items[middle], &target) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The send at the relative `position`, in [0, 1), among a rank's sends of `round`; or NO_MESSAGE.
 */
static int find_send(const struct message_key_list *sends, int rank_index, int round,
                     double position)
{
    size_t first = find_lower_bound(sends, rank_index, round);
    size_t count = find_lower_bound(sends, rank_index, round + 1) - first;
    return count > 0 ? sends->items[first + (size_t)(position * (double)count)].message
                     : NO_MESSAGE;
}

/* Maps each local rank to the index of the traced rank that represents it. */
static int *map_local_ranks(const struct trace *trace)
{
    int *rank_indices = allocate_array((size_t)trace->max_ranks_per_node, sizeof *rank_indices);
    int local_rank = 0;
    for (int index = 0; index < (int)trace->ranks.count; index++) {
        int end =
            MIN(local_rank + (int)trace->ranks.items[index].weight, trace->max_ranks_per_node);
        while (local_rank < end)
            rank_indices[local_rank++] = index;
    }
    return rank_indices;
}

static void match_by_symmetry(struct trace *trace, const struct node_map *node_map)
{
    struct message_key_list sends = list_by_round(trace, true);
    struct message_key_list recvs = list_by_round(trace, false);
    int *rank_indices = map_local_ranks(trace);
    for (size_t i = 0, first = 0, end = 0; i < recvs.count; i++) {
        const struct trace_message *recv = &trace->messages.items[recvs.items[i].message];
        if (i == end) {
            first = i;
            end = find_lower_bound(&recvs, recv->rank_index, recv->round + 1);
        }
        double position = ((double)(i - first) + 0.5) / (double)(end - first);
        int send = find_send(&sends, rank_indices[node_map->local_rank_by_rank[recv->peer]],
                             recv->round, position);
        if (send == NO_MESSAGE || trace->messages.items[send].path != recv->path)
            send = find_send(&sends, recv->rank_index, recv->round, position);
        if (send != NO_MESSAGE)
            link_recv_to_send(trace, recvs.items[i].message, send);
    }
    free(rank_indices);
    free(sends.items);
    free(recvs.items);
}

void trace_match_messages(struct trace *trace, const struct node_map *node_map, bool is_complete)
{
    if (is_complete)
        match_by_rank_pair(trace);
    else
        match_by_symmetry(trace, node_map);
}
