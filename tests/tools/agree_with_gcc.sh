#!/bin/sh
# agree_with_gcc.sh FOLDER GENERATOR FIRST LAST DEVICES COMPILER...
# Builds the generator's program for each seed, and compares what it prints with what gcc's serial build does.
# DEVICES is a list with spaces, in which "cpu" means each CPU level. A program that differs is kept in the folder.
folder=$1 generator=$2 first=$3 last=$4 devices=$5
shift 5
mkdir -p "$folder"

runs_on() {
    if [ "$1" = cpu ]; then
        "$(dirname "$0")/../lanes/Inputs/each-level" "$stem.expected" timeout 60 "$stem"
    else
        HEDDLE_DEVICE=$1 timeout 300 "$stem" | diff "$stem.expected" -
    fi
}

agrees() {
    python3 "$generator" "$seed" >"$stem.c" && gcc -w "$stem.c" -o "$stem" -lm && "$stem" >"$stem.expected" || return
    "$@" -w "$stem.c" -o "$stem" -lm || return
    for device in $devices; do
        echo "$device"
        runs_on "$device" || return
    done
}

status=0
for seed in $(seq "$first" "$last"); do
    stem=$folder/$seed
    if agrees "$@" >"$stem.log" 2>&1; then
        rm -f "$stem" "$stem".*
    else
        echo "seed $seed differs:" && tail -n 6 "$stem.log"
        status=1
    fi
done
exit $status
