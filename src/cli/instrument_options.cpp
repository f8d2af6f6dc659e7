#include "cli/instrument_options.hpp"

#include <set>

#include "cli/sweep_options.hpp"

namespace aureole {
namespace {

constexpr std::array<Choice<bool>, 2> lens_sides{{{"up", true}, {"down", false}}};

void set_defocus(const Args& args, std::vector<double> heights, Invocation& invocation) {
  args.require(std::set(heights.begin(), heights.end()).size() == heights.size(), "a value is repeated");
  invocation.config.wanted.image.defocus = std::move(heights);
}

}  // namespace

void parse_lens(Args& args, Invocation& invocation) {
  const Vec3 axis = args.has_number() ? args.vector() : Vec3{0, 0, args.entry(lens_sides).value ? 1.0 : -1.0};
  args.require(axis != Vec3{}, "the axis must not be zero");
  invocation.config.wanted.lens = {normalized(axis), {args.non_negative("NA_min"), args.positive("NA_max")}};
}

void parse_image(Args& args, Invocation& invocation) {
  constexpr Index usual_pixels = 256, most_pixels = 8192;
  ImageRequest& image = invocation.config.wanted.image;
  image.kind = args.entry(image_kinds).value;
  image.aperture = args.positive("NA");
  if (image.kind != ImageKind::pupil) image.pixel = args.positive("pixel");
  image.pixels = args.has_number() ? args.integer("count", 1, most_pixels) : usual_pixels;
  if (!args.empty()) image.from_above = args.entry(lens_sides).value;
}

void parse_defocus(Args& args, Invocation& invocation) {
  std::vector<double> heights;
  do heights.push_back(args.within("z", -1e100, 1e100));
  while (!args.empty());
  set_defocus(args, std::move(heights), invocation);
}

void parse_defocus_range(Args& args, Invocation& invocation) {
  set_defocus(args, parse_range(args, false), invocation);
}

void parse_scan(Args& args, Invocation& invocation) {
  constexpr std::size_t most_places = 1'000'000;
  FieldPoints& scan = invocation.config.light.scan;
  scan = parse_places(args);
  args.require(scan.points.size() <= most_places, "at most a million places may be asked for");
}

}  // namespace aureole
