// Fills the tensor's table in space. Arrays hold three of its six elements for each offset, as fields hold components.

// The taps of matvec/octant.cpp: (offset, weight if even, weight if odd).
INLINE double4 tap(int offset, int length, int which) {
  const double far = 0.5 * offset / length;
  if (offset == 0) return which == 0 ? (double4)(0, 1, 0, 0) : (double4)(length, 0, 1, 0);
  return which == 0 ? (double4)(offset, 1 - far, 1 - far, 0) : (double4)(2 * length - offset, -far, far, 0);
}

// LatticeGreen's tensor less the static point dipole's, rounded as on the host. See LatticeGreen::separated.
INLINE void lattice_correction(__global const double4* moments, int nodes, int offsets, int4 cell, double* correction) {
  double sum[6] = {0, 0, 0, 0, 0, 0};
  for (int k = 0; k < nodes; ++k, moments += offsets) {
    const double4 a = moments[cell.x], b = moments[cell.y], c = a.w * moments[cell.z];
    sum[0] -= a.z * b.x * c.x;
    sum[1] -= a.x * b.z * c.x;
    sum[2] -= a.x * b.x * c.z;
    sum[3] += a.x * b.y * c.y;
    sum[4] += a.y * b.x * c.y;
    sum[5] += a.y * b.y * c.x;
  }
  const double r[3] = {cell.x, cell.y, cell.z}, r2 = r[0] * r[0] + r[1] * r[1] + r[2] * r[2], r3 = r2 * sqrt(r2);
  UNROLL for (int e = 0; e < 6; ++e) {
    const double point = (e < 3 ? 3 * r[e % 3] * r[e % 3] / r2 - 1 : 3 * r[(e + 1) % 3] * r[(e + 2) % 3] / r2) / r3;
    correction[e] = r2 > 0 ? (float)sum[e] - (float)point : 0;
  }
}

// Octant's table 0, for a tensor a I + b R R^T whose (a, b) are listed by squared offset. `factors` is null for the
// tensor itself, and holds the six elements of -D D^T for the circulant. `nodes` is 0 off the lattice.
__kernel void radial_octant(long items, __global cplx* diagonal, __global cplx* across, __global const double4* radial,
                            int4 lengths, int4 extent, int first_layer, __global const double2* factors,
                            __global const double4* moments, int nodes, int offsets) {
  const long i = get_global_id(0);
  if (i >= items) return;
  const int x = i % lengths.x, y = i / lengths.x % lengths.y, z = i / lengths.x / lengths.y + first_layer;
  double2 sum[6] = {0, 0, 0, 0, 0, 0};
  const int taps = factors ? 8 : x < extent.x && y < extent.y && z < extent.z;
  for (int t = 0; t < taps; ++t) {
    const double4 u = factors ? tap(x, lengths.x, t & 1) : (double4)(x, 1, 1, 0);
    const double4 v = factors ? tap(y, lengths.y, t >> 1 & 1) : (double4)(y, 1, 1, 0);
    const double4 w = factors ? tap(z, lengths.z, t >> 2) : (double4)(z, 1, 1, 0);
    const double4 g = radial[(long)(u.x * u.x + v.x * v.x + w.x * w.x)];
    const double even = u.y * v.y * w.y,
                 weights[6] = {even, even, even, u.y * v.z * w.z, u.z * v.y * w.z, u.z * v.z * w.y};
    const double dyad[6] = {u.x * u.x, v.x * v.x, w.x * w.x, v.x * w.x, u.x * w.x, u.x * v.x};
    double correction[6] = {0, 0, 0, 0, 0, 0};
    if (nodes > 0) lattice_correction(moments, nodes, offsets, (int4)((int)u.x, (int)v.x, (int)w.x, 0), correction);
    UNROLL for (int e = 0; e < 6; ++e) sum[e] +=
        weights[e] * ((e < 3 ? g.xy : (double2)(0)) + dyad[e] * g.zw + (double2)(correction[e], 0));
  }
  UNROLL for (int e = 0; e < 6; ++e) {
    cplx value = (cplx)(sum[e].x, sum[e].y);
    if (factors) value = mul(value, (cplx)(factors[e].x, factors[e].y)) + (cplx)(e < 3 && x + y + z == 0 ? 1 : 0, 0);
    (e < 3 ? diagonal : across)[3 * i + e % 3] = value;
  }
}
