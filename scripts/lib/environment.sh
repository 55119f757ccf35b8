# shellcheck shell=bash
# The description of the machine and its MPI settings in an acceptance report, without credentials.

redacted='<redacted>'
secret_values=() # what has been redacted so far, for redact_log

is_mpi_setting() {
    case $1 in
    OMPI_MCA_* | PRTE_MCA_* | MPICH_* | MPIR_CVAR_* | I_MPI_* | MV2_* | MVP_* | UCX_* | UCC_* | \
        HCOLL_* | FI_* | PSM[23]_* | XCHG_* | LD_PRELOAD | LOADEDMODULES | SLURM_MPI_TYPE | \
        SLURM_JOB_PARTITION | SLURM_JOB_NODELIST | SLURM_TASKS_PER_NODE) ;;
    *) false ;;
    esac
}

# Open MPI's orte_precondition_transports is a job key.
is_secret_name() {
    [[ ${1^^} =~ KEY|TOKEN|SECRET|PASS|PWD|AUTH|JWT|COOKIE|CRED|BEARER|SIGNATURE|PRECONDITION_TRANSPORTS ]]
}

# The redact_ functions set REPLY, since a subshell could not add to secret_values.
redact_value() {
    local field fields
    IFS=';,' read -r -a fields <<<"$1"
    for field in "${fields[@]}"; do secret_values+=("${field#*=}"); done
    secret_values+=("$1")
    REPLY=$redacted
}

# Removes the user information and the query of URLs.
redact_urls() {
    REPLY=$1
    if [[ $REPLY =~ ^([^?]*://[^?]*\?)([^@]+)$ ]]; then
        secret_values+=("${BASH_REMATCH[2]}")
        REPLY=${BASH_REMATCH[1]}$redacted
    fi
    if [[ $REPLY =~ ://(.*)@ || $REPLY =~ ([^[:space:]:]+:[^[:space:]]+)@ ]]; then
        secret_values+=("${BASH_REMATCH[1]#*:}")
        REPLY=${REPLY/"${BASH_REMATCH[1]}"/"$redacted"}
    fi
}

# redact_setting NAME VALUE. A list of other variables, such as mca_base_env_list, may hold anything.
redact_setting() {
    if is_secret_name "$1" || [[ ${1^^} =~ ENV_?LIST|ENVARS|EXPORT|EXTRA_ARGS && $2 == *=* ]] ||
        { [[ $2 =~ [=:\ ] && $2 != /* && $2 != *://* ]] && is_secret_name "$2"; }; then
        redact_value "$2"
    else
        redact_urls "$2"
    fi
}

# redact_variable NAME VALUE: of the variables that a launcher passes on, only MPI's are shown.
redact_variable() {
    if is_mpi_setting "$1"; then redact_setting "$1" "$2"; else redact_value "$2"; fi
}

# redact_launcher_word SECOND_PREVIOUS_WORD PREVIOUS_WORD WORD
redact_launcher_word() {
    if [[ $1 =~ ^--?g?env$ && $2 != *=* ]]; then # -genv NAME VALUE
        redact_variable "$2" "$3"
    elif [[ $1 =~ ^--?[a-z]*mca$ ]]; then # --mca NAME VALUE
        redact_setting "$2" "$3"
    elif [[ $2 == -* && $2 != *=* && $3 != -* ]] && { is_secret_name "$2" || is_secret_name "$1"; }; then
        redact_value "$3" # --token VALUE, sshpass -p VALUE
    elif [[ $3 =~ ^(-x|--env=)?[A-Za-z_][A-Za-z0-9_,]*= ]]; then # NAME=VALUE
        redact_variable "${3%%=*}" "${3#*=}"
        REPLY=${3%%=*}=$REPLY
    elif [[ $3 == -*=* ]]; then # --option=VALUE
        redact_setting "${3%%=*}" "${3#*=}"
        REPLY=${3%%=*}=$REPLY
    else
        redact_urls "$3"
    fi
}

redact_launcher() {
    local words index result=''
    read -r -a words <<<"$1"
    words=('' '' "${words[@]}")
    for ((index = 2; index < ${#words[@]}; index++)); do
        redact_launcher_word "${words[@]:index-2:3}"
        result+=" $REPLY"
    done
    REPLY=${result# }
}

# Filters an environment description. It is also applied to a baseline's, which an earlier version
# may have saved with credentials.
redact_environment() {
    local line
    while IFS= read -r line; do
        if [[ $line == 'Launcher: '* ]]; then
            redact_launcher "${line#*: }"
            line="Launcher: $REPLY"
        elif [[ $line =~ ^[A-Za-z0-9_]+= ]]; then
            redact_setting "${line%%=*}" "${line#*=}"
            line=${line%%=*}=$REPLY
        fi
        printf '%s\n' "$line"
    done
}

# Filters a job's output, in which a launcher or an MPI library may echo its settings. Shorter
# values than 6 characters are left, since they would match the measurements.
redact_log() {
    local text value
    redact_environment >/dev/null < <(echo "Launcher: ${MPIEXEC-}" && list_mpi_settings)
    text=$(tr -d '\0')
    for value in "${secret_values[@]}"; do
        ((${#value} < 6)) || text=${text//"$value"/"$redacted"}
    done
    [[ -z $text ]] || printf '%s\n' "$text"
}

list_mpi_settings() {
    local name value
    for name in $(compgen -e | sort); do
        value=${!name}
        ! is_mpi_setting "$name" || printf '%s=%s\n' "$name" "${value//$'\n'/ }"
    done
}

# describe_environment RANK_COUNT: has no date, so that two descriptions of one machine are equal.
describe_environment() {
    local governor_path=/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor
    {
        echo "Launcher: $(head -n 1 <<<"${MPIEXEC:-$(find_launcher "$MPICC")}")"
        echo "Ranks: $1"
        echo $'\nRanks on each host, and its kernel:'
        launch_mpi_job "$1" uname -nrm 2>&1 | redact_log | sort | uniq -c || true
        echo $'\nThe host that started the job:'
        sed -n 's/^PRETTY_NAME="\(.*\)"/System: \1/p' /etc/os-release 2>/dev/null || true
        lscpu 2>/dev/null | grep -E '^(Model name|Socket|Core|Thread|NUMA node\(|L[23])' | tr -s ' ' || true
        awk '/^MemTotal/ { printf "Memory: %.0f GiB\n", $2 / 2 ^ 20 }' /proc/meminfo
        [[ ! -r $governor_path ]] || echo "Frequency governor: $(<$governor_path)"
        echo $'\nSettings:'
        list_mpi_settings
    } | redact_environment
}
