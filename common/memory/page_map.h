/* The shared heap's bookkeeping: a range of pages divided into runs, with boundary tags to coalesce
 * free runs, and free lists by size class. It never touches the pages, and is not thread-safe. */
#ifndef XCHG_MEMORY_PAGE_MAP_H
#define XCHG_MEMORY_PAGE_MAP_H

#include <stddef.h>
#include <stdint.h>

enum run_state : uint32_t {
    RUN_UNBACKED, /* free, without physical memory */
    RUN_CACHED,   /* free, with physical memory */
    RUN_DETACHED, /* in no list, while its physical memory is reserved or released */
    RUN_ALLOCATED,
};

constexpr uint32_t NO_PAGE = UINT32_MAX;
constexpr int SIZE_CLASS_COUNT = 32;

/* Valid at the first and the last page of a run; the list links only at the first. */
struct run_tag {
    uint32_t page_count;
    enum run_state state;
    uint32_t previous, next;
};

struct page_map {
    struct run_tag *tags;
    uint32_t page_count, cached_page_count;
    uint32_t free_lists[RUN_CACHED + 1][SIZE_CLASS_COUNT];
};

/* One unbacked run. `tags` has `page_count` elements. */
void page_map_init(struct page_map *map, struct run_tag *tags, uint32_t page_count);

/* The first page of a free run in `state` with at least `page_count` pages, or NO_PAGE. */
uint32_t page_map_find(const struct page_map *map, enum run_state state, uint32_t page_count);

/* The first page of a cached run of the largest size class, or NO_PAGE. */
uint32_t page_map_find_largest_cached(const struct page_map *map);

/* Detaches `page_count` pages at `first` from the free run that starts at page `run`. */
void page_map_detach(struct page_map *map, uint32_t run, uint32_t first, uint32_t page_count);

/* Changes the state of the detached or allocated run at `first`. A free run is coalesced with its
 * neighbors in the same state. */
void page_map_set_state(struct page_map *map, uint32_t first, enum run_state state);

#endif
