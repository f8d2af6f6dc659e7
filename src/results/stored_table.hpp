// New results from the stored ones of sweeps, without a solve.
#pragma once

#include "model/config.hpp"
#include "results/dataset.hpp"

namespace aureole {

/// One table with the points of all, over every value of their variables. Tables of one wavelength or size each gain
/// that axis. Of two results for one point the first stands.
Dataset merged(std::span<const Dataset> tables);

/// The mean over the table's sizes, by the distribution of `request`. The variables of its sweep become the first axes.
Dataset weighed(const Dataset& table, const Config& request);

/// The mean of tables with the same points, by their shares of the particles.
Dataset mixed(std::span<const Dataset> tables, std::span<const double> shares);

/// With the expansion and the mass coefficients, if they are wanted.
Dataset completed(const Dataset& table, const WantedResults& wanted);

}  // namespace aureole
