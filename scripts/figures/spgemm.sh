# shellcheck shell=bash
# SpGEMM's communication on four SuiteSparse matrices, at the paper's rank counts

# Without $XCHG_DATA/matrices, generated matrices of about the same order are used.
measure_figure() {
    local entry name ranks substitute matrix
    for entry in 'dwt_193 192 poisson:14' 'Journals 128 rmat:7' 'ash292 320 poisson:17' \
        'bcsstk13 494 poisson:45'; do
        read -r name ranks substitute <<<"$entry"
        matrix=${XCHG_DATA:+$XCHG_DATA/matrices/$name.mtx}
        if [[ ! -f $matrix ]]; then
            log_message "  no matrices/$name.mtx under XCHG_DATA, using $substitute"
            matrix=$substitute
        fi
        run_simulated_step spgemm fattree "$ranks" xchg_spgemm --matrix "$matrix" -A halving:socket=16 \
            -A hierarchical -A hierarchical:inner=6:outer=16
    done
}
