#include "config.h"

#include "benchmarks/driver/counters.h"

#if HAVE_PAPI
#include <papi.h>
#include <string.h>

static bool is_event_name(const char *name)
{
    int code = 0;
    return PAPI_event_name_to_code(name, &code) == PAPI_OK;
}

/* Removes ":FILE" from `last_event` and returns the path. Event names contain colons too, so the
 * last single colon starts a path only if the whole text is not an event name. */
static char *extract_output_path(char *last_event)
{
    char *colon = strrchr(last_event, ':');
    if (!colon || colon == last_event || colon[-1] == ':' || !colon[1] || is_event_name(last_event))
        return string_format("papi_output.out");
    *colon = '\0';
    return string_format("%s", colon + 1);
}

static bool parse_request(struct counters *counters, const char *request, struct error *error)
{
    int status = PAPI_library_init(PAPI_VER_CURRENT);
    if (status != PAPI_VER_CURRENT)
        return FAIL(error, "cannot initialize PAPI: %s", PAPI_strerror(status));
    struct string_list *names = &counters->event_names;
    *names = string_split(request, ",");
    if (names->count > MAX_EVENTS)
        return FAIL(error, "-P: %zu events exceed the limit of %d", names->count, MAX_EVENTS);
    counters->output_path = extract_output_path(names->items[names->count - 1]);
    for (size_t i = 1; i < names->count; i++)
        if (string_list_contains(&(struct string_list){.items = names->items, .count = i},
                                 names->items[i]))
            return FAIL(error, "-P: %s is listed twice", names->items[i]);
    return true;
}

static void set_event_error(const char *name, int status, struct error *error)
{
    const PAPI_component_info_t *cpu_component = PAPI_get_component_info(0);
    error_set(error, "PAPI cannot count %s: %s", name, PAPI_strerror(status));
    if (cpu_component && cpu_component->disabled)
        string_append(error->text, sizeof error->text, " (its %s component is disabled: %s)",
                      cpu_component->name, cpu_component->disabled_reason);
}

/* Adds event `index` to the last group, or else to a new one. Returns a PAPI status. */
static int add_event(struct counters *counters, size_t index)
{
    const char *name = counters->event_names.items[index];
    if (counters->groups.count > 0) {
        struct event_group *last = &counters->groups.items[counters->groups.count - 1];
        if (PAPI_add_named_event(last->event_set, name) == PAPI_OK) {
            last->event_count++;
            return PAPI_OK;
        }
    }
    struct event_group group = {.event_set = PAPI_NULL, .first_event = index, .event_count = 1};
    int status = PAPI_create_eventset(&group.event_set);
    if (status != PAPI_OK)
        return status;
    APPEND(counters->groups, group);
    return PAPI_add_named_event(group.event_set, name);
}

static void destroy_groups(struct counters *counters)
{
    for (size_t i = 0; i < counters->groups.count; i++) {
        PAPI_cleanup_eventset(counters->groups.items[i].event_set);
        PAPI_destroy_eventset(&counters->groups.items[i].event_set);
    }
    counters->groups.count = 0;
}

static bool create_groups(struct counters *counters, int domain, struct error *error)
{
    /* Where the domain is not permitted, either this call or adding an event fails. */
    if (PAPI_set_domain(domain) != PAPI_OK && domain != PAPI_DOM_USER)
        return FAIL(error, "PAPI cannot count in kernel mode");
    for (size_t i = 0; i < counters->event_names.count; i++) {
        int status = add_event(counters, i);
        if (status != PAPI_OK) {
            set_event_error(counters->event_names.items[i], status, error);
            return false;
        }
    }
    return true;
}

bool counters_open(struct counters *counters, const struct job *job, const char *request,
                   struct error *error)
{
    *counters = (struct counters){};
    if (!request)
        return true;
    if (!job_allreduce_status(job, parse_request(counters, request, error), error))
        return false;
    counters->counts_kernel_mode = job_allreduce_status(
        job, create_groups(counters, PAPI_DOM_USER | PAPI_DOM_KERNEL, error), error);
    if (counters->counts_kernel_mode)
        return true;
    destroy_groups(counters);
    return job_allreduce_status(job, create_groups(counters, PAPI_DOM_USER, error), error);
}

void counters_close(struct counters *counters)
{
    destroy_groups(counters);
    if (counters->event_names.count > 0)
        PAPI_shutdown();
    string_list_free(&counters->event_names);
    free(counters->groups.items);
    free(counters->output_path);
}

static void exit_on_error(int status, const char *function_name)
{
    if (status != PAPI_OK) {
        log_message("%s failed: %s", function_name, PAPI_strerror(status));
        exit(STATUS_FAILURE);
    }
}

void event_group_start(const struct event_group *group)
{
    exit_on_error(PAPI_start(group->event_set), "PAPI_start");
}

void event_group_read(const struct event_group *group, long long *values)
{
    exit_on_error(PAPI_read(group->event_set, values), "PAPI_read");
}

void event_group_stop(const struct event_group *group)
{
    exit_on_error(PAPI_stop(group->event_set, nullptr), "PAPI_stop");
}

#else

bool counters_open(struct counters *counters, const struct job *, const char *request,
                   struct error *error)
{
    *counters = (struct counters){};
    return !request ||
           FAIL(error, "cannot count %s: built without PAPI; see configure's --with-papi", request);
}

/* Without PAPI there are no groups. */
void counters_close(struct counters *)
{
}

void event_group_start(const struct event_group *)
{
}

void event_group_read(const struct event_group *, long long *)
{
}

void event_group_stop(const struct event_group *)
{
}

#endif
