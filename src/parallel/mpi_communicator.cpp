// The MPI part. MPI's default error handler ends the job on any failed call, so no status needs a test here.
#include <fcntl.h>
#include <mpi.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/error.hpp"
#include "parallel/communicator.hpp"

namespace aureole {
namespace {

/// Calls action(pointer, count) on pieces whose counts fit MPI's int.
template <class T>
void in_pieces(std::span<T> data, auto action) {
  constexpr std::size_t piece = 1 << 30;
  for (std::size_t at = 0; at < data.size(); at += piece)
    action(data.data() + at, int(std::min(piece, data.size() - at)));
}

class MpiTransfers final : public Transfers {
 public:
  explicit MpiTransfers(MPI_Comm comm) : comm_(comm) {}

  void send(int to, int tag, std::span<const std::byte> data) override {
    in_pieces(data, [&](auto* at, int n) { MPI_Isend(at, n, MPI_BYTE, to, tag, comm_, &requests_.emplace_back()); });
  }
  void receive(int from, int tag, std::span<std::byte> data) override {
    in_pieces(data, [&](auto* at, int n) { MPI_Irecv(at, n, MPI_BYTE, from, tag, comm_, &requests_.emplace_back()); });
  }
  void wait() override {
    MPI_Waitall(int(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
  }

 private:
  MPI_Comm comm_;
  std::vector<MPI_Request> requests_;
};

NodeShare survey_node() {
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  NodeShare share;
  MPI_Comm_rank(node, &share.rank);
  MPI_Comm_size(node, &share.size);
  cpu_set_t own{}, launcher{};
  sched_getaffinity(0, sizeof own, &own);
  sched_getaffinity(getppid(), sizeof launcher, &launcher);
  std::vector<int> users(CPU_SETSIZE);
  for (int core = 0; core < CPU_SETSIZE; ++core) users[core] = CPU_ISSET(core, &own);
  MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, node);
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &own)) share.core_sharers = std::max(share.core_sharers, users[core]);
    if (CPU_ISSET(core, &launcher) && users[core] == 0) ++share.idle_cores;
  }
  MPI_Comm_free(&node);
  return share;
}

class MpiCommunicator : public Communicator {
 public:
  MpiCommunicator(MPI_Comm comm, NodeShare node) : Communicator(node), comm_(comm) {
    MPI_Comm_rank(comm_, &rank_);
    MPI_Comm_size(comm_, &size_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void sum(std::span<double> values) override {
    in_pieces(values, [&](double* at, int n) { MPI_Allreduce(MPI_IN_PLACE, at, n, MPI_DOUBLE, MPI_SUM, comm_); });
  }
  void broadcast_from(int rank, std::span<std::byte> data) override {
    in_pieces(data, [&](std::byte* at, int n) { MPI_Bcast(at, n, MPI_BYTE, rank, comm_); });
  }
  void barrier() override { MPI_Barrier(comm_); }
  std::unique_ptr<Transfers> transfers() override { return std::make_unique<MpiTransfers>(comm_); }

  /// An anonymous file, which the others open through the root's descriptor. Unlike MPI's shared windows it is not
  /// limited by the size of /dev/shm, and a failure leaves the job able to go on.
  std::shared_ptr<std::byte> shared_memory(Index bytes) override {
    int job_size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &job_size);
    if (node().size != job_size) return nullptr;
    int descriptor = is_root() ? memfd_create("aureole", MFD_CLOEXEC) : -1;
    const auto identity = [&] {
      struct stat status{};
      return fstat(descriptor, &status) == 0 ? fmt::format("{} {} {}", status.st_dev, status.st_ino, status.st_size)
                                             : "";
    };
    const bool sized = is_root() && ftruncate(descriptor, bytes) == 0;
    std::string path = fmt::format("/proc/{}/fd/{}", getpid(), descriptor), expected = sized ? identity() : "none";
    broadcast(path);
    broadcast(expected);
    if (!is_root()) descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
    void* mapping =
        identity() == expected ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0) : MAP_FAILED;
    std::shared_ptr<std::byte> memory;
    if (mapping != MAP_FAILED)
      memory.reset(static_cast<std::byte*>(mapping), [bytes](std::byte* start) { munmap(start, bytes); });
    if (memory) madvise(mapping, bytes, MADV_HUGEPAGE);
    const bool everywhere = all(memory != nullptr);
    close(descriptor);
    return everywhere ? memory : nullptr;
  }

  /// The part lives until MPI ends: freeing it is collective, and could hang a rank that is leaving with an error.
  std::unique_ptr<Communicator> group_of(int size) override {
    if (size == 1) return Communicator::group_of(size);
    MPI_Comm part = comm_;
    if (size < size_) MPI_Comm_split(comm_, rank_ / size, rank_, &part);
    return std::make_unique<MpiCommunicator>(part, node());
  }

 private:
  MPI_Comm comm_;
  int rank_ = 0, size_ = 1;
};

class MpiJob final : public MpiCommunicator {
 public:
  MpiJob() : MpiCommunicator(MPI_COMM_WORLD, survey_node()) { MPI_Comm_dup(MPI_COMM_WORLD, &failures_); }
  ~MpiJob() override { MPI_Finalize(); }
  MpiJob(const MpiJob&) = delete;
  MpiJob& operator=(const MpiJob&) = delete;

  void fail(const std::function<void()>& report) override {
    using namespace std::chrono_literals;
    MPI_Request all_failed = MPI_REQUEST_NULL;
    MPI_Ibarrier(failures_, &all_failed);
    if (within(1s, [&](int* done) { MPI_Test(&all_failed, done, MPI_STATUS_IGNORE); })) {
      if (is_root()) report();
      return;
    }
    // Only some ranks failed. Each tells those above it, so that the lowest alone speaks.
    std::vector<MPI_Request> notes(size());
    for (int to = rank() + 1; to < size(); ++to) MPI_Isend(nullptr, 0, MPI_BYTE, to, 0, failures_, &notes[to]);
    if (within(500ms, [&](int* told) { MPI_Iprobe(MPI_ANY_SOURCE, 0, failures_, told, MPI_STATUS_IGNORE); })) {
      std::this_thread::sleep_for(30s);
    }
    report();
    MPI_Abort(MPI_COMM_WORLD, 1);
  }

 private:
  static bool within(std::chrono::milliseconds limit, const std::function<void(int*)>& poll) {
    int happened = 0;
    for (const auto end = std::chrono::steady_clock::now() + limit; std::chrono::steady_clock::now() < end;) {
      poll(&happened);
      if (happened != 0) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return false;
  }

  MPI_Comm failures_ = MPI_COMM_NULL;
};

}  // namespace

extern "C" Communicator* aureole_mpi() {
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  if (granted < MPI_THREAD_FUNNELED) throw Error("this MPI library does not allow threads");
  return new MpiJob();
}

}  // namespace aureole
