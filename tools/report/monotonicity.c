#include "tools/report/monotonicity.h"

#include "tools/report/labels.h"

constexpr double MIN_RATIO = 1.3;
constexpr double MIN_DECREASE_US = 0.1; /* OSU prints two decimals, so less may be rounding */

void find_monotonicity_violations(const struct timing *const *rows, size_t count,
                                  enum metric metric, const char *label,
                                  struct string_list *messages)
{
    /* The time decreases strictly from rows[first] to rows[last]. */
    for (size_t first = 0, last = 0; first + 1 < count; first = MAX(last, first + 1)) {
        last = first;
        while (last + 1 < count && get_time_estimate(rows[last + 1], metric).value <
                                       get_time_estimate(rows[last], metric).value)
            last++;
        struct estimate slow = get_time_estimate(rows[first], metric);
        struct estimate fast = get_time_estimate(rows[last], metric);
        if (slow.value >= MIN_RATIO * fast.value && slow.value - fast.value >= MIN_DECREASE_US &&
            is_interval_above(slow, fast))
            string_list_add(
                messages, "A cliff at %zu B: %s takes %s us there, %.2f times its %s us at %zu B",
                rows[first]->bytes, label, format_number(slow.value).text, slow.value / fast.value,
                format_number(fast.value).text, rows[last]->bytes);
    }
}
