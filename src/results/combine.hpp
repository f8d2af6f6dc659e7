// The ways in which jobs put the results of many solves together. They go by each array's rule, and know no names.
#pragma once

#include <functional>

#include "model/sweep.hpp"
#include "parallel/communicator.hpp"
#include "results/dataset.hpp"

namespace aureole {

/// Adds a term to a weighted mean, which starts empty. All terms must have the same arrays.
void add_weighted(Dataset& mean, double weight, Dataset term);

/// One dataset from those of a sweep's points, the last axis changing fastest. An array that a point lacks, or has
/// with shorter axes, is filled up with NaN. A swept axis takes the place of the array wavelength or eq_rad; if it is
/// named like any other array or axis, its name gains the ending _swept. Without an axis it is the one point.
Dataset stack(const std::vector<Axis>& swept, const std::function<Dataset(Index point)>& at);

/// The inverse, for one point. It has the arrays wavelength and eq_rad, also where axes took their place.
Dataset point_of(const Dataset& stacked, Index point);

/// Whether it was solved for, and did not fail.
bool has_results(const Dataset& point);

std::vector<Axis> axes_of(std::span<const SweepVariable> variables);

/// Where a point of a sweep lies, as "eq_rad = 0.1, wavelength = 0.55".
std::string place_of(const Dataset& stacked, Index point);

/// Gives every rank the whole of the arrays that were split among them by voxels. Collective.
void gather_voxels(Dataset& results, Communicator& ranks);

}  // namespace aureole
