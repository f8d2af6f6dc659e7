// The transforms of fused.cl for any length, so that one program serves every box. They have only small radices and
// keep every stage in local memory. The host defines CONVOLVES and REFLECTED as there, FOR_RADICES(F) and dft(radix,
// inverse, v).

// A tile holds element e of column c at e * pitch + c. Each column is one branch of one line.
typedef struct {
  int length, stages, wraps;
  int width;  // lanes, or lines along x
  int columns, pitch, branches;
} Tile;

// `plan` has an int4 for each stage: radix, span, blocks, and 2^32 / span rounded up. Then it has the element of the
// tile for each place of the spectrum, whose order is that of the special kernels.
#define GENERAL_PARAMETERS __global const int *restrict plan, Tile tile, __local cplx *data
#define ORDER(place) plan[4 * tile.stages + (place)]
#define LARGEST 8

// Loads are made this many at a time, to hide their latency. More are no faster, and take longer to compile.
#define AT_ONCE 2
#define FOR_ELEMENTS(first, start, step) for (int first = (start); first < tile.length; first += AT_ONCE * (step))
#define EACH(e, first, step) UNROLL for (int n = 0, e = (first); n < AT_ONCE; ++n, e += (step))

INLINE void stage_of_radix(int radix, bool inverse, int4 stage, __local cplx* column, int pitch, int first, int step,
                           __global const cplx* restrict twiddles) {
  const int span = stage.y, blocks = stage.z, stride = span * pitch;
  _Pragma("unroll 1") for (int butterfly = first; butterfly < span * blocks; butterfly += step) {
    const int block = span == 1 ? butterfly : mul_hi((uint)butterfly, (uint)stage.w);
    __local cplx* own = column + (butterfly + block * span * (radix - 1)) * pitch;
    __global const cplx* factors = twiddles + block - 1;  // the stages before have blocks - 1 in all
    cplx v[LARGEST];
    UNROLL for (int a = 0; a < LARGEST; ++a) if (a < radix) {
      v[a] = a > 0 && !inverse ? mul(own[a * stride], factors[a * blocks]) : own[a * stride];
    }
    dft(radix, inverse, v);
    UNROLL for (int a = 0; a < LARGEST; ++a) if (a < radix) {
      own[a * stride] = a > 0 && inverse ? mul_conj(v[a], factors[a * blocks]) : v[a];
    }
  }
}

// All columns, in place, with a barrier before and after. The group is a whole number of times as large as they are
// many.
INLINE void transform(__local cplx* data, Tile tile, __global const int* restrict plan,
                      __global const cplx* restrict twiddles, bool inverse) {
  const int first = (int)get_local_id(0) / tile.columns, step = (int)get_local_size(0) / tile.columns;
  __local cplx* column = data + (int)get_local_id(0) - first * tile.columns;
  barrier(CLK_LOCAL_MEM_FENCE);
  _Pragma("unroll 1") for (int i = 0; i < tile.stages; ++i) {
    const int4 stage = ((__global const int4*)plan)[inverse ? tile.stages - 1 - i : i];
#define STAGE_IF(radix) \
  if (stage.x == radix) stage_of_radix(radix, inverse, stage, column, tile.pitch, first, step, twiddles);
    FOR_RADICES(STAGE_IF)
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// Puts a line into the column `plus` and, reversed, into the column `minus`. Either may be null.
INLINE void load_line(__global const cplx* values, Line line, Tile tile, int start, int step, __local cplx* data,
                      int plus, int minus) {
  FOR_ELEMENTS(first, start, step) {
    cplx value[AT_ONCE];
    EACH(j, first, step) value[n] = element_of(values, line, j);
    EACH(j, first, step) if (j < tile.length) {
      const cplx wrapped = tile.wraps ? times_i(element_of(values, line, j + tile.length)) : (cplx)(0);
      if (plus >= 0) data[j * tile.pitch + plus] = value[n] - wrapped;
      if (minus >= 0) data[(tile.length - 1 - j) * tile.pitch + minus] = value[n] + wrapped;
    }
  }
}

// Element j of a finished branch, which goes on beyond the length with a factor i. Zero for a column of -1.
INLINE cplx branch_at(__local const cplx* data, Tile tile, int column, int j) {
  if (column < 0) return (cplx)(0);
  const cplx value = data[(j < 0 ? j + tile.length : j < tile.length ? j : j - tile.length) * tile.pitch + column];
  return j < 0 ? -times_i(value) : j < tile.length ? value : times_i(value);
}

// Stores addend + factor * (plus + sign * minus). With one branch, the mirror image of `plus` stands for `minus`.
INLINE void store_line(__global cplx* values, Line line, Tile tile, int start, int step, __local const cplx* data,
                       int plus, int minus, real sign, cplx factor, __global const cplx* addend) {
  const int mirror = (tile.branches == 1 ? line.size : tile.length) - 1;
  if (tile.branches == 1) minus = plus, sign = line.sign;
  for (int first = line.first + start; first < line.size; first += AT_ONCE * step) {
    long at[AT_ONCE];
    cplx sum[AT_ONCE];
    EACH(j, first, step) at[n] = place(line, j);
    EACH(j, first, step) sum[n] = fetch(addend, addend ? at[n] : -1);
    EACH(j, first, step) if (at[n] >= 0) {
      const cplx both = branch_at(data, tile, plus, j) + sign * branch_at(data, tile, minus, mirror - j);
      values[at[n]] = mul_add(sum[n], factor, scale_in_class(line, j) * both);
    }
  }
}

#if !CONVOLVES

// The columns are the lanes of the plus branch, and then those of the minus branch.
#define FIND_LANE                                                                                         \
  const int tile_count = (lanes + tile.width - 1) / tile.width, own = get_local_id(0) & (tile.width - 1); \
  const int lane = (uint)get_group_id(0) % tile_count * tile.width + own,                                 \
            other = tile.branches == 2 ? tile.width + own : -1;                                           \
  const long outer = (uint)get_group_id(0) / tile_count;                                                  \
  const int start = (int)get_local_id(0) / tile.width, step = (int)get_local_size(0) / tile.width;        \
  const long in_spectrum = spectrum.offset + outer * spectrum.outer + lane * spectrum.lane;               \
  const Line line =                                                                                       \
      with_mirror(line_of(space, map, outer, lane, lane < lanes ? extent.size : 0), extent, lane % 3, SIGN_OF_FIELD)

__kernel void forward(FORWARD_PARAMETERS, GENERAL_PARAMETERS, FIELD_PARAMETERS) {
  SHIFT_FORWARD, SHIFT(plan, 8);
  FIND_LANE;
  load_line(values, line, tile, start, step, data, own, other);
  transform(data, tile, plan, twiddles, false);
  for (int e = start; e < tile.length && lane < lanes; e += step) {
    __local const cplx* element = data + ORDER(e) * tile.pitch;
    plus[in_spectrum + e * spectrum.step] = element[own];
    if (minus) minus[in_spectrum + spectrum.branch + e * spectrum.step] = element[other];
  }
}

__kernel void backward(BACKWARD_PARAMETERS, GENERAL_PARAMETERS, FIELD_PARAMETERS) {
  SHIFT_BACKWARD, SHIFT(plan, 9);
  FIND_LANE;
  FOR_ELEMENTS(first, start, step) {
    cplx in_plus[AT_ONCE], in_minus[AT_ONCE];
    EACH(e, first, step) {
      const long at = e < tile.length && lane < lanes ? in_spectrum + e * spectrum.step : -1;
      in_plus[n] = fetch(plus, at);
      in_minus[n] = fetch(minus + spectrum.branch, other < 0 ? -1 : at);
    }
    EACH(e, first, step) if (e < tile.length) {
      __local cplx* element = data + ORDER(e) * tile.pitch;
      element[own] = in_plus[n];
      if (other >= 0) element[other] = in_minus[n];
    }
  }
  transform(data, tile, plan, twiddles, true);
  store_line(values, line, tile, start, step, data, own, other, SIGN_OF_FIELD, FACTOR, addend);
}

#else

// The columns go by line, branch and component. Where both branches would not fit, they take turns, and the first
// leaves its part of the result in `spare`, which is laid out like `rows`.
__kernel void convolve(CONVOLVE_PARAMETERS, __global cplx* spare, GENERAL_PARAMETERS, FIELD_PARAMETERS) {
  GROUP_IN_TURN;
  SHIFT_CONVOLVE, SHIFT(spare, 11), SHIFT(plan, 12);
  const int per_line = spare ? 3 : 3 * tile.branches, items = (int)get_local_size(0) / tile.width;
  const int own = (int)get_local_id(0) / items, item = (int)get_local_id(0) - own * items;
  const long first = group * tile.width;
  const Line plain = {0, row_of_line(first + own, layout) + item % 3, 3, 0, first + own < lines ? extent.size : 0, 0,
                      0};
  const Line line = with_mirror(plain, extent, item % 3, SIGN_OF_FIELD);
  _Pragma("unroll 1") for (int turn = 0; turn < (spare ? 2 : 1); ++turn) {
    const int branch_starts[2] = {turn == 0 ? 0 : -1, per_line == 6 ? 3
                                                      : turn == 1   ? 0
                                                                    : -1};  // among a line's columns
    const int plus = branch_starts[0] < 0 ? -1 : own * per_line + item % 3,
              minus = branch_starts[1] < 0 ? -1 : own * per_line + branch_starts[1] + item % 3;
    load_line(rows, line, tile, item / 3, items / 3, data, plus, minus);
    transform(data, tile, plan, twiddles, false);
    const int lead = own & ~REFLECTED;  // over a substrate a line goes with its mirror image
    const long number = first_line + in_all_branches(min(first + lead, lines - 1 - REFLECTED), layout);
    _Pragma("unroll 1") for (int kx = item + (own - lead) * items; kx < tile.length; kx += items << REFLECTED) {
      __local cplx* element = data + ORDER(kx) * tile.pitch + lead * per_line;
#define FOR_FIELDS UNROLL for (int i = 0; i < 6 << REFLECTED; ++i)
#define IS_HELD (branch_starts[i / 3 % 2] >= 0)
#define IN_TILE element[i / 6 * per_line + branch_starts[i / 3 % 2] + i % 3]
      cplx f[2][2][3];
      FOR_FIELDS f[i / 6][i / 3 % 2][i % 3] = IS_HELD ? IN_TILE : (cplx)(0);
      multiply_fields(TABLES, number, kx, tile.length, REFLECTED, f);
      FOR_FIELDS if (IS_HELD) IN_TILE = f[i / 6][i / 3 % 2][i % 3];
    }
    transform(data, tile, plan, twiddles, true);
    store_line(spare && turn == 0 ? spare : rows, line, tile, item / 3, items / 3, data, plus, minus, SIGN_OF_FIELD,
               (cplx)(1, 0), turn == 1 ? spare : 0);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

#endif
