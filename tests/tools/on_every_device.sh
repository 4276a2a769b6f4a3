#!/bin/sh
# on_every_device.sh PROGRAM COMPILER ARGUMENT...: builds a program that checks itself, and runs it on each device.
set -e
program=$1
shift

run_on() {
    for device in "$@"; do
        HEDDLE_DEVICE=$device "$program" || { echo "failed on $device" >&2; exit 1; }
    done
}

# Device code is optimized at the launch, whatever the level.
"$@" -O0 -o "$program"
run_on cpu
"$@" -O2 -o "$program"
run_on cpu sim:sm_90 sim:gfx90a sim:gfx942 sim:gfx1100 sim:gfx1200
