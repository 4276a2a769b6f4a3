/* HEDDLE_TRACE=summary: tables of where a run's time went. */
#ifndef HEDDLE_RUNTIME_OFFLOAD_SUMMARY_H
#define HEDDLE_RUNTIME_OFFLOAD_SUMMARY_H

#include "runtime/offload/runtime.h"

/* Both are called with standard error locked. */
void add_to_summary(const TraceEvent *event, uint64_t nanoseconds);
void print_summary(void);
/* On a simulator, the lines that would be slow on a card. */
void print_costly_lines(Device *device);

#endif
