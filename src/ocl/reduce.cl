// Sums over a work-group of GROUP items, a power of two, in a fixed order.
INLINE double2 group_sum(double2 value, __local double2* scratch) {
  const int i = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  scratch[i] = value;
  for (int width = GROUP / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < width) scratch[i] += scratch[i + width];
  }
  return scratch[i];  // the sum, for item 0
}

// One work-group for each dot product.
__kernel void sum_groups(__global const double2* partial, int groups, __global double2* sums) {
  __local double2 scratch[GROUP];
  double2 sum = 0;
  for (int i = get_local_id(0); i < groups; i += GROUP) sum += partial[get_group_id(0) * groups + i];
  sum = group_sum(sum, scratch);
  if (get_local_id(0) == 0) sums[get_group_id(0)] = sum;
}
