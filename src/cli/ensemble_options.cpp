#include "cli/ensemble_options.hpp"

#include "core/number_rows.hpp"
#include "shapes/shape.hpp"

namespace aureole {
namespace {

/// Between the two radii that follow, if any do.
SizeDistribution cut_off(const SizeDistribution& whole, Args& args) {
  if (args.empty()) return whole;
  const double least = args.non_negative("min"), greatest = args.positive("max");
  args.require(1.001 * least < greatest, "<max> must be above 1.001 times <min>");
  return whole.cut(least, greatest);
}

SizeDistribution parse_lognormal(Args& args) {
  const double median = args.positive("median");
  return cut_off(SizeDistribution::lognormal(median, args.within("sigma_g", 1.001, 5)), args);
}

SizeDistribution parse_gamma(Args& args) {
  const double radius = args.positive("r_eff");
  return cut_off(SizeDistribution::gamma(radius, args.within("v_eff", 1e-5, 0.49)), args);
}

SizeDistribution parse_power_law(Args& args) {
  const double exponent = args.within("exponent", -10, 10), least = args.positive("min"),
               greatest = args.positive("max");
  args.require(1.001 * least < greatest && greatest < 1e12 * least, "<max> must be from 1.001 to 1e12 times <min>");
  return SizeDistribution::power_law(exponent, least, greatest);
}

SizeDistribution parse_listed_sizes(Args& args) {
  std::vector<SizeDistribution::Bin> bins;
  do bins.push_back({args.positive("radius"), args.non_negative("number")});
  while (!args.empty());
  return SizeDistribution::listed(std::move(bins));
}

constexpr TableQuantity size_quantities[] = {{"radius", "radius r eq_rad", 0, Dimension::length},
                                             {"diameter", "diameter d", 0, Dimension::length, 0.5},
                                             {"number", "number n count weight share fraction", 1}};

SizeDistribution parse_size_table(Args& args) {
  TextReader file(args.word("filename"));
  NumberRows rows(file, {size_quantities, 2, {"radius number"}, "radius number"});
  std::vector<SizeDistribution::Bin> bins;
  while (rows.next()) {
    if (!(rows[0] > 0 && rows[1] >= 0)) file.fail("the radius must be positive, and the number not negative");
    bins.push_back({rows[0], rows[1]});
  }
  Reading reading = rows.reading();
  for (SizeDistribution::Bin& bin : bins) bin.radius *= reading.length_unit.value_or(1);
  reading.length_unit.reset();
  args.note(reading);
  return SizeDistribution::listed(std::move(bins));
}

struct SizeForm {
  std::string_view name, usage, help;
  SizeDistribution (*parse)(Args&);
};

constexpr std::array<SizeForm, 5> size_forms{{
    {"lognormal", "<median> <sigma_g> [<min> <max>]",
     "By the median radius and the geometric standard deviation; perhaps only between two radii.", parse_lognormal},
    {"gamma", "<r_eff> <v_eff> [<min> <max>]", "Likewise, by the effective radius and the effective variance.",
     parse_gamma},
    {"power", "<exponent> <min> <max>", "dn/dr in proportion to r^-exponent, between two radii.", parse_power_law},
    {"list", "<radius> <number> [...]", "Just these radii, with so many particles of each.", parse_listed_sizes},
    {"table", "<filename>", "The same from the rows of a file.", parse_size_table},
}};

}  // namespace

void parse_mixture(Args& args, Invocation& invocation) {
  std::vector<Ensemble::Component>& mixture = invocation.config.ensemble.mixture;
  mixture.clear();
  do {
    const double share = args.positive("share");
    std::vector<std::string> words;
    while (!args.empty() && !args.take("+")) words.push_back(args.word("type"));
    Args own("mixture", std::move(words));
    const Shape& shape = mixture.emplace_back(share, make_shape(own)).shape;
    own.finish();
    const Vec3 sides = shape.recorded_spacings.value_or(Vec3{1, 1, 1});
    own.require(std::ranges::all_of(shape.materials, &std::vector<std::string>::empty) &&
                    shape.anisotropic_row.empty() && sides.x == sides.y && sides.x == sides.z,
                "this shape has materials or voxels of its own; solve it apart, and mix by -combine with -shares");
  } while (!args.empty());
}

void parse_size_distribution(Args& args, Invocation& invocation) {
  invocation.config.ensemble.sizes = args.entry(size_forms).parse(args);
}

std::vector<SubOption> size_distribution_forms() { return describe(size_forms); }

}  // namespace aureole
