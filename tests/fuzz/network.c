/* The name of an accepted network parses to the same network, and its routes use valid links. */
#include "tests/support/fuzz.h"

#include "tools/model/cost/network.h"

constexpr int RANK_COUNT = 64;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = copy_input_to_string(data, size);
    struct network network;
    struct network reparsed;
    struct error error;
    size_t links[RANK_COUNT];
    if (network_parse(&network, text, RANK_COUNT, &error)) {
        assert(network_parse(&reparsed, network.name.text, RANK_COUNT, &error));
        assert(reparsed.kind == network.kind && reparsed.layer_count == network.layer_count &&
               reparsed.channel_count == network.channel_count);
        for (int destination = 0; destination < RANK_COUNT; destination++)
            for (int hop = network_get_route(&network, 37, destination, links) - 1; hop >= 0; hop--)
                assert(links[hop] < network_count_links(&network));
    }
    free(text);
    return 0;
}
