#pragma once

#include <array>
#include <functional>
#include <limits>
#include <optional>

#include "core/args.hpp"
#include "physics/green.hpp"

namespace aureole {

enum class InteractionKind { band_limited, fcd, fcd_st, igt, igt_so, lattice, nloc, nloc_av, poi };

inline constexpr std::array<Choice<InteractionKind>, 9> interaction_kinds{{
    {"band", InteractionKind::band_limited, "Band-limited: fcd, with a projector as its static part"},
    {"fcd", InteractionKind::fcd, "Filtered Green's tensor"},
    {"fcd_st", InteractionKind::fcd_st, "Filtered Green's tensor (quasistatic)"},
    {"igt", InteractionKind::igt, "Integrated Green's tensor"},
    {"igt_so", InteractionKind::igt_so, "Integrated Green's tensor [approximation O(kd^2)]"},
    {"lattice", InteractionKind::lattice, "Static part from the rotated finite-difference grid"},
    {"nloc", InteractionKind::nloc, "Non-local, by point values"},
    {"nloc_av", InteractionKind::nloc_av, "Non-local, averaged over the voxel"},
    {"poi", InteractionKind::poi, "as Point dipoles"},
}};

/// The two kinds of LatticeGreen.
enum class StaticProjector { finite_difference, band_limited };

struct InteractionModel {
  InteractionKind kind = InteractionKind::poi;
  double reach = std::numeric_limits<double>::infinity();  ///< Of igt's integration, in voxel sides.
  double tolerance = 0;                                    ///< Of igt's integration.
  double gaussian_width = 0;                               ///< For nloc and nloc_av.
};

/// The field at a non-zero separation from a voxel of unit polarization.
struct Interaction {
  std::function<Sym3(const Vec3&)> at;
  std::function<Radial(double distance)> radial = {};  ///< Set if the tensor has this simpler form.
  bool costly = false;                                 ///< Worth storing.
  /// If set, the voxels of one box interact by `radial`, with this in place of the point dipole's static part.
  std::optional<StaticProjector> on_lattice = {};
};

Interaction make_interaction(const InteractionModel& model, const Lattice& lattice);

}  // namespace aureole
