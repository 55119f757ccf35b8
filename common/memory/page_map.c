#include "common/memory/page_map.h"

#include <string.h>

/* Bounds the search of a size class whose runs may all be too short. */
constexpr int MAX_PROBES = 16;

static int get_size_class(uint32_t page_count)
{
    return SIZE_CLASS_COUNT - 1 - __builtin_clz(page_count);
}

static void write_tags(struct page_map *map, uint32_t first, uint32_t page_count,
                       enum run_state state)
{
    map->tags[first] = map->tags[first + page_count - 1] = (struct run_tag){
        .page_count = page_count, .state = state, .previous = NO_PAGE, .next = NO_PAGE};
}

static void insert_run(struct page_map *map, uint32_t first, uint32_t page_count,
                       enum run_state state)
{
    if (page_count == 0)
        return;
    uint32_t *head = &map->free_lists[state][get_size_class(page_count)];
    write_tags(map, first, page_count, state);
    map->tags[first].next = *head;
    if (*head != NO_PAGE)
        map->tags[*head].previous = first;
    *head = first;
    if (state == RUN_CACHED)
        map->cached_page_count += page_count;
}

static void remove_run(struct page_map *map, uint32_t first)
{
    struct run_tag tag = map->tags[first];
    if (tag.previous == NO_PAGE)
        map->free_lists[tag.state][get_size_class(tag.page_count)] = tag.next;
    else
        map->tags[tag.previous].next = tag.next;
    if (tag.next != NO_PAGE)
        map->tags[tag.next].previous = tag.previous;
    if (tag.state == RUN_CACHED)
        map->cached_page_count -= tag.page_count;
}

void page_map_init(struct page_map *map, struct run_tag *tags, uint32_t page_count)
{
    *map = (struct page_map){.tags = tags, .page_count = page_count};
    memset(map->free_lists, 0xff, sizeof map->free_lists); /* NO_PAGE */
    insert_run(map, 0, page_count, RUN_UNBACKED);
}

uint32_t page_map_find(const struct page_map *map, enum run_state state, uint32_t page_count)
{
    for (int size_class = get_size_class(page_count); size_class < SIZE_CLASS_COUNT; size_class++) {
        uint32_t run = map->free_lists[state][size_class];
        for (int i = 0; i < MAX_PROBES && run != NO_PAGE; i++, run = map->tags[run].next)
            if (map->tags[run].page_count >= page_count)
                return run;
    }
    return NO_PAGE;
}

uint32_t page_map_find_largest_cached(const struct page_map *map)
{
    for (int size_class = SIZE_CLASS_COUNT - 1; size_class >= 0; size_class--)
        if (map->free_lists[RUN_CACHED][size_class] != NO_PAGE)
            return map->free_lists[RUN_CACHED][size_class];
    return NO_PAGE;
}

void page_map_detach(struct page_map *map, uint32_t run, uint32_t first, uint32_t page_count)
{
    struct run_tag tag = map->tags[run];
    uint32_t end = first + page_count;
    remove_run(map, run);
    insert_run(map, run, first - run, tag.state);
    insert_run(map, end, run + tag.page_count - end, tag.state);
    write_tags(map, first, page_count, RUN_DETACHED);
}

void page_map_set_state(struct page_map *map, uint32_t first, enum run_state state)
{
    uint32_t end = first + map->tags[first].page_count;
    /* Also for a run that is coalesced below, so that a double free finds no allocated tag. */
    write_tags(map, first, end - first, state);
    if (state > RUN_CACHED)
        return;
    if (first > 0 && map->tags[first - 1].state == state) {
        first -= map->tags[first - 1].page_count;
        remove_run(map, first);
    }
    if (end < map->page_count && map->tags[end].state == state) {
        remove_run(map, end);
        end += map->tags[end].page_count;
    }
    insert_run(map, first, end - first, state);
}
