/* The five-point Laplacian of a square with fixed edges, and diagonal matrices. */
#ifndef GRID_H
#define GRID_H

#include "expect.h"

enum { SIDE = 16, POINTS = SIDE * SIDE };

/* Row and column i are multiplied by signs[i], unless that is NULL. */
static nz_matrix* grid(const double* signs) {
  int32_t i[5 * POINTS], j[5 * POINTS], entries = 0;
  double a[5 * POINTS];
  nz_matrix* A = NULL;
  for (int p = 0; p < POINTS; ++p) {
    const int near[] = {p, p - SIDE, p + SIDE, p % SIDE > 0 ? p - 1 : -1, (p + 1) % SIDE > 0 ? p + 1 : -1};
    for (int k = 0; k < 5; ++k) {
      if (near[k] < 0 || near[k] >= POINTS) continue;
      i[entries] = p;
      j[entries] = near[k];
      a[entries++] = k == 0 ? 4 : signs != NULL ? -signs[p] * signs[near[k]] : -1;
    }
  }
  OK(nz_matrix_from_coo_d(&A, POINTS, POINTS, entries, i, j, a, 0, NZ_HOST));
  return A;
}

/* The angle from one point to the next, in a mode with so many half waves. */
static double angle(int waves) { return waves * acos(-1) / (SIDE + 1); }

static double grid_eigenvalue(int across, int along) { return 4 - 2 * cos(angle(across)) - 2 * cos(angle(along)); }

/* Its norm is 1. */
static double first_mode(int p) {
  const int across = p % SIDE + 1, along = p / SIDE + 1;
  return 2 * sin(angle(across)) * sin(angle(along)) / (SIDE + 1);
}

static nz_matrix* diagonal_matrix(int rows, double value) {
  int32_t indices[POINTS];
  double a[POINTS];
  nz_matrix* D = NULL;
  for (int i = 0; i < rows; ++i) {
    indices[i] = i;
    a[i] = value;
  }
  OK(nz_matrix_from_coo_d(&D, rows, rows, rows, indices, indices, a, 0, NZ_HOST));
  return D;
}

#endif
