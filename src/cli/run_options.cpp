#include "cli/combination.hpp"
#include "cli/help.hpp"
#include "cli/sweep_options.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"
#include "io/version.hpp"

namespace aureole {
namespace {

constexpr std::array<Choice<BackendKind>, 3> backends{{
    {"auto", BackendKind::automatic, "A GPU where the problem fits and would finish sooner, else the CPU (default)."},
    {"cpu", BackendKind::cpu, "CPU threads."},
    {"opencl", BackendKind::opencl, "An OpenCL device: a GPU if there is one."},
}};

constexpr std::array<Choice<FftKind>, 2> fft_kinds{{
    {"fused", FftKind::fused, "Our own kernels (default)."},
    {"library", FftKind::library, "FFTW or clFFT: slower, for checking."},
}};

constexpr std::array<Choice<bool>, 2> timings{{
    {"normal", false, "Work overlaps; a device's phases come from its own clock (default)."},
    {"sync", true, "Wait for the device and all ranks at every phase boundary."},
}};

constexpr std::array<Choice<bool>, 2> exchanges{{
    {"auto", true, "Through shared memory if all ranks are on one node, else by messages (default)."},
    {"messages", false, "Always by messages, as between nodes."},
}};

constexpr std::array<Choice<int>, 3> bufferings{
    {{"no", _IONBF, "None."}, {"line", _IOLBF, "By line."}, {"full", _IOFBF, "In blocks."}}};

void parse_device(Args& args, Invocation& invocation) {
  if (args.take("prepare")) {
    std::vector<Int3> boxes;
    const auto side = [&](const char* name) { return args.integer(name, 1, longest_side); };
    while (!args.empty()) boxes.push_back({side("nx"), side("ny"), side("nz")});
    invocation.answer = prepare_devices(boxes);
    return;
  }
  if (!args.take("list")) {
    invocation.config.hardware.device = int(args.integer("index", 0, 1 << 20));
    return;
  }
  const auto accelerators = load_accelerators();
  std::string& text = invocation.answer.emplace(accelerators->devices().empty() ? "no OpenCL device was found\n" : "");
  for (int index = 0; const DeviceInfo& device : accelerators->devices()) {
    text += fmt::format("{}: {} ({}, {:.0f} MB{})\n", index++, device.name, device.is_gpu ? "GPU" : "not a GPU",
                        device.memory_bytes / megabyte, device.has_double_precision ? "" : ", no double precision");
  }
}

constexpr std::array<Choice<CheckpointType>, 3> checkpoint_types{{
    {"normal", CheckpointType::normal, "Save when the time is up, and stop (default)."},
    {"regular", CheckpointType::regular, "Save each time it has passed, and go on."},
    {"always", CheckpointType::always, "As normal, and also save at the end. Needs no time."},
}};

void parse_checkpoint_time(Args& args, Invocation& invocation) {
  const std::string word = lower_case(args.word("time"));
  double seconds = 0;
  for (std::size_t at = 0; at < word.size();) {
    const std::size_t unit = std::min(word.find_first_of("dhms", at), word.size());
    const auto count = parse_real(word.substr(at, unit - at));
    args.require(count && *count >= 0, "give a time such as 1d2h30m, or a number of seconds");
    seconds += *count * (word[unit] == 'd' ? 86400 : word[unit] == 'h' ? 3600 : word[unit] == 'm' ? 60 : 1);
    at = unit + 1;
  }
  invocation.checkpoints.seconds = seconds;
}

void parse_prognosis(Args& args, Invocation& invocation) {
  invocation.config.prognosis = true;
  if (!args.empty()) invocation.config.prognosis_ranks = int(args.integer("ranks", 1, 1 << 20));
}

void parse_part(Args& args, Invocation& invocation) {
  const Index number = args.integer("number", 1, 1 << 20), count = args.integer("count", number, 1 << 20);
  invocation.config.sweep.part = {int(number) - 1, int(count)};
}

constexpr std::array<Choice<bool>, 2> answers{{{"yes", true, "Write it."}, {"no", false, "Do not."}}};

constexpr Option run_rows[] = {
    {"sweep", "<name> {<min> <max> <count> [log]|list <value>...}",
     "Run through these values, which @<name> stands for in any option of the particle, the light or the method, as in "
     "-beam_center 0 0 @h -sweep h 0.05 0.1 6. If none has @<name>, they go to the option of that name. It may be "
     "given "
     "several times, for every combination.",
     parse_sweep},
    {"part", "<number> <count>",
     "Solve only this share of a sweep's points, as one of so many jobs of about equal cost. They count from 1, and "
     "-combine merges them.",
     parse_part},
    {"combine", "<run>...",
     "Solve nothing, but merge the tables in these run folders or .nc files. -size_dist then weighs their sizes, and "
     "-shares, -expansion, -density and -export apply too.",
     parse_tables},
    {"shares", "<share>...", "With -combine: mix the tables, with these shares of the number of particles.",
     parse_shares},
    {"ddscat", "<file>",
     "Run this parameter file of DDSCAT's, and write DDSCAT's result files, as the name ddscat does. -refine then adds "
     "the error of its discretisation.",
     [](Args&, Invocation&) { throw Error("-ddscat is an option of the command line alone"); }},  // main takes it first
    {"netcdf", "[yes|no]",
     "Write all results to results.nc. Default: yes for sweeps, averages, large runs and refined maps, but not under "
     "ADDA's names.",
     [](Args& a, Invocation& i) { i.report.netcdf = a.empty() || a.entry(answers).value; }},
    {"verbose", "", "Print every step and residual in place of a summary, as under ADDA's names.",
     [](Args&, Invocation& i) { i.report.verbosity = Verbosity::steps; }},
    {"quiet", "", "Print only warnings and errors.",
     [](Args&, Invocation& i) { i.report.verbosity = Verbosity::warnings; }},
    {"dir", "<folder>", "Where the results go. Default: a new numbered folder, such as run000_sphere_g16_m1.5.",
     [](Args& a, Invocation& i) { i.report.folder = a.word("folder"); }},
    {"test", "", "Start the numbered folder's name with test instead of run.",
     [](Args&, Invocation& i) { i.report.test_folder = true; }},
    {"prognosis", "[<ranks>]", "Make the particle and estimate the memory, for this many MPI ranks, but do not solve.",
     parse_prognosis},
    {"chpoint", "<time>",
     "Save a checkpoint after this time, written as 1d2h30m10s. SIGTERM and SIGUSR1 also save one, if they reach the "
     "program and nothing kills it first; under mpirun rely on this option.",
     parse_checkpoint_time},
    {"chp_type", "<type>", "What happens at a checkpoint.",
     [](Args& a, Invocation& i) { i.checkpoints.type = a.entry(checkpoint_types).value; },
     choices_of<checkpoint_types>},
    {"chp_dir", "<folder>", "Where checkpoints are kept. Default: chpoint.",
     [](Args& a, Invocation& i) { i.checkpoints.folder = a.word("folder"); }},
    {"chp_load", "", "Go on from this problem's checkpoint, on any back end and number of ranks.",
     [](Args&, Invocation& i) { i.checkpoints.load = true; }},
    {"backend", "<type>", "What runs the solve.",
     [](Args& a, Invocation& i) { i.config.hardware.backend = a.entry(backends).value; }, choices_of<backends>},
    {"gpu", "{<index>|list|prepare [<nx> <ny> <nz>]...}",
     "Use this OpenCL device; list them; or compile kernels ahead of many runs, with the fastest ones for these boxes. "
     "Default: the ranks of a node share out its best GPUs.",
     parse_device},
    {"threads", "<count>", "Threads in each process. Default: the cores that it may use, or fewer for a small problem.",
     [](Args& a, Invocation& i) { i.config.hardware.threads = int(a.integer("count", 1, 4096)); }},
    {"no_mpi", "", "Work alone even if mpirun or srun started this process, as the names adda and adda_ocl always do.",
     [](Args&, Invocation&) {}},  // ranks_for has acted on it before the options are parsed
    {"fft", "<type>", "Implementation of the convolution.",
     [](Args& a, Invocation& i) { i.config.hardware.fft = a.entry(fft_kinds).value; }, choices_of<fft_kinds>},
    {"isa", "<set>", "Vector instructions for the CPU. Default: the widest that it has.",
     [](Args& a, Invocation& i) { i.config.hardware.instruction_set = a.entry(instruction_sets).value; },
     choices_of<instruction_sets>},
    {"exchange", "<way>", "How MPI ranks pass the planes of a product.",
     [](Args& a, Invocation& i) { i.config.hardware.ranks_may_share_memory = a.entry(exchanges).value; },
     choices_of<exchanges>},
    {"timing", "<mode>", "How phases are timed.",
     [](Args& a, Invocation& i) { i.config.hardware.synchronise_phases = a.entry(timings).value; },
     choices_of<timings>},
    {"so_buf", "<mode>", "Buffering of standard output.",
     [](Args& a, Invocation& i) { i.stdout_buffering = a.entry(bufferings).value; }, choices_of<bufferings>},
    {"h", "[<option> [<choice>]]",
     "List the options, or explain one. -h materials lists the materials. -h markdown, -h man and -h bash print the "
     "reference page, the manual page and "
     "the completions for bash.",
     [](Args& a, Invocation& i) { i.answer = help_text(a); }},
    {"V", "", "Print the version.",
     [](Args&, Invocation& i) { i.answer = program_title(i.report.as_adda) + "\nLicence: GPL-3.0-or-later\n"; }},
};

}  // namespace

const OptionGroup run_options{"Running", run_rows};

}  // namespace aureole
