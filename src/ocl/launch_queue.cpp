#include "ocl/launch_queue.hpp"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/spin_mutex.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <thread>
#include <utility>

namespace aureole {
namespace {

using namespace std::chrono_literals;
using Clock = PhaseTimer::Clock;
using Launches = std::vector<Launch>;
using Joined = std::vector<Launch*>;

/// How long a round waits for the threads of the last one, which mostly come straight back.
constexpr auto gathering_time = 60us;
/// A thread that has waited this long for its round sleeps between its looks.
constexpr auto spinning_time = 2000us, nap = 50us;

/// Of the default solver, and of the one for blocks.
constexpr int waits_in_iteration = 3;

/// An order for the launches of independent lists that keeps each list's own, with like launches joined. The longest
/// list goes first, so that lists which differ only in how they begin fall into step.
std::vector<Joined> join_launches(std::vector<std::span<Launch>> lists) {
  std::vector<Joined> order;
  while (!lists.empty()) {
    const auto longest = std::ranges::max_element(lists, {}, &std::span<Launch>::size);
    if (longest->empty()) break;
    const Launch& head = longest->front();
    Joined& joined = order.emplace_back();
    for (std::span<Launch>& list : lists) {
      if (list.empty() || (&list.front() != &head && !head.can_join(list.front()))) continue;
      joined.push_back(&list.front());
      list = list.subspan(1);
    }
  }
  return order;
}

/// The work of one thread.
struct Strand {
  /// A call of side_by_side that is under way.
  struct Fork {
    Launches before;
    std::vector<Launches> pieces = {};

    /// Leaves nothing behind.
    Launches in_order() {
      Launches all = std::exchange(before, {});
      for (const Joined& joined : join_launches({pieces.begin(), pieces.end()})) {
        Launch& first = all.emplace_back(std::move(*joined.front()));
        for (Launch* other : std::span(joined).subspan(1)) {
          std::ranges::move(other->fields, std::back_inserter(first.fields));
          std::ranges::move(other->arrays, std::back_inserter(first.arrays));
        }
      }
      pieces.clear();
      return all;
    }
  };

  Launches launches;
  std::vector<Fork> forks;
  PhaseTimer* timer = nullptr;
  std::size_t pattern = 0;  // a hash of the kernels that it waits for
  int rounds_held = 0;
  // From the thread that runs its round:
  std::vector<std::pair<Phase, double>> spent;
  std::exception_ptr failure;
  std::atomic<bool> done = false;
};

/// Times launches on the device's clock. An event triples the cost of a launch, so a short kernel gets one only now and
/// then.
class LaunchTimes {
 public:
  /// Where to put the event of these launches; null if none is wanted.
  cl_event* event_for(const Joined& joined, Index groups) {
    const auto timed = std::ranges::find_if(joined, [](const Launch* launch) { return launch->phase.has_value(); });
    if (timed == joined.end()) return nullptr;
    const Launch& launch = **timed;
    constexpr double short_kernel = 4e-5;
    constexpr Index period = 31;
    Timing& timing = timings_[{launch.kernel, groups, launch.phase.value()}];
    Pending& pending = pending_.emplace_back(Pending{launch.phase.value(), {}, &timing});
    const bool due = launch.call || timing.launches++ % period == 0 || timing.seconds > short_kernel;
    return due ? &pending.event() : nullptr;
  }

  /// Once the device has finished.
  std::vector<std::pair<Phase, double>> take() {
    std::vector<std::pair<Phase, double>> spent;
    for (const auto& [phase, event, timing] : std::exchange(pending_, {})) {
      if (event() != nullptr) {
        const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>(),
                       end = event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
        timing->seconds = end > start ? 1e-9 * double(end - start) : 0;
      }
      spent.emplace_back(phase, timing->seconds);
    }
    return spent;
  }

 private:
  struct Timing {
    double seconds = 0;  // when it was last timed
    Index launches = 0;
  };
  struct Pending {
    Phase phase;
    cl::Event event;
    Timing* timing;
  };

  std::map<std::tuple<cl_kernel, Index, Phase>, Timing> timings_;
  std::vector<Pending> pending_;
};

}  // namespace

class LaunchQueue::Rounds {
 public:
  Rounds(cl::Context context, const cl::CommandQueue& queue) : context_(std::move(context)), queue_(queue) {}

  Strand& own() { return strands_.local(); }

  void wait_for(Strand& strand) {
    strand.done = false;
    strand.rounds_held = 0;
    strand.pattern = 0;
    constexpr std::size_t mixer = 1'000'003;
    for (const Launch& launch : strand.launches)
      strand.pattern = mixer * strand.pattern + std::hash<cl_kernel>()(launch.kernel) + launch.groups;
    {
      const std::scoped_lock lock(mutex_);
      waiting_.push_back(&strand);
      ++waiting_count_;
    }
    for (const auto since = Clock::now(); !strand.done;) {
      if (!is_running_ && !is_running_.exchange(true)) {
        while (!strand.done) run_round();
        is_running_ = false;
      } else if (Clock::now() - since < spinning_time) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(nap);
      }
    }
  }

 private:
  /// Where the records of some joined launches are, in words.
  struct Records {
    cl_int first = 0, width = 0;
    Index fields = 0;
  };

  /// Each wait in an iteration has its own pattern of launches, and a round costs as many launches as it has patterns.
  /// So a thread that is out of step waits for the commonest pattern to come round to its own.
  std::vector<Strand*> take_strands() {
    while (waiting_count_ < expected_ && Clock::now() - last_end_ < gathering_time) {
    }
    const std::scoped_lock lock(mutex_);
    const auto alike = [&](const Strand* strand) {
      return std::ranges::count(waiting_, strand->pattern, &Strand::pattern);
    };
    const std::size_t commonest = std::ranges::max(waiting_, {}, alike)->pattern;
    std::vector<Strand*> taken, held;
    for (Strand* strand : waiting_) {
      const bool will_come = strand->pattern != commonest && std::ranges::count(last_patterns_, strand->pattern) > 0;
      (will_come && strand->rounds_held++ < waits_in_iteration - 1 ? held : taken).push_back(strand);
    }
    std::shift_left(last_patterns_.begin(), last_patterns_.end(), 1);
    last_patterns_.back() = commonest;
    waiting_ = std::move(held);
    waiting_count_ = std::ssize(waiting_);
    return taken;
  }

  void run_round() {
    const std::vector<Strand*> strands = take_strands();
    std::exception_ptr failure;
    try {
      std::vector<std::span<Launch>> lists;
      lists.reserve(strands.size());
      for (Strand* strand : strands) lists.emplace_back(strand->launches);
      run(join_launches(std::move(lists)));
    } catch (const std::exception&) {
      queue_.finish();
      failure = std::current_exception();
    }
    queue_.end_round();
    const auto spent = times_.take();
    expected_ = std::ssize(strands) + waiting_count_;
    last_end_ = Clock::now();
    for (Strand* strand : strands) {
      if (strand->timer != nullptr) strand->spent = spent;
      strand->failure = failure;
      strand->done = true;
    }
  }

  void run(const std::vector<Joined>& order) {
    records_.clear();
    destinations_.clear();
    result_bytes_ = 0;
    std::vector<Records> places;
    places.reserve(order.size());
    for (const Joined& joined : order) places.push_back(add_records(joined));
    const std::size_t record_bytes = records_.size() * sizeof(cl_long);
    grow(record_buffer_, record_bytes);
    grow(result_buffer_, result_bytes_);
    if (record_bytes > 0)
      check(queue_.enqueueWriteBuffer(record_buffer_.buffer, CL_FALSE, 0, record_bytes, records_.data()),
            "copying to the device");
    for (std::size_t i = 0; i < order.size(); ++i) enqueue(order[i], places[i]);
    if (result_bytes_ == 0) return check(queue_.finish(), "waiting for the device");
    results_.resize(result_bytes_);
    check(queue_.enqueueReadBuffer(result_buffer_.buffer, CL_TRUE, 0, result_bytes_, results_.data()),
          "waiting for the device");
    for (const auto& [offset, destination] : destinations_)
      std::memcpy(destination.data(), &results_[offset], destination.size());
  }

  /// Records and results keep to multiples of 16 bytes, as a complex number in double precision needs.
  Records add_records(const Joined& joined) {
    constexpr Index head = 2;  // as in common.cl
    Records place{cl_int(records_.size())};
    for (const Launch* launch : joined) {
      for (const Launch::Field& field : launch->fields)
        place.width = std::max(place.width, cl_int(head + round_up(std::ssize(field.record), 2)));
    }
    for (const Launch* launch : joined) {
      for (const auto& [record, results] : launch->fields) {
        records_.insert(records_.end(), {cl_long(result_bytes_), 0});
        records_.insert(records_.end(), record.begin(), record.end());
        records_.resize(place.first + ++place.fields * place.width);
        if (!results.empty()) destinations_.emplace_back(result_bytes_, results);
        result_bytes_ += round_up(std::ssize(results), 16);
      }
    }
    return place;
  }

  void enqueue(const Joined& joined, const Records& place) {
    const Launch& launch = *joined.front();
    if (launch.call) {
      cl::Event event(launch.call(queue_));
      if (cl_event* kept = event() != nullptr ? times_.event_for(joined, 0) : nullptr) std::swap(*kept, event());
      return;
    }
    cl_uint index = launch.set_arguments(queue_);
    const auto set = [&](std::size_t size, const void* value) {
      check(clSetKernelArg(launch.kernel, index++, size, value), "setting a kernel's argument");
    };
    if (place.fields > 0) {
      set(sizeof(cl_mem), &record_buffer_.buffer());
      set(sizeof(cl_int), &place.first);
      set(sizeof(cl_int), &place.width);
      set(sizeof(cl_mem), &result_buffer_.buffer());
    }
    const Index fields = std::max<Index>(1, place.fields);
    const std::array<std::size_t, 2> all{std::size_t(launch.groups * launch.group_size), std::size_t(fields)},
        group{std::size_t(launch.group_size), 1};
    const cl_int status = clEnqueueNDRangeKernel(queue_(), launch.kernel, 2, nullptr, all.data(), group.data(), 0,
                                                 nullptr, times_.event_for(joined, launch.groups * fields));
    if (status != CL_SUCCESS)
      check(status, "starting the kernel " + cl::Kernel(launch.kernel, true).getInfo<CL_KERNEL_FUNCTION_NAME>());
  }

  struct GrowingBuffer {
    cl::Buffer buffer;
    std::size_t bytes = 0;
  };
  void grow(GrowingBuffer& growing, std::size_t bytes) const {
    if (bytes < growing.bytes) return;
    constexpr std::size_t least = 1 << 16;
    const std::size_t size = std::max(least, 2 * bytes);
    cl_int status = CL_SUCCESS;
    const cl::Buffer buffer(context_, CL_MEM_READ_WRITE, size, nullptr, &status);
    check(status, "allocating memory");
    growing = {buffer, size};
  }

  cl::Context context_;
  Commands queue_;
  tbb::enumerable_thread_specific<Strand> strands_;
  tbb::spin_mutex mutex_;
  std::vector<Strand*> waiting_;
  std::atomic<Index> waiting_count_ = 0;
  std::atomic<bool> is_running_ = false;

  // Only the thread that runs a round has these.
  Index expected_ = 0;
  Clock::time_point last_end_;
  std::array<std::size_t, waits_in_iteration> last_patterns_{};
  LaunchTimes times_;
  std::vector<cl_long> records_;
  std::vector<std::byte> results_;
  std::size_t result_bytes_ = 0;
  std::vector<std::pair<std::size_t, std::span<std::byte>>> destinations_;
  GrowingBuffer record_buffer_, result_buffer_;
};

LaunchQueue::LaunchQueue(const cl::Context& context, const cl::CommandQueue& queue)
    : rounds_(std::make_unique<Rounds>(context, queue)) {}

LaunchQueue::~LaunchQueue() = default;

void LaunchQueue::charge_to(PhaseTimer& timer) { rounds_->own().timer = timer.is_for_this_thread() ? &timer : nullptr; }

void LaunchQueue::record(Launch launch) {
  if (launch.groups == 0 && !launch.call) return;
  Strand& own = rounds_->own();
  if (own.timer != nullptr) launch.phase = own.timer->current();
  own.launches.push_back(std::move(launch));
}

void LaunchQueue::side_by_side(Index count, const std::function<void(Index)>& work) {
  if (count == 1) return work(0);
  Strand& own = rounds_->own();
  own.forks.push_back({std::exchange(own.launches, {})});
  const auto close = [&] {
    own.launches = own.forks.back().in_order();
    own.forks.pop_back();
  };
  try {
    for (Index j = 0; j < count; ++j) {
      work(j);
      own.forks.back().pieces.push_back(std::exchange(own.launches, {}));
    }
  } catch (...) {
    close();
    throw;
  }
  close();
}

void LaunchQueue::finish() {
  Strand& own = rounds_->own();
  for (auto fork = own.forks.rbegin(); fork != own.forks.rend(); ++fork) {
    Launches earlier = fork->in_order();
    std::ranges::move(own.launches, std::back_inserter(earlier));
    own.launches = std::move(earlier);
  }
  if (own.launches.empty()) return;
  rounds_->wait_for(own);
  own.launches.clear();
  for (const auto& [phase, seconds] : std::exchange(own.spent, {})) own.timer->reassign(phase, seconds);
  if (own.failure) std::rethrow_exception(std::exchange(own.failure, nullptr));
}

}  // namespace aureole
