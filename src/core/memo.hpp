#pragma once

#include <map>
#include <mutex>

namespace aureole {

/// Keeps some values that were lately made. Threads may share it.
template <class Key, class Value>
class Memo {
 public:
  Value get(const Key& key, const auto& make) {
    constexpr std::size_t capacity = 32;
    const std::scoped_lock lock(mutex_);
    if (const auto found = values_.find(key); found != values_.end()) return found->second;
    if (values_.size() == capacity) values_.clear();
    return values_.emplace(key, make()).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<Key, Value> values_;
};

}  // namespace aureole
