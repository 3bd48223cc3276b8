/* The checks of the C tests, and the smallest matrix that they use. */
#ifndef EXPECT_H
#define EXPECT_H

#include <math.h>
#include <nonzero.h>
#include <stdio.h>
#include <string.h>

static int failures = 0;

static void expect(const char* test, int line, int holds) {
  if (holds) return;
  printf("%s failed at line %d; the last error is: %s\n", test, line, nz_last_error());
  ++failures;
}

#define EXPECT(condition) expect(__func__, __LINE__, condition)
#define OK(call) EXPECT((call) == NZ_SUCCESS)
#define REFUSED(call, status, cause) EXPECT((call) == (status) && strstr(nz_last_error(), cause) != NULL)

static int is(const double* v, double a, double b, double c) {
  return fabs(v[0] - a) + fabs(v[1] - b) + fabs(v[2] - c) < 1e-7;
}

static const int32_t offsets[] = {0, 2, 5, 7}, columns[] = {0, 1, 0, 1, 2, 1, 2};
static const double values[] = {2, -1, -1, 2, -1, -1, 2}, x[] = {1, 2, 3};

static nz_matrix* tridiagonal(void) {
  nz_matrix* A = NULL;
  OK(nz_matrix_from_csr_d(&A, 3, 3, offsets, columns, values, 0, NZ_HOST));
  return A;
}

static int reports(nz_solver* solver, const char* words) {
  const char* report = "";
  OK(nz_solver_report(solver, &report));
  return strstr(report, words) != NULL;
}

#endif
