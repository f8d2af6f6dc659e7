#include "ocl/programs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/cache_folder.hpp"
#include "core/error.hpp"
#include "ocl/butterfly_source.hpp"
#include "ocl/sources.hpp"

namespace aureole {
namespace {

/// What a driver takes on the device for a process that only compiles, with room to spare.
constexpr double bytes_per_compiler = 1 << 30;

constexpr std::size_t compiled_by_the_run = 3;

// A special program takes about 0.5 s to compile, and saves about a third of the general one's time.
constexpr Index uses_before_special = 16;        // fewer are a set-up, or the checks of a solve
constexpr double seconds_before_ordering = 0.1;  // from another process
constexpr double seconds_before_waiting = 10;    // if none has delivered it by then, the run stops to compile it
constexpr int background_compilers = 2;
constexpr double seconds_between_looks = 0.05;

}  // namespace

Program::Program(cl::Program program) {
  std::vector<cl::Kernel> kernels;
  check(program.createKernels(&kernels), "making a kernel");
  for (const cl::Kernel& kernel : kernels) kernels_.emplace(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(), kernel);
}

Programs::Programs(const cl::Device& device, int number, int cores)
    : device_(device),
      number_(number),
      cores_(cores),
      usual_group_(Index(std::bit_floor(std::min<std::size_t>(256, device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>())))),
      cache_(device) {
  // A driver for CPUs keeps a cache of its own, and would compile every kernel once more to give out a binary.
  const int count =
      is_gpu(device) && cores > 1 ? compilers(double(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()) / 2) : 0;
  std::vector<std::string> missing = count > 0 ? general_sources(false) : std::vector<std::string>{};
  std::erase_if(missing, [&](const std::string& source) { return cache_.has(source); });
  // Each process takes a while to open the device, and holds up the others as it does. So this one takes the smallest.
  const std::size_t given = missing.size() - std::min(missing.size(), compiled_by_the_run);
  const auto processes = start_compilers(std::span(missing).first(given), count);
  context_ = open_context(device);
  for (std::size_t i = 0; i < given; ++i) {
    coming_[missing[i]] = std::async(std::launch::async, [this, process = processes[i % count], source = missing[i]] {
      process->wait();
      return cache_.load(context_, source);
    });
  }
  for (const std::string& source : std::span(missing).subspan(given)) get(source);
}

std::string Programs::whole_source(std::string_view source, Precision precision) const {
  return fmt::format("#define SINGLE {}\n#define USUAL_GROUP {}\n{}{}", int(precision == Precision::fp32), usual_group_,
                     sources::common, source);
}

std::string Programs::general_source(General kind, Precision precision) const {
  if (kind == General::vectors || kind == General::blocks)
    return whole_source(
        fmt::format("{}{}", sources::operands, kind == General::vectors ? sources::vectors : sources::blocks),
        precision);
  if (kind == General::voxels) return whole_source(sources::voxels, precision);
  return whole_source(fmt::format("#define CONVOLVES {}\n#define REFLECTED {}\n#define FOR_RADICES(F) F({})\n{}{}",
                                  int(kind != General::lines), int(kind == General::rows_over_substrate),
                                  fmt::join(general_radices, ") F("),
                                  butterfly_source({general_radices.begin(), general_radices.end()}), sources::general),
                      precision);
}

/// The slowest to compile come first. The rare ones serve a substrate or a block solve.
std::vector<std::string> Programs::general_sources(bool with_rare) const {
  const bool has_double = device_.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0;
  std::vector<std::string> all;
  for (const General kind :
       {General::rows_over_substrate, General::rows, General::lines, General::blocks, General::vectors}) {
    if ((kind == General::rows_over_substrate || kind == General::blocks) && !with_rare) continue;
    if (has_double) all.push_back(general_source(kind, Precision::fp64));
    all.push_back(general_source(kind, Precision::fp32));
  }
  if (has_double) {
    all.insert(all.end(),
               {whole_source(sources::tensor, Precision::fp64), whole_source(sources::tensor, Precision::fp32),
                whole_source(sources::voxels, Precision::fp64)});
  }
  return all;
}

int Programs::compilers(double spare_bytes) const {
  return int(std::min<double>(cores_, spare_bytes / bytes_per_compiler));
}

std::vector<std::shared_ptr<CompilerProcess>> Programs::start_compilers(std::span<const std::string> sources,
                                                                        int count) const {
  std::vector<std::shared_ptr<CompilerProcess>> processes;
  for (std::size_t first = 0; first < std::min(std::size_t(count), sources.size()); ++first) {
    std::vector<std::string> own;
    for (std::size_t i = first; i < sources.size(); i += count) own.push_back(sources[i]);
    processes.push_back(std::make_shared<CompilerProcess>(cache_, number_, own));
  }
  return processes;
}

void Programs::leave_memory(double bytes) {
  spare_bytes_ = bytes;
  const std::scoped_lock lock(mutex_);
  if (bytes >= bytes_per_compiler * double(coming_.size())) return;
  for (const auto& [source, program] : coming_) program.wait();
}

const Program* Programs::from_cache(const std::string& source) {
  if (const auto found = programs_.find(source); found != programs_.end()) return &found->second;
  auto coming = coming_.extract(source);
  const cl::Program program = coming ? coming.mapped().get() : cache_.load(context_, source);
  return program() == nullptr ? nullptr : &programs_.try_emplace(source, program).first->second;
}

const Program& Programs::get(const std::string& whole_source) {
  const std::scoped_lock lock(mutex_);
  if (const Program* known = from_cache(whole_source)) return *known;
  const cl::Program program = cache_.compile(context_, whole_source);
  if (is_gpu(device_)) cache_.store(whole_source, program);
  return programs_.try_emplace(whole_source, program).first->second;
}

const Program& Programs::get(General kind, Precision precision) {
  std::atomic<const Program*>& slot = general_.at(std::size_t(kind)).at(std::size_t(precision));
  if (slot == nullptr) slot = &get(general_source(kind, precision));
  return *slot;
}

SpecialProgram& Programs::add_special(std::function<std::string()> source) {
  const std::scoped_lock lock(mutex_);
  return *specials_.emplace_back(new SpecialProgram{std::move(source)});
}

const Program* Programs::if_ready(SpecialProgram& special) {
  if (const Program* ready = special.ready) return ready;
  if (insists_on_special_) return special.ready = &get(special.write_source());
  const Index uses = special.uses++;
  if (uses % uses_before_special != 0) return nullptr;
  const std::scoped_lock lock(mutex_);
  if (special.source.empty()) {
    special.source = special.write_source();
    special.first_use = PhaseTimer::Clock::now();
    special.ready = from_cache(special.source);
  } else if (special.ordered && PhaseTimer::seconds_since(*special.ordered) > seconds_before_waiting) {
    special.ready = &get(special.source);
  } else if (PhaseTimer::seconds_since(special.first_use) > seconds_before_ordering &&
             PhaseTimer::seconds_since(last_look_) > seconds_between_looks) {
    order_specials();
  }
  return special.ready;
}

/// Orders those in steady use, and takes those that have come.
void Programs::order_specials() {
  std::vector<std::string> wanted;
  for (const auto& special : specials_) {
    if (special->ready != nullptr || special->source.empty() || special->uses < uses_before_special / 2) continue;
    special->ready = from_cache(special->source);
    if (special->ready != nullptr || special->ordered) continue;
    special->ordered = PhaseTimer::Clock::now();
    if (!CompilerProcess::is_in_hand(cache_, special->source) && std::ranges::count(wanted, special->source) == 0)
      wanted.push_back(special->source);
  }
  const int count = is_gpu(device_) ? std::clamp(compilers(spare_bytes_), 0, background_compilers) : 0;
  start_compilers(wanted, count);
  last_look_ = PhaseTimer::Clock::now();
}

void Programs::fill_cache() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> sources = general_sources(true);
  for (const auto& special : specials_) {
    if (std::string source = special->write_source(); std::ranges::count(sources, source) == 0)
      sources.push_back(std::move(source));
  }
  while (!coming_.empty()) from_cache(std::string(coming_.begin()->first));
  std::vector<std::string> missing = sources;
  std::erase_if(missing, [&](const std::string& source) { return cache_.has(source); });
  const int count = compilers(double(device_.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>()) / 2);
  for (const auto& process : start_compilers(missing, count)) process->wait();
  for (const std::string& source : sources) {
    if (cache_.load(context_, source)() == nullptr) cache_.store(source, cache_.compile(context_, source));
    if (!cache_.has(source)) throw Error("cannot write kernels to the cache folder '{}'", cache_folder().string());
  }
}

}  // namespace aureole
