#include "core/analysis/measured_passes.h"

#include "core/analysis/flow.h"

namespace kneepoint {
namespace {

/// A figure as the ratio of two sums.
struct Ratio {
    double amount = 0;
    double count = 0;
};

/// `ratio_in` gives one second's sums.
std::optional<double> light_figure(const Run& run, const std::vector<bool>& light, bool is_time,
                                   const std::function<Ratio(const Second&)>& ratio_in) {
    Ratio whole;
    Ratio calm;
    for (std::size_t i = 0; i < run.series.size(); ++i) {
        const Ratio own = ratio_in(run.series[i]);
        whole = {whole.amount + own.amount, whole.count + own.count};
        if (i < light.size() && light[i]) {
            calm = {calm.amount + own.amount, calm.count + own.count};
        }
    }
    if (whole.count == 0) {
        return std::nullopt;
    }
    const double overall = whole.amount / whole.count;
    // A pace shortens as responses slow down, so a time always comes from the light seconds.
    const double expected = overall * calm.count;
    const bool differs = is_time || std::abs(calm.amount - expected) >
                                        beyond_chance * std::sqrt(expected * std::max(1.0, overall));
    return calm.count > 0 && differs ? calm.amount / calm.count : overall;
}

} // namespace

std::vector<MeanPass> measured_passes(const Run& run, const std::function<double(std::size_t)>& latency_s,
                                      const std::vector<bool>& light) {
    const std::vector<Block> blocks = blocks_of(run.plan);
    const auto index_of = [&](const Node& node) -> std::size_t {
        return std::ranges::find(blocks, &node, &Block::node) - blocks.begin();
    };
    const auto figure = [&](const Node& node) {
        const std::size_t own = index_of(node);
        const auto begun = [](const Second& second, std::size_t block) -> double {
            return block < second.blocks.size() ? second.blocks[block].begun : 0;
        };
        if (node.as<Branch>() != nullptr) {
            const std::vector<Node>& branches = parent_of(run.plan, node.id)->children;
            const std::array both{index_of(branches.front()), index_of(branches.back())};
            return light_figure(run, light, false, [&](const Second& second) {
                return Ratio{begun(second, own), begun(second, both[0]) + begun(second, both[1])};
            });
        }
        const bool is_time = node.as<Pause>() != nullptr || node.as<Pace>() != nullptr;
        return light_figure(run, light, is_time, [&](const Second& second) {
            const double count = begun(second, own);
            return Ratio{!is_time    ? begun(second, own + 1)
                         : count > 0 ? count * second.blocks[own].mean_ms / 1000
                                     : 0,
                         count};
        });
    };
    return mean_passes(run.plan, {latency_s, figure});
}

std::vector<Part> analysed_parts(const Plan& plan) {
    const std::vector<const Node*> requests = load_requests(plan);
    std::vector<Part> parts;
    parts.reserve(requests.size());
    for (std::size_t step = 0; step < requests.size(); ++step) {
        parts.push_back({false, step});
    }
    for (std::size_t index = 0; const Block& block : blocks_of(plan)) {
        if (const auto* loop = block.node->as<Loop>();
            loop != nullptr && loop->is_poll() && !block.is_round) {
            if (const std::vector<const Node*> own = requests_in(*block.node); !own.empty()) {
                parts[std::ranges::find(requests, own.back()) - requests.begin()] = {true, index};
            }
        }
        ++index;
    }
    return parts;
}

} // namespace kneepoint
