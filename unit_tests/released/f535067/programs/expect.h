/* The checks of the released C programs. */
#ifndef RELEASED_EXPECT_H
#define RELEASED_EXPECT_H

#include <nonzero.h>
#include <released_build.h>
#include <stdio.h>

static int failures = 0;

static inline void expect(int holds, int line, const char* claim) {
  if (holds) return;
  printf("line %d: %s failed; the last error is: %s\n", line, claim, nz_last_error());
  ++failures;
}
#define EXPECT(claim) expect(claim, __LINE__, #claim)
#define OK(call) EXPECT((call) == NZ_SUCCESS)

static inline int near(double found, double expected) { return found > expected - 1e-4 && found < expected + 1e-4; }

#endif
