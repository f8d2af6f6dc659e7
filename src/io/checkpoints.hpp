#pragma once

#include <csignal>
#include <optional>

#include "io/checkpoint_file.hpp"
#include "jobs/simulation.hpp"

namespace aureole {

enum class CheckpointType { normal, regular, always };

struct CheckpointOptions {
  std::optional<double> seconds;
  std::optional<CheckpointType> type;
  std::string folder = "chpoint";
  bool load = false;
  /// The options that define the system to solve, and those that decide what an average stores besides.
  std::string system_options, average_options;
};

/// Ends a run that has saved its checkpoint.
struct Stopped : std::runtime_error {
  Stopped(int signal, const std::string& message) : std::runtime_error(message), signal(signal) {}
  int signal;  ///< Zero if its time was up.
};

/// When to save and what to resume from. Each problem has a file of its own, so runs may share a folder.
class Checkpoints final : public CheckpointStore {
 public:
  /// `signal` is set, by a handler, to the number of a signal that asks the run to stop.
  Checkpoints(const Simulation& simulation, CheckpointOptions options, const volatile std::sig_atomic_t& signal);

  std::vector<double> recall(const std::string& name, Range part) override;
  bool is_due() override;
  bool is_signalled() const override { return signal_ != 0; }
  bool is_planned() const override { return options_.seconds || wants_last(); }
  bool wants_last() const override { return type_ == CheckpointType::always; }
  void save(std::span<const Entry> entries, bool last) override;

  /// Removes a checkpoint that nobody asked for, once the run is done.
  void finish();

 private:
  Context context_;
  CheckpointOptions options_;
  CheckpointType type_;
  const volatile std::sig_atomic_t& signal_;
  int agreed_signal_ = 0;
  double next_due_, next_note_ = std::numeric_limits<double>::infinity();
  bool time_is_up_ = false, resumable_ = false;
  std::string identity_;
  std::filesystem::path path_;
  std::optional<CheckpointFile> loaded_;
};

}  // namespace aureole
