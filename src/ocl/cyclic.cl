// The transforms have the twist 1/4. These phase ramps move that to a periodic target's own; see ocl/bloch_ramps.hpp.

// y = addend + x times the phases of its cell along x and along y, or their conjugates.
__kernel void ramp_voxels(long items, __global const int* map, int4 box, __global const cplx* phases, int conjugates,
                          __global const cplx* x, __global cplx* y, __global const cplx* addend) {
  const long i = get_global_id(0), cell = i / 3;
  if (i >= items || map[cell] < 0) return;
  const long at = 3L * map[cell] + i % 3;
  const cplx phase = mul(phases[cell % box.x], phases[box.x + cell / box.x % box.y]);
  y[at] = (addend ? addend[at] : (cplx)(0)) + (conjugates ? mul_conj(x[at], phase) : mul(x[at], phase));
}

// On the array [ky][layer][row], with phases by ky and x.
__kernel void ramp_rows(long items, __global cplx* rows, long row, int layers, int width, __global const cplx* phases,
                        int conjugates) {
  const long i = get_global_id(0);
  if (i >= items || i % row >= 3 * width) return;
  const cplx phase = phases[i / row / layers * width + i % row / 3];
  rows[i] = conjugates ? mul_conj(rows[i], phase) : mul(rows[i], phase);
}
