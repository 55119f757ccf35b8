# shellcheck shell=bash
# All-to-all broadcast on tori of 3x3 to 13x13, against what the links allow

# shellcheck disable=SC2154 # scripts/reproduce sets the directories
measure_figure() {
    local side platform
    for side in 3 4 5 6 7 8 9 11 13; do
        # The same machine at another size.
        platform=$cache_directory/torus-$side.xml
        sed -e "s/radical=\"0-80\"/radical=\"0-$((side * side - 1))\"/" \
            -e "s/topo_parameters=\"9,9\"/topo_parameters=\"$side,$side\"/" \
            platforms/torus.xml >"$platform"
        run_simulated_step torus "$platform" $((side * side)) xchg_allgather -m 64K:64K \
            -A torus -A torus:pattern=parity -A ring
    done
}
