// The library's special functions are left out for speed, but not from a source that names one.
// RUN: %heddle -fsyntax-only %s
// RUN: %heddle -fsyntax-only -DNAMED='std::cyl_bessel_j(0., 1.) + std::beta(1., 2.)' %s
// RUN: %heddle -fsyntax-only -include tr1/cmath %s
#ifndef NAMED
#define NAMED 0
#endif

// These come with <cmath>, through the header of the special functions.
double value() { return std::min(std::numeric_limits<double>::max(), 1. + NAMED); }
