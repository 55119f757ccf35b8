#include "tools/model/cost/forwarding.h"

#include "common/schedule/block_index.h"
#include "tools/model/cost/event_queue.h"

/* Returns, by block index, one more than the last round that sends the block, or 0. */
static int *list_release_rounds(const struct message_list *sends, struct block_index *index,
                                size_t capacity)
{
    int *release_rounds = allocate_array(capacity, sizeof *release_rounds);
    for (size_t m = 0; m < sends->messages.count; m++) {
        const struct message *message = &sends->messages.items[m];
        for (size_t i = 0; i < message->count; i++)
            release_rounds[block_index_lookup(index, get_message_blocks(sends, message)[i])] =
                message->round + 1;
    }
    return release_rounds;
}

double count_peak_forwarded_blocks(const struct schedule *schedule)
{
    const struct message_list *recvs = &schedule->recvs;
    if (schedule->round_count <= 1)
        return 0;
    size_t capacity = schedule->sends.blocks.count + recvs->blocks.count;
    struct block_index index = block_index_create(capacity);
    int *release_rounds = list_release_rounds(&schedule->sends, &index, capacity);

    struct event_queue releases = {}; /* an entry per block held */
    size_t peak_count = 0;
    for (size_t m = 0; m < recvs->messages.count; m++) {
        const struct message *message = &recvs->messages.items[m];
        while (releases.count > 0 && releases.items[0].time <= message->round)
            event_queue_pop(&releases);
        for (size_t i = 0; i < message->count; i++) {
            int release_round =
                release_rounds[block_index_lookup(&index, get_message_blocks(recvs, message)[i])];
            if (release_round > message->round)
                event_queue_push(&releases, (struct event){.time = release_round});
        }
        peak_count = MAX(peak_count, releases.count);
    }
    free(releases.items);
    free(release_rounds);
    block_index_free(&index);
    return (double)peak_count / schedule->segment_count;
}
