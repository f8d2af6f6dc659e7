// Shared by all programs. The host defines SINGLE as 0 or 1, and USUAL_GROUP as a power of two.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if SINGLE
typedef float real;
typedef float2 cplx;
#define ROOT_HALF M_SQRT1_2_F
#else
typedef double real;
typedef double2 cplx;
#define ROOT_HALF M_SQRT1_2
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

INLINE cplx times_i(cplx z) { return (cplx)(-z.y, z.x); }
INLINE cplx mul(cplx a, cplx b) { return (cplx)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
INLINE cplx mul_conj(cplx a, cplx b) { return (cplx)(a.x * b.x + a.y * b.y, a.y * b.x - a.x * b.y); }
INLINE cplx mul_add(cplx s, cplx a, cplx b) { return (cplx)(s.x + a.x * b.x - a.y * b.y, s.y + a.x * b.y + a.y * b.x); }
INLINE cplx row_times(cplx p, cplx q, cplx r, const cplx* v) {
  return mul_add(mul_add(mul(p, v[0]), q, v[1]), r, v[2]);
}

// A kernel that ends in FIELD_PARAMETERS serves many fields in one launch; see launch.hpp. Each field has a record:
// where its sums go in `results`, a spare word, and then its own: a complex factor, and the byte offset of each array.
#define FIELD_PARAMETERS \
  __global const long *restrict records, int first_record, int record_words, __global cplx *results
#define RECORD (records + first_record + get_group_id(1) * record_words + 2)
#define RESULTS (results + RECORD[-2] / sizeof(cplx))
#define SHIFT(array, word) array += (ulong)RECORD[word] / sizeof(*array)
#define FACTOR (*(__global const cplx*)RECORD)

// Element j of lane i of line o is at offset + o * outer + j * step + i * lane; the minus branch is `branch` further.
typedef struct {
  long offset, outer, step, lane, branch;
} View;

// The lines of a launch have `size` elements along this axis. Of a mirror class only those from `first` on are stored.
typedef struct {
  int size, first, axis;
} Extent;

// One line on the side of space. With a map, the view counts the box's cells three times over, and the map gives each
// cell's voxel or -1. Where the minus branch is left out, the line's mirror image is `sign` times itself.
typedef struct {
  __global const int* map;
  long start, step;
  int component, size, first;
  real sign;
} Line;

INLINE Line line_of(View view, __global const int* map, long outer, int lane, int size) {
  const long start = view.offset + outer * view.outer;
  Line line = {map, start + lane * view.lane, view.step, 0, size, 0, 0};
  if (map) {
    line.start = start / 3 + lane / 3;
    line.step = view.step / 3;
    line.component = lane % 3;
  }
  return line;
}

// A mirror reverses the component across it.
INLINE Line with_mirror(Line line, Extent extent, int component, real parity) {
  line.first = extent.first;
  line.sign = component == extent.axis ? -parity : parity;
  return line;
}

// Where element j is stored, or a negative number if it is not.
INLINE long place(Line line, int j) {
  if (j >= line.size || (line.first > 0 && j < line.first)) return -1;
  const long at = line.start + (j - line.first) * line.step;
  return line.map ? 3L * line.map[at] + line.component : at;
}

INLINE cplx fetch(__global const cplx* values, long at) { return at < 0 ? (cplx)(0) : values[at]; }

// A class has the norm of the whole field, so it holds a value in the mirror plane at 1/sqrt(2) of the others' scale.
INLINE real scale_in_class(Line line, int j) { return line.first > 0 && 2 * j + 1 == line.size ? ROOT_HALF : 1; }

// Element j, from its mirror image if need be.
INLINE cplx element_of(__global const cplx* values, Line line, int j) {
  if (line.first == 0) return fetch(values, place(line, j));
  const bool is_image = j < line.first;
  const real factor = is_image ? line.sign : 2 * j + 1 == line.size ? 2 * ROOT_HALF : 1;
  return factor * fetch(values, place(line, is_image ? line.size - 1 - j : j));
}

// The spectra of Octant's tables: the diagonal and the other elements, each by ky, kz, element and kx.
#define TABLE_PARAMETERS                                                              \
  __global const cplx* restrict diagonal0, __global const cplx* restrict across0,     \
      __global const cplx* restrict diagonal1, __global const cplx* restrict across1, \
      __global const cplx* restrict diagonal2, __global const cplx* restrict across2
#define TABLES diagonal0, across0, diagonal1, across1, diagonal2, across2

// The three kernels of a fused axis, general or special, begin alike. Without `minus` only the plus branch is kept.
// After the factor, a field's record has the sign of its minus branch, or its parity where that branch is left out.
#define SIGN_OF_FIELD ((real)(int)RECORD[2])
#define FORWARD_PARAMETERS                                                                                 \
  __global const cplx *restrict values, __global const int *restrict map, View space, __global cplx *plus, \
      __global cplx *minus, View spectrum, Extent extent, int lanes, __global const cplx *restrict twiddles
#define SHIFT_FORWARD SHIFT(values, 3), SHIFT(map, 4), SHIFT(plus, 5), SHIFT(minus, 6), SHIFT(twiddles, 7)
#define BACKWARD_PARAMETERS                                                                                      \
  __global const cplx *restrict plus, __global const cplx *restrict minus, View spectrum, __global cplx *values, \
      __global const int *restrict map, View space, Extent extent, int lanes, __global const cplx *addend,       \
      __global const cplx *restrict twiddles
#define SHIFT_BACKWARD \
  SHIFT(plus, 3), SHIFT(minus, 4), SHIFT(values, 5), SHIFT(map, 6), SHIFT(addend, 7), SHIFT(twiddles, 8)
#define CONVOLVE_PARAMETERS                                                                            \
  __global cplx *rows, RowLayout layout, long lines, Extent extent, long first_line, TABLE_PARAMETERS, \
      __global const cplx *restrict twiddles
#define SHIFT_CONVOLVE                                                                                                 \
  SHIFT(rows, 3), SHIFT(diagonal0, 4), SHIFT(across0, 5), SHIFT(diagonal1, 6), SHIFT(across1, 7), SHIFT(diagonal2, 8), \
      SHIFT(across2, 9), SHIFT(twiddles, 10)

// Deals out the groups so that the fields take turns. They then find each other's part of a shared table in the cache.
#define GROUP_IN_TURN                                                                                           \
  const uint turn_of_group = get_group_id(1) * get_num_groups(0) + get_group_id(0), fields = get_num_groups(1); \
  const long group = turn_of_group / fields;                                                                    \
  first_record += ((int)(turn_of_group % fields) - (int)get_group_id(1)) * record_words

// Lines along x are numbered by plane and kz, the branch of y, and the branch of z. The bits of a branch are 1 where
// there are two, and 0 where there is one.
typedef struct {
  long pitch, y_branch_step;
  int y_bits, z_bits;
} RowLayout;

INLINE long row_of_line(long line, RowLayout layout) {
  const long z_branch = line & layout.z_bits, y_branch = line >> layout.z_bits & layout.y_bits;
  const long frequency = line >> (layout.y_bits + layout.z_bits);
  return y_branch * layout.y_branch_step + ((frequency << layout.z_bits) + z_branch) * layout.pitch;
}

// The number that a line would have with all four branches.
INLINE long in_all_branches(long line, RowLayout layout) {
  return 4 * (line >> (layout.y_bits + layout.z_bits)) + 2 * (line >> layout.z_bits & layout.y_bits) +
         (line & layout.z_bits);
}

// Multiplies the fields at one frequency: [line][branch of x][component], for one line or, over a substrate, for it and
// its mirror image in z. Reversing an axis changes the sign of the elements that couple it to another.
INLINE void multiply_fields(TABLE_PARAMETERS, long line, int kx, int length, bool reflected, cplx f[2][2][3]) {
  const long at = (line >> 2) * 3 * length + kx;
  const real sy = line & 2 ? -1 : 1;
  cplx result[2][2][3];
  UNROLL for (int side = 0; side < (reflected ? 2 : 1); ++side) {
    const real sz = (line + side) & 1 ? -1 : 1, signs[3] = {sy * sz, sz, sy};
    cplx t[6], r[6];
    UNROLL for (int c = 0; c < 3; ++c) {
      const long e = at + c * length;
      t[c] = diagonal0[e];
      t[3 + c] = signs[c] * across0[e];
      if (reflected) r[c] = diagonal1[e] + sz * diagonal2[e];
      if (reflected) r[3 + c] = signs[c] * (across1[e] + sz * across2[e]);
    }
    UNROLL for (int branch = 0; branch < 2; ++branch) {
      const real sx = 1 - 2 * branch;
      const cplx *own = f[side][branch], *image = f[1 - side][branch];
      cplx* out = result[side][branch];
      out[0] = row_times(t[0], sx * t[5], sx * t[4], own);
      out[1] = row_times(sx * t[5], t[1], t[3], own);
      out[2] = row_times(sx * t[4], t[3], t[2], own);
      if (reflected) {
        out[0] += row_times(r[0], sx * r[5], sx * r[4], image);
        out[1] += row_times(sx * r[5], r[1], r[3], image);
        out[2] += row_times(-sx * r[4], -r[3], r[2], image);
      }
    }
  }
  UNROLL for (int i = 0; i < (reflected ? 12 : 6); ++i) f[i / 6][i / 3 % 2][i % 3] = result[i / 6][i / 3 % 2][i % 3];
}

// As in shapes/voxels.hpp.
typedef struct {
  int x, y, z, length, material;
  long offset;
} Run;

// The run that holds a voxel, moved so that it starts there.
INLINE Run locate(__global const Run* runs, long count, long voxel) {
  long low = 0;
  for (long high = count; high - low > 1;) {
    const long middle = (low + high) / 2;
    if (runs[middle].offset <= voxel) {
      low = middle;
    } else {
      high = middle;
    }
  }
  Run run = runs[low];
  run.x += voxel - run.offset;
  return run;
}
