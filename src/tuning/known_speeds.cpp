#include "tuning/known_speeds.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/cache_folder.hpp"
#include "core/error.hpp"
#include "core/output_file.hpp"

namespace aureole {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceSpeed, bytes_per_second, single_flops, double_flops, launch_seconds)

namespace {

std::filesystem::path speeds_file() { return cache_folder() / "gpu-speeds-" AUREOLE_VERSION ".json"; }

std::string key_of(const DeviceInfo& device) { return device.name + ", " + device.driver; }

/// Empty if the file is missing or damaged.
std::map<std::string, DeviceSpeed> read_speeds() try {
  std::ifstream file(speeds_file());
  if (cache_folder().empty() || !file) return {};
  return nlohmann::json::parse(file);
} catch (const nlohmann::json::exception&) {
  return {};
}

}  // namespace

std::optional<DeviceSpeed> best_known_speed() {
  std::optional<DeviceSpeed> best;
  for (const auto& [key, speed] : read_speeds()) {
    if (!best || speed.bytes_per_second > best->bytes_per_second) best = speed;
  }
  return best;
}

std::optional<DeviceSpeed> known_speed(const DeviceInfo& device) {
  const auto speeds = read_speeds();
  const auto found = speeds.find(key_of(device));
  return found == speeds.end() ? std::nullopt : std::optional(found->second);
}

DeviceSpeed measure_and_keep(Accelerators& accelerators, int device) {
  const DeviceSpeed speed = accelerators.measure(device);
  const DeviceInfo& info = accelerators.devices().at(device);
  if (!info.is_gpu || cache_folder().empty()) return speed;
  auto speeds = read_speeds();
  speeds[key_of(info)] = speed;
  try {
    std::filesystem::create_directories(cache_folder());
    write_file(speeds_file(), nlohmann::json(speeds).dump(1) + "\n");
  } catch (const std::runtime_error&) {
    return speed;  // a cache that cannot be written only costs time
  }
  return speed;
}

}  // namespace aureole
