// Plane waves on the voxels and sums over them, in double precision.

// Each field is its amplitude followed by its factors along x, y and z.
__kernel void fill(long items, __global const Run* runs, long count, int4 box, __global const cplx* fields,
                   int field_count, __global cplx* x) {
  const long i = get_global_id(0);
  if (i >= items) return;
  const Run run = locate(runs, count, i);
  cplx sum[3] = {0, 0, 0};
  for (int f = 0; f < field_count; ++f, fields += 3 + box.x + box.y + box.z) {
    const cplx phase = mul(mul(fields[3 + run.x], fields[3 + box.x + run.y]), fields[3 + box.x + box.y + run.z]);
    UNROLL for (int c = 0; c < 3; ++c) sum[c] = mul_add(sum[c], phase, fields[c]);
  }
  UNROLL for (int c = 0; c < 3; ++c) x[3 * i + c] = sum[c];
}

// As in linalg/revolver.hpp.
__kernel void revolve(long items, __global const int2* sites, __global const cplx* azimuths,
                      __global const real* amplitudes, __global const cplx* turns, __global cplx* x) {
  const long i = get_global_id(0);
  if (i >= items) return;
  __global const real* const a = amplitudes + 3L * sites[i].x;
  const cplx t = turns[sites[i].y], across = mul((cplx)(a[0] * t.x, a[1] * t.y), azimuths[sites[i].y]);
  x[3 * i] = (cplx)(across.x, 0);
  x[3 * i + 1] = (cplx)(across.y, 0);
  x[3 * i + 2] = (cplx)(a[2] * t.x, 0);
}

#define ROWS_AT_ONCE 8

// Multiplies each line by a matrix. The result's line o starts at (o / split) * outer + (o % split) * branch.
__kernel void contract(long items, __global const cplx* values, __global const int* map, View source, int size,
                       long lanes, __global const cplx* matrix, int rows, __global cplx* result, View target,
                       long split) {
  const long i = get_global_id(0), groups = (rows + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE;
  if (i >= items) return;
  const long outer = i / lanes / groups;
  const int first = i / lanes % groups * ROWS_AT_ONCE;
  const Line line = line_of(source, map, outer, i % lanes, size);
  cplx sums[ROWS_AT_ONCE];
  UNROLL for (int r = 0; r < ROWS_AT_ONCE; ++r) sums[r] = 0;
  for (int j = 0; j < size; ++j) {
    const cplx value = fetch(values, place(line, j));
    UNROLL for (int r = 0; r < ROWS_AT_ONCE; ++r) sums[r] =
        mul_add(sums[r], matrix[(long)min(first + r, rows - 1) * size + j], value);
  }
  result += outer / split * target.outer + outer % split * target.branch + i % lanes;
  UNROLL for (int r = 0; r < ROWS_AT_ONCE; ++r) if (first + r < rows) result[(first + r) * target.step] = sums[r];
}
