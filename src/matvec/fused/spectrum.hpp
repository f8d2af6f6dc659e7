#pragma once

#include "matvec/cyclic_tensor.hpp"
#include "matvec/fused/layer_spectrum.hpp"
#include "matvec/host_workspace.hpp"

namespace aureole::AUREOLE_ISA {

/// The plus branch of one table of an Octant, for this rank's planes of ky. A plane holds, for each group of lanes/2
/// values of kz, for each kx, the six elements as half packs. In a thin box a few planes make one sheet, along which
/// kz runs on from plane to plane, so that the groups are full; otherwise a sheet is a plane.
template <class T>
class Spectrum {
 public:
  static constexpr Index group = lanes<T> / 2;

  Spectrum(const Octant& octant, int table, const Int3& lengths, Index sheet, bool invert, HostWorkspace& workspace)
      : Spectrum(lengths, sheet, workspace) {
    const Context& context = workspace.context;
    const PhaseTimer::Scope scope(context.timer, Phase::tensor_transform);
    const int ranks = context.ranks.size(), rank = context.ranks.rank();
    PlaneLayout layout =
        layout_of_layers(ceil_div(lengths.y, sheet), even_cuts(lengths.z, ranks), row_packs_ * sizeof(Pack<T>), rank);
    // A lone process transforms each plane in the place where it will stay.
    if (ranks == 1) layout.part_pitch = pitch_ * sizeof(Pack<T>);
    Buffer outgoing;
    std::byte* const parts = ranks == 1 ? values_.data() : outgoing.reserve(lengths.y * layout.part_pitch);
    const Oddness<T> parity(octant, table);

    const Range layers = even_share(lengths.z, ranks, rank);
    const Line<T> along_y(lengths.y, lengths.y, 1), along_z(lengths.z, lengths.z, 1), along_x(lengths.x, lengths.x, 6);
    context.threads.for_each(layers.size(), [&](Index i) {
      transform_layer(octant, table, layers.begin + i, along_y, reinterpret_cast<Pack<T>*>(parts) + i * row_packs_,
                      layout.part_pitch / sizeof(Pack<T>), workspace);
    });
    workspace.exchange.visit(layout, parts, context.threads.count(), PlaneExchange::Trip::one_way,
                             [&](Range planes, std::byte* data, Index pitch) {
                               context.threads.for_each(planes.size(), [&](Index i) {
                                 const auto* rows = reinterpret_cast<const Pack<T>*>(data + i * pitch);
                                 transform_sheet(parity, rows, along_z, &along_x, invert, planes.begin + i, workspace);
                               });
                             });
  }

  /// Of all tables of a convolution.
  static std::vector<Spectrum> all_of(const ConvolutionSpec& spec, const Int3& lengths, Index sheet,
                                      HostWorkspace& workspace) {
    const PhaseTimer::Scope scope(workspace.context.timer, Phase::tensor);
    if (spec.cyclic != nullptr) return all_cyclic(spec, lengths, workspace);
    const Octant octant(spec, workspace.voxels.box, lengths, workspace.context.threads);
    std::vector<Spectrum> spectra;
    spectra.reserve(octant.tables());
    for (int table = 0; table < octant.tables(); ++table)
      spectra.emplace_back(octant, table, lengths, sheet, spec.circulant_root.has_value(), workspace);
    return spectra;
  }

  /// Whether a cyclic tensor is kept only for the frequencies along y from zero to half the length, in that order.
  static bool pairs_planes(const ConvolutionSpec& spec, const HostWorkspace& workspace) {
    return spec.cyclic != nullptr && spec.cyclic->has_mirrors && spec.cyclic->layout.has_opposite_planes() &&
           workspace.context.ranks.size() == 1;
  }

  bool has_sheet(Index sheet) const { return owned_.contains(sheet); }
  Index planes_in(Index sheet) const { return std::min(sheet_, lengths_.y - sheet * sheet_); }
  bool exceeds_cache() const { return owned_.size() * pitch_ * sizeof(Pack<T>) > (1 << 20); }
  Simd<T>* line(Index sheet, Index kz_group) const {
    return values_.data<Simd<T>>() + 2 * (sheet - owned_.begin) * pitch_ + kz_group * 6 * lengths_.x;
  }

 private:
  Spectrum(const Int3& lengths, Index sheet, HostWorkspace& workspace)
      : lengths_(lengths),
        sheet_(sheet),
        layers_(sheet * lengths.z),
        owned_(workspace.exchange.owned(ceil_div(lengths.y, sheet))),
        row_packs_(ceil_div(6 * lengths.x, lanes<T>)),
        pitch_(odd_pitch(std::max(ceil_div(layers_, group) * 3 * lengths.x, layers_ * row_packs_))),
        values_(owned_.size() * pitch_ * Index(sizeof(Pack<T>))) {}

  /// Each rank makes its own planes, which lack only their transform along z.
  static std::vector<Spectrum> all_cyclic(const ConvolutionSpec& spec, Int3 lengths, HostWorkspace& workspace) {
    const CyclicPlanes source(spec, workspace.voxels.box.z, lengths.z);
    const std::vector<Index> along_x = frequency_order(plan_line(lengths.x, stage_costs)),
                             along_y = frequency_order(plan_line(lengths.y, stage_costs));
    const bool is_paired = pairs_planes(spec, workspace);
    if (is_paired) lengths.y = lengths.y / 2 + 1;
    const Line<T> along_z(lengths.z, lengths.z, 1);
    std::vector<Spectrum> spectra;
    spectra.reserve(source.tables());
    for (int table = 0; table < source.tables(); ++table) spectra.push_back(Spectrum(lengths, 1, workspace));
    const Range owned = spectra.front().owned_;
    workspace.context.threads.for_each(owned.size(), [&](Index i) {
      const Index ky = owned.begin + i;
      const std::vector<Sym3> tensors = source.plane(is_paired ? ky : along_y[ky], along_x);
      const auto* numbers = reinterpret_cast<const double*>(tensors.data());
      for (int table = 0; Spectrum& spectrum : spectra) {
        auto* const rows = reinterpret_cast<Pack<T>*>(spectrum.line(ky, 0));
        std::vector<T> rounded(2 * lanes<T> * spectrum.row_packs_);
        for (Index z = 0; z < lengths.z; ++z, numbers += 12 * lengths.x) {
          std::copy_n(numbers, 12 * lengths.x, rounded.begin());
          for (Index pack = 0; pack < spectrum.row_packs_; ++pack)
            rows[z * spectrum.row_packs_ + pack] = deinterleave(&rounded[2 * lanes<T> * pack]);
        }
        spectrum.transform_sheet({source, table++}, rows, along_z, nullptr, spec.circulant_root.has_value(), ky,
                                 workspace);
      }
    });
    return spectra;
  }

  void transform_layer(const Octant& octant, int table, Index z, const Line<T>& along_y, Pack<T>* target,
                       Index plane_pitch, HostWorkspace& workspace) const {
    const Index pitch = odd_pitch(lengths_.y);
    auto* const columns = reinterpret_cast<Pack<T>*>(workspace.scratch(row_packs_ * pitch * sizeof(Pack<T>)));
    transform_layer_along_y(octant, table, z, lengths_.x, along_y, columns, pitch, workspace.context.timer);
    for (Index ky = 0; ky < lengths_.y; ++ky) {
      Pack<T>* const row_of_plane = target + ky / sheet_ * plane_pitch + ky % sheet_ * lengths_.z * row_packs_;
      for (Index pack = 0; pack < row_packs_; ++pack) row_of_plane[pack] = columns[pack * pitch + ky];
    }
  }

  /// `along_x` is null if that axis is done.
  void transform_sheet(const Oddness<T>& parity, const Pack<T>* rows, const Line<T>& along_z, const Line<T>* along_x,
                       bool invert, Index sheet, HostWorkspace& workspace) {
    const Index padded = round_up(layers_, lanes<T>), pitch = odd_pitch(padded), used = planes_in(sheet) * lengths_.z;
    auto* const columns =
        reinterpret_cast<Pack<T>*>(workspace.scratch(row_packs_ * (pitch + lanes<T>)*sizeof(Pack<T>)));
    Pack<T>* const across = columns + row_packs_ * pitch;
    for (Index z = 0; z < padded; ++z) {
      for (Index pack = 0; pack < row_packs_; ++pack) {
        columns[pack * pitch + z] = z < used ? rows[z * row_packs_ + pack] : Pack<T>{};
      }
    }
    for (Index pack = 0; pack < row_packs_; ++pack) {
      for (Index first = 0; first < used; first += lengths_.z)
        along_z.symmetric_spectrum(columns + pack * pitch + first, parity.in_row(pack, 2));
    }
    for (Index kz = 0; kz < layers_; kz += lanes<T>) {
      for (Index pack = 0; pack < row_packs_; ++pack) {
        transpose_packs<T>([&](int i) -> auto& { return columns[pack * pitch + kz + i]; },
                           [&](int i) -> auto& { return across[pack * lanes<T> + i]; });
      }
      if (along_x != nullptr) along_x->symmetric_spectrum(across, parity.along_x());
      for (Index kx = 0; kx < lengths_.x && invert; ++kx) invert_symmetric(across + 6 * kx, reciprocal<T>);
      std::transform(across, across + 6 * lengths_.x, line(sheet, kz / group), half_of<T, 0>);
      if (kz + group < layers_)
        std::transform(across, across + 6 * lengths_.x, line(sheet, kz / group + 1), half_of<T, 1>);
    }
  }

  Int3 lengths_;
  Index sheet_, layers_;  // the planes in a sheet, and its values of kz
  Range owned_;
  Index row_packs_, pitch_;
  Buffer values_;
};

}  // namespace aureole::AUREOLE_ISA
