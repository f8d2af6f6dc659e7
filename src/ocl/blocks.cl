// Products of blocks of vectors. They are slow to compile and few runs need them, so they stand apart from vectors.cl.

#define MAX_COLUMNS 16
#define STRIP 32

// X^T Y or X^H Y, with a work-item for each element. The record has the operands of X and then those of Y. Each group
// gives its part of the matrix.
__kernel void block_product(FOR_BUFFERS(BUFFER_PARAMETER) long size, int columns, int conjugated, FIELD_PARAMETERS) {
  __local cplx strips[2 * MAX_COLUMNS][STRIP + 1];
  LIST_BUFFERS;
  __global const Operand* const operands = (__global const Operand*)RECORD;
  const int item = get_local_id(0), left = item / columns, right = columns + item % columns, at = item % STRIP;
  cplx sum = 0;
  for (long first = get_group_id(0) * STRIP; first < size; first += get_num_groups(0) * STRIP) {
    UNROLL for (int c = item / STRIP, n = 0; n < 2 * MAX_COLUMNS * STRIP / USUAL_GROUP; ++n, c += USUAL_GROUP / STRIP) {
      cplx value =
          c < 2 * columns && first + at < size ? ((__global const cplx*)ADDRESS(operands[c]))[first + at] : (cplx)(0);
      strips[c][at] = conjugated && c < columns ? (cplx)(value.x, -value.y) : value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    cplx part = 0;
    if (left < columns)
      _Pragma("unroll 8") for (int i = 0; i < STRIP; ++i) part = mul_add(part, strips[left][i], strips[right][i]);
    sum += part;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (left < columns) RESULTS[get_group_id(0) * columns * columns + item] = sum;
}

// Y = X F or Y += X F. The record has the operands of X and Y, and then F with rows of MAX_COLUMNS.
__kernel void block_mix(FOR_BUFFERS(BUFFER_PARAMETER) long size, int columns, int accumulates, FIELD_PARAMETERS) {
  __local cplx factors[MAX_COLUMNS * MAX_COLUMNS];
  __global const Operand* const operands = (__global const Operand*)RECORD;
  for (int i = get_local_id(0); i < columns * MAX_COLUMNS; i += USUAL_GROUP)
    factors[i] = ((__global const cplx*)(operands + 2 * columns))[i];
  LIST_BUFFERS;
  const long i = get_global_id(0);
  if (i >= size) return;
#define FOR_COLUMNS(j) UNROLL for (int j = 0; j < MAX_COLUMNS; ++j)
#define COLUMN(j) ((__global cplx*)ADDRESS(operands[j]))[i]
  cplx sums[MAX_COLUMNS];
  FOR_COLUMNS(j) sums[j] = accumulates && j < columns ? COLUMN(columns + j) : (cplx)(0);
  _Pragma("unroll 2") for (int k = 0; k < columns; ++k) {
    const cplx x = COLUMN(k);
    FOR_COLUMNS(j) sums[j] = mul_add(sums[j], x, factors[k * MAX_COLUMNS + j]);
  }
  FOR_COLUMNS(j) if (j < columns) COLUMN(columns + j) = sums[j];
}
