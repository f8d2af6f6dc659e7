// The special kernels: transforms of lines of one length in local memory; see matvec/line_plan.hpp. The host defines
//   M                     the length          W      lanes in a tile          GROUP  work-items in a group
//   FIRST, LAST           the outer radices   PAD    1 to pad blocks of LAST  WRAPS  1 if lines exceed M
//   CONVOLVES             1 for the kernel along x, 0 for those along y and z
//   LINES, REFLECTED      for `convolve`: the lines of a group, and whether there is a substrate
//   BRANCHES              2, or 1 for a field that is symmetric along the line: its minus branch mirrors the plus one
//   FORWARD_STAGES(F), BACKWARD_STAGES(F)   F(radix, span, offset of the twiddles) for each inner stage
//   LAST_TWIDDLES, LARGEST, first_twiddles[] and dft(radix, inverse, v).

#define SPAN (M / FIRST)
#define SLOT(e) (((e) + (e) / LAST * PAD) * W)
#define BRANCH SLOT(M)
#define FOR_TASKS(t, count) for (int t = get_local_id(0); t < (count); t += GROUP)
#if LINES == \
    1  // a long line leaves room for few groups, so each must have all its loads of the tensor in flight at once
#define FOR_POINTS(t, count)                                                             \
  UNROLL for (int round = 0, t = get_local_id(0); round < ((count) + GROUP - 1) / GROUP; \
              ++round, t += GROUP) if ((count) % GROUP == 0 || t < (count))
#else
#define FOR_POINTS FOR_TASKS
#endif
#define FOR_PARTS(a, radix) UNROLL for (int a = 0; a < LARGEST; ++a) if (a < (radix))

INLINE void first_butterfly(cplx* v, bool inverse) {
  FOR_PARTS(a, FIRST) if (a > 0 && !inverse) v[a] = mul(v[a], first_twiddles[a]);
  dft(FIRST, inverse, v);
  FOR_PARTS(a, FIRST) if (a > 0 && inverse) v[a] = mul_conj(v[a], first_twiddles[a]);
}

// Twiddles are stored by part, then block.
INLINE void later_butterfly(cplx* v, int radix, int blocks, __global const cplx* restrict twiddles, bool inverse) {
  FOR_PARTS(a, radix) if (a > 0 && !inverse) v[a] = mul(v[a], twiddles[(a - 1) * blocks]);
  dft(radix, inverse, v);
  FOR_PARTS(a, radix) if (a > 0 && inverse) v[a] = mul_conj(v[a], twiddles[(a - 1) * blocks]);
}

// Butterfly i of the plus branch has the inputs of butterfly SPAN - 1 - i of the minus branch. Along x the lanes of
// that branch are reversed too, so that neighbouring work-items reach different banks.
#define MINUS_LANE(lane) (CONVOLVES ? W - 1 - (lane) : (lane))
#define PLUS(a) tile[SLOT(i) + (a) * SLOT(SPAN) + lane]
#define MINUS(a) tile[BRANCH + SLOT(SPAN - 1 - i) + (a) * SLOT(SPAN) + MINUS_LANE(lane)]

INLINE void begin_line(__global const cplx* values, Line line, int i, __local cplx* tile, int lane) {
  cplx plus[LARGEST], minus[LARGEST];
  FOR_PARTS(a, FIRST) {
    plus[a] = minus[FIRST - 1 - a] = element_of(values, line, a * SPAN + i);
    if (WRAPS) {
      const cplx wrapped = times_i(element_of(values, line, a * SPAN + i + M));
      plus[a] -= wrapped;
      minus[FIRST - 1 - a] += wrapped;
    }
  }
  first_butterfly(plus, false);
  FOR_PARTS(a, FIRST) PLUS(a) = plus[a];
  if (BRANCHES == 1) return;
  first_butterfly(minus, false);
  FOR_PARTS(a, FIRST) MINUS(a) = minus[a];
}

// Stores factor * sum + addend at the places of butterfly i, and `other`, reversed, at those M further. All loads come
// first, as the addend may be the target.
INLINE void store_parts(cplx* sum, const cplx* other, int i, bool scaled, cplx factor, __global const cplx* addend,
                        Line line, __global cplx* values) {
  UNROLL for (int wrapped = 0; wrapped <= WRAPS; ++wrapped) {
    FOR_PARTS(a, FIRST) {
      if (wrapped) sum[a] = other[FIRST - 1 - a];
      if (scaled) sum[a] = mul(sum[a], factor);
    }
    if (addend) FOR_PARTS(a, FIRST) sum[a] += fetch(addend, place(line, a * SPAN + i + wrapped * M));
    FOR_PARTS(a, FIRST) {
      const long at = place(line, a * SPAN + i + wrapped * M);
      if (at >= 0) values[at] = sum[a];
    }
  }
}

// Stores plus + sign * minus.
INLINE void end_line(__local const cplx* tile, int lane, int i, real sign, bool scaled, cplx factor,
                     __global const cplx* addend, Line line, __global cplx* values) {
  cplx sum[LARGEST], other[LARGEST];
  FOR_PARTS(a, FIRST) sum[a] = PLUS(a);
  first_butterfly(sum, true);
  FOR_PARTS(a, FIRST) other[FIRST - 1 - a] = MINUS(FIRST - 1 - a);
  first_butterfly(other, true);
  FOR_PARTS(a, FIRST) {
    const cplx plus = sum[a], minus = sign * other[FIRST - 1 - a];
    sum[a] = plus + minus;
    other[FIRST - 1 - a] = times_i(plus - minus);
  }
  store_parts(sum, other, i, scaled, factor, addend, line, values);
}

// Element j of a finished plus branch, continued beyond M.
INLINE cplx plus_at(__local const cplx* tile, int j) {
  return j < M ? tile[SLOT(max(j, 0))] : times_i(tile[SLOT(j - M)]);
}

// Element j of the plus branch and of its mirror image, as the line stores it.
INLINE cplx mirrored_sum(__local const cplx* tile, Line line, int j) {
  return scale_in_class(line, j) * (plus_at(tile, j) + line.sign * plus_at(tile, line.size - 1 - j));
}

INLINE void end_mirrored_line(__local const cplx* tile, int i, bool scaled, cplx factor, __global const cplx* addend,
                              Line line, __global cplx* values) {
  cplx sum[LARGEST], other[LARGEST];
  FOR_PARTS(a, FIRST) {
    sum[a] = mirrored_sum(tile, line, a * SPAN + i);
    if (WRAPS) other[FIRST - 1 - a] = mirrored_sum(tile, line, a * SPAN + i + M);
  }
  store_parts(sum, other, i, scaled, factor, addend, line, values);
}

// The last stage of the way back, in place: a lone branch is needed whole, since each element goes with its image.
INLINE void finish_lone_branches(__local cplx* tiles) {
  FOR_TASKS(t, LINES * SPAN * W) {
    __local cplx* data = tiles + t / (SPAN * W) * BRANCH + SLOT(t / W % SPAN) + t % W;
    cplx v[LARGEST];
    FOR_PARTS(a, FIRST) v[a] = data[a * SLOT(SPAN)];
    first_butterfly(v, true);
    FOR_PARTS(a, FIRST) data[a * SLOT(SPAN)] = v[a];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void local_stage(__local cplx* tiles, int branches, int radix, int span, __global const cplx* restrict twiddles,
                        bool inverse) {
  const int per_branch = M / radix * W, stride = span == 1 ? W : SLOT(span);
  FOR_TASKS(t, branches * per_branch) {
    const int butterfly = t % per_branch / W, block = butterfly / span;
    __local cplx* data = tiles + t / per_branch * BRANCH + SLOT(block * radix * span + butterfly % span) + t % W;
    cplx v[LARGEST];
    FOR_PARTS(a, radix) v[a] = data[a * stride];
    later_butterfly(v, radix, M / radix / span, twiddles + block, inverse);
    FOR_PARTS(a, radix) data[a * stride] = v[a];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

#define STAGE_FORWARD(radix, span, offset) local_stage(tiles, BRANCHES* LINES, radix, span, twiddles + (offset), false);
#define STAGE_BACKWARD(radix, span, offset) local_stage(tiles, BRANCHES* LINES, radix, span, twiddles + (offset), true);
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void

#define MIRRORED(line, component) (BRANCHES == 1 ? with_mirror(line, extent, component, SIGN_OF_FIELD) : line)

#if !CONVOLVES

#define LINE_ACROSS(lane) MIRRORED(line_of(space, map, outer, lane, (lane) < lanes ? extent.size : 0), (lane) % 3)

KERNEL forward(FORWARD_PARAMETERS, FIELD_PARAMETERS) {
  SHIFT_FORWARD;
  __local cplx tiles[BRANCHES * BRANCH];
  const int tile_count = (lanes + W - 1) / W, first_lane = (uint)get_group_id(0) % tile_count * W;
  const long outer = (uint)get_group_id(0) / tile_count;
  FOR_TASKS(t, SPAN * W) { begin_line(values, LINE_ACROSS(first_lane + t % W), t / W, tiles, t % W); }
  barrier(CLK_LOCAL_MEM_FENCE);
  FORWARD_STAGES(STAGE_FORWARD)
  FOR_TASKS(t, (minus ? 2 : 1) * M / LAST * W) {
    const int branch = t / (M / LAST * W), block = t / W % (M / LAST), lane = first_lane + t % W;
    cplx v[LARGEST];
    FOR_PARTS(a, LAST) v[a] = tiles[branch * BRANCH + SLOT(block * LAST) + t % W + a * W];
    later_butterfly(v, LAST, M / LAST, twiddles + LAST_TWIDDLES + block, false);
    __global cplx* target = (branch ? minus + spectrum.branch : plus) + spectrum.offset + outer * spectrum.outer +
                            lane * spectrum.lane + block * LAST * spectrum.step;
    if (lane < lanes) FOR_PARTS(a, LAST) target[a * spectrum.step] = v[a];
  }
}

KERNEL backward(BACKWARD_PARAMETERS, FIELD_PARAMETERS) {
  SHIFT_BACKWARD;
  __local cplx tiles[BRANCHES * BRANCH];
  const int tile_count = (lanes + W - 1) / W, first_lane = (uint)get_group_id(0) % tile_count * W;
  const long outer = (uint)get_group_id(0) / tile_count;
  FOR_TASKS(t, BRANCHES * M / LAST * W) {
    const int branch = t / (M / LAST * W), block = t / W % (M / LAST), lane = min(first_lane + t % W, lanes - 1);
    __global const cplx* source = (branch ? minus + spectrum.branch : plus) + spectrum.offset + outer * spectrum.outer +
                                  lane * spectrum.lane + block * LAST * spectrum.step;
    cplx v[LARGEST];
    FOR_PARTS(a, LAST) v[a] = source[a * spectrum.step];
    later_butterfly(v, LAST, M / LAST, twiddles + LAST_TWIDDLES + block, true);
    FOR_PARTS(a, LAST) tiles[branch * BRANCH + SLOT(block * LAST) + t % W + a * W] = v[a];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  BACKWARD_STAGES(STAGE_BACKWARD)
  if (BRANCHES == 1) finish_lone_branches(tiles);
  FOR_TASKS(t, SPAN * W) {
    const Line line = LINE_ACROSS(first_lane + t % W);
    if (BRANCHES == 1) {
      end_mirrored_line(tiles + t % W, t / W, true, FACTOR, addend, line, values);
    } else {
      end_line(tiles, t % W, t / W, SIGN_OF_FIELD, true, FACTOR, addend, line, values);
    }
  }
}

#else

#define LINE_ALONG_X(own, component)                                                                                \
  MIRRORED(line_along_x(row_of_line(first + (own), layout) + (component), first + (own) < lines ? extent.size : 0), \
           component)

INLINE Line line_along_x(long start, int size) {
  const Line result = {0, start, 3, 0, size, 0, 0};
  return result;
}

// Field i is a line or its image over a substrate, a branch, and a component.
#define FOR_FIELDS UNROLL for (int i = 0; i < 6 * (1 + REFLECTED); ++i)
#define IS_HELD (i / 3 % 2 < BRANCHES)
#define FIELD data[(i / 6 * BRANCHES + i / 3 % 2) * BRANCH + (i / 3 % 2 ? MINUS_LANE(i % 3) : i % 3)]

// Along x, in place, with the three components as lanes: transform, multiply, transform back.
KERNEL convolve(CONVOLVE_PARAMETERS, FIELD_PARAMETERS) {
  GROUP_IN_TURN;
  SHIFT_CONVOLVE;
  __local cplx tiles[LINES * BRANCHES * BRANCH];
  const long first = group * LINES;
  FOR_TASKS(t, LINES * SPAN * 3) {
    const int own = t / (SPAN * 3);
    begin_line(rows, LINE_ALONG_X(own, t % 3), t / 3 % SPAN, tiles + own * BRANCHES * BRANCH, t % 3);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FORWARD_STAGES(STAGE_FORWARD)
  if (LAST > 1) STAGE_FORWARD(LAST, 1, LAST_TWIDDLES)
  FOR_POINTS(t, LINES / (1 + REFLECTED) * M) {
    const int own = t / M * (1 + REFLECTED);
    __local cplx* data = tiles + own * BRANCHES * BRANCH + SLOT(t % M);
    cplx f[2][2][3];
    FOR_FIELDS f[i / 6][i / 3 % 2][i % 3] = IS_HELD ? FIELD : (cplx)(0);
    multiply_fields(TABLES, first_line + in_all_branches(min(first + own, lines - 1 - REFLECTED), layout), t % M, M,
                    REFLECTED, f);
    FOR_FIELDS if (IS_HELD) FIELD = f[i / 6][i / 3 % 2][i % 3];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LAST > 1) STAGE_BACKWARD(LAST, 1, LAST_TWIDDLES)
  BACKWARD_STAGES(STAGE_BACKWARD)
  if (BRANCHES == 1) finish_lone_branches(tiles);
  FOR_TASKS(t, LINES * SPAN * 3) {
    const int own = t / (SPAN * 3);
    const Line line = LINE_ALONG_X(own, t % 3);
    if (BRANCHES == 1) {
      end_mirrored_line(tiles + own * BRANCH + t % 3, t / 3 % SPAN, false, (cplx)(0), 0, line, rows);
    } else {
      end_line(tiles + own * 2 * BRANCH, t % 3, t / 3 % SPAN, SIGN_OF_FIELD, false, (cplx)(0), 0, line, rows);
    }
  }
}

#endif
