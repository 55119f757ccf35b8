/* Selects one of the other algorithms, by the rules in $XCHG_RULES or else by measurement. */
#include "algorithms/algorithm.h"

const struct algorithm any_auto = {
    .name = "auto",
    .summary = "selects by the rules in $XCHG_RULES, or else by timing candidates",
    .engine = ENGINE_AUTO,
};
