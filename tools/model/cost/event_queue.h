/* A binary min-heap of events, keyed by time. */
#ifndef XCHG_TOOLS_MODEL_COST_EVENT_QUEUE_H
#define XCHG_TOOLS_MODEL_COST_EVENT_QUEUE_H

#include "common/base/memory.h"

struct event {
    double time;
    int kind, index; /* defined by the queue's user */
};

/* Zero-initialize it, and free its `items`. The earliest event is items[0]. */
NAMED_ARRAY(event_queue, struct event);

static inline void event_queue_push(struct event_queue *queue, struct event event)
{
    APPEND(*queue, event);
    size_t slot = queue->count - 1;
    for (; slot > 0 && queue->items[(slot - 1) / 2].time > event.time; slot = (slot - 1) / 2)
        queue->items[slot] = queue->items[(slot - 1) / 2];
    queue->items[slot] = event;
}

static inline struct event event_queue_pop(struct event_queue *queue)
{
    struct event *items = queue->items;
    struct event earliest = items[0];
    struct event last = items[--queue->count];
    size_t slot = 0;
    for (size_t child = 1; child < queue->count; slot = child, child = 2 * slot + 1) {
        child += items[child + 1].time < items[child].time;
        if (items[child].time >= last.time)
            break;
        items[slot] = items[child];
    }
    items[slot] = last;
    return earliest;
}

#endif
