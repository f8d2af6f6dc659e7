#include "io/checkpoints.hpp"

namespace aureole {
namespace {

constexpr double note_interval = 1;  // seconds between the checkpoints that a sweep saves unasked

/// A sum over runs, and so the same for any number of ranks.
double voxel_digest(const Particle& particle, Communicator& ranks) {
  std::uint64_t sum = 0;
  for (const Run& run : particle.voxels.runs) {
    std::uint64_t mixed = 0;
    for (const int part : {run.x, run.y, run.z, run.length, particle.domain_of(run.material)})
      mixed = (mixed + part + 1) * 0x9E3779B97F4A7C15;
    sum += (mixed ^ mixed >> 29) * 0xBF58476D1CE4E5B9 >> 32;
  }
  return std::fmod(ranks.total(double(sum % (std::uint64_t{1} << 32))), 0x1p32);
}

std::string identity_of(const Simulation& simulation, const CheckpointOptions& options) {
  const Particle& particle = simulation.plan().particle;
  std::string text = fmt::format(
      "{} {} {} {} {:.12g}", options.system_options, simulation.plan().polarizability.average_direction,
      particle.discretisation.description(), voxel_digest(particle, simulation.context().ranks), particle.lattice.k);
  for (const CVec3& m : particle.indices) text += fmt::format(" {:.12g} {:.12g}", m.x.real(), m.x.imag());
  if (const auto& sweep = simulation.config().sweep) {  // a material's file may have changed
    const auto& wavelengths = sweep->optics.wavelengths;
    text += fmt::format(" {} {}", options.average_options, sweep->optics.sizes_are_radii);
    for (const double wavelength : wavelengths) {
      for (const Material& material : sweep->optics.materials)
        text += fmt::format(" {:.12g}", std::abs(material.index(wavelength) + imaginary_unit));
      if (sweep->optics.host) text += fmt::format(" {:.12g}", sweep->optics.host->index(wavelength).real());
    }
  }
  if (const auto& rule = simulation.config().light.average) {
    const AngleRule& alpha = rule->alpha;
    text += fmt::format(" {} {} {} {} {} {} {}", options.average_options, rule->automatic, alpha.min, alpha.max,
                        alpha.last_stage, alpha.periodic, alpha.ends_equivalent);
    std::string listed;
    for (const auto& [angles, weight] : rule->listed)
      listed += fmt::format("{} {} {} {} ", angles.alpha, angles.beta, angles.gamma, weight);
    if (!listed.empty()) text += " " + fingerprint(listed);
  }
  return text;
}

}  // namespace

Checkpoints::Checkpoints(const Simulation& simulation, CheckpointOptions options,
                         const volatile std::sig_atomic_t& signal)
    : context_(simulation.context()),
      options_(std::move(options)),
      type_(options_.type.value_or(options_.seconds == 0.0 ? CheckpointType::always : CheckpointType::normal)),
      signal_(signal),
      identity_(identity_of(simulation, options_)),
      path_(std::filesystem::path(options_.folder) / (fingerprint(identity_) + ".chp")) {
  if (options_.seconds == 0.0) options_.seconds.reset();
  if (options_.type && !options_.seconds && type_ != CheckpointType::always)
    throw Error("-chp_type normal and regular need a time from -chpoint");
  if (simulation.config().refinement && (is_planned() || options_.load))
    throw Error("-refine cannot be used with checkpoints");
  next_due_ = options_.seconds.value_or(std::numeric_limits<double>::infinity());
  if (simulation.config().sweep) next_note_ = note_interval;
  if (simulation.config().prognosis) return;
  std::error_code error;
  const bool exists = context_.job.any(context_.job.is_root() && std::filesystem::exists(path_, error));
  if (!exists && options_.load)
    throw Error("-chp_load: the folder {} holds no checkpoint of this problem", options_.folder);
  if (exists && (options_.load || CheckpointFile(path_, identity_, false).resumes_by_itself()))
    loaded_.emplace(path_, identity_, context_.job.is_root());
  resumable_ = loaded_ && loaded_->resumes_by_itself();
  context_.job.barrier();
  // A folder that cannot be made should end the run now, not when its time is up.
  if (is_planned() && context_.job.is_root() && !std::filesystem::create_directories(options_.folder, error) && error) {
    throw Error("-chp_dir: cannot make the folder {}: {}", options_.folder, error.message());
  }
}

std::vector<double> Checkpoints::recall(const std::string& name, Range part) {
  return loaded_ ? loaded_->read(name, part) : std::vector<double>{};
}

bool Checkpoints::is_due() {
  std::array<double, 4> votes{context_.timer.elapsed() >= next_due_ ? 1.0 : 0.0, signal_ == SIGTERM ? 1.0 : 0.0,
                              signal_ == SIGUSR1 ? 1.0 : 0.0, context_.timer.elapsed() >= next_note_ ? 1.0 : 0.0};
  context_.job.sum(votes);
  agreed_signal_ = votes[1] > 0 ? SIGTERM : votes[2] > 0 ? SIGUSR1 : 0;
  time_is_up_ = votes[0] > 0;
  return time_is_up_ || votes[3] > 0 || agreed_signal_ != 0;
}

void Checkpoints::save(std::span<const Entry> entries, bool last) {
  const PhaseTimer::Scope scope(context_.timer, Phase::output);
  std::error_code ignored;  // opening the file reports it
  if (context_.job.is_root()) std::filesystem::create_directories(options_.folder, ignored);
  const bool stops = !last && (agreed_signal_ != 0 || (time_is_up_ && type_ != CheckpointType::regular));
  resumable_ = !last && (agreed_signal_ != 0 || !stops);
  write_checkpoint(path_, identity_, resumable_, entries, context_.job);
  context_.job.barrier();
  if (time_is_up_) next_due_ = context_.timer.elapsed() + options_.seconds.value_or(0);
  next_note_ = std::max(next_note_, context_.timer.elapsed() + note_interval);
  if (!stops) return;
  throw Stopped(agreed_signal_, fmt::format("stopped at the checkpoint {}; {} goes on from it", path_.string(),
                                            agreed_signal_ != 0 ? "the same command" : "-chp_load"));
}

void Checkpoints::finish() {
  std::error_code ignored;
  if (!context_.job.is_root() || is_planned() || !resumable_) return;
  std::filesystem::remove(path_, ignored);
}

}  // namespace aureole
