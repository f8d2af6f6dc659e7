// Moves a batch of lines to and from the array that clFFT transforms: [line][branch][length]. The twist
// exp(-i pi j / (2 length)) turns its frequencies into those of matvec/line_plan.hpp.

INLINE cplx twist(int j, int length) { return (cplx)(cospi(0.5 * j / length), -sinpi(0.5 * j / length)); }

#define ELEMENT_OF_BATCH                                                               \
  if (get_global_id(0) >= items) return;                                               \
  const int j = get_global_id(0) % length;                                             \
  const long in_batch = get_global_id(0) / length, outer = (first + in_batch) / lanes; \
  const int lane = (first + in_batch) % lanes;                                         \
  __global cplx* own = batch + 2 * in_batch * length;

// With a positive y_branch_step, `outer` numbers lines along x.
INLINE Line batch_line(View space, __global const int* map, long y_branch_step, long outer, int lane, int size) {
  const RowLayout both_branches = {space.outer, y_branch_step, 1, 1};
  if (y_branch_step > 0) space.offset = row_of_line(outer, both_branches);
  return line_of(space, map, y_branch_step > 0 ? 0 : outer, lane, size);
}

__kernel void split(long items, __global cplx* batch, long first, int length, int lanes, __global const cplx* values,
                    __global const int* map, View space, long y_branch_step, int size) {
  ELEMENT_OF_BATCH
  const Line line = batch_line(space, map, y_branch_step, outer, lane, size);
  const cplx value = fetch(values, place(line, j)), wrapped = times_i(fetch(values, place(line, j + length)));
  own[j] = mul(value - wrapped, twist(j, length));
  own[2 * length - 1 - j] = mul(value + wrapped, twist(length - 1 - j, length));
}

__kernel void merge(long items, __global cplx* batch, long first, int length, int lanes, __global cplx* values,
                    __global const int* map, View space, long y_branch_step, int size, real sign, cplx factor,
                    __global const cplx* addend) {
  ELEMENT_OF_BATCH
  const Line line = batch_line(space, map, y_branch_step, outer, lane, size);
  const cplx plus = mul_conj(own[j], twist(j, length));
  const cplx minus = sign * mul_conj(own[2 * length - 1 - j], twist(length - 1 - j, length));
  for (int wrapped = 0; wrapped < 2; ++wrapped) {
    const long at = place(line, j + wrapped * length);
    if (at >= 0)
      values[at] = mul_add(addend ? addend[at] : (cplx)(0), factor, wrapped ? times_i(plus - minus) : plus + minus);
  }
}

__kernel void move_spectra(long items, __global cplx* batch, long first, int length, int lanes, __global cplx* plus,
                           __global cplx* minus, View spectrum, int into_batch) {
  ELEMENT_OF_BATCH
  for (int branch = 0; branch < (minus ? 2 : 1); ++branch) {
    __global cplx* stored = (branch ? minus + spectrum.branch : plus) + spectrum.offset + outer * spectrum.outer +
                            lane * spectrum.lane + j * spectrum.step;
    if (into_batch) own[branch * length + j] = *stored;
    if (!into_batch) *stored = own[branch * length + j];
  }
}

__kernel void multiply_batch(long items, __global cplx* batch, int length, long first_line, TABLE_PARAMETERS) {
  if (get_global_id(0) >= items) return;
  const int kx = get_global_id(0) % length, sides = diagonal1 ? 2 : 1;
  const long line = get_global_id(0) / length * sides;
  __global cplx* own = batch + 6 * line * length + kx;
  cplx f[2][2][3];
  for (int i = 0; i < 6 * sides; ++i) f[i / 6][i % 2][i / 2 % 3] = own[i * length];
  multiply_fields(TABLES, first_line + line, kx, length, sides == 2, f);
  for (int i = 0; i < 6 * sides; ++i) own[i * length] = f[i / 6][i % 2][i / 2 % 3];
}
