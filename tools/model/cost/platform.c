#include "tools/model/cost/platform.h"

#include <assert.h>
#include <string.h>

static const char fat_tree_xml[] = {
#embed "../../../platforms/fattree.xml" suffix(, 0)
};
static const char dragonfly_xml[] = {
#embed "../../../platforms/dragonfly.xml" suffix(, 0)
};
static const char torus_xml[] = {
#embed "../../../platforms/torus.xml" suffix(, 0)
};
static const char ipsc860_xml[] = {
#embed "../../../platforms/ipsc860.xml" suffix(, 0)
};

/* Returns the text after the first occurrence of `key`, which `xml` must contain. */
static const char *find_value(const char *xml, const char *key)
{
    const char *match = strstr(xml, key);
    assert(match);
    return match + strlen(key);
}

/* Reads field `index` of a list such as "2;4,8" or "0:3e-7". */
static double read_field(const char *value, int index)
{
    for (int i = 0; i < index; i++)
        value += strcspn(value, ",;:") + 1;
    return strtod(value, nullptr);
}

/* Converts a rate such as "100Gbps" or "5GBps" to GB/s. A copy costs one flop per byte. */
static double read_rate(const char *value)
{
    char *unit = nullptr;
    double rate = strtod(value, &unit);
    assert(unit[0] == 'G' || unit[0] == 'M');
    return rate / (unit[0] == 'M' ? 1000 : 1) / (unit[1] == 'b' ? 8 : 1);
}

static double read_microseconds(const char *value)
{
    char *unit = nullptr;
    double us = strtod(value, &unit);
    assert(strncmp(unit, "us", 2) == 0);
    return us;
}

/* The field indices follow SimGrid's definition of `topo_parameters` for each topology. */
static struct fabric read_fabric(enum platform platform, const char *parameters)
{
    switch (platform) {
    case PLATFORM_FAT_TREE:
        return (struct fabric){.kind = FABRIC_FAT_TREE,
                               .nodes_per_switch = (int)read_field(parameters, 1),
                               .spine_count = (int)read_field(parameters, 4)};
    case PLATFORM_DRAGONFLY:
        return (struct fabric){.kind = FABRIC_DRAGONFLY,
                               .global_link_count = (int)read_field(parameters, 1),
                               .routers_per_group = (int)read_field(parameters, 4),
                               .nodes_per_switch = (int)read_field(parameters, 6)};
    case PLATFORM_TORUS:
        return (struct fabric){.kind = FABRIC_TORUS,
                               .min_node_count =
                                   (int)(read_field(parameters, 0) * read_field(parameters, 1))};
    case PLATFORM_IPSC860:
        break;
    }
    return (struct fabric){.kind = FABRIC_HYPERCUBE};
}

struct machine read_platform(enum platform platform)
{
    static const char *const files[] = {[PLATFORM_FAT_TREE] = fat_tree_xml,
                                        [PLATFORM_DRAGONFLY] = dragonfly_xml,
                                        [PLATFORM_TORUS] = torus_xml,
                                        [PLATFORM_IPSC860] = ipsc860_xml};
    const char *xml = find_value(files[platform], "<platform ");
    return (struct machine){
        .fabric = read_fabric(platform, find_value(xml, " topo_parameters=\"")),
        .ranks_per_node = (int)read_field(find_value(xml, " core=\""), 0),
        .eager_limit = (int)read_field(find_value(xml, "smpi/async-small-thresh\" value=\""), 0),
        .is_simulated = true,
        .constants = {
            [INTER_LATENCY] = read_microseconds(find_value(xml, " lat=\"")),
            [INTER_BANDWIDTH] = read_rate(find_value(xml, " bw=\"")),
            [INTRA_LATENCY] = read_microseconds(find_value(xml, " loopback_lat=\"")),
            [INTRA_BANDWIDTH] = read_rate(find_value(xml, " loopback_bw=\"")),
            [OVERHEAD] = 1e6 * read_field(find_value(xml, "smpi/ois\" value=\""), 1),
            [COPY_BANDWIDTH] = read_rate(find_value(xml, " speed=\"")),
        }};
}
