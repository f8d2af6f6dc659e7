#pragma once

#include "matvec/fused/spectrum.hpp"
#include "matvec/fused/work_layout.hpp"

namespace aureole::AUREOLE_ISA {

/// Like a symmetric field, a cyclic convolution has the plus branches of x and y alone.
inline constexpr Parity cyclic_branches{1, 1};

/// The middle pass, on one sheet of ky (see Spectrum) in cache: transform z; for each group of kz, transpose so that
/// the lanes hold both branches of that group, then transform x, multiply and transform back; invert z. A field that is
/// folded across z has one branch, so two sheets then take the places of the branches.
template <class T>
class PlanePass {
 public:
  PlanePass(const ConvolutionSpec& spec, HostWorkspace& workspace)
      : workspace_(workspace),
        sheet_(spec.cyclic != nullptr || workspace.context.ranks.size() > 1
                   ? 1
                   : planes_in_sheet(spec.min_lengths(workspace.voxels.box), stage_costs, group)),
        lengths_(
            transform_lengths(spec, workspace.voxels.box,
                              [&](const Int3& least) { return choose_lengths(least, stage_costs, group / sheet_); })),
        along_z_(workspace.voxels.box.z, lengths_.z, 1),
        along_x_(workspace.voxels.box.x, lengths_.x, 3),
        branch_pitch_(round_up(sheet_ * lengths_.z, group)),
        column_pitch_(odd_pitch(2 * branch_pitch_)),
        line_room_(odd_pitch(std::max(round_up(along_x_.room(), lanes<T>) + lanes<T>, along_z_.room()))),
        odd_axis_(spec.tensor->odd_axis()),
        spectra_(Spectrum<T>::all_of(spec, lengths_, sheet_, workspace)) {
    if (spec.cyclic == nullptr) return;
    const CyclicLayout& cyclic = spec.cyclic->layout;
    for (const Index m : frequency_order(plan_line(cyclic.shear == 0 ? 1 : lengths_.y, stage_costs)))
      cyclic_x_.emplace_back(workspace.voxels.box.x, lengths_.x, 3, cyclic.twist_x(m));
    if (!Spectrum<T>::pairs_planes(spec, workspace)) return;
    places_.resize(lengths_.y);
    for (Index place = 0; const Index m : frequency_order(plan_line(lengths_.y, stage_costs))) places_[m] = place++;
  }

  const Int3& lengths() const { return lengths_; }
  /// What a way there and back multiplies by.
  double gain() const { return (cyclic_x_.empty() ? 8 : 2) * cell_count(lengths_); }
  /// The sign that goes with the minus branch of an axis.
  T minus_sign(int axis) const { return axis == odd_axis_ ? -1 : 1; }

  /// On planes that are `pitch` packs apart.
  void convolve(const WorkLayout<T>& layout, Range planes, Pack<T>* data, Index pitch, Parity parity) const {
    if (!places_.empty()) return convolve_pairs(layout, data, pitch, parity.y);
    if (!cyclic_x_.empty()) parity = cyclic_branches;
    Threads& threads = workspace_.context.threads;
    if (!parity.folded) parity.z = 0;
    const Index branches = parity.y == 0 ? 2 : 1, at_once = parity.z == 0 ? 1 : 2;
    const Index sheets = ceil_div(planes.size(), sheet_), count = ceil_div(sheets, at_once);
    const Index half = pitch / layout.branches;
    const auto start = [&](Index sheet) { return data + sheet * sheet_ * pitch; };
    // One thread takes both branches, which share a sheet of the tensor, unless that would leave threads idle.
    const Index together = count % threads.count() == 0 || count >= 8 * threads.count() ? branches : 1;
    threads.for_ranges(branches * count, together, [&](Range tasks) {
      for (Index task = tasks.begin; task < tasks.end; ++task) {
        const Index first = task / branches * at_once, last = std::min(first + at_once, sheets) - 1;
        const Index branch = task % branches;
        const Lookahead<T> next{start(last + 1) + branch * half,
                                layout.exceeds_cache() && last + 1 < sheets ? half : 0};
        convolve_sheet({layout,
                        parity,
                        int(branch),
                        {start(first), start(last)},
                        pitch,
                        {planes.begin + first, planes.begin + last}},
                       next);
      }
    });
  }

 private:
  static constexpr Index group = Spectrum<T>::group;

  /// One branch of y in a sheet of the work array.
  struct Task {
    const WorkLayout<T>& layout;
    Parity parity;
    int y_branch;
    std::array<Pack<T>*, 2> planes;  ///< The first of each sheet.
    Index pitch;                     ///< From plane to plane, in packs.
    std::array<Index, 2> sheets;     ///< The second is the first again, unless z is folded.
  };

  /// The plane at -ky has the tensors of ky, with the signs of a minus branch. With a parity along y it is left
  /// out, as the last pass adds the mirror image of the others; a plane that is its own opposite then counts half.
  void convolve_pairs(const WorkLayout<T>& layout, Pack<T>* data, Index pitch, int y_parity) const {
    const Index length = lengths_.y;
    const auto plane = [&](Index m) { return data + places_[m % length] * pitch; };
    const auto ahead = [&](Index m) { return Lookahead<T>{plane(m), layout.exceeds_cache() ? pitch : 0}; };
    workspace_.context.threads.for_each(length / 2 + 1, [&](Index m) {
      Pack<T>*const own = plane(m), *const opposite = plane(length - m);
      const bool takes_both = own != opposite && y_parity == 0;
      convolve_sheet({layout, cyclic_branches, 0, {own, own}, pitch, {m, m}}, ahead(takes_both ? length - m : m + 1));
      if (takes_both) convolve_sheet({layout, cyclic_branches, 1, {opposite, opposite}, pitch, {m, m}}, ahead(m + 1));
      if (y_parity == 0) return;
      for (Index i = 0; i < pitch; ++i) opposite[i] = own == opposite ? own[i].times(T(0.5)) : Pack<T>{};
    });
  }

  /// `next` is what this thread will probably want afterwards.
  void convolve_sheet(const Task& task, Lookahead<T> next) const {
    const Index packs = task.layout.row_packs;
    auto* const columns =
        reinterpret_cast<Pack<T>*>(workspace_.scratch((packs * column_pitch_ + 3 * line_room_) * sizeof(Pack<T>)));
    Pack<T>* const values = columns + packs * column_pitch_;
    for (Index pack = 0; pack < packs; ++pack) transform_column(task, pack, values, columns + pack * column_pitch_);
    const Index packs_transformed = 2 * along_x_.stages() * along_x_.length() * branch_pitch_ / group;
    next.per_16_packs = ceil_div(16 * next.remaining, packs_transformed);
    for (Index kz = 0; kz < branch_pitch_; kz += group) convolve_group(task, columns + kz, values, kz / group, next);
    // What the steps along x have not fetched of the next plane is shared out among the columns.
    const Index share = std::max<Index>(0, next.remaining) / packs;
    for (Index pack = 0; pack < packs; ++pack) {
      restore_column(task, pack, columns + pack * column_pitch_,
                     {next.next + pack * share, share, 1, ceil_div(16, along_z_.stages())});
    }
  }

  /// The signs of the yz, xz and xy elements in the plus branch of x.
  struct Signs {
    Simd<T> yz, xz, xy;
  };

  void transform_column(const Task& task, Index pack, Pack<T>* values, Pack<T>* column) const {
    const auto* const layers = task.layout.layers.data();
    const Index count = std::ssize(task.layout.layers);
    const auto gather = [=, y_branch = task.y_branch, first = values + along_z_.size() - count](const Pack<T>* plane) {
      for (Index z = 0; z < count; ++z)
        first[z] = layers[z].packs.contains(pack) ? plane[layers[z].origin(y_branch) + pack] : Pack<T>{};
    };
    for (int half = 0; half < 2; ++half) {
      const Index planes = spectra_.front().planes_in(task.sheets[half]), length = along_z_.length();
      Pack<T>* const own = column + half * branch_pitch_;
      for (Index plane = 0; plane < planes && (half == 0 || task.parity.z != 0); ++plane) {
        Pack<T>* const plus = own + plane * length;
        gather(task.planes[half] + plane * task.pitch);
        if (task.parity.z != 0) along_z_.unfold(values, z_signs_.of(pack, task.parity.z));
        along_z_.forward(values, {plus}, {task.parity.z == 0 ? plus + branch_pitch_ : nullptr});
      }
      for (Index kz = planes * length; kz < branch_pitch_; ++kz) own[kz] = Pack<T>{};
    }
  }

  void restore_column(const Task& task, Index pack, Pack<T>* column, Lookahead<T> next) const {
    const auto* const layers = task.layout.layers.data();
    const Index below = along_z_.size() - std::ssize(task.layout.layers);
    const auto into = [=, y_branch = task.y_branch](Pack<T>* plane) {
      return [=](Index z, const Pack<T>& value) {
        if (layers[z - below].packs.contains(pack)) plane[layers[z - below].origin(y_branch) + pack] = value;
      };
    };
    for (int half = 0; half < (task.parity.z == 0 ? 1 : 2); ++half) {
      for (Index plane = 0; plane < spectra_.front().planes_in(task.sheets[half]); ++plane) {
        Pack<T>* const plus = column + half * branch_pitch_ + plane * along_z_.length();
        Pack<T>* const minus = task.parity.z == 0 ? plus + branch_pitch_ : nullptr;
        along_z_.backward({plus, std::exchange(next, {})}, {minus});
        const auto emit = into(task.planes[half] + plane * task.pitch);
        task.parity.z == 0 ? along_z_.merge(plus, minus, minus_sign(2), 0, emit)
                           : along_z_.merge_mirrored(plus, true, z_signs_.of(pack, task.parity.z), emit);
      }
    }
  }

  /// The line of tensors that will follow this one in a sheet's place.
  Lookahead<T> next_tensors(const Task& task, int half, Index kz_group) const {
    const Spectrum<T>& spectrum = spectra_.front();
    const Index at_once = task.parity.z == 0 ? 1 : 2;
    const bool is_last = (kz_group + 1) * group == branch_pitch_;
    const Index sheet = task.sheets[half] + (is_last ? at_once : 0);
    if (!spectrum.exceeds_cache() || !spectrum.has_sheet(sheet)) return {};
    return {reinterpret_cast<const Pack<T>*>(spectrum.line(sheet, is_last ? 0 : kz_group + 1)), along_x_.length(), 1,
            ceil_div(8 * at_once, along_x_.stages())};
  }

  void convolve_group(const Task& task, Pack<T>* columns, Pack<T>* values, Index kz_group, Lookahead<T>& next) const {
    const Index packs = task.layout.row_packs, column_pitch = column_pitch_, branch_pitch = branch_pitch_;
    const int x_parity = task.parity.x;
    const bool x_is_folded = task.parity.folded && x_parity != 0;
    const auto mirror_sign = mirror_signs_along_x<T>(x_parity);
    const auto in_columns = [=](Index pack) {
      Pack<T>*const up = columns + pack * column_pitch, *const down = up + branch_pitch;
      return [=](int i) -> auto& { return i < group ? up[i] : down[i - group]; };
    };
    const auto in_line = [start = values + (x_is_folded ? along_x_.size() / 6 * 3 : 0)](Index pack) {
      return [first = start + pack * lanes<T>](int i) -> auto& { return first[i]; };
    };
    for (Index pack = 0; pack < packs; ++pack) transpose_packs<T>(in_columns(pack), in_line(pack));
    if (x_is_folded) along_x_.unfold(values, mirror_sign);

    const bool is_paired = task.parity.z != 0;
    typename Line<T>::Branch plus{along_x_.wraps() ? values + 2 * line_room_ : values, next_tensors(task, 0, kz_group)},
        minus{x_parity == 0 ? values + line_room_ : nullptr, next};
    const Simd<T> both_branches = by_lane<T>([](int lane) { return lane < group ? 1 : -1; });
    const Simd<T> z_sign = is_paired ? Simd<T>{} + 1 : both_branches, y_sign = Simd<T>{} + T(1 - 2 * task.y_branch);
    const Signs signs{y_sign * z_sign, z_sign, y_sign};
    const Line<T>& line = cyclic_x_.empty() ? along_x_ : cyclic_x_[task.sheets[0] % cyclic_x_.size()];
    line.begin(values, plus, minus);
    // Long lines go part by part, which keeps the inner stages in the first-level cache.
    const Index parts = along_x_.parts(), part_size = along_x_.length() / 3 / parts;
    const Index step = std::max<Index>(1, (16 << 10) / (6 * part_size * Index(sizeof(Pack<T>))));
    // Of two sheets, the first one's tensors are fetched on the way there, and the second one's on the way back.
    Lookahead<T> waiting = is_paired ? next_tensors(task, 1, kz_group) : Lookahead<T>{};
    const auto change_places = [&] {
      if (is_paired) std::swap(plus.lookahead, waiting);
    };
    for (Index part = 0; part < parts; part += step) {
      const Range some{part, std::min(parts, part + step)}, kx{some.begin * part_size, some.end * part_size};
      for (auto* branch : {&plus, &minus}) line.go_on(*branch, some);
      if (spectra_.size() == 1) {
        multiply<false>(plus.data, minus.data, kx, task.sheets, kz_group, signs);
      } else {
        multiply<true>(plus.data, minus.data, kx, task.sheets, kz_group, signs);
      }
      change_places();
      for (auto* branch : {&plus, &minus}) line.go_back(*branch, some);
      change_places();
    }
    change_places();
    for (auto* branch : {&plus, &minus}) line.end(*branch);
    next = minus.lookahead;

    // Where it can, the sum of the branches goes straight into the transposition.
    const Index direct = along_x_.wraps() || x_parity != 0 ? 0 : std::min(packs, along_x_.length() / lanes<T>);
    const T sign = minus_sign(0);
    for (Index pack = 0; pack < direct; ++pack) {
      const Pack<T>*const up = plus.data + pack * lanes<T>, *const down =
                                                                minus.data + along_x_.length() - 1 - pack * lanes<T>;
      transpose_packs<T>([=](int i) { return up[i] + down[-i].times(sign); }, in_columns(pack));
    }
    const auto emit = [=](Index i, const Pack<T>& value) { values[i] = value; };
    if (x_parity == 0) along_x_.merge(plus.data, minus.data, sign, direct * lanes<T>, emit);
    if (x_parity != 0 && cyclic_x_.empty()) along_x_.merge_mirrored(plus.data, x_is_folded, mirror_sign, emit);
    for (Index pack = direct; pack < packs; ++pack) transpose_packs<T>(in_line(pack), in_columns(pack));
  }

  template <bool reflected>
  [[gnu::flatten]] void multiply(Pack<T>* plus, Pack<T>* minus, Range kx, std::array<Index, 2> sheets, Index kz_group,
                                 const Signs signs) const {
    const Simd<T>* const lower = spectra_.front().line(sheets[0], kz_group);
    const Simd<T>* const upper = spectra_.front().line(sheets[1], kz_group);
    const Simd<T>* const alike = reflected ? spectra_[1].line(sheets[0], kz_group) : nullptr;
    const Simd<T>* const reversed = reflected ? spectra_[2].line(sheets[0], kz_group) : nullptr;
    const auto apply_signs = [&](Pack<T>* t) {
      t[3] = t[3].times(signs.yz);
      t[4] = t[4].times(signs.xz);
      t[5] = t[5].times(signs.xy);
    };
    for (Index k = kx.begin; k < kx.end; ++k) {
      Pack<T> t[6], r[6];
      unrolled<6>([&](auto e) {
        t[e] = joined<T>(lower[6 * k + e], upper[6 * k + e]);
        if constexpr (reflected) r[e] = doubled<T>(alike[6 * k + e]) + doubled<T>(reversed[6 * k + e]).times(signs.xz);
      });
      apply_signs(t);
      if constexpr (reflected) apply_signs(r);
      // Reversing x is a change of the x component's sign before and after.
      const auto convolve_point = [&](Pack<T>& x, Pack<T>& y, Pack<T>& z, auto flip) {
        const Pack<T> a = flip(x), b = y, c = z;
        Pack<T> u = multiply_add(multiply_add(t[0] * a, t[5], b), t[4], c);
        Pack<T> v = multiply_add(multiply_add(t[5] * a, t[1], b), t[3], c);
        Pack<T> w = multiply_add(multiply_add(t[4] * a, t[3], b), t[2], c);
        if constexpr (reflected) {
          const Pack<T> image_a = swap_halves<T>(a), image_b = swap_halves<T>(b), image_c = swap_halves<T>(c);
          u = multiply_add(multiply_add(multiply_add(u, r[0], image_a), r[5], image_b), r[4], image_c);
          v = multiply_add(multiply_add(multiply_add(v, r[5], image_a), r[1], image_b), r[3], image_c);
          w = multiply_add(w, r[2], image_c) - multiply_add(r[4] * image_a, r[3], image_b);
        }
        x = flip(u);
        y = v;
        z = w;
      };
      convolve_point(plus[3 * k], plus[3 * k + 1], plus[3 * k + 2], [](const Pack<T>& z) { return z; });
      if (minus == nullptr) continue;
      convolve_point(minus[3 * k + 2], minus[3 * k + 1], minus[3 * k],
                     [](const Pack<T>& z) { return Pack<T>{-z.re, -z.im}; });
    }
  }

  RowSigns<T> z_signs_{2};
  HostWorkspace& workspace_;
  Index sheet_;
  Int3 lengths_;
  Line<T> along_z_, along_x_;
  Index branch_pitch_, column_pitch_, line_room_;
  int odd_axis_;
  std::vector<Spectrum<T>> spectra_;
  std::vector<Line<T>> cyclic_x_;  // with a Bloch vector's twist, which in an oblique lattice goes by the plane
  std::vector<Index> places_;      // of the planes by their frequency, if opposite ones share their tensors
};

}  // namespace aureole::AUREOLE_ISA
