#include "io/checkpoints.hpp"

#include "io/problem_identity.hpp"

namespace aureole {
namespace {

/// A sweep saves unasked, so that even a kill loses little: at most once a second, and for a twentieth of its time.
constexpr double unasked_interval = 1, unasked_pause_in_savings = 20;

}  // namespace

Checkpoints::Checkpoints(const Job& job, CheckpointOptions options, const volatile std::sig_atomic_t& signal)
    : job_(job),
      context_(job.first()->context()),
      options_(std::move(options)),
      type_(options_.type.value_or(options_.seconds == 0.0 ? CheckpointType::always : CheckpointType::normal)),
      signal_(signal) {
  if (options_.seconds == 0.0) options_.seconds.reset();
  if (options_.type && !options_.seconds && type_ != CheckpointType::always)
    throw Error("-chp_type normal and regular need a time from -chpoint");
  next_due_ = options_.seconds.value_or(std::numeric_limits<double>::infinity());
  if (job.points() != nullptr || job.first()->config().ensemble.is_wanted()) next_unasked_ = unasked_interval;
  if (job.first()->config().prognosis) return;
  std::error_code error;
  const bool has_folder = context_.job.any(context_.job.is_root() && std::filesystem::exists(options_.folder, error));
  const bool found = has_folder && (try_to_load(identity()) || try_to_load(version1_identity(job, options_.version1)));
  if (!found && options_.load)
    throw Error("-chp_load: the folder {} holds no checkpoint of this problem", options_.folder);
  resumable_ = loaded_ && loaded_->resumes_by_itself();
  // A folder that cannot be made should end the run now, not when its time is up.
  if (is_planned() && context_.job.is_root() && !std::filesystem::create_directories(options_.folder, error) && error) {
    throw Error("-chp_dir: cannot make the folder {}: {}", options_.folder, error.message());
  }
}

/// Most runs never need it.
const std::string& Checkpoints::identity() {
  if (identity_.empty()) identity_ = problem_identity(job_);
  return identity_;
}

std::filesystem::path Checkpoints::path_of(const std::string& identity) const {
  return std::filesystem::path(options_.folder) / (fingerprint(identity) + ".chp");
}

/// Returns whether there is such a file.
bool Checkpoints::try_to_load(const std::string& identity) {
  const std::filesystem::path path = path_of(identity);
  std::error_code unreadable;
  if (!context_.job.any(context_.job.is_root() && std::filesystem::exists(path, unreadable))) return false;
  try {
    loaded_.emplace(path, identity);
    if (!options_.load && !loaded_->resumes_by_itself()) loaded_.reset();
    if (loaded_ && context_.job.is_root()) loaded_->verify();
  } catch (const Error& error) {
    if (options_.load) throw;
    warnings_.push_back(fmt::format("{}; the run starts afresh", error.what()));
    loaded_.reset();
  }
  if (!context_.job.all(loaded_.has_value())) loaded_.reset();
  return true;
}

std::vector<double> Checkpoints::recall(const std::string& name, Range part) {
  return loaded_ ? loaded_->read(name, part) : std::vector<double>{};
}

DatasetPack Checkpoints::recall_pack(const std::string& name) {
  if (loaded_ && loaded_->version() == 1) return version1_pack(*loaded_, name, job_);
  return CheckpointStore::recall_pack(name);
}

bool Checkpoints::is_due() {
  const double now = context_.timer.elapsed();
  std::array votes{double(now >= next_due_), double(signal_ == SIGTERM), double(signal_ == SIGUSR1),
                   double(now >= next_unasked_)};
  context_.job.sum(votes);
  const auto [time_is_up, terminated, user_signalled, unasked] = votes;
  agreed_signal_ = 0;
  if (user_signalled > 0) agreed_signal_ = SIGUSR1;
  if (terminated > 0) agreed_signal_ = SIGTERM;
  time_is_up_ = time_is_up > 0;
  return time_is_up_ || unasked > 0 || agreed_signal_ != 0;
}

void Checkpoints::save(std::span<const Entry> entries, bool last) {
  const PhaseTimer::Scope scope(context_.timer, Phase::output);
  const double started = context_.timer.elapsed();
  std::error_code ignored;  // opening the file reports it
  if (context_.job.is_root()) std::filesystem::create_directories(options_.folder, ignored);
  const bool stops = !last && (agreed_signal_ != 0 || (time_is_up_ && type_ != CheckpointType::regular));
  resumable_ = !last && (agreed_signal_ != 0 || !stops);
  const std::filesystem::path path = path_of(identity());
  const std::string failure = write_checkpoint(path, identity(), resumable_, entries, context_.job);

  const double now = context_.timer.elapsed();
  if (time_is_up_) next_due_ = now + options_.seconds.value_or(0);
  next_unasked_ = std::max(next_unasked_, now + std::max(unasked_interval, unasked_pause_in_savings * (now - started)));
  if (failure.empty() && stops) {
    throw Stopped(agreed_signal_, fmt::format("stopped at the checkpoint {}; {} goes on from it", path.string(),
                                              agreed_signal_ != 0 ? "the same command" : "-chp_load"));
  }
  if (failure.empty()) return;
  if (stops) throw Error("{}", failure);
  if (last || time_is_up_) {
    failure_ = failure;
    return;
  }
  warnings_.push_back(failure + "; the run goes on without checkpoints. -chp_dir names another folder for them");
  next_unasked_ = std::numeric_limits<double>::infinity();
}

void Checkpoints::finish() {
  std::error_code ignored;
  if (!context_.job.is_root()) return;
  // One of the earlier format is never replaced, and so would be taken up again.
  if (loaded_ && loaded_->version() == 1 && loaded_->resumes_by_itself())
    std::filesystem::remove(loaded_->path(), ignored);
  if (!is_planned() && resumable_) std::filesystem::remove(path_of(identity_), ignored);
}

}  // namespace aureole
