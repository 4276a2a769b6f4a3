#!/bin/sh
# agree_between_devices.sh FOLDER FIRST LAST DEVICES COMPILER...
# Runs random_cuda.py's kernels for these seeds, many to a program, and compares what they print with sim:sm_90's.
# DEVICES is a list with spaces, in which "cpu" means each CPU level. A program that differs is kept in the folder.
folder=$1 first=$2 last=$3 devices=$4
shift 4
tools=$(dirname "$0")
batch=50
mkdir -p "$folder"

runs_on() {
    if [ "$1" = cpu ]; then
        HEDDLE_DEVICE=cpu "$tools/../lanes/Inputs/each-level" "$stem.expected" timeout 30 "$stem"
    else
        HEDDLE_DEVICE=$1 timeout 30 "$stem" | diff "$stem.expected" -
    fi
}

agrees() {
    python3 "$tools/random_cuda.py" "$seed" "$count" >"$stem.cu" && "$@" -w "$stem.cu" -o "$stem" || return
    HEDDLE_DEVICE=sim:sm_90 timeout 30 "$stem" >"$stem.expected" || return
    [ "$(grep -c ' 0$' "$stem.expected")" = "$count" ] || return
    differs=0
    for device in $devices; do
        runs_on "$device" || { echo "on $device" && differs=1; }
    done
    return $differs
}

status=0
for seed in $(seq "$first" $batch "$last"); do
    stem=$folder/$seed
    count=$((last - seed < batch ? last - seed + 1 : batch))
    if agrees "$@" >"$stem.log" 2>&1; then
        rm -f "$stem" "$stem".*
    else
        echo "a seed from $seed on differs:" && tail -n 12 "$stem.log"
        status=1
    fi
done
exit $status
