#pragma once

#include "core/run/execute.h"

#include <thread>

namespace kneepoint {

/// Reads levels from standard input, one per line, until it is destroyed.
class LevelInput {
public:
    explicit LevelInput(const Plan& plan);

    std::shared_ptr<const ManualLevel> level() const { return level_; }

private:
    std::shared_ptr<ManualLevel> level_ = std::make_shared<ManualLevel>();
    std::jthread reader_;
};

} // namespace kneepoint
