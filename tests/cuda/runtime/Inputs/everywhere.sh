#!/bin/sh
# everywhere.sh BUILD COMMAND...: the command must succeed on the CPU, on two simulators, and against each driver's stand-in.
set -eux
libraries=$1/stand-ins/cuda:$1/stand-ins/hip
shift
for device in cpu sim:sm_90 sim:gfx942; do
    HEDDLE_DEVICE=$device "$@"
done
for vendor in cuda hip; do
    env -u HEDDLE_DEVICE LD_LIBRARY_PATH="$libraries" STAND_IN_VENDOR=$vendor "$@"
done
