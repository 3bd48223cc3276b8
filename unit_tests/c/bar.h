/* A bar of equal springs, as triplets to which a test can add. */
#ifndef BAR_H
#define BAR_H

#include "expect.h"

enum { MOST_NODES = 42, MOST_TRIPLETS = 4 * MOST_NODES };

typedef struct Triplets {
  int32_t i[MOST_TRIPLETS], j[MOST_TRIPLETS], count;
  double a[MOST_TRIPLETS];
} Triplets;

static void add_triplet(Triplets* t, int i, int j, double a) {
  t->i[t->count] = i;
  t->j[t->count] = j;
  t->a[t->count++] = a;
}

static Triplets bar(int nodes, double stiffness) {
  Triplets t = {.count = 0};
  for (int e = 0; e + 1 < nodes; ++e) {
    for (int k = 0; k < 4; ++k) add_triplet(&t, e + k / 2, e + k % 2, k / 2 == k % 2 ? stiffness : -stiffness);
  }
  return t;
}

static nz_matrix* matrix_of(int rows, int cols, Triplets t) {
  nz_matrix* A = NULL;
  OK(nz_matrix_from_coo_d(&A, rows, cols, t.count, t.i, t.j, t.a, 0, NZ_HOST));
  return A;
}

static int all_near(const double* found, const double* expected, int count, double tolerance) {
  for (int k = 0; k < count; ++k) {
    if (!(fabs(found[k] - expected[k]) <= tolerance)) return 0;
  }
  return 1;
}

#define NEAR(found, ...) \
  EXPECT(all_near(found, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double), 1e-7))

static nz_array int32s(const int32_t* list, int count) { return (nz_array){list, count, 1, NZ_INT32, NZ_HOST}; }
static nz_columns table(const double* data, int rows, int count) { return nz_columns_d(data, rows, count, NZ_HOST); }

#endif
