# shellcheck shell=bash
# A broadcast tree, link loads and a schedule, and the bounds that they meet

measure_figure() {
    local network shape
    for network in torus:{9x9,32x32,32x3,8x8x8} mesh:{16x16,8x4,8x2,6x5x4}; do
        shape=${network#*:}
        run_model_step network_bounds allgather --ranks $((${shape//x/*})) -m 64K:64K \
            -A "${network/:/:shape=}" --machine torus --network "$network"
    done
}

# draw_diagram KIND FILE MODEL_ARG...
# shellcheck disable=SC2154 # scripts/reproduce sets the directories
draw_diagram() { "$build_directory/tools/xchg_model" "${@:3}" -m 8:8 "--draw-$1" "$plots_directory/$2" >/dev/null; }

draw_figure() {
    draw_diagram tree "torus_tree.$1" allgather --ranks 81 -A torus
    draw_diagram links "mesh_links.$1" allgather --ranks 24 -A mesh:shape=6x4
    draw_diagram steps "kchannel_steps.$1" alltoall --ranks 11 -A kchannel:channels=4
}
