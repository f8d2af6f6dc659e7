// The work on vectors and tables that is no transform. The host describes it as data (operands.hpp), so one program
// serves every solver. In single precision it has no double, for the devices that lack those.

// Each work-item has this many elements in flight.
#define ELEMENTS 4
#define EACH_ELEMENT UNROLL for (int n = 0; n < ELEMENTS; ++n)
#define MAX_DOTS 7

INLINE void load_elements(__global const char* address, int flags, long first, int count, cplx* values) {
  if (!SINGLE && (flags & NARROW)) {
    EACH_ELEMENT {
      const float2 value = n < count ? ((__global const float2*)address)[first + n * USUAL_GROUP] : (float2)(0);
      values[n] = (cplx)(value.x, value.y);
    }
  } else {
    EACH_ELEMENT values[n] = n < count ? ((__global const cplx*)address)[first + n * USUAL_GROUP] : (cplx)(0);
  }
  if (flags & CONJUGATED) EACH_ELEMENT values[n].y = -values[n].y;
}

// The record holds the numbers of steps and of dot products, the steps, and two operands for each dot product. A step
// is an operand and a factor: it adds a term to the sum, or stores the sum. Each group gives its part of each dot
// product.
__kernel void pass(FOR_BUFFERS(BUFFER_PARAMETER) long size, FIELD_PARAMETERS) {
  __local cplx scratch[MAX_DOTS][USUAL_GROUP];
  LIST_BUFFERS;
  const int steps = RECORD[0], dots = RECORD[1], item = get_local_id(0);
  __global const Operand* const operands = (__global const Operand*)RECORD + 1;
  for (int d = 0; d < dots; ++d) scratch[d][item] = 0;
  for (long first = get_group_id(0) * ELEMENTS * USUAL_GROUP + item; first < size;
       first += ELEMENTS * get_global_size(0)) {
    const int count = min((size - first + USUAL_GROUP - 1) / USUAL_GROUP, (long)ELEMENTS);
    cplx sum[ELEMENTS], values[ELEMENTS];
    EACH_ELEMENT sum[n] = 0;
    _Pragma("unroll 1") for (int s = 0; s < steps; ++s) {
      const Operand operand = operands[2 * s];
      __global char* const address = ADDRESS(operand);
      if (operand.flags & STORED) {
        EACH_ELEMENT if (n < count) {
          if (!SINGLE && (operand.flags & NARROW)) {
            ((__global float2*)address)[first + n * USUAL_GROUP] = convert_float2(sum[n]);
          } else {
            ((__global cplx*)address)[first + n * USUAL_GROUP] = sum[n];
          }
        }
        EACH_ELEMENT sum[n] = 0;
      } else {
        load_elements(address, operand.flags, first, count, values);
        const cplx factor = *(__global const cplx*)(operands + 2 * s + 1);
        EACH_ELEMENT sum[n] = mul_add(sum[n], factor, values[n]);
      }
    }
    _Pragma("unroll 1") for (int d = 0; d < dots; ++d) {
      const Operand left = operands[2 * (steps + d)], right = operands[2 * (steps + d) + 1];
      load_elements(ADDRESS(left), left.flags, first, count, sum);
      load_elements(ADDRESS(right), right.flags, first, count, values);
      cplx part = 0;
      EACH_ELEMENT part = mul_add(part, sum[n], values[n]);
      scratch[d][item] += part;
    }
  }
  for (int width = dots > 0 ? USUAL_GROUP / 2 : 0; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 0; d < dots && item < width; ++d) scratch[d][item] += scratch[d][item + width];
  }
  for (int d = 0; d < dots && item == 0; ++d) RESULTS[get_group_id(0) * dots + d] = scratch[d][0];
}

// y = addend + factor * B x, with a symmetric block B for each material.
__kernel void multiply(long voxels, __global const cplx* blocks, __global const int* materials, __global const cplx* x,
                       __global cplx* y, __global const cplx* addend, FIELD_PARAMETERS) {
  SHIFT(blocks, 2), SHIFT(materials, 3), SHIFT(x, 4), SHIFT(y, 5), SHIFT(addend, 6);
  const long i = get_global_id(0);
  if (i >= voxels) return;
  __global const cplx* t = blocks + (materials ? 6L * materials[i] : 0);
  const cplx v[3] = {x[3 * i], x[3 * i + 1], x[3 * i + 2]};
  cplx w[3] = {row_times(t[0], t[5], t[4], v), row_times(t[5], t[1], t[3], v), row_times(t[4], t[3], t[2], v)};
  UNROLL for (int c = 0; c < 3; ++c) w[c] = FACTOR.x * w[c] + (addend ? addend[3 * i + c] : (cplx)(0));
  UNROLL for (int c = 0; c < 3; ++c) y[3 * i + c] = w[c];
}

// As in linalg/fold_kernels.hpp.
typedef struct {
  long first, count;
  int own_images;
  long images[8];
} FoldPiece;

#define ITEMS_PER_PIECE 32

// The Walsh-Hadamard transform over the images of each voxel. Bit i of `mirrors` + 3 c tells whether plane i is across
// axis c. The record has an operand and a factor for the whole field and then for each class; a class without has -1 as
// its buffer.
__kernel void fold_classes(FOR_BUFFERS(BUFFER_PARAMETER) long count, int classes, int mirrors, int folds,
                           FIELD_PARAMETERS) {
  LIST_BUFFERS;
  if (get_global_id(0) / ITEMS_PER_PIECE >= count) return;
  __global const Operand* const operands = (__global const Operand*)RECORD;
  __global const FoldPiece* const piece =
      (__global const FoldPiece*)ADDRESS(operands[0]) + get_global_id(0) / ITEMS_PER_PIECE;
  __global cplx* const whole = (__global cplx*)ADDRESS(operands[1]);
  const real weight = sqrt(folds ? (real)1 / (classes * piece->own_images) : (real)piece->own_images / classes);
  for (int e = get_global_id(0) % ITEMS_PER_PIECE; e < 3 * piece->count; e += ITEMS_PER_PIECE) {
    const int voxel = e / 3, component = e % 3;
#define FOR_CLASSES UNROLL for (int n = 0; n < 8; ++n)
#define IMAGE whole[3 * (piece->images[n] + (n & mirrors & 1 ? -voxel : voxel)) + component]
#define SIGN (real)(n & mirrors >> 3 * component ? -1 : 1)
#define HAS_PART (n < classes && operands[2 * n + 2].buffer >= 0)
#define PART ((__global cplx*)ADDRESS(operands[2 * n + 2]))[3 * piece->first + e]
#define SCALE (weight * *(__global const real*)(operands + 2 * n + 3))
    cplx v[8];
    FOR_CLASSES v[n] = folds ? (n < classes ? SIGN * IMAGE : (cplx)(0)) : (HAS_PART ? SCALE * PART : (cplx)(0));
    UNROLL for (int bit = 1; bit < 8; bit *= 2) FOR_CLASSES if (!(n & bit)) {
      const cplx even = v[n] + v[n | bit];
      v[n | bit] = v[n] - v[n | bit];
      v[n] = even;
    }
    FOR_CLASSES {
      if (folds && HAS_PART) PART = SCALE * v[n];
      if (!folds && n < classes) IMAGE = SIGN * v[n];
    }
  }
}

// `materials` may be null.
__kernel void index_voxels(long items, __global const Run* runs, long count, int4 box, int first_layer,
                           __global int* map, __global int* materials) {
  const long i = get_global_id(0);
  if (i >= items) return;
  const Run run = locate(runs, count, i);
  map[((long)(run.z - first_layer) * box.y + run.y) * box.x + run.x] = i;
  if (materials) materials[i] = run.material;
}

// Adds the negative offsets, in place, so that the plus branch gives the spectrum: a_j = g_j + i s g_(M-j), where s is
// -1 for the lanes that `odd` marks among each three.
__kernel void fold_offsets(long items, __global cplx* values, View view, int length, int lanes, int odd) {
  const long i = get_global_id(0);
  if (i >= items) return;
  const int lane = i % lanes, j = i / lanes % (length / 2 + 1);
  __global cplx* line = values + view.offset + i / lanes / (length / 2 + 1) * view.outer + lane;
  const real sign = odd >> lane % 3 & 1 ? -1 : 1;
  if (j == 0) {
    if (sign < 0) line[0] = -times_i(line[0]);
    return;
  }
  const cplx a = line[j * view.step], b = line[(length - j) * view.step];
  line[j * view.step] = a + sign * times_i(b);
  line[(length - j) * view.step] = b + sign * times_i(a);
}

// Of the tensor at each frequency.
__kernel void invert_blocks(long items, __global cplx* diagonal, __global cplx* across, int length) {
  if (get_global_id(0) >= items) return;
  const long at = get_global_id(0) / length * 3 * length + get_global_id(0) % length;
  cplx t[6], cofactor[6];
  UNROLL for (int e = 0; e < 6; ++e) t[e] = (e < 3 ? diagonal : across)[at + e % 3 * length];
  UNROLL for (int c = 0; c < 3; ++c) {
    const int p = (c + 1) % 3, q = (c + 2) % 3;
    cofactor[c] = mul(t[p], t[q]) - mul(t[3 + c], t[3 + c]);
    cofactor[3 + c] = mul(t[3 + p], t[3 + q]) - mul(t[c], t[3 + c]);
  }
  const cplx determinant = mul_add(mul_add(mul(t[0], cofactor[0]), t[5], cofactor[5]), t[4], cofactor[4]);
  UNROLL for (int e = 0; e < 6; ++e) {
    (e < 3 ? diagonal : across)[at + e % 3 * length] =
        mul_conj(cofactor[e], determinant) / dot(determinant, determinant);
  }
}

// Keeps a device's arithmetic busy, for its speed: 8 * steps multiplications and as many additions in each work-item.
__kernel void spin(long items, int steps, __global real* sink) {
  real values[8], sum = 0;
  UNROLL for (int i = 0; i < 8; ++i) values[i] = get_global_id(0) + i;
  _Pragma("unroll 4") for (int step = 0; step < steps; ++step) {
    UNROLL for (int i = 0; i < 8; ++i) values[i] = values[i] * (real)0.5f + 1;
  }
  UNROLL for (int i = 0; i < 8; ++i) sum += values[i];
  if (sum < 0) *sink = sum;  // never, but the compiler cannot know
}
