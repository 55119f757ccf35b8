/* Flows on one route have equal rates, so bandwidth is allocated per route. Rates are recomputed
 * when flows start or complete, but with a minimum interval, which keeps the work linear in the
 * number of flows. */
#include "tools/model/cost/flows.h"

#include "tools/model/cost/event_queue.h"

#include <math.h>

/* The minimum interval between steps, as a fraction of the mean flow duration. */
constexpr double MIN_STEP_FRACTION = 0.02;

/* Routes whose fair share is within this factor of the lowest are saturated in the same pass. */
constexpr double SATURATION_TOLERANCE = 1.05;

struct route_state {
    double progress_us; /* uncontended transfer time that each flow has received */
    double rate, multiplicity, weight;
    struct event_queue completions; /* flow indices, keyed by `progress_us` */
};

struct link_state {
    double capacity, demand; /* both of the routes that have no rate yet */
};

struct flow_network {
    const struct routing_table *table;
    struct route_state *routes;
    struct link_state *links;
    ARRAY(struct flow) flows;
    size_t started_count;    /* the remaining flows start at the next step */
    int *active_routes;      /* those with flows */
    int *unsaturated_routes; /* scratch space for allocate_bandwidth */
    int active_route_count;
    double time, min_step_time, next_step_time;
};

struct flow_network *flow_network_create(const struct routing_table *table, bool weights_by_length)
{
    size_t route_count = table->routes.count;
    struct flow_network *network = allocate_array(1, sizeof *network);
    *network = (struct flow_network){
        .table = table,
        .routes = allocate_array(route_count, sizeof *network->routes),
        .links = allocate_array((size_t)table->link_count, sizeof *network->links),
        .active_routes = allocate_array(route_count, sizeof(int)),
        .unsaturated_routes = allocate_array(route_count, sizeof(int)),
        .next_step_time = INFINITY};
    for (size_t i = 0; i < route_count; i++)
        network->routes[i].weight = weights_by_length ? 1.0 / table->routes.items[i].length : 1;
    return network;
}

void flow_network_free(struct flow_network *network)
{
    for (size_t i = 0; i < network->table->routes.count; i++)
        free(network->routes[i].completions.items);
    free(network->routes);
    free(network->links);
    free(network->flows.items);
    free(network->active_routes);
    free(network->unsaturated_routes);
    free(network);
}

void flow_network_add_flow(struct flow_network *network, struct flow flow, double time)
{
    APPEND(network->flows, flow);
    double start_time = MAX(time, network->min_step_time);
    network->next_step_time = MIN(network->next_step_time, start_time);
}

double flow_network_get_next_step_time(const struct flow_network *network)
{
    return network->next_step_time;
}

static void advance_flows(struct flow_network *network, struct message_index_list *completed)
{
    /* The margin exceeds the rounding error, so the flow that set next_step_time completes. */
    double elapsed = network->next_step_time * (1 + 1e-12) - network->time;
    int active_count = 0;
    for (int i = 0; i < network->active_route_count; i++) {
        struct route_state *route = &network->routes[network->active_routes[i]];
        struct event_queue *completions = &route->completions;
        route->progress_us += route->rate * elapsed;
        while (completions->count > 0 && completions->items[0].time <= route->progress_us) {
            const struct flow *flow = &network->flows.items[event_queue_pop(completions).index];
            route->multiplicity -= flow->multiplicity;
            APPEND(*completed, flow->message);
        }
        if (completions->count > 0)
            network->active_routes[active_count++] = network->active_routes[i];
    }
    network->active_route_count = active_count;
    network->time = network->next_step_time;
}

static void start_pending_flows(struct flow_network *network)
{
    for (; network->started_count < network->flows.count; network->started_count++) {
        const struct flow *flow = &network->flows.items[network->started_count];
        struct route_state *route = &network->routes[flow->route];
        if (route->completions.count == 0) {
            network->active_routes[network->active_route_count++] = flow->route;
            route->progress_us = route->multiplicity = 0;
        }
        route->multiplicity += flow->multiplicity;
        event_queue_push(&route->completions,
                         (struct event){.time = route->progress_us + flow->transfer_us,
                                        .index = (int)network->started_count});
    }
}

struct hop_range {
    const struct hop *next, *end;
};

static struct hop_range get_hops(const struct flow_network *network, int route_index)
{
    const struct route *route = &network->table->routes.items[route_index];
    const struct hop *first = network->table->hops.items + route->first_hop;
    return (struct hop_range){.next = first, .end = first + route->hop_count};
}

/* The rate per unit of weight on the route's bottleneck link. */
static double compute_fair_share(const struct flow_network *network, int route)
{
    double fair_share = INFINITY;
    for (auto hops = get_hops(network, route); hops.next < hops.end; hops.next++) {
        const struct link_state *link = &network->links[hops.next->link];
        if (hops.next->load_factor > 0 && link->capacity < fair_share * link->demand)
            fair_share = link->capacity / link->demand;
    }
    return fair_share;
}

/* Adds (`sign` 1) or removes (-1) the route's demand, and reserves `fair_share` per unit of it. */
static void update_link_demand(struct flow_network *network, int route, double sign,
                               double fair_share)
{
    const struct route_state *state = &network->routes[route];
    for (auto hops = get_hops(network, route); hops.next < hops.end; hops.next++) {
        double demand = hops.next->load_factor * state->multiplicity * state->weight;
        network->links[hops.next->link].demand += sign * demand;
        network->links[hops.next->link].capacity -= fair_share * demand;
    }
}

/* Fixes the rates of the routes with the lowest fair share, and returns how many routes remain. */
static int saturate_bottleneck_routes(struct flow_network *network, int route_count)
{
    int *routes = network->unsaturated_routes;
    double min_fair_share = INFINITY;
    for (int i = 0; i < route_count; i++) {
        double fair_share = compute_fair_share(network, routes[i]);
        network->routes[routes[i]].rate = fair_share;
        min_fair_share = MIN(min_fair_share, fair_share);
    }
    int remaining_count = 0;
    for (int i = 0; i < route_count; i++) {
        struct route_state *route = &network->routes[routes[i]];
        if (route->rate > min_fair_share * SATURATION_TOLERANCE) {
            routes[remaining_count++] = routes[i];
        } else {
            update_link_demand(network, routes[i], -1, route->rate);
            route->rate = MIN(route->rate * route->weight, 1);
        }
    }
    return remaining_count;
}

/* Progressive filling. */
static void allocate_bandwidth(struct flow_network *network)
{
    int route_count = network->active_route_count;
    for (int i = 0; i < route_count; i++) {
        int route = network->unsaturated_routes[i] = network->active_routes[i];
        for (auto hops = get_hops(network, route); hops.next < hops.end; hops.next++)
            network->links[hops.next->link] = (struct link_state){.capacity = 1};
    }
    for (int i = 0; i < route_count; i++)
        update_link_demand(network, network->active_routes[i], 1, 0);
    while (route_count > 0)
        route_count = saturate_bottleneck_routes(network, route_count);
}

static void schedule_next_step(struct flow_network *network)
{
    double min_remaining_us = INFINITY;
    double total_duration_us = 0;
    for (int i = 0; i < network->active_route_count; i++) {
        const struct route_state *route = &network->routes[network->active_routes[i]];
        const struct event *completion = &route->completions.items[0];
        double remaining_us = (completion->time - route->progress_us) / route->rate;
        min_remaining_us = MIN(min_remaining_us, remaining_us);
        total_duration_us += network->flows.items[completion->index].transfer_us / route->rate;
    }
    network->min_step_time =
        network->time + MIN_STEP_FRACTION * total_duration_us / MAX(network->active_route_count, 1);
    network->next_step_time = MAX(network->time + min_remaining_us, network->min_step_time);
}

void flow_network_run_step(struct flow_network *network, struct message_index_list *completed)
{
    completed->count = 0;
    advance_flows(network, completed);
    start_pending_flows(network);
    allocate_bandwidth(network);
    schedule_next_step(network);
}
