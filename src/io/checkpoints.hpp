#pragma once

#include <csignal>
#include <optional>

#include "io/checkpoint_v1.hpp"

namespace aureole {

enum class CheckpointType { normal, regular, always };

struct CheckpointOptions {
  std::optional<double> seconds;
  std::optional<CheckpointType> type;
  std::string folder = "chpoint";
  bool load = false;
  std::optional<Version1Options> version1;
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
  Checkpoints(const Job& job, CheckpointOptions options, const volatile std::sig_atomic_t& signal);

  std::vector<double> recall(const std::string& name, Range part) override;
  DatasetPack recall_pack(const std::string& name) override;
  bool is_due() override;
  bool is_signalled() const override { return signal_ != 0; }
  bool is_planned() const override { return options_.seconds || wants_last(); }
  bool wants_last() const override { return type_ == CheckpointType::always; }
  void save(std::span<const Entry> entries, bool last) override;

  /// Removes a checkpoint that nobody asked for, once the run is done.
  void finish();

  /// The path of the checkpoint that the run goes on from; empty if it starts afresh.
  std::string resumed_from() const { return loaded_ ? loaded_->path().string() : ""; }
  /// A checkpoint that cannot be read or written never ends a run that could go on. If nobody asked for it, that is a
  /// warning. If somebody did, it is a failure to report once the results are out.
  const std::vector<std::string>& warnings() const { return warnings_; }
  const std::string& failure() const { return failure_; }

 private:
  const std::string& identity();
  std::filesystem::path path_of(const std::string& identity) const;
  bool try_to_load(const std::string& identity);

  const Job& job_;
  Context context_;
  CheckpointOptions options_;
  CheckpointType type_;
  const volatile std::sig_atomic_t& signal_;
  int agreed_signal_ = 0;
  double next_due_, next_unasked_ = std::numeric_limits<double>::infinity();
  bool time_is_up_ = false, resumable_ = false;
  std::string identity_;
  std::optional<CheckpointFile> loaded_;
  std::vector<std::string> warnings_;
  std::string failure_;
};

}  // namespace aureole
