// The form of all results, and the ways in which jobs carry and combine it.
#include <gtest/gtest.h>

#include <cmath>

#include "jobs/task_pool.hpp"
#include "results/combine.hpp"

namespace aureole {
namespace {

using Numbers = std::vector<double>;

/// A scalar, a count, a largest value, and an amplitude along an axis of this length.
Dataset sample_of(double value, Index length = 2) {
  Dataset results;
  results.set({"Cext", "um^2", "Extinction"}, value);
  results.set({"iterations", "1", "", Rule::count, Goal::none, false}, 10.0);
  results.set({"residual", "1", "", Rule::worst, Goal::none, false}, 1 / value);
  results.set({"E", "1", "", Rule::amplitude}, {Axis::counting("point", length)},
              std::vector<Complex>(length, {value, -value}));
  return results;
}

TEST(Dataset, KnowsItsArraysAndTheirShapes) {
  Dataset results = sample_of(3);
  results.set({"g", "1", ""}, Vec3{1, 2, 3});
  results.set({"Cext", "um^2", ""}, 4.0);
  EXPECT_EQ(results.arrays.size(), 5U);
  EXPECT_EQ(results.value("Cext"), 4);
  EXPECT_EQ(results.vector("g"), (Vec3{1, 2, 3}));
  EXPECT_EQ(results.value_count(results.at("E")), 4);
  EXPECT_EQ(results.at("E").complex_values()[1], Complex(3, -3));
  EXPECT_TRUE(results.is_scalar_or_vector(results.at("g")));
  EXPECT_FALSE(results.is_scalar_or_vector(results.at("E")));
  EXPECT_THROW(results.at("Cabs"), std::out_of_range);
  EXPECT_THROW(results.set({"H", "1", ""}, {Axis::counting("point", 3)}, Numbers(3)), std::logic_error);
  results.erase_if([](const Array& array) { return array.name == "E"; });
  EXPECT_THROW(results.axis("point"), std::out_of_range);
}

TEST(Dataset, MergingNamesWhatDependsOnTheLight) {
  Dataset results, own = sample_of(3);
  own.set({"place", "1", "", Rule::per_grid}, 1.0);
  own.warn("coarse");
  results.merge(own, "_Y");
  results.merge(own, "_X");
  for (const char* name : {"Cext_Y", "Cext_X", "place"}) EXPECT_TRUE(results.contains(name));
  for (const char* name : {"Cext", "place_Y"}) EXPECT_FALSE(results.contains(name));
  EXPECT_EQ(results.warnings.size(), 1U);
}

TEST(Dataset, AMeanGoesByEachArraysRule) {
  Dataset mean;
  add_weighted(mean, 0.25, sample_of(2));
  add_weighted(mean, 0.75, sample_of(4));
  EXPECT_EQ(mean.value("Cext"), 3.5);
  EXPECT_EQ(mean.value("iterations"), 20);
  EXPECT_EQ(mean.value("residual"), 0.5);
}

TEST(DatasetPack, GivesBackWhatItTookAlsoThroughItsIndex) {
  std::vector<Dataset> given{sample_of(1), sample_of(2, 3), sample_of(3), sample_of(4)};
  given[2].find("Cext")->errors = {0.5};
  given[3].warn("coarse");
  DatasetPack pack;
  for (int i = 0; i < 4; ++i) pack.add({i, 0.5}, given[i]);
  DatasetPack copy(pack.index(), {pack.numbers().begin(), pack.numbers().end()});
  copy.erase(std::array{DatasetPack::Key{0, 0.5}});
  EXPECT_EQ(copy.size(), 3);
  for (int i = 1; i < 4; ++i) {
    const Dataset found = copy.at({i, 0.5});
    Numbers numbers, right;
    found.append_numbers(numbers);
    given[i].append_numbers(right);
    EXPECT_TRUE(found.has_layout_of(given[i]));
    EXPECT_EQ(numbers, right);
    EXPECT_EQ(found.warnings, given[i].warnings);
    EXPECT_TRUE(std::ranges::equal(copy.values({i, 0.5}, "E"), given[i].at("E").values));
  }
}

TEST(Stack, PutsTheLastAxisFastestAndFillsGapsWithNan) {
  const Dataset stacked = stack({Axis::of("size", "um", {1, 2}), Axis::of("wavelength", "um", {5, 6})}, [](Index i) {
    Dataset point = i == 2 ? Dataset{} : sample_of(double(i + 1), i == 1 ? 2 : 1);
    point.set({"wavelength", "um", "", Rule::per_grid, Goal::none, false}, 5.0);
    if (i == 3) point.find("Cext")->errors = {0.5};
    if (i % 2 == 1) point.warn("only " + std::to_string(i) + " voxels");
    return point;
  });
  const auto marked = [](Numbers values) {
    std::ranges::replace_if(values, [](double value) { return std::isnan(value); }, 99);
    return values;
  };
  EXPECT_EQ(stacked.shape(stacked.at("E")), (std::vector<Index>{2, 2, 2}));
  EXPECT_EQ(marked(stacked.at("Cext").values), (Numbers{1, 2, 99, 4}));
  EXPECT_EQ(marked(stacked.at("Cext").errors), (Numbers{99, 99, 99, 0.5}));
  EXPECT_EQ(stacked.at("iterations").values, (Numbers{10, 10, 0, 10}));
  EXPECT_EQ(marked(stacked.at("E").values), (Numbers{1, -1, 99, 99, 2, -2, 2, -2, 99, 99, 99, 99, 4, -4, 99, 99}));
  EXPECT_FALSE(stacked.contains("wavelength"));
  EXPECT_EQ(stacked.point_warnings[3], std::vector<std::string>{"only 3 voxels"});
  EXPECT_EQ(stacked.warnings,
            std::vector<std::string>{"at size = 1, wavelength = 6 and 1 more of the points: only 1 voxels"});
}

TEST(Stack, RenamesASweptAxisThatTheResultsNeed) {
  const Dataset stacked = stack({Axis::of("point", "", {1, 2, 3}), Axis::of("E", "", {1})},
                                [](Index i) { return sample_of(double(i + 1)); });
  EXPECT_EQ(stacked.at("E").axes, (std::vector<std::string>{"point_swept", "E_swept", "point"}));
  EXPECT_EQ(stacked.shape(stacked.at("Cext")), (std::vector<Index>{3, 1}));
}

/// Saves whenever it is asked, and then stops the run if it is to.
class StoreInMemory final : public CheckpointStore {
 public:
  std::vector<double> recall(const std::string& name, Range /*part*/) override { return saved_[name]; }
  bool is_due() override { return true; }
  void save(std::span<const Entry> entries, bool /*last*/) override {
    for (const auto& [name, numbers] : entries) saved_[name].assign(numbers.begin(), numbers.end());
    if (stops) throw std::runtime_error("stopped");
  }
  bool stops = false;

 private:
  std::map<std::string, Numbers> saved_;
};

TEST(TaskPool, DoesEachTaskOnceAcrossLanesAndStops) {
  for (const TaskPool::Lanes lanes : {TaskPool::Lanes{1}, {3, false}, {3, true}}) {
    Communicator ranks;
    Threads threads(lanes.count);
    PhaseTimer timer;
    const Context context{ranks, threads, timer};
    std::vector<TaskPool::Key> keys;
    keys.reserve(41);
    for (int i = 0; i < 41; ++i) keys.emplace_back(i, 0);
    const std::vector<TaskPool::Bundle> bundles = TaskPool::bundled(keys, 3);
    ASSERT_EQ(bundles.size(), 14U);

    std::vector<int> times_done(keys.size());
    const auto task = [&](const TaskPool::Bundle& bundle, int lane) {
      if (lanes.fixed && !bundle.empty()) {
        EXPECT_EQ(lane, (std::ranges::find(bundles, bundle) - bundles.begin()) % lanes.count);
      }
      std::vector<Dataset> results;
      for (const TaskPool::Key& key : bundle) {
        ++times_done[std::size_t(key.first)];
        results.push_back(sample_of(key.first + 1));
      }
      return results;
    };
    std::size_t told = 0;
    const auto progress = [&](std::span<const TaskPool::Key> done) { told += done.size(); };
    StoreInMemory store;
    store.stops = true;
    EXPECT_THROW(TaskPool(context, store, "tasks", lanes, task).complete(bundles, progress), std::runtime_error);
    EXPECT_LT(told, keys.size());

    store.stops = false;
    TaskPool resumed(context, store, "tasks", lanes, task);
    resumed.complete(bundles, progress);
    EXPECT_EQ(told, keys.size());
    EXPECT_EQ(times_done, std::vector<int>(keys.size(), 1));
    for (const TaskPool::Key& key : keys) EXPECT_EQ(resumed.results().at(key).value("Cext"), key.first + 1);
  }
}

}  // namespace
}  // namespace aureole
